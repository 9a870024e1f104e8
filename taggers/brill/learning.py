"""Finding, one after another, the rule that fixes most tags more than it breaks.

All rules are counted at once only now and then. In between, the best by the last count is counted
again on its own, and is taken if it is still the best.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Hashes, Ints, expand, run_bounds
from taggers.brill.rules import NOTHING, Move, Rule, Scene, Template
from taggers.hashing import Index, combine
from taggers.progress import Progress
from taggers.tagset import UNKNOWN

# All is counted afresh when the best gain has fallen to this share of what it was.
_RECOUNT_AT = 0.4
# Only so many of the commonest corrections, and of the best rules, take part in one count.
_MOST_MOVES = 2000
_MOST_CANDIDATES = 10_000


class Goal(NamedTuple):
    templates: Sequence[Template]  # of equally good rules, that of the earlier template wins
    least_gain: int
    most_rules: int
    # Whether a rule sees what the earlier ones did. If not, the first to change a word has it.
    cascade: bool


class Answers(NamedTuple):
    labels: Ints  # [N] or UNKNOWN
    allowed: Bools  # [L, T] the tags that each label stands for

    def right(self, places: Ints, tags: Ints) -> Bools:
        labels = self.labels[places]
        right: Bools = self.allowed[labels, tags] & (labels != UNKNOWN)
        return right

    def gains(self, scene: Scene, places: Ints, tags: Ints) -> Ints:
        """[P] 1 where the new tag is a fix, and -1 where it breaks the present one."""
        return self.right(places, tags).astype(np.int32) - self.right(places, scene.tags[places])


def _useful_moves(scene: Scene, answers: Answers, wrong: Ints, least: int) -> list[Move]:
    """Those that would fix enough of the words at `wrong`. A partial label proposes none."""
    wrong = wrong[answers.labels[wrong] < answers.allowed.shape[1]]
    wrong, tags = scene.open_to(wrong, answers.labels[wrong])
    pairs = zip(scene.tags[wrong].tolist(), tags.tolist(), strict=True)
    counts = Counter(Move(source, target, False) for source, target in pairs)
    alike: dict[Move, list[int]] = {}
    for move, count in counts.items():
        if scene.moves.difference(move)[0]:
            alike.setdefault(scene.moves.swap(move), []).append(count)
    counts.update({swap: sum(each) for swap, each in alike.items() if len(each) > 1})
    return [move for move, count in counts.most_common(_MOST_MOVES) if count >= least]


def _contexts(scene: Scene, template: Template, places: Ints) -> tuple[Ints, Hashes, list[Ints]]:
    """The R ways in which the words fit a template: which word, a hash of the values, and these.

    Only a template's last condition may find several values for a word.
    """
    *single, last = (scene.values(condition, places) for condition in template)
    last = np.sort(last, axis=1)
    found = last != NOTHING
    found[:, 1:] &= last[:, 1:] != last[:, :-1]
    for column in single:
        found &= column != NOTHING
    rows = np.nonzero(found)[0]
    values = [*(column[rows, 0] for column in single), last[found]]
    return rows, combine(0, *values), values


class _Effects(NamedTuple):
    """W words, each with the moves that would fix it, or each with those that would break it."""

    places: Ints  # [W]
    bounds: Ints  # [W + 1] into `moves`
    moves: Ints

    @classmethod
    def of(cls, places: Ints, moves: Ints) -> "_Effects":
        order = np.argsort(places, kind="stable")
        bounds = run_bounds(places[order])
        return cls(places[order[bounds[:-1]]], bounds, moves[order])

    def rules(self, words: Ints, contexts: Hashes) -> tuple[Ints, Ints, Hashes]:
        """For each word in a context and each of its moves: the row, the move and their hash."""
        rows, places = expand(self.bounds[words], self.bounds[words + 1])
        return rows, self.moves[places], combine(0, contexts[rows], self.moves[places])


def _effects(scene: Scene, answers: Answers, moves: list[Move]) -> tuple[_Effects, _Effects]:
    """The fixes and the breaks."""
    found = []
    for number, move in enumerate(moves):
        places = scene.movable(move)
        places, tags = scene.open_to(places, scene.moves.targets(move)[scene.tags[places]])
        found.append((answers.gains(scene, places, tags), places, np.full(len(places), number)))
    gains, places, numbers = map(np.concatenate, zip(*found, strict=True))
    fixes, breaks = (_Effects.of(places[kept], numbers[kept]) for kept in (gains > 0, gains < 0))
    return fixes, breaks


def _count(scene: Scene, answers: Answers, goal: Goal) -> list[tuple[int, Rule]]:
    """The rules that gain enough with their gains, best first."""
    checked = np.flatnonzero(answers.labels != UNKNOWN)
    wrong = checked[~answers.right(checked, scene.tags[checked])]
    if not (moves := _useful_moves(scene, answers, wrong, goal.least_gain)):
        return []
    fixes, breaks = _effects(scene, answers, moves)
    found: list[tuple[int, Rule]] = []
    for template in goal.templates:
        words, contexts, values = _contexts(scene, template, fixes.places)
        rows, numbers, keys = fixes.rules(words, contexts)
        keys, firsts, gains = np.unique(keys, return_index=True, return_counts=True)
        enough = gains >= goal.least_gain
        keys, firsts, gains = keys[enough], firsts[enough], gains[enough]
        if not len(keys):
            continue
        promising = Index(np.unique(contexts[rows[firsts]]))
        words, contexts, _ = _contexts(scene, template, breaks.places)
        kept = promising.find(contexts) >= 0
        broken = Index(keys).find(breaks.rules(words[kept], contexts[kept])[2])
        gains -= np.bincount(broken[broken >= 0], minlength=len(keys))
        firsts, gains = firsts[gains >= goal.least_gain], gains[gains >= goal.least_gain]
        wanted = zip(*(column[rows[firsts]].tolist() for column in values), strict=True)
        rules = (Rule(moves[n], template, x) for n, x in zip(numbers[firsts], wanted, strict=True))
        found += zip(gains.tolist(), rules, strict=True)
    return sorted(found, key=lambda each: -each[0])[:_MOST_CANDIDATES]


def _take(
    scene: Scene, answers: Answers, counted: list[tuple[int, Rule]], least: float
) -> Iterator[tuple[Rule, Ints, Ints]]:
    """The best rule with its changes, which the caller makes, for as long as it gains `least`."""
    line = [(-gain, number) for number, (gain, _) in enumerate(counted) if gain >= least]
    while line:
        number = heapq.heappop(line)[1]
        rule = counted[number][1]
        places, tags = scene.changes(rule)
        gain = int(answers.gains(scene, places, tags).sum())
        if gain >= least and line and gain < -line[0][0]:
            heapq.heappush(line, (-gain, number))
        elif gain >= least:
            yield rule, places, tags


def learn(
    scene: Scene, answers: Answers, goal: Goal, progress: Progress
) -> Iterator[tuple[Rule, Ints]]:
    """The rules in order, each with the places that it changes. A cascade changes the scene."""
    answers, learned = answers._replace(labels=answers.labels.copy()), 0
    while counted := _count(scene, answers, goal):
        least = max(_RECOUNT_AT * counted[0][0] * goal.cascade, goal.least_gain)
        for rule, places, tags in _take(scene, answers, counted, least):
            if goal.cascade:
                scene.tags[places] = tags
            else:
                answers.labels[places] = UNKNOWN
            yield rule, places
            learned += 1
            progress(learned / goal.most_rules)
            if learned == goal.most_rules:
                return
        if not goal.cascade:
            return
