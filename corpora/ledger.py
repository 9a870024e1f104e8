"""The one way to write tokens: under the project's lock, with the tallies kept in step."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F

from corpora.database import write_turn
from corpora.models import Chunk, Document, Token, Totals
from corpora.tally import COLUMNS, Tally


@contextmanager
def writing(project_id: int) -> Iterator[None]:
    """A transaction that no other writer of this project runs beside.

    SQLite has one writer anyway; the update gives PostgreSQL the same behaviour for each project.
    Take it before any other row lock, so that writers cannot deadlock.
    """
    with write_turn(), transaction.atomic():
        Totals.objects.filter(project_id=project_id).update(writes=F("writes") + 1)
        yield


def totals(project_id: int) -> Tally:
    return Totals.objects.get(project_id=project_id).tally


def tally_of(token: Token) -> Tally:
    return Tally.of([[getattr(token, column) for column in COLUMNS]])


def add_to_totals(project_id: int, change: Tally) -> None:
    packed = (totals(project_id) + change).pack()
    Totals.objects.filter(project_id=project_id).update(packed_tally=packed)


def revise(chunk_ids: Collection[int]) -> None:
    """Note that tokens of these chunks have changed. Call inside `writing`."""
    Chunk.objects.filter(pk__in=chunk_ids).update(revision=F("revision") + 1)


def record_change(document_id: int, chunk_ids: Collection[int], change: Tally) -> None:
    """Account for changed tokens of a ready document. Call inside `writing`."""
    revise(chunk_ids)
    if change.numbers.any():
        document = Document.objects.get(pk=document_id)
        packed = (document.tally + change).pack()
        Document.objects.filter(pk=document_id).update(packed_tally=packed)
        add_to_totals(document.project_id, change)
