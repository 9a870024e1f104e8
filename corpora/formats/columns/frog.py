"""Frog's columns, and its multiword units: several words in one row, joined by `_`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from corpora.formats.base import Candidate, Cut, Passage
from corpora.formats.columns.roles import PROBABILITY
from corpora.formats.tables import Cells
from corpora.formats.tag_fields import bracketed, one_field
from corpora.formats.trees import Labels
from taggers.tags import NOTHING, SEPARATOR, fields

# A word's locator is this many times the index of its row's word, plus its place in the unit.
MOST_PARTS = 32
LABELS = Labels("ROOT", "--", one_root=False)
_TAG = re.compile(r"[A-Z]+\(.*\)")
_BETWEEN_TAGS = re.compile(r"(?<=\))_")


def tag_column(row: Cells) -> int | None:
    """The tag stands before the confidence."""
    if len(row) < 5 or not row[0].strip().isdecimal():
        return None
    pairs = range(2, len(row) - 1)
    found = (
        i for i in pairs if _TAG.fullmatch(row[i]) and PROBABILITY.fullmatch(row[i + 1].strip())
    )
    return next(found, None)


def roles(rows: Sequence[Cells], columns: Sequence[Sequence[str]]) -> list[str]:
    tag = next(filter(None, map(tag_column, rows)), 4)
    known = {0: "number", 1: "form", 2: "lemma", tag: "xpos", tag + 1: "score"}
    heads = [i for i in range(tag + 2, len(columns) - 1) if all(map(str.isdecimal, columns[i]))]
    known |= {heads[-1]: "head", heads[-1] + 1: "relation"} if heads else {}
    return [known.get(index, "other") for index in range(len(columns))]


def _parts(value: str | None, count: int) -> Sequence[str | None]:
    parts = (value or "").split("_")
    return parts if len(parts) == count and all(parts) else [None] * count


def _part_tags(tag: str | None) -> list[str]:
    count = len(_BETWEEN_TAGS.split(one_field(tag)))
    columns = [_BETWEEN_TAGS.split(v) if ")_" in v else _parts(v, count) for v in fields(tag or "")]
    return [SEPARATOR.join(v or "" for v in row) for row in zip(*columns, strict=False)]


def _unit(form: str, tag: str | None) -> list[str]:
    """The words of a row, if it has several. The number of tags says how many."""
    count = len(_BETWEEN_TAGS.split(one_field(tag)))
    forms = form.rsplit("_", count - 1)
    return forms if 1 < len(forms) == count <= MOST_PARTS and all(forms) else []


def expanded(passage: Passage) -> Passage:
    """With each unit as its words, which share the unit's confidence."""
    passage.locators = [locator * MOST_PARTS for locator in passage.locators]
    if "_" not in "".join(passage.forms):
        return passage
    for i in reversed(range(len(passage.forms))):
        if forms := _unit(passage.forms[i], passage.tags[i]):
            tags = _part_tags(passage.tags[i])
            at, lemmas = slice(i, i + 1), _parts(passage.lemmas[i], len(tags))
            passage.forms[at], passage.tags[at], passage.lemmas[at] = forms, tags, lemmas
            passage.spaces[at] = [True] * len(tags)
            passage.locators[at] = range(passage.locators[i], passage.locators[i] + len(tags))
            if passage.candidates:
                scores = [candidate.score for candidate in passage.candidates[i]]
                passage.candidates[at] = [
                    [Candidate(*analysis, score) for score in scores]
                    for analysis in zip(tags, lemmas, strict=True)
                ]
    return passage


def _spelled(tag: str | None) -> str | None:
    if tag is None:
        return None
    upos, xpos, feats = fields(tag)
    return SEPARATOR.join([upos, bracketed(xpos), feats])


def _joined(new: Sequence[str | None], old: Sequence[str | None]) -> str:
    values = [value or before or NOTHING for value, before in zip(new, old, strict=True)]
    return "_".join(values) if any(new) and set(values) != {NOTHING} else ""


def collapsed(
    passage: Passage, forms: Sequence[str], tags: Sequence[str | None], lemmas: Sequence[str | None]
) -> Passage:
    """One word for each row again, with tags as Frog spells them. The lists are by row."""
    rows = [locator // MOST_PARTS for locator in passage.locators]
    new = replace(
        passage,
        forms=passage.forms.copy(),
        tags=[*map(_spelled, passage.tags)],
        lemmas=passage.lemmas.copy(),
        spaces=passage.spaces.copy(),
        locators=rows.copy(),
        remarks=passage.remarks and passage.remarks.copy(),
    )
    groups = [(row, list(words)) for row, words in groupby(range(len(rows)), rows.__getitem__)]
    for row, words in reversed(groups):
        if not passage.locators[words[-1]] % MOST_PARTS or passage.deleted:
            continue
        at = slice(words[0], words[-1] + 1)
        ours, theirs = (
            [fields(t or "\t\t") for t in x] for x in (new.tags[at], _part_tags(tags[row]))
        )
        for word in ours:  # Only a closing bracket shows where a tag of the unit ends.
            word[1] += "()" * (word[1] not in ("", NOTHING) and not word[1].endswith(")"))
        tag = SEPARATOR.join(map(_joined, zip(*ours, strict=True), zip(*theirs, strict=True)))
        lemma = _joined(new.lemmas[at], _parts(lemmas[row], len(words)))
        new.forms[at], new.tags[at], new.lemmas[at] = [forms[row]], [tag], [lemma or None]
        new.spaces[at], new.locators[at] = [True], [row]
        if new.remarks:
            new.remarks[at] = [max(new.remarks[at], key=lambda remark: remark.doubt or 0)]
    return new


def may_object(cut: Cut) -> bool:
    """Sentences can always be split and joined between rows."""
    is_in_unit = cut.left != cut.right and cut.left // MOST_PARTS == cut.right // MOST_PARTS
    return is_in_unit or not cut.kind.endswith(("sentence", "sentences"))


def objection(cut: Cut, forms: Sequence[str], tags: Sequence[str | None]) -> str | None:
    """The lists are by row."""
    for row in (cut.left // MOST_PARTS, cut.right // MOST_PARTS):
        if _unit(forms[row], tags[row]):
            return f"Frog wrote “{forms[row]}” as one unit, with one confidence and one head."
    return None
