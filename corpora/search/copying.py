"""Bringing a copy up to date, by reading the chunks whose revision differs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import F, QuerySet, Sum
from django.db.models.functions import Coalesce

from corpora.decisions import STANDING
from corpora.models import Chunk, Decision, Token
from corpora.reading import ready_chunks
from corpora.search.columns import (
    COLUMNS,
    IN_MULTIWORD,
    SPACED,
    TOUCHING,
    VOCABULARY_OF,
    Copy,
    Piece,
)
from corpora.search.replaying import replayed
from corpora.search.vocabulary import Vocabulary
from corpora.tally import MEASURES
from taggers.arrays import Ints

# Bounds the rows that are in memory at once.
CHUNKS_A_READ = 25
# The sum of so many bits of each revision fits in 64.
_SUMMED_BITS = 2**36 - 1
_CHUNK = ("pk", "revision", "document_id")
_PLACE = ("sentence__chunk_id", "sentence__position", "sentence_id", "position")
_NUMBERS = (
    *_PLACE,
    "id",
    "tag_or_zero",
    "state",
    "version",
    "space_after",
    "multiword_length",
    *MEASURES,
)
_reading = ContextVar("reading", default=False)


@contextmanager
def one_moment() -> Iterator[None]:
    """Read the database as it stands now, and hold up no writer, as `atomic` would on SQLite."""
    if connection.in_atomic_block or _reading.get():
        yield
        return
    mode = "ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else "DEFERRED"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {mode}")
        _reading.set(True)
        try:
            yield
        finally:
            _reading.set(False)
            cursor.execute("ROLLBACK")


def _rows(query: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """Without Django's work on each row."""
    with connection.cursor() as cursor:
        cursor.execute(*query.query.sql_with_params())
        return list(cursor.fetchall())


def _deciders(token_ids: Ints) -> list[int]:
    decisions = Decision.objects.filter(token__in=token_ids.tolist())
    # As a filter, STANDING would make SQLite walk all decisions that are no undo.
    rows = decisions.annotate(stands=STANDING).order_by("token_version")
    latest = {
        token_id: person_id
        for token_id, person_id, stands in rows.values_list("token", "person", "stands")
        if stands
    }
    return [latest.get(token_id, 0) for token_id in token_ids.tolist()]


def _bonds(space_after: Ints, multiword_length: Ints) -> Ints:
    slots = np.arange(len(space_after))
    last_of_multiword = np.maximum.accumulate(slots + multiword_length - 1)
    return np.where(
        slots < last_of_multiword, IN_MULTIWORD, np.where(space_after, SPACED, TOUCHING)
    )


class _Reader:
    """Numbers words as it meets them. A vocabulary is slow to extend, so that is done once."""

    def __init__(self) -> None:
        self._met: dict[str, dict[str, int]] = {
            name: defaultdict(count().__next__) for name in VOCABULARY_OF.values()
        }
        self._columns: list[dict[str, Ints]] = []

    def vocabularies(self, copy: Copy) -> dict[str, Vocabulary]:
        """The copy's, with the new words. All that was read gets its numbers in them."""
        longer, numbers = {}, {}
        for name, met in self._met.items():
            longer[name], numbers[name] = getattr(copy, name).including(list(met))
        for columns in self._columns:
            for column, name in VOCABULARY_OF.items():
                words = columns["bond"] > 0
                columns[column][words] = numbers[name][columns[column][words]]
        return longer

    def _tokens(self, chunk_ids: Sequence[int]) -> dict[str, Ints]:
        """Columns of words alone, sorted by chunk id and then as in the text."""
        tokens = Token.objects.filter(sentence__chunk_id__in=chunk_ids)
        names = (*VOCABULARY_OF, *_NUMBERS)
        rows = _rows(tokens.annotate(tag_or_zero=Coalesce("tag_id", 0)).values_list(*names))
        read: dict[str, Ints] = {}
        for place, name in enumerate(names):
            values = map(itemgetter(place), rows)
            if name in VOCABULARY_OF:
                values = map(self._met[VOCABULARY_OF[name]].__getitem__, values)
            read[name] = np.fromiter(values, np.int64, len(rows))
        order = np.lexsort([read[name] for name in reversed(_PLACE)])
        read = {name: column[order] for name, column in read.items()}

        checked = read["state"] != Token.State.MACHINE
        read["tag"], read["person"] = read["tag_or_zero"], np.zeros(len(rows), np.int64)
        decided = read["version"] > 0
        read["person"][checked & decided] = _deciders(read["id"][checked & decided])
        read["bond"] = _bonds(read["space_after"], read["multiword_length"])
        for measure in MEASURES:
            read[measure][checked] = 0
        return read

    def pieces(self, chunks: Sequence[tuple[int, int, int]]) -> Iterator[tuple[int, Piece]]:
        read = self._tokens([chunk_id for chunk_id, _, _ in chunks])
        ends = np.flatnonzero(np.diff(read["sentence_id"], append=-1)) + 1
        columns = {
            name: np.insert(read[name].astype(dtype), ends, 0) for name, dtype in COLUMNS.items()
        }
        self._columns.append(columns)
        owners = read["sentence__chunk_id"]
        owners = np.insert(owners, ends, owners[ends - 1])
        for chunk_id, revision, document in chunks:
            start, stop = np.searchsorted(owners, [chunk_id, chunk_id + 1]).tolist()
            yield chunk_id, Piece(revision, document, columns, start, stop)


def _matches(copy: Copy, project_id: int) -> bool:
    """By sums, which cost a tenth of a list of all chunks."""
    chunks = ready_chunks(project_id)
    sums = chunks.aggregate(ids=Sum("pk"), revisions=Sum(F("revision").bitand(_SUMMED_BITS)))
    own = sum(copy.pieces), sum(piece.revision & _SUMMED_BITS for piece in copy.pieces.values())
    return own == (sums["ids"] or 0, sums["revisions"] or 0)


def _read(copy: Copy, rows: Sequence[tuple[int, int, int]]) -> Copy:
    reader, pieces = _Reader(), dict[int, Piece]()
    for start in range(0, len(rows), CHUNKS_A_READ):
        pieces.update(reader.pieces(rows[start : start + CHUNKS_A_READ]))
    words = reader.vocabularies(copy) if rows else {}
    return copy.with_pieces(pieces, reads=copy.reads + len(rows), **words)


def updated(
    copy: Copy, project_id: int, most_chunks: int | None = None, *, in_part: bool = True
) -> Copy:
    """Call inside `one_moment`. What people have decided is taken in first.

    Of more stale chunks than `most_chunks`, it reads so many, or unless `in_part` none.
    """
    copy, decided = replayed(copy)
    if decided:
        first = Chunk.objects.filter(pk__in=sorted(decided)[:most_chunks])
        copy = _read(copy, _rows(first.values_list(*_CHUNK)))
    if copy.in_order and not copy.behind and _matches(copy, project_id):
        return copy
    in_order = ready_chunks(project_id).order_by("document__upload_id", "document_id", "pk")
    chunks, known = _rows(in_order.values_list(*_CHUNK)), copy.pieces
    stale = [row for row in chunks if row[0] not in known or known[row[0]][:2] != row[1:]]
    now = stale[:most_chunks]
    now = now if in_part or len(now) == len(stale) else []
    copy, fields = _read(copy, now), {"behind": len(stale) - len(now), "in_order": True}
    ids = [row[0] for row in chunks if row[0] in copy.pieces]
    if ids == list(copy.pieces):
        return copy.with_pieces({}, **fields)
    return replace(copy, pieces={pk: copy.pieces[pk] for pk in ids}).with_pieces({}, **fields)
