"""New lines of CoNLL-U for sentences in which words or sentences were split or joined."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from corpora.formats import trees
from corpora.formats.base import Passage, Sheet
from corpora.formats.decoding import ending_of
from corpora.formats.memory import Taken
from corpora.formats.runs import Run, fresh, merged, runs
from corpora.formats.sheets import COLUMNS, DEPREL, DEPS, FORM, HEAD, ID, MISC, NO_SPACE, misc_items
from corpora.formats.trees import ROOT, Arc
from taggers.tags import NOTHING

SENT_ID = re.compile(r"\s*#\s*sent_id\s*=(.*)")
_TEXT = re.compile(r"\s*#\s*text\s*=")
_NEWPAR = re.compile(r"\s*#\s*newpar\b")
_ONLY_ONE = re.compile(r"\s*#\s*(sent_id|text|parallel_id)\s*=")
_SPACING = ("SpaceAfter=", "SpacesAfter=")
# Ids of words inside MISC, as the English treebanks have them.
_POINTERS = ("CopyOf=", "CxnElt=")
_POINTER = re.compile(r"(?<=[=,])\d+(?:\.\d+)?(?=:|$)")

Cells = list[str]


@dataclass(eq=False)
class _Node:
    """A word or an empty node as it will be written."""

    cells: Cells
    sentence: int
    edges: list[tuple["_Node | None", str]] = field(default_factory=list)  # None is the root.
    head: "_Node | None" = None
    is_word: bool = True
    pointing: dict[str, "_Node"] = field(default_factory=dict)  # What the old ids in MISC meant.


@dataclass
class _Old:
    """One of the file's sentences."""

    first: int  # The index of its first word among all old words.
    comments: list[str] = field(default_factory=list)
    words: list[Cells] = field(default_factory=list)
    ranges: dict[str, Cells] = field(default_factory=dict)  # By the id of their first word.
    empty: list[tuple[int, Cells]] = field(default_factory=list)  # With the words before each.
    nodes: dict[str, _Node] = field(default_factory=dict)  # What has become of each id.

    @classmethod
    def parse(cls, sheet: Sheet, first: int) -> "_Old":
        old, words = cls(first), set(sheet.words)
        for index, line in enumerate(sheet.lines):
            cells = line.rstrip("\r\n").split("\t")[:COLUMNS]
            if index in words:
                old.words.append(cells)
            elif line.lstrip().startswith("#"):
                old.comments.append(line.rstrip("\r\n"))
            elif "-" in cells[ID]:
                old.ranges[cells[ID].strip().partition("-")[0]] = cells
            elif line.strip():
                old.empty.append((len(old.words), cells))
        return old

    def arcs(self) -> list[Arc]:
        heads = {str(n): self.first + n - 1 for n in range(1, len(self.words) + 1)} | {"0": ROOT}
        return [Arc(heads.get(cells[HEAD].strip()), cells[DEPREL]) for cells in self.words]

    def text(self) -> str:
        rows = [row for cells in self.words for row in (self.ranges.get(cells[ID]), cells) if row]
        return _text(rows)


def _text(rows: Sequence[Cells]) -> str:
    pieces, covered = [], 0
    for cells in rows:
        first, dash, last = cells[ID].strip().partition("-")
        if "." not in first and int(first) > covered:
            pieces.append(cells[FORM].strip() + ("" if NO_SPACE in cells[MISC] else " "))
            covered = int(last[:9]) if dash else covered
    return "".join(pieces).rstrip()


def _misc(cells: Sequence[str]) -> list[str]:
    """The items of all these cells that are not about spacing, each key once."""
    values = defaultdict(list)
    for item in (item for cell in cells for item in misc_items(cell)):
        if not item.startswith(_SPACING):
            key, equals, value = item.partition("=")
            values[key + equals].append(value)
    # The brackets of coreference follow one another without a separator.
    return [key + ("".join(v) if key == "Entity=" else merged(v)) for key, v in values.items()]


def _new_rows(run: Run, old: list[Cells], joined_range: Cells | None) -> list[Cells]:
    """What the old words had in MISC goes to the first new one, and their spacing to the last."""
    miscs = [cells[MISC] for cells in [*old, *([joined_range] if joined_range else [])]]
    rows = []
    for word in run.words:
        items = _misc(miscs) if word is run.words[0] else []
        if not word.space:
            items.append(NO_SPACE)
        elif word is run.words[-1]:
            items += [item for item in misc_items(miscs[-1]) if item.startswith("SpacesAfter=")]
        rows.append(["", word.form, *[NOTHING] * (MISC - FORM - 1), "|".join(items) or NOTHING])
    return rows


class _Rebuilder:
    def __init__(
        self, sheets: Sequence[Sheet], locators: list[int], passages: list[Passage]
    ) -> None:
        self.passages, self.runs = passages, runs(locators, passages)
        self.olds: list[_Old] = []
        self.old_words: list[tuple[_Old, Cells]] = []
        for sheet in sheets:
            self.olds.append(old := _Old.parse(sheet, len(self.old_words)))
            self.old_words += [(old, cells) for cells in old.words]
        self.words: list[_Node] = []
        self.ranges: dict[_Node, Cells] = {}
        self._add_words([form for sheet in sheets for form in sheet.forms])
        self.nodes = self._with_empty_nodes()
        self._link()

    def _add_words(self, forms: list[str]) -> None:
        for run in self.runs:
            old, first = self.old_words[run.old.start]
            rows = [self.old_words[index][1] for index in run.old]
            span = old.ranges.get(first[ID].strip())
            intact = run.is_intact(forms)
            new = [first.copy()] if intact else _new_rows(run, rows, span)
            nodes = [_Node(c, w.sentence) for c, w in zip(new, run.words, strict=True)]
            nodes[0].pointing = old.nodes
            if intact and span:
                self.ranges[nodes[0]] = span
            for owner, cells in (self.old_words[index] for index in run.old):
                owner.nodes[cells[ID].strip()] = nodes[0]
            self.words += nodes

    def _with_empty_nodes(self) -> list[_Node]:
        """Each stays after its word, or before it if it started a sentence."""
        firsts = trees.images(self.runs)
        sizes = [len(run.words) for run in self.runs for _ in run.old]
        places: list[tuple[float, _Node]] = list(enumerate(self.words))
        for old in self.olds:
            for before, cells in old.empty:
                index = old.first + max(before - 1, 0)
                word = firsts[index] + (sizes[index] - 1 if before else 0)
                node = _Node(cells.copy(), self.words[word].sentence, is_word=False)
                node.pointing, old.nodes[cells[ID].strip()] = old.nodes, node
                places.append((word + (0.25 if before else -0.25), node))
        return [node for _, node in sorted(places, key=lambda place: place[0])]

    def _link(self) -> None:
        arcs = trees.reattached([arc for old in self.olds for arc in old.arcs()], self.runs)
        self.roots = set()
        for node, (head, label) in zip(self.words, arcs, strict=True):
            if head == ROOT:
                self.roots.add(node)
            if head is not None:
                node.head, node.cells[DEPREL] = None if head == ROOT else self.words[head], label
        for old in self.olds:
            for cells in [*old.words, *(cells for _, cells in old.empty)]:
                node = old.nodes[cells[ID].strip()]
                for head_id, _, label in (item.partition(":") for item in misc_items(cells[DEPS])):
                    source = old.nodes.get(head_id)
                    demoted = cells[HEAD] == "0" and node not in self.roots
                    if (head_id == "0" and not demoted) or (
                        source and source is not node and source.sentence == node.sentence
                    ):
                        node.edges.append((source, label))

    def sentences(self) -> Iterator[list[_Node]]:
        rows = [cells for old in self.olds for cells in old.words]
        has_graph = any(misc_items(cells[DEPS]) for cells in rows)
        for _, group in groupby(self.nodes, lambda node: node.sentence):
            nodes = list(group)
            _number(nodes)
            if has_graph:
                _connect(nodes, next((node for node in nodes if node in self.roots), None))
            for node in nodes:
                if node.head or node in self.roots:
                    node.cells[HEAD] = node.head.cells[ID] if node.head else "0"
                node.cells[DEPS], node.cells[MISC] = _deps(node), _repointed(node)
            yield nodes

    def comments(self, nodes: list[_Node], text: str, ids: Callable[[], Taken]) -> list[str]:
        """Those of each old sentence that starts among these nodes, with one id and one text."""
        first = next(node for node in nodes if node.is_word)
        starting = [old for old in self.olds if old.nodes["1"].sentence == first.sentence]
        if not starting:
            old = [old for old in self.olds if old.nodes["1"].sentence < first.sentence][-1]
            found = [match[1].strip() for match in map(SENT_ID.match, old.comments) if match]
            lines = [f"# sent_id = {fresh(found[0], ids())}"] if found else []
            return lines + [f"# text = {text}"] * any(map(_TEXT.match, old.comments))
        lines, seen = [], set()
        for old in starting:
            start = old.nodes["1"]
            for line in old.comments:
                single = _ONLY_ONE.match(line)
                if _NEWPAR.match(line) and (start is not first or old is not starting[0]):
                    cells = self.ranges.get(start, start.cells)
                    cells[MISC] = "|".join(dict.fromkeys([*misc_items(cells[MISC]), "NewPar=Yes"]))
                elif not (single and single[1] in seen):
                    outdated = _TEXT.match(line) and text != old.text()
                    lines.append(f"# text = {text}" if outdated else line)
                    seen.add(single and single[1])
        return lines

    def rows(self, nodes: list[_Node], passage: Passage) -> list[Cells]:
        spans = {str(span.start + 1): span for span in passage.multiwords}
        rows = []
        for node in nodes:
            if span := spans.get(node.cells[ID]):
                misc = NOTHING if passage.spaces[span.end - 1] else NO_SPACE
                new = ["", span.form, *[NOTHING] * (MISC - FORM - 1), misc]
                self.ranges[node] = cells = self.ranges.get(node, new).copy()
                cells[ID] = f"{span.start + 1}-{span.end}"
                rows.append(cells)
            rows.append(node.cells)
        return rows


def _number(nodes: list[_Node]) -> None:
    word = empty = 0
    for node in nodes:
        word, empty = (word + 1, 0) if node.is_word else (word, empty + 1)
        node.cells[ID] = f"{word}.{empty}" if empty else str(word)


def _connect(nodes: list[_Node], root: _Node | None) -> None:
    """Where the enhanced graph has come apart, it takes the arc of the basic tree."""
    below = defaultdict(list)
    for node in nodes:
        for source, _ in node.edges:
            below[source].append(node)
    reached: set[_Node | None] = set()

    def reach(start: _Node | None) -> None:
        waiting = [start]
        while waiting:
            if (node := waiting.pop()) not in reached:
                reached.add(node)
                waiting += below[node]

    reach(None)
    for node in sorted(nodes, key=lambda node: not node.is_word) if root else ():
        path: dict[_Node, None] = {}
        step: _Node | None = node
        while step and step not in reached and step not in path:
            path[step], step = None, step.head
        for step in reversed(path):
            if step not in reached:
                edge = (step.head, step.cells[DEPREL]) if step.is_word else (root, trees.UD.loose)
                step.edges.append(edge)
                reach(step)


def _deps(node: _Node) -> str:
    edges = {(source.cells[ID] if source else "0", label) for source, label in node.edges}
    ordered = sorted(edges, key=lambda edge: ([*map(int, edge[0].split("."))], edge[1]))
    return "|".join(map(":".join, ordered)) or NOTHING


def _repointed(node: _Node) -> str:
    """MISC with new ids, and without the items that would point into another sentence."""
    items = []
    for item in node.cells[MISC].split("|"):
        pointers = _POINTER.findall(item) if item.startswith(_POINTERS) else []
        targets = {old: node.pointing[old] for old in pointers if old in node.pointing}
        if all(target.sentence == node.sentence for target in targets.values()):
            ids = {old: target.cells[ID] for old, target in targets.items()}
            items.append(_renumbered(item, ids) if ids else item)
    return "|".join(items) or NOTHING


def _renumbered(item: str, ids: dict[str, str]) -> str:
    return _POINTER.sub(lambda match: ids.get(match[0], match[0]), item)


def rebuilt(
    sheets: Sequence[Sheet], locators: list[int], passages: list[Passage], ids: Callable[[], Taken]
) -> Iterator[Sheet]:
    """A sheet for each passage, not yet annotated. `ids` gives the file's sentence ids."""
    rebuilder, ending = (
        _Rebuilder(sheets, locators, passages),
        ending_of(sheets[0].lines[0]) or "\n",
    )
    for passage, nodes in zip(passages, rebuilder.sentences(), strict=True):
        rows = rebuilder.rows(nodes, passage)
        comments = rebuilder.comments(nodes, _text(rows), ids)
        words = [i for i, cells in enumerate(rows, len(comments)) if cells[ID].isdigit()]
        lines = [*comments, *map("\t".join, rows), ""]
        yield Sheet(passage.forms, [line + ending for line in lines], words)
