"""Turning conditions into tests on the columns of a block.

Tag values, names, metadata and notes are read at each search, so the copy need not follow them.
"""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, reduce

import numpy as np
from django.contrib.auth import get_user_model
from django.db.models import F

from corpora.models import Document, Note, Tag, Token, Upload
from corpora.search.columns import Block, Copy
from corpora.search.patterns import (
    AllOf,
    Among,
    AnyOf,
    Compares,
    Condition,
    Has,
    Not,
    QueryError,
    Value,
    excerpt,
)
from corpora.search.values import Allowance, Comparison
from corpora.tally import CERTAIN, DOUBTS
from taggers import tags
from taggers.arrays import Bools, Ints

# What a test gives for the slot after a sentence does not matter.
Test = Callable[[Block], Bools]

# Up to this many comparisons are quicker than a look-up for each token.
FEW = 6
UNTAGGED = tags.SEPARATOR * 2
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_STATES = {
    "machine": [Token.State.MACHINE],
    "unchecked": [Token.State.MACHINE],
    "gold": [Token.State.GOLD],
    "decided": [Token.State.DECIDED],
    "checked": [Token.State.GOLD, Token.State.DECIDED],
    "doubtful": [],
}


def _field(tag: Tag, index: int) -> str:
    field = tags.fields(tag.value)[index]
    return "" if field == tags.NOTHING else field


def _tag_names(tag: Tag) -> list[str]:
    # Not FEATS alone, or "N.*" would find the verbs with Number=Sing.
    return [tag.label, *filter(None, [_field(tag, 0), _field(tag, 1)])]


# The strings of which one must match, for each attribute that looks at the tag.
TAG_NAMES: dict[str, Callable[[Tag], list[str]]] = {
    "tag": _tag_names,
    "pos": _tag_names,
    "upos": lambda tag: [_field(tag, 0)],
    "xpos": lambda tag: [_field(tag, 1)],
    "feats": lambda tag: [_field(tag, 2), *_field(tag, 2).split("|")],
    "part": lambda tag: tags.parts(tag.value),
}
_WORDS = {"word": "form", "form": "form", "lc": "form", "lemma": "lemma", "lemma_lc": "lemma"}
ATTRIBUTES = (*_WORDS, *TAG_NAMES, "state", "person", *DOUBTS, "note", "doc")


def among(column: str, numbers: Ints | Sequence[int]) -> Test:
    wanted = np.asarray(numbers, np.int64)
    if len(wanted) > FEW:
        table = np.zeros(wanted.max() + 2, bool)
        table[wanted] = True
        return lambda block: table.take(block[column], mode="clip")

    def test(block: Block) -> Bools:
        values, found = block[column], np.zeros(block.size, bool)
        for number in wanted.tolist():
            found |= values == number
        return found

    return test


def _combined(how: np.ufunc, tests: Sequence[Test]) -> Test:
    if not tests:
        return Block.words
    return lambda block: reduce(how, (test(block) for test in tests))


def _unknown(kind: str, name: str, known: Iterable[str]) -> QueryError:
    names = list(known)
    close = get_close_matches(name.lower(), names, 1)
    advice = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(names[:30])}."
    return QueryError(f"There is no {kind} {excerpt(name)}. {advice}")


def _matching(rows: Sequence[tuple[int, str]], value: Value, allowance: Allowance) -> list[int]:
    """The keys of the (key, text) rows whose text matches."""
    texts = list({text for _, text in rows})
    found = dict(zip(texts, Comparison(value, allowance).among(texts), strict=True))
    return sorted({key for key, text in rows if found[text]})


def named(rows: Sequence[tuple[int, str]], value: Value, allowance: Allowance) -> list[int]:
    """A name typed as it is shown, such as PRP$ or N(soort,ev), is no regular expression."""
    as_shown = _matching(rows, replace(value, is_literal=True), allowance)
    # Someone who escapes a part, as in "N\(.*", is writing a regular expression.
    return as_shown if as_shown and "\\" not in value.text else _matching(rows, value, allowance)


class Attributes:
    """What the attributes mean in one project, for one search."""

    def __init__(self, project_id: int, copy: Copy, doubtful: tuple[str, int]) -> None:
        self._project_id, self._copy, self._doubtful = project_id, copy, doubtful
        self._allowance = Allowance()

    def test(self, condition: Condition) -> Test:
        match condition:
            case Has(attribute, value):
                return self._has(attribute, value)
            case Compares():
                return self._compares(condition)
            case Among(column, numbers):
                return among(column, numbers)
            case Not(inner):
                test = self.test(inner)
                return lambda block: ~test(block)
            case AllOf(conditions):
                return _combined(np.logical_and, [self.test(inner) for inner in conditions])
            case AnyOf(conditions):
                return _combined(np.logical_or, [self.test(inner) for inner in conditions])

    def _has(self, attribute: str, value: Value) -> Test:
        if attribute in _WORDS:
            column = _WORDS[attribute]
            vocabulary = self._copy.forms if column == "form" else self._copy.lemmas
            value = replace(value, any_case=value.any_case or attribute.endswith("lc"))
            return among(column, vocabulary.matching(Comparison(value, self._allowance)))
        if attribute in TAG_NAMES:
            names = TAG_NAMES[attribute]
            rows = [(key, name) for key, tag in self._tags.items() for name in names(tag)]
            return among("tag", named(rows, value, self._allowance))
        if attribute == "doc" or attribute.startswith("doc."):
            return self._in_documents(attribute[4:], value)
        if attribute in DOUBTS:
            raise QueryError(f"Compare {attribute} with < or >, as in [{attribute}>0.2].")
        others = {"state": self._in_state, "person": self._decided_by, "note": self._noted}
        if attribute not in others:
            raise _unknown("attribute", attribute, ATTRIBUTES)
        return others[attribute](value)

    @cached_property
    def _tags(self) -> Mapping[int, Tag]:
        stored = Tag.objects.filter(project_id=self._project_id)
        rows = list(stored.values_list("pk", "value", "successor_id"))
        by_id = {key: Tag(value=value) for key, value, _ in rows}
        return {0: Tag(value=UNTAGGED)} | {
            key: by_id[successor or key] for key, _, successor in rows
        }

    @cached_property
    def _documents(self) -> list[tuple[int, str, dict[str, str]]]:
        documents = Document.objects.filter(
            project_id=self._project_id, upload__state=Upload.State.READY, deleting=False
        )
        return list(documents.values_list("pk", "name", "metadata"))

    def _in_documents(self, key: str, value: Value) -> Test:
        keys = {name for _, _, metadata in self._documents for name in metadata}
        if key in keys:
            rows = [(pk, str(metadata.get(key, ""))) for pk, _, metadata in self._documents]
        elif key in ("", "name", "id"):
            rows = [(pk, name) for pk, name, _ in self._documents]
        else:
            raise _unknown("metadata called", key, ["name", *sorted(keys)])
        wanted = np.array(named(rows, value, self._allowance), np.int64)
        return lambda block: np.repeat(np.isin(block.documents, wanted), block.sizes)

    def _in_state(self, value: Value) -> Test:
        matches = Comparison(replace(value, any_case=True), self._allowance).among(list(_STATES))
        names = [name for name, found in zip(_STATES, matches, strict=True) if found]
        if not names:
            raise _unknown("state", value.text, _STATES)
        tests = [among("state", [state for name in names for state in _STATES[name]])]
        if "doubtful" in names:
            measure, threshold = self._doubtful
            tests.append(lambda block: block[measure] > threshold)
        return _combined(np.logical_or, tests)

    def _decided_by(self, value: Value) -> Test:
        people = list(get_user_model().objects.values_list("pk", "username"))
        value = replace(value, any_case=True)
        nobody = [0] if value.text == "" else []
        return among("person", nobody or named(people, value, self._allowance))

    @cached_property
    def _notes(self) -> list[tuple[int, str]]:
        # Adding zero keeps SQLite from walking all the project's tokens to find a few notes.
        notes = Note.objects.alias(project=F("token__project_id") + 0)
        own = notes.filter(project=self._project_id, removed=False)
        return list(own.values_list("token", "text"))

    def _noted(self, value: Value) -> Test:
        return among("id", _matching(self._notes, value, self._allowance))

    def _compares(self, condition: Compares) -> Test:
        measure, compare = condition.measure, _OPERATORS[condition.operator]
        if measure not in DOUBTS:
            raise QueryError(f"{excerpt(measure)} cannot be compared with < or >, as doubt can.")
        units = round(condition.probability * CERTAIN, 6)
        # A checked token and one without a score have no doubt, neither high nor low.
        return lambda block: compare(block[measure], units) & (block["doubt"] > 0)
