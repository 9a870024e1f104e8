"""An upload's tokens as they stand at one moment, copied out of the database as fast as it can.

Whoever then goes through them, however slowly, holds no transaction open.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from django.db import connection
from django.db.models.functions import Coalesce

from corpora.formats import Passage, Remark
from corpora.formats.memory import Again, spooled
from corpora.models import Chunk, Document, Sentence, Tag, Token, Upload
from corpora.search.copying import one_moment
from corpora.tally import CERTAIN
from taggers.sentence import Multiword

_CHUNKS_A_QUERY = 20
_COLUMNS = ("position", "form", "tag_id", "lemma", "space_after", "locator")
_REMARK_COLUMNS = ("state", "doubt")
# What makes a list of its arguments, and what makes one of a column.
_JSON = {
    "sqlite": ("json_array", "json_group_array"),
    "postgresql": ("json_build_array", "array_agg"),
}

Described = dict[int, tuple[str, dict[str, str]]]  # Documents' names and metadata, by id.
Batch = tuple[Described, list[tuple[int, bool, str]]]


class Snapshot(NamedTuple):
    passages: Again[Passage]
    deleted: list[list[int]]  # As `Upload.deleted`.


def _query(chunks: int, remarks: bool) -> str:
    """With a row for each token, handing the rows over would take most of an export's time."""
    row, each = _JSON[connection.vendor]
    spans = f"{each}({row}(t.position, multiword_length, multiword))"
    lists = ", ".join(f"{each}(t.{column})" for column in _COLUMNS + _REMARK_COLUMNS * remarks)
    return f"""
        SELECT document_id, starts_paragraph, (
            SELECT CAST({row}({spans} FILTER (WHERE multiword_length > 0), {lists}) AS text)
            FROM {Token._meta.db_table} t
            WHERE sentence_id = s.id AND state <> {Token.State.RETIRED:d}
        )
        FROM {Sentence._meta.db_table} s WHERE chunk_id IN ({", ".join(["%s"] * chunks)})
        ORDER BY document_id, s.position
    """


def _batches(upload: Upload, remarks: bool) -> Iterator[Batch]:
    """A document's chunks have ids in the order of its text."""
    chunks = Chunk.objects.filter(document__upload=upload, document__deleting=False)
    ids = list(chunks.order_by("document", "pk").values_list("pk", flat=True))
    with connection.cursor() as cursor:
        for start in range(0, len(ids), _CHUNKS_A_QUERY):
            some = ids[start : start + _CHUNKS_A_QUERY]
            cursor.execute(_query(len(some), remarks), some)
            rows = cursor.fetchall()
            documents = Document.objects.filter(pk__in={row[0] for row in rows})
            yield {pk: (a, b) for pk, a, b in documents.values_list("pk", "name", "metadata")}, rows


@lru_cache(maxsize=3 * CERTAIN)
def _remark(state: int, doubt: int) -> Remark:
    scored = state == Token.State.MACHINE and doubt
    return Remark(Token.State(state).name.lower(), doubt / CERTAIN if scored else None)


def _passage(text: str, values: dict[Any, str]) -> Passage:
    spans, positions, *columns = json.loads(text)
    if positions != sorted(positions):
        order = sorted(range(len(positions)), key=positions.__getitem__)
        positions, *columns = ([column[i] for i in order] for column in (positions, *columns))
    forms, tag_ids, lemmas, spaces, locators, *remarks = columns
    passage = Passage(forms, list(map(values.get, tag_ids)), lemmas, spaces, locators)
    for position, length, written in sorted(spans) if spans else ():
        passage.multiwords.append(Multiword(i := positions.index(position), i + length, written))
    passage.remarks = list(map(_remark, *remarks)) if remarks else None
    return passage


def _passages(
    upload: Upload, batches: Again[Batch], values: dict[Any, str], is_alone: bool
) -> Iterator[Passage]:
    last = None
    for documents, rows in batches:
        for document, starts_paragraph, text in rows:
            passage = _passage(text, values)
            passage.starts_paragraph = bool(starts_paragraph)
            if document != last:
                last, (name, passage.metadata) = document, documents[document]
                # A file that is one nameless document loses nothing in a format without documents.
                if name != upload.name or passage.metadata or not is_alone:
                    passage.starts_document = "" if name == upload.name else name
            yield passage


@contextmanager
def snapshot(upload: Upload, *, remarks: bool) -> Iterator[Snapshot | None]:
    """None if all its documents have been deleted."""
    with ExitStack() as stack:
        with one_moment():
            batches = stack.enter_context(spooled(_batches(upload, remarks)))
            left = upload.documents.filter(deleting=False)[:2].count()
            deleted = list(Upload.objects.filter(pk=upload.pk).values_list("deleted", flat=True))
            tags = Tag.objects.filter(project=upload.project_id)
            values = dict(tags.values_list("pk", Coalesce("successor__value", "value")))
        passages = Again(lambda: _passages(upload, batches, values, left == 1))
        yield Snapshot(passages, deleted[0]) if left else None
