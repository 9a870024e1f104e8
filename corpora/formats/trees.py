"""Keeping dependency trees whole when words and sentences are split and joined."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from corpora.formats.runs import Run

ROOT = -1


class Arc(NamedTuple):
    head: int | None  # The index of a word, or ROOT. None where the file has no tree.
    label: str


class Labels(NamedTuple):
    root: str
    loose: str  # For a dependency of which nothing is known.
    one_root: bool


UD = Labels("root", "dep", one_root=True)


def images(runs: Sequence[Run]) -> list[int]:
    """For each old word, the new one that takes its place in the tree: the first of its run."""
    result, first = [], 0
    for run in runs:
        result += [first] * len(run.old)
        first += len(run.words)
    return result


def _depths(arcs: Sequence[Arc]) -> list[int]:
    depths = {ROOT: 0}
    for start in range(len(arcs)):
        path: dict[int, None] = {}
        word: int | None = start
        while word is not None and word not in depths and word not in path:
            path[word], word = None, arcs[word].head
        above = 0 if word is None else depths.get(word, 0)
        depths.update((word, above + i) for i, word in enumerate(reversed(path), 1))
    return [depths[word] for word in range(len(arcs))]


def reattached(old: Sequence[Arc], runs: Sequence[Run], labels: Labels = UD) -> list[Arc]:
    """An arc for each new word. Its head is in its own sentence."""
    image, depths = images(runs), _depths(old)
    arcs: list[Arc] = []
    heights: list[int] = []
    for run in runs:
        # Of joined words the highest speaks for all, so that no cycle can arise.
        top = min(run.old, key=depths.__getitem__)
        head, label = old[top]
        part = old[top] if head is None else Arc(len(arcs), labels.loose)
        arcs.append(old[top] if head is None or head == ROOT else Arc(image[head], label))
        arcs += [part] * (len(run.words) - 1)
        heights += [depths[top], *[len(old) + 1] * (len(run.words) - 1)]
    sentences = [word.sentence for run in runs for word in run.words]
    for _, group in groupby(range(len(arcs)), sentences.__getitem__):
        words = list(group)
        inside = {None, *words}
        loose = [word for word in words if arcs[word].head not in inside]
        loose.sort(key=lambda word: (arcs[word].label == "punct", heights[word]))
        for word in loose:
            if word != loose[0] and labels.one_root:
                arcs[word] = Arc(loose[0], "punct" if arcs[word].label == "punct" else labels.loose)
            elif arcs[word].head != ROOT:
                arcs[word] = Arc(ROOT, labels.root)
    return arcs
