"""Laying the newest decisions over a copy, which spares reading a thousand words for each."""

from collections import defaultdict
from functools import reduce
from typing import Any, NamedTuple

from django.db.models import Max

from corpora.decisions import stepped
from corpora.models import Decision, Token
from corpora.search.columns import COLUMNS, Copy, Piece
from corpora.search.vocabulary import Vocabulary
from corpora.tally import MEASURES

# A third of a second of work. The chunks of older ones are read instead.
MOST_DECISIONS = 3000
_CHUNK = "token__sentence__chunk"
_FIELDS = ("token", "tag", "lemma", "person", "state_before", "client_id", "undoes")


class Replayed(NamedTuple):
    copy: Copy
    # The other chunks that people have decided in.
    left: set[int]


def _decided(piece: Piece, rows: list[Any], lemmas: dict[str, int]) -> Piece:
    columns = {name: piece.columns[name][piece.start : piece.stop].copy() for name in COLUMNS}
    for row in rows:
        values = {"tag": row.tag, "lemma": lemmas[row.lemma], "person": row.person}
        values["state"] = row.state_before or Token.State.DECIDED.value
        slots = (columns["id"] == row.token).nonzero()
        for name, value in (values | dict.fromkeys(MEASURES, 0)).items():
            columns[name][slots] = value
    return Piece(rows[-1][-1], piece.document, columns, 0, piece.stop - piece.start)


def _explain(rows: list[Any], piece: Piece) -> bool:
    """Whether these decisions are all that has happened to the chunk, and none is an undo."""
    revision = reduce(stepped, (row.client_id for row in rows), piece.revision)
    return revision == rows[-1][-1] and not any(row.undoes for row in rows)


def _numbered(lemmas: Vocabulary, words: list[str]) -> tuple[Vocabulary, dict[str, int]]:
    longer, numbers = lemmas.including(words) if words else (lemmas, ())
    return longer, dict(zip(words, map(int, numbers), strict=True))


def replayed(copy: Copy) -> Replayed:
    """Call inside `one_moment`. A decision that is missed only makes its chunk stale."""
    last = Decision.objects.aggregate(last=Max("pk", default=0))["last"]
    if last == copy.last_decision:
        return Replayed(copy, set())
    by_chunk = defaultdict(list)
    # Of all projects, or SQLite would walk every decision of this one.
    new = Decision.objects.filter(pk__gt=max(copy.last_decision, last - MOST_DECISIONS))
    rows = new.order_by("pk").values_list(*_FIELDS, _CHUNK, f"{_CHUNK}__revision", named=True)
    for row in rows if copy.pieces else ():
        if row[-2] in copy.pieces:
            by_chunk[row[-2]].append(row)
    plain = {pk: rows for pk, rows in by_chunk.items() if _explain(rows, copy.pieces[pk])}
    lemmas, numbers = _numbered(copy.lemmas, [row.lemma for x in plain.values() for row in x])
    pieces = {pk: _decided(copy.pieces[pk], rows, numbers) for pk, rows in plain.items()}
    changed = copy.with_pieces(pieces, lemmas=lemmas, last_decision=last)
    return Replayed(changed, by_chunk.keys() - plain.keys())
