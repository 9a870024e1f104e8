"""Writing annotation, splits and joins into the rows of a table."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from corpora.formats import trees
from corpora.formats.base import TAG_COLUMNS, Passage, one_line
from corpora.formats.columns import analyses, frog, markup
from corpora.formats.columns.layout import FROG, TREETAGGER, VERTICAL
from corpora.formats.columns.reading import Words, cleaner
from corpora.formats.columns.roles import TAG_ROLES
from corpora.formats.columns.structure import Structure
from corpora.formats.runs import Run, Word, fresh, merged, runs, stretches
from corpora.formats.tables import Cells, Row
from corpora.formats.tag_fields import one_field, same_field
from taggers.tags import NOTHING, fields

_SHARED = ("sentence", "paragraph", "document", "metadata")


def needed_roles(passages: Sequence[Passage]) -> list[str]:
    """The columns that the passages' annotation would fill."""
    tags = [fields(tag) for tag in {tag for passage in passages for tag in passage.tags} if tag]
    roles = [r for i, r in enumerate(TAG_ROLES) if any(tag[i] not in ("", NOTHING) for tag in tags)]
    roles += ["lemma"] * any(any(passage.lemmas) for passage in passages)
    return roles + ["state", "doubt"] * any(passage.remarks for passage in passages)


class Writer:
    def __init__(
        self, words: Words, rows: list[Cells], bounds: list[int], passages: list[Passage]
    ) -> None:
        self._words, self._rows, self._bounds, self._passages = words, rows, bounds, passages
        self._layout, self._structure = words.layout, Structure(words)
        self._clean, self._starts = cleaner(words.layout), set(bounds)
        self._places = dict(self._layout.places)
        self._width = max(len(self._layout.header), *(len(rows[row]) for row in words.rows))
        self._added: list[str] = []
        self._add_columns(needed_roles(passages))
        self._ids = set(words.column("sentence"))

    def _add_columns(self, needed: list[str]) -> None:
        """For annotation that has no column. After a list of analyses there is no place for one."""
        if "analyses" in self._places:
            return
        missing = [role for role in needed if role not in self._places]
        is_free = (
            "xpos" in self._places and "xpos" not in needed and not any(self._words.column("xpos"))
        )
        if is_free and "upos" in missing:  # An empty column of tags takes either kind.
            self._places["upos"] = self._places.pop("xpos")
            missing.remove("upos")
        self._added = missing
        self._places |= {role: self._width + i for i, role in enumerate(missing)}

    def _put(self, cells: Cells, role: str, value: str) -> None:
        if (column := self._places.get(role)) is not None:
            cells += [""] * (column + 1 - len(cells))
            value = one_line(value)
            cells[column] = markup.escaped(value) if self._layout.preset == VERTICAL else value

    def _get(self, cells: Cells, role: str) -> str:
        column = self._places.get(role, len(cells))
        return self._clean(cells[column]) if column < len(cells) else ""

    def _annotate(self, cells: Cells, word: Word) -> Cells:
        if self._added:
            cells += [""] * (self._width + len(self._added) - len(cells))
        for role, value in zip(TAG_ROLES, fields(word.tag or ""), strict=False):
            if value and not same_field(self._get(cells, role), value):
                self._put(cells, role, value)
        if word.lemma and self._get(cells, "lemma") != word.lemma:
            self._put(cells, "lemma", word.lemma)
        if (tail := self._places.get("analyses")) is not None:
            tag = one_field(word.tag, self._tail_column)
            cells[tail:] = analyses.with_first(
                cells[tail:], tag, word.lemma, self._words.with_lemmas
            )
        elif word.remark:
            for role, value in zip(("state", "doubt"), word.remark.cells(), strict=True):
                self._put(cells, role, value)
        return cells

    @cached_property
    def _tail_column(self) -> str:
        first = next(filter(None, self._words.tags), "\tX\t")
        return next(c for c, value in zip(TAG_COLUMNS, fields(first), strict=True) if value)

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
                name = old if old and old not in used else fresh(old or name or "1", self._ids)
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
            yield run, list(map(self._annotate, group, run.words))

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

    def rows(self) -> Iterator[Row]:
        found = list(stretches(self._bounds[:-1], self._passages))
        spans = [range(self._bounds[s.start], self._bounds[s.stop]) for s, _ in found]
        deleted = [p[0].deleted for (_, p), span in zip(found, spans, strict=True) for _ in span]
        header_row = self._layout.header_row
        first_row = 0 if header_row is None else header_row + 1
        dropped = self._structure.dropped(deleted, first_row) if any(deleted) else set()
        for row in self._body(found, dropped):
            if self._added and self._layout.header and row.source == header_row:
                padding = [""] * (self._width - len(row.cells))
                row = Row(row.source, row.cells + padding + self._added)
            yield row

    def _body(self, found: list[tuple[range, list[Passage]]], dropped: set[int]) -> Iterator[Row]:
        for sentences, passages in found:
            if passages[0].deleted:
                for word in range(self._bounds[sentences.start], self._bounds[sentences.stop]):
                    yield from self._gap(word, dropped)
                continue
            space = None
            for run, group in self._stretch(sentences, passages):
                yield from self._run_rows(run, group, space, dropped)
                space = run.words[-1].space
        rest = range(self._words.rows[-1] + 1, len(self._rows))
        yield from (Row(i, self._rows[i]) for i in rest if i not in dropped)
