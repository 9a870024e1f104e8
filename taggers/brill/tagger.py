"""Brill's tagger as a member: each word's commonest tag, mended by learned rules."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Hashes, Ints
from taggers.brill.learning import Answers, Goal, learn
from taggers.brill.rules import EDGE, NOTHING, Move, Moves, Rule, Scene, templates
from taggers.forms import HINT_KINDS
from taggers.hashing import combine
from taggers.member import Course, Options, Reading
from taggers.model_file import Contents, Stored, damaged
from taggers.progress import Progress
from taggers.tagset import UNKNOWN, Tagset

# Model files number these: add new ones at the end.
_TEMPLATES = templates(
    """
    class:-1, class:1, part:-1, part:1, tag:-1, tag:1, class:-2:-1, class:1:2, class:-3:-1,
    class:1:3, tag:-2:-1, tag:1:2, tag:-3:-1, tag:1:3, class:-2, class:2, class:-1 class:1,
    class:-2 class:-1, class:1 class:2, class:-1 part:-2, class:1 part:2,
    word, word:-1, word:1, word:-2:-1, word:1:2, word class:-1, word class:1, word tag:-1,
    word tag:1, word word:-1, word word:1, word class:1:3, word class:-3:-1,
    shape, suffix1, suffix2, suffix3, suffix4, prefix2, prefix3, shape class:-1, shape class:1,
    shape shape:-1, shape shape:1, suffix2 class:-1, suffix2 class:1,
    ambitag, ambitag:1, ambitag class:-1, ambitag class:1, ambitag part:-1, ambitag part:1,
    listed, listed:-1, listed:1, listed class:-1, listed class:1,
    cluster, fine_cluster, cluster:-1, cluster:1,
    helper1, helper1:-1, helper1:1, helper2, helper2:-1, helper2:1, helper3, helper1 helper2
    """
)
_WIDTH = max(map(len, _TEMPLATES))
_HELPERS = 3  # that the templates look at
_GOAL = Goal(_TEMPLATES, least_gain=3, most_rules=1500, cascade=True)
# A longer text is learned from a sample of its sentences, which bounds time and memory.
_MOST_WORDS = 250_000
# Words that no rule changes are told apart by their first hint, and by these numbers of options.
_OPTION_STEPS = (2, 3, 5, 10)
_UNTOUCHED = (HINT_KINDS + 1) * (len(_OPTION_STEPS) + 1)


def _numbers(hashes: Hashes | Ints) -> Ints:
    """Column values of 32 bits, where a zero says nothing."""
    return np.where(hashes, (combine(0, hashes) >> np.uint64(32)).astype(np.int64), NOTHING)


def _begin(
    reading: Reading, moves: Moves, bounds: Ints, places: Ints, options: Options
) -> tuple[Scene, Ints]:
    """The words at `places` [P] with their first guesses, and the kind [P] of each guess."""
    forms, rows, pieces = reading.forms, reading.seen_as[places], reading.text.spelling.pieces
    known, words = forms.frequency > 0, reading.text.words[places]
    of_forms = {
        "word": forms.identity,
        "shape": combine(0, forms.shape, known),
        "ambitag": forms.ambitag,
        "listed": forms.listed,
        "cluster": forms.clusters[:, 0],
        "fine_cluster": forms.clusters[:, 1],
    }
    helped = np.pad(forms.helped, ((0, 0), (0, _HELPERS))).T
    of_forms |= {f"helper{number + 1}": helped[number] for number in range(_HELPERS)}
    columns = {name: _numbers(column)[rows] for name, column in of_forms.items()}
    for name, cut in (("suffix", pieces.suffixes), ("prefix", pieces.prefixes)):
        for length, affixes in enumerate(cut(np.arange(1, 5)).T, 1):
            columns[f"{name}{length}"] = np.where(known[rows], NOTHING, _numbers(affixes)[words])
    commonest = options.candidates == forms.commonest[rows, None]
    # The pruner has weighed a helper's tag, which tells more than the count does.
    first = commonest.argmax(axis=1) * ~forms.helped[rows].any(axis=1)
    tags = options.candidates[np.arange(len(rows)), first * (first < options.counts)]
    hints = np.append(forms.hints[:, 1], 0)[forms.hint_spans()[:, 0]]
    hints = np.where(forms.hint_counts, hints, HINT_KINDS)[rows]
    kinds = hints * (len(_OPTION_STEPS) + 1) + np.digitize(options.counts, _OPTION_STEPS)
    return Scene(moves, bounds, tags, columns, options), kinds


def _sample(course: Course, random: np.random.Generator) -> tuple[Ints, Ints]:
    """The bounds of the sentences to learn from, and the places of their words."""
    text = course.reading.text
    sentences = random.permutation(np.unique(text.sentence_numbers()[course.labels != UNKNOWN]))
    sizes = np.diff(text.bounds)[sentences]
    part, places = text.part(np.sort(sentences[np.cumsum(sizes) - sizes < _MOST_WORDS]))
    return part.bounds, places


class Brill(NamedTuple):
    moves: Moves
    rules: list[Rule]
    # [_UNTOUCHED + R] how often a tag was right, by the kind of guess or the rule that gave it.
    precision: Floats

    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        everything = np.arange(len(options.counts))
        scene, givers = _begin(reading, self.moves, reading.text.bounds, everything, options)
        for number, rule in enumerate(self.rules, _UNTOUCHED):
            places, tags = scene.changes(rule)
            scene.tags[places], givers[places] = tags, number
        ranks, sure = np.arange(options.candidates.shape[1]), self.precision[givers, None]
        used = options.in_use()
        chosen = used & (options.candidates == scene.tags[everything, None])
        # The other options share the rest, by the pruner's order. None outdoes the rules' choice.
        rest = (used & ~chosen) / (1.0 + ranks) ** 2
        rest *= (1 - sure) / np.maximum(rest.sum(axis=1, keepdims=True), 1e-9)
        chances: Floats = np.where(chosen, sure, np.minimum(rest, 0.9 * sure))
        chances /= chances.sum(axis=1, keepdims=True)
        return chances.astype(np.float32)

    def contents(self, name: str) -> Contents:
        values = [(*rule.values, *[0] * _WIDTH)[:_WIDTH] for rule in self.rules]
        columns = {
            "templates": [_TEMPLATES.index(rule.template) for rule in self.rules],
            "tags": [rule.move[:2] for rule in self.rules],
            "swaps": [rule.move.swap for rule in self.rules],
            "values": values,
        }
        arrays = {f"{name}.{key}": np.array(x, np.int64).ravel() for key, x in columns.items()}
        return {**arrays, f"{name}.precision": self.precision}

    @classmethod
    def restore(cls, stored: Stored, name: str, tagset: Tagset) -> "Brill":
        shapes = [_TEMPLATES[n] for n in stored.integers(f"{name}.templates", len(_TEMPLATES))]
        count = len(shapes)
        tags = stored.integers(f"{name}.tags", len(tagset.tags), 2 * count).reshape(count, 2)
        swaps = stored.integers(f"{name}.swaps", 2, count)
        values = stored.integers(f"{name}.values", 2**32, _WIDTH * count, least=EDGE)
        precision = stored.floats(f"{name}.precision", _UNTOUCHED + count)
        if not ((precision > 0) & (precision < 1)).all():
            raise damaged(f"{name}.precision is out of range")
        rows = zip(tags.tolist(), swaps, shapes, values.reshape(-1, _WIDTH).tolist(), strict=True)
        rules = [Rule(Move(a, b, bool(s)), t, tuple(v[: len(t)])) for (a, b), s, t, v in rows]
        return cls(Moves(tagset), rules, precision)

    @classmethod
    def train(
        cls, course: Course, old: None, random: np.random.Generator, progress: Progress
    ) -> "Brill":
        reading, (bounds, places) = course.reading, _sample(course, random)
        options = reading.options.at(reading.seen_as[places])
        scene, givers = _begin(reading, Moves(reading.tagset), bounds, places, options)
        answers, rules = Answers(course.labels[places], course.allowed), list[Rule]()
        for rule, changed in learn(scene, answers, _GOAL, progress):
            givers[changed] = _UNTOUCHED + len(rules)
            rules.append(rule)
        checked, size = np.flatnonzero(answers.labels != UNKNOWN), _UNTOUCHED + len(rules)
        right = np.bincount(givers[checked], answers.right(checked, scene.tags[checked]), size)
        # A rule was picked for its record, so the first two of its successes do not count.
        luck = np.minimum(right, 2) * (np.arange(size) >= _UNTOUCHED)
        tried = np.bincount(givers[checked], minlength=size)
        return cls(scene.moves, rules, (right - luck + 1) / (tried - luck + 2))
