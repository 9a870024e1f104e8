"""Which tags rules change, and to what."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annotator.rules.classes import Members
from annotator.rules.models import Rule
from annotator.rules.words import Words
from corpora import search
from corpora.models import Project
from corpora.search import language, matching, plain
from corpora.search.attributes import TAG_NAMES
from corpora.search.patterns import AllOf, AnyOf, Condition, Has, Not
from corpora.tagset import query_parts
from taggers import tags
from taggers.arrays import Bools, Ints
from taggers.tagset import word_class

# Others, such as `state` and `person`, would tell a rule the answers that it is scored on.
ATTRIBUTES = {"word", "form", "lc", "lemma", "lemma_lc", *TAG_NAMES}


class Changes(NamedTuple):
    slots: Ints
    tags: Ints


def _is_about_words(condition: Condition) -> bool:
    match condition:
        case Not(inner):
            return _is_about_words(inner)
        case AllOf(conditions) | AnyOf(conditions):
            return all(map(_is_about_words, conditions))
    return isinstance(condition, Has) and condition.attribute in ATTRIBUTES


def refusal(project: Project, pattern: str) -> str:
    """Why this cannot be a rule's pattern, if it cannot."""
    if plain.is_plain(pattern):
        return 'Write each word in quotes or brackets, as in "to" @[tag="NOUN"].'
    try:
        query = language.parse(pattern)
        if not all(map(_is_about_words, [query.within, *matching.conditions(query.pattern)])):
            return "A rule can look only at words, lemmas and tags."
        search.search(project, pattern, doubtful=("doubt", 0))
        return search.tag_problem(project.pk, pattern)
    except search.QueryError as error:
        return str(error)


def swaps(old: str, new: str, tagset: Iterable[str]) -> dict[str, str]:
    """For each tag with the parts `old`, the one nearest tag that has `new` in their place.

    Parts that go with the swapped ones change too, as `NN` does with `Number=Sing`.
    """
    parts = {value: frozenset(tags.parts(value)) for value in tags.complete(tagset)}
    taken, given = set(query_parts(old)), set(query_parts(new))
    possible = [v for v, has in parts.items() if given <= has and not has & (taken - given)]
    heads, found = {value: word_class(value) for value in parts}, {}
    for value in (v for v, has in parts.items() if taken <= has):
        wanted, head = parts[value] - taken | given, heads[value]
        near = [v for v in possible if heads[v] == head or head in taken or heads[v] in given]
        ranked = sorted((len(parts[v] ^ wanted), v) for v in near)
        if ranked and (len(ranked) == 1 or ranked[0][0] < ranked[1][0]) and ranked[0][1] != value:
            found[value] = ranked[0][1]
    return found


class Rewriter:
    """A rule under today's tagset, which `accepted` has by id."""

    def __init__(self, rule: Rule, accepted: Mapping[int, str]) -> None:
        self.rule = rule
        # The new tag id for each old one, or 0.
        self._moves = np.zeros(max(accepted, default=0) + 2, np.int64)
        if rule.tag is None:
            ids = {value: pk for pk, value in accepted.items()}
            for old, new in swaps(rule.old, rule.new, ids).items():
                self._moves[ids[old]] = ids[new]
        elif (tag_id := rule.tag.successor_id or rule.tag.pk) in accepted:
            self._moves[[pk for pk in accepted if pk != tag_id]] = tag_id

    def changes(self, text: Words, free: Bools, classes: Sequence[Members]) -> Changes:
        """Among the `free` slots, which it then takes. It gives no tag that a class blocks."""
        slots = text.targets(self.rule.pattern)
        new = self._moves.take(text.tags[slots], mode="clip") * free[slots]
        for members in classes:
            new[members.blocks(text, slots, new)] = 0
        free[slots[new > 0]] = False
        return Changes(slots[new > 0], new[new > 0])
