"""Writing annotation, splits and joins into the rows of a table."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise, repeat

from corpora.formats import trees
from corpora.formats.base import Passage, Remark, one_line
from corpora.formats.columns import analyses, frog, markup
from corpora.formats.columns.layout import FROG, TREETAGGER, VERTICAL
from corpora.formats.columns.parts import Part
from corpora.formats.columns.plan import Plan
from corpora.formats.columns.roles import TAG_ROLES
from corpora.formats.columns.structure import Structure
from corpora.formats.columns.values import cleaner
from corpora.formats.memory import memo
from corpora.formats.runs import Run, Word, fresh, merged, runs, stretches
from corpora.formats.tables import Cells, Row, Rows
from corpora.formats.tag_fields import one_field, same_field
from taggers.tags import fields

_one_line = memo(one_line)
_escaped = memo(lambda value: markup.escaped(one_line(value)))
_SHARED = ("sentence", "paragraph", "document", "metadata")


@lru_cache(maxsize=4)
def _tag_writer(
    columns: tuple[int | None, ...], cell: Callable[[str], str]
) -> Callable[[tuple[str | None, str | None]], list[tuple[int, str]]]:
    """Gives what `Writer._annotate` puts in which column, for a word's old and new tag."""

    def cells(change: tuple[str | None, str | None]) -> list[tuple[int, str]]:
        olds, news = (fields(tag or "\t\t") for tag in change)
        return [
            (column, cell(new))
            for column, old, new in zip(columns, olds, news, strict=False)
            if new and column is not None and not same_field(old, new)
        ]

    return memo(cells)


class Writer:
    """Of one part. Rows and words are counted from its first, except in what `rows` gives."""

    def __init__(self, plan: Plan, part: Part) -> None:
        self._plan, self._part, self._places = plan, part, plan.places
        self._words, self._rows, self._bounds, _ = part
        self._layout = part.words.layout
        self._clean, self._starts = cleaner(self._layout), set(part.bounds)
        self._spaces = part.words.spaces()
        self._cell = _escaped if self._layout.preset == VERTICAL else _one_line
        self._tag_cells = _tag_writer(tuple(map(self._places.get, TAG_ROLES)), self._cell)

    @cached_property
    def _structure(self) -> Structure:
        return self._plan.structure(self._words)

    @property
    def _width(self) -> int:
        return self._plan.whole.width

    def _put(self, cells: Cells, role: str, value: str) -> None:
        if (column := self._places.get(role)) is not None:
            cells += [""] * (column + 1 - len(cells))
            cells[column] = self._cell(value)

    def _get(self, cells: Cells, role: str) -> str:
        column = self._places.get(role, len(cells))
        return self._clean(cells[column]) if column < len(cells) else ""

    def _annotate(
        self, cells: Cells, tag: str | None, lemma: str | None, remark: Remark | None
    ) -> Cells:
        if added := self._plan.added:
            cells += [""] * (self._width + len(added) - len(cells))
        for role, value in zip(TAG_ROLES, fields(tag or ""), strict=False):
            if value and not same_field(self._get(cells, role), value):
                self._put(cells, role, value)
        if lemma and self._get(cells, "lemma") != lemma:
            self._put(cells, "lemma", lemma)
        if (tail := self._places.get("analyses")) is not None:
            style = self._words.style
            field = one_field(tag, style.column)
            cells[tail:] = analyses.with_first(cells[tail:], field, lemma, style.with_lemmas)
        elif remark:
            for role, value in zip(("state", "doubt"), remark.cells(), strict=True):
                self._put(cells, role, value)
        return cells

    def _new_cells(self, run: Run) -> list[Cells]:
        """What the old rows had in other columns goes to the first new one."""
        width = self._places.get("analyses", self._width)
        old = [(self._rows[self._words.rows[i]] + [""] * width)[:width] for i in run.old]
        roles = (self._layout.roles + ["other"] * width)[:width]
        columns = list(zip(roles, zip(*old, strict=True), strict=True))
        shared = [cells[0] if role in _SHARED else "" for role, cells in columns]
        rows = [
            [merged(c) if r == "other" else s for (r, c), s in zip(columns, shared, strict=True)]
        ]
        rows += [shared.copy() for _ in run.words[1:]]
        for cells, word in zip(rows, run.words, strict=True):
            self._put(cells, "form", word.form)
            self._put(cells, "space", "yes" if word.space else "no")
            if self._layout.preset == TREETAGGER and "lemma" in self._layout.places:
                self._put(cells, "lemma", "<unknown>")
        return rows

    def _renumber(self, sentences: range, new: list[Run], rows: list[Cells]) -> None:
        words = [word for run in new for word in run.words]
        for cells, word in zip(rows, words, strict=True):
            self._put(cells, "number", str(word.position + 1))
        if "sentence" in self._places:
            self._name_sentences(words, rows)
        if "head" not in self._places:
            return
        first, arcs = self._bounds[sentences.start], []
        for start, end in pairwise(self._bounds[sentences.start : sentences.stop + 1]):
            heads = {str(n + 1): start - first + n for n in range(end - start)} | {"0": trees.ROOT}
            old = (self._rows[row] for row in self._words.rows[start:end])
            arcs += [
                trees.Arc(heads.get(self._get(c, "head")), self._get(c, "relation")) for c in old
            ]
        local = [Run(range(run.old.start - first, run.old.stop - first), run.words) for run in new]
        labels = frog.LABELS if self._layout.preset == FROG else trees.UD
        for cells, (head, label) in zip(rows, trees.reattached(arcs, local, labels), strict=True):
            if head is not None:
                self._put(
                    cells, "head", "0" if head == trees.ROOT else str(words[head].position + 1)
                )
                self._put(cells, "relation", label)

    def _name_sentences(self, words: list[Word], rows: list[Cells]) -> None:
        name, used = "", set()
        for cells, word in zip(rows, words, strict=True):
            old = self._get(cells, "sentence")
            if not word.position:
                name = (
                    old
                    if old and old not in used
                    else fresh(old or name or "1", self._plan.whole.ids)
                )
                used.add(name)
            if old != name and (old or not word.position):
                self._put(cells, "sentence", name)
            used.add(old or name)

    def _stretch(
        self, sentences: range, passages: list[Passage]
    ) -> Iterator[tuple[Run, list[Cells]]]:
        """Each run with its rows."""
        first, end = self._bounds[sentences.start], self._bounds[sentences.stop]
        found = runs(range(first, end), passages)
        new = [Run(range(run.old.start + first, run.old.stop + first), run.words) for run in found]
        intact = [run.is_intact(self._words.forms) for run in new]
        rows = [
            [self._rows[self._words.rows[run.old.start]].copy()] if same else self._new_cells(run)
            for run, same in zip(new, intact, strict=True)
        ]
        if len(sentences) > 1 or len(passages) > 1 or not all(intact):
            self._renumber(sentences, new, [cells for group in rows for cells in group])
        for run, group in zip(new, rows, strict=True):
            words = zip(group, run.words, strict=True)
            yield run, [self._annotate(cells, w.tag, w.lemma, w.remark) for cells, w in words]

    def _gap(self, word: int, dropped: set[int]) -> list[Row]:
        return [Row(i, self._rows[i]) for i in self._structure.gap(word) if i not in dropped]

    def _run_rows(
        self, run: Run, group: list[Cells], space: bool | None, dropped: set[int]
    ) -> Iterator[Row]:
        """`space` is whether one stands before the run; None at the start of a stretch."""
        structure, first = self._structure, run.old.start
        gap = self._gap(first, dropped)
        if space is not None:
            gap = structure.spaced(gap, space) if structure.has_glue else gap
            if first in self._starts and run.words[0].position:
                gap = structure.joined(gap)
            elif first not in self._starts and not run.words[0].position:
                gap = structure.split(gap, first)
        yield from gap
        yield Row(self._words.rows[first], group[0])
        for (before, word), cells in zip(pairwise(run.words), group[1:], strict=True):
            yield from structure.glue(before.space)
            yield from () if word.position else structure.boundary(first)
            yield Row(None, cells)
        for swallowed in run.old[1:]:
            yield from structure.spaced(structure.joined(self._gap(swallowed, dropped)), space=True)

    def _is_intact(self, sentences: list[int], passages: list[Passage]) -> bool:
        own = slice(self._bounds[sentences[0]], self._bounds[sentences[-1] + 1])
        return (
            len(sentences) == len(passages) == 1
            and passages[0].forms == self._words.forms[own]
            and passages[0].locators == list(range(own.start, own.stop))
            and (passages[0].spaces == self._spaces[own] or not self._structure.has_glue)
        )

    def _intact_rows(self, passage: Passage) -> Rows:
        """What `_stretch` and `_run_rows` would give, but quicker."""
        words, own = self._words, slice(passage.locators[0], passage.locators[-1] + 1)
        first, places = words.rows[own.start - 1] + 1 if own.start else 0, words.rows[own]
        rows = Rows(first, self._rows[first : places[-1] + 1], {})
        tags, lemmas = words.tags[own], words.lemmas[own]
        is_plain = not self._plan.added and not passage.remarks
        if is_plain and (tags, lemmas) == (passage.tags, passage.lemmas):
            return rows
        width = self._width + len(self._plan.added) if self._plan.added else 0
        is_simple = not passage.remarks and "analyses" not in self._places
        last_column, lemma_column = max(self._places.values()), self._places.get("lemma")
        new = passage.tags, passage.lemmas, passage.remarks or repeat(None)
        for row, old_tag, old_lemma, tag, lemma, remark in zip(
            places, tags, lemmas, *new, strict=False
        ):
            if is_plain and tag == old_tag and lemma == old_lemma:
                continue
            cells = self._rows[row]
            cells = rows.changed[row - first] = cells + [""] * (width - len(cells))
            if not is_simple or len(cells) <= last_column:
                self._annotate(cells, tag, lemma, remark)
                continue
            for column, value in self._tag_cells((old_tag, tag)):
                cells[column] = value
            if lemma and lemma_column is not None and self._clean(cells[lemma_column]) != lemma:
                cells[lemma_column] = self._cell(lemma)
        return rows

    def _own(self, passage: Passage) -> Passage:
        words, scale = self._words, self._layout.locators_a_word
        before = scale * words.place.word
        own = replace(passage, locators=[locator - before for locator in passage.locators])
        if self._layout.preset == FROG:
            return frog.collapsed(own, words.forms, words.tags, words.lemmas)
        return own

    def _is_deleted(self, first: int, last: int) -> bool:
        before, scale = self._words.place.word, self._layout.locators_a_word
        return self._plan.needs.is_deleted(scale * (before + first), scale * (before + last))

    def rows(self, passages: list[Passage]) -> Iterator[Row | Rows]:
        above, added = self._words.place.row, self._plan.added
        header_row = None if above else self._layout.header_row
        dropped: set[int] = set()
        if self._plan.needs.deletes:
            first_row = 0 if header_row is None else header_row + 1
            dropped = self._structure.dropped(self._is_deleted, first_row)
        for rows in self._body(list(map(self._own, passages)), dropped):
            if isinstance(rows, Rows) and not dropped and (above or rows.source):
                yield Rows(above + rows.source, *rows[1:])
                continue
            for source, cells in rows.each():
                if added and source == header_row is not None and self._layout.header:
                    cells = cells + [""] * (self._width - len(cells)) + added
                if source not in dropped:
                    yield Row(None if source is None else above + source, cells)

    def _body(self, passages: list[Passage], dropped: set[int]) -> Iterator[Row | Rows]:
        bounds = self._bounds
        for old, new in stretches(range(len(bounds) - 1), bounds.__getitem__, passages):
            if new[0].deleted:
                for word in range(bounds[old[0]], bounds[old[-1] + 1]):
                    yield from self._gap(word, dropped)
            elif self._is_intact(old, new):
                yield self._intact_rows(new[0])
            else:
                space = None
                for run, group in self._stretch(range(old[0], old[-1] + 1), new):
                    yield from self._run_rows(run, group, space, dropped)
                    space = run.words[-1].space
        rest = range(self._words.rows[bounds[-1] - 1] + 1, self._part.size)
        yield from (Row(i, self._rows[i]) for i in rest if i not in dropped)
