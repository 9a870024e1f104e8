"""Learning rules that people can read from another tagger's errors, and trying them elsewhere."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from taggers.arrays import Ints, bounds_of, intern
from taggers.brill.learning import Answers, Goal, learn
from taggers.brill.rules import EDGE, NOTHING, Condition, Moves, Rule, Scene, templates
from taggers.crossing import FOLDS, deal
from taggers.progress import Progress, ignore
from taggers.sentence import Sentence, lengths_of, word_count
from taggers.tags import label, parts
from taggers.tagset import UNKNOWN, Tagset, is_known, word_class

# A good tagger has weighed a word's neighbours already, so several of these look further.
_TEMPLATES = templates(
    """
    word, lemma, class:-1, class:1, part:-1, part:1, tag:-1, tag:1, word:-1, word:1,
    ending, word class:-1, word class:1, word word:-1, word word:1, class:-1 class:1,
    class:-2 class:-1, class:1 class:2, class:-1 part:-2, class:1 part:2,
    tag:-3:-1, tag:1:3, lemma:-3:-1, lemma:1:3, tag:-8:-1, tag:1:8, lemma:-8:-1, lemma:1:8,
    class:-3:-1, class:-8:-1, lemma tag:1:8, lemma tag:-8:-1, capital class:-1, capital class:1
    """
)
_GOAL = Goal(_TEMPLATES, least_gain=4, most_rules=100, cascade=False)
_ENDING = 3
# A longer text is sampled, which bounds time and memory.
_MOST_WORDS = 100_000
# The model in use has learned more than those that cross-validate: many of a rule's fixes are not
# needed there, while its breaks stay.
_FIXES_A_BREAK = 4
_LEAST_GAIN = 3

_WHAT = {
    "word": "is “{}”",
    "lemma": "has the lemma “{}”",
    "ending": "ends in “{}”",
    "capital": "starts with a capital",
    "tag": "is tagged {}",
    "class": "has {} in its tag",
    "part": "has {} in its tag",
}


def pays(fixed: int, broken: int) -> bool:
    return fixed - broken >= _LEAST_GAIN and fixed >= _FIXES_A_BREAK * broken


class Clue(NamedTuple):
    condition: Condition
    value: str | None  # None for the edge of the sentence

    def __str__(self) -> str:
        column, first, last = self.condition
        side = "before" if first < 0 else "after"
        if self.value is None:
            return f"it {'starts' if first < 0 else 'ends'} the sentence"
        if first < last:
            who = f"one of the {last - first + 1} words {side} it"
        else:
            who = ("the word", f"the word {side} it", f"the second word {side} it")[abs(first)]
        return f"{who} {_WHAT[column].format(label(self.value) if column == 'tag' else self.value)}"


class Correction(NamedTuple):
    """Changes the tag `source` to `target`, or if it has `taken` parts, swaps those in any tag."""

    source: str
    target: str
    taken: tuple[str, ...]
    given: tuple[str, ...]
    clues: tuple[Clue, ...]
    # Fixes and breaks on all words, and on those that it was not learned from.
    record: tuple[int, int] = (0, 0)
    unseen_record: tuple[int, int] = (0, 0)

    @property
    def holds(self) -> bool:
        return pays(*self.record) and pays(*self.unseen_record)

    @property
    def wording(self) -> str:
        old, new = " ".join(self.taken), " ".join(self.given)
        action = f"Put {new} in place of {old}" if new else f"Take {old} out of a tag"
        action = action if old else f"Change {label(self.source)} to {label(self.target)}"
        return f"{action} if {' and '.join(map(str, self.clues))}."


def _scene(said: Sequence[Sentence], tagset: Tagset) -> tuple[Scene, dict[str, list[str]]]:
    """Also gives what the values of each column stand for."""
    forms = [form for s in said for form in s.forms]
    lower = list(map(str.lower, forms))
    texts = {
        "word": lower,
        "lemma": [lemma or "" for s in said for lemma in s.lemmas],
        "ending": [form[-_ENDING:] * (len(form) > _ENDING) for form in lower],
        "capital": ["A" * form[:1].isupper() for form in forms],
    }
    moves, columns = Moves(tagset), {}
    classes = intern(map(word_class, tagset.labels))[0]
    names = {"tag": tagset.tags, "class": classes, "part": moves.part_names}
    for name, values in texts.items():
        names[name], numbers = intern(chain([""], values))
        columns[name] = np.where(numbers, numbers, NOTHING)[1:]
    numbering: dict[str | None, int] = {tag: n for n, tag in enumerate(tagset.tags)}
    tags = np.array([numbering.get(tag, NOTHING) for s in said for tag in s.tags], np.int64)
    return Scene(moves, bounds_of(lengths_of(said)), tags, columns), names


def _record(gains: Ints) -> tuple[int, int]:
    return int((gains > 0).sum()), int((gains < 0).sum())


def _spelt_out(rule: Rule, moves: Moves, names: dict[str, list[str]]) -> Correction:
    source, target = (moves.tagset.tags[tag] for tag in rule.move[:2])
    differing = frozenset.union(*moves.difference(rule.move)) if rule.move.swap else ()
    taken, given = (tuple({x: 0 for x in parts(tag) if x in differing}) for tag in (source, target))
    clues = tuple(
        Clue(condition, None if value == EDGE else names[condition.column][value])
        for condition, value in zip(rule.template, rule.values, strict=True)
    )
    return Correction(source, target, taken, given, clues)


def _without_repeats(found: list[tuple[Correction, set[int]]]) -> Iterator[Correction]:
    """Best first. A rule is left out if better ones change most of its words."""
    changed: set[int] = set()
    for each, places in sorted(
        found, key=lambda x: (not x[0].holds, x[0].record[1] - x[0].record[0])
    ):
        if len(places & changed) <= len(places) / 2:
            changed |= places
            yield each


def find_corrections(
    checked: Sequence[Sentence], said: Sequence[Sentence], progress: Progress
) -> list[Correction]:
    """Rules that mend what a tagger `said` of the same sentences, those that hold first.

    They are learned once without each fold of the text, on which they are then tried.
    """
    stride = word_count(checked) // _MOST_WORDS + 1
    checked, said = checked[::stride], said[::stride]
    gold = [tag if is_known(tag) else None for s in checked for tag in s.tags]
    if not any(gold):
        return []
    tagset = Tagset(filter(None, chain(gold, *(s.tags for s in said))))
    scene, names = _scene(said, tagset)
    labels = np.where(scene.tags[: len(gold)] >= 0, tagset.numbers(gold), UNKNOWN)
    answers = Answers(labels, tagset.allowed_by(tagset.labels))
    folds = np.repeat(deal(checked), lengths_of(checked))
    left_out: dict[Rule, list[int]] = {}
    for fold in range(FOLDS):
        progress(fold / FOLDS)
        rest = answers._replace(labels=np.where(folds == fold, UNKNOWN, labels))
        for rule, _ in learn(scene, rest, _GOAL, ignore):
            left_out.setdefault(rule, []).append(fold)
    found = []
    for rule, unseen in left_out.items():
        places, tags = scene.changes(rule)
        gains = answers.gains(scene, places, tags)
        correction = _spelt_out(rule, scene.moves, names)._replace(
            record=_record(gains), unseen_record=_record(gains[np.isin(folds[places], unseen)])
        )
        found.append((correction, set(places[gains != 0].tolist())))
    return list(_without_repeats(found))
