"""An upload's tokens as they stand at one moment, copied out of the database as fast as it can.

Whoever then goes through them, however slowly, holds no transaction open.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from typing import NamedTuple

from django.db import connection
from django.db.models.functions import Coalesce

from corpora.formats import Passage, Remark
from corpora.formats.base import MAX_SENTENCE_WORDS
from corpora.formats.memory import Again, spooled
from corpora.models import Chunk, Document, Sentence, Tag, Token, Upload
from corpora.search.copying import one_moment
from corpora.tally import CERTAIN
from taggers.sentence import Multiword

_CHUNKS_A_QUERY = 20
# Tabs stand between the values, and no format could write one inside a value. `replace` is slow.
_TEXT = "CASE WHEN {0} LIKE '%%\t%%' THEN replace({0}, '\t', ' ') ELSE {0} END".format
_COLUMNS = (
    *("t.position", _TEXT("form"), "coalesce(tag_id, 0)", _TEXT("lemma")),
    *("CASE WHEN space_after THEN '1' ELSE '' END", "locator"),
)
_REMARK_COLUMNS = ("state", "doubt")
_SPAN = "t.position || ' ' || multiword_length || ' ' || replace(multiword, '\t', ' ')"
_JOINED = {"sqlite": "group_concat({}, '\t')", "postgresql": "string_agg(CAST({} AS text), '\t')"}
_IN_ORDER = [*map(str, range(MAX_SENTENCE_WORDS))]

Described = dict[int, tuple[str, dict[str, str]]]  # Documents' names and metadata, by id.
Batch = tuple[Described, list[tuple[int, bool, str]]]


class Snapshot(NamedTuple):
    passages: Again[Passage]
    deleted: list[list[int]]  # As `Upload.deleted`.


def _query(chunks: int, remarks: bool) -> str:
    """Each sentence as one text: its length, its columns one after another, its multiword tokens.

    With a row for each token, handing the rows over would take most of an export's time.
    """
    joined = _JOINED[connection.vendor].format
    # Older versions of SQLite join one empty text to NULL.
    columns = (f"coalesce({joined(c)}, '')" for c in _COLUMNS + _REMARK_COLUMNS * remarks)
    lists = " || '\t' || ".join(columns)
    spans = f"coalesce('\t' || {joined(_SPAN)} FILTER (WHERE multiword_length > 0), '')"
    return f"""
        SELECT document_id, starts_paragraph, (
            SELECT count(*) || '\t' || {lists} || {spans}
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
def _remark(state: str, doubt: str) -> Remark:
    scored = int(state) == Token.State.MACHINE and int(doubt)
    return Remark(Token.State(int(state)).name.lower(), scored / CERTAIN if scored else None)


def _passage(text: str, values: dict[str, str], with_remarks: bool) -> Passage:
    cells = text.split("\t")
    size = int(cells[0])
    end = 1 + size * (len(_COLUMNS) + len(_REMARK_COLUMNS) * with_remarks)
    columns = [cells[start : start + size] for start in range(1, end, size)]
    if (places := columns[0]) != _IN_ORDER[:size]:
        order = sorted(range(size), key=lambda i: int(places[i]))
        columns = [[column[i] for i in order] for column in columns]
    positions, forms, tag_ids, lemmas, spaces, locators, *remarks = columns
    tags, spaced = list(map(values.get, tag_ids)), list(map(bool, spaces))
    passage = Passage(forms, tags, lemmas, spaced, list(map(int, locators)))  # type: ignore[arg-type]
    for position, length, written in (span.split(" ", 2) for span in cells[end:]):
        passage.multiwords.append(
            Multiword(i := positions.index(position), i + int(length), written)
        )
    passage.multiwords.sort()
    passage.remarks = list(map(_remark, *remarks)) if remarks else None
    return passage


def _passages(
    upload: Upload, batches: Again[Batch], read: Callable[[str], Passage], is_alone: bool
) -> Iterator[Passage]:
    last = None
    for documents, rows in batches:
        for document, starts_paragraph, text in rows:
            passage = read(text)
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
            rows = tags.values_list("pk", Coalesce("successor__value", "value"))
            read = partial(
                _passage, values={str(pk): value for pk, value in rows}, with_remarks=remarks
            )
        passages = Again(lambda: _passages(upload, batches, read, left == 1))
        yield Snapshot(passages, deleted[0]) if left else None
