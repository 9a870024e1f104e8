"""The ends of rows that list several analyses: TreeTagger's with `-prob`, and TnT's with `-z`."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple
from unicodedata import is_normalized

from corpora.formats.base import Candidate, one_line
from corpora.formats.columns.roles import NO_LEMMA, PROBABILITY
from corpora.formats.memory import memo
from corpora.formats.tables import Cells
from corpora.formats.tag_fields import as_tag, column_for, same_field

_USUAL = re.compile(r"(?:^|\t)(\S+) (\S+) (0\.\d+|1\.0+)(?=\t|$)")
_candidate = partial(tuple.__new__, Candidate)  # Quicker than calling the class.


class Analysis(NamedTuple):
    tag: str
    lemma: str | None
    score: float | None
    cells: Cells


class Style(NamedTuple):
    column: str  # Where the tags belong.
    with_lemmas: bool


def style_of(tails: list[str]) -> Style:
    """A tail is a row's analyses, with tabs between them."""
    rows = [tail.split("\t") for tail in set(tails)]
    with_lemmas = any(len(cell.split()) > 2 for cells in rows for cell in cells)
    tags = (analysis.tag for cells in rows for analysis in parse(cells, with_lemmas))
    return Style(column_for(tags), with_lemmas)


def parse(cells: Cells, with_lemmas: bool) -> list[Analysis]:
    """Each is `tag lemma probability` in one cell, or a tag and a probability in one or two."""
    found: list[Analysis] = []
    for cell in filter(str.strip, cells):
        tag, *rest = one_line(cell).split()
        if found and not rest and PROBABILITY.fullmatch(tag):
            found[-1] = found[-1]._replace(score=_number(tag), cells=[*found[-1].cells, cell])
            continue
        scored = len(rest) > with_lemmas and PROBABILITY.fullmatch(rest[-1])
        score, lemma = _number(rest.pop()) if scored else None, " ".join(rest)
        found.append(Analysis(tag, None if lemma in NO_LEMMA else lemma, score, [cell]))
    return found


@cache
def reader(style: Style) -> Callable[[str], list[Candidate]]:
    """From a tail to its candidates. Equal tails share their list."""
    return memo(partial(_candidates, *style))


def _candidates(column: str, with_lemmas: bool, tail: str) -> list[Candidate]:
    found = _USUAL.findall(tail) if with_lemmas and is_normalized("NFC", tail) else []
    if len(found) == tail.count("\t") + 1:  # Nearly every row, which needs no closer look.
        return [
            _candidate((as_tag(tag, column), None if lemma in NO_LEMMA else lemma, float(score)))
            for tag, lemma, score in found
        ]
    parsed = parse(tail.split("\t"), with_lemmas)
    return [Candidate(as_tag(a.tag, column), a.lemma, a.score) for a in parsed]


def _number(text: str) -> float:
    return min(float(text.replace(",", ".")), 1.0)


def with_first(cells: Cells, tag: str, lemma: str | None, with_lemmas: bool) -> Cells:
    """This analysis in front of the others. It has a probability only if the tagger gave it one."""
    old = parse(cells, with_lemmas)
    if old:
        tag, lemma = tag or old[0].tag, lemma or old[0].lemma
    lemma = lemma if with_lemmas else None
    same = [a for a in old if same_field(a.tag, tag) and a.lemma == lemma]
    if (old and same[:1] == old[:1]) or not (tag or lemma):
        return cells
    spelled = "_".join(tag.split()) or "_"
    first = (
        same[0].cells if same else [f"{spelled} {lemma or '<unknown>'}" if with_lemmas else spelled]
    )
    return [*first, *(cell for a in old if a not in same[:1] for cell in a.cells)]
