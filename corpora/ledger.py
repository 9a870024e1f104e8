"""The one way to write tokens: under the project's lock, with the tallies kept in step."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F

from corpora.database import (
    analyse,
    bulk_transaction,
    execute,
    has_one_writer,
    id_list,
    query,
    update_rows,
    write_turn,
)
from corpora.models import Chunk, Document, Sentence, Token, Totals, new_revision
from corpora.tally import COLUMNS, Tally

# No plan is slow on fewer words than this.
FEW_WORDS = 10_000
_TOTALS = Totals._meta.db_table
_TALLIES = (
    f"SELECT d.id, d.packed_tally, d.project_id, t.packed_tally FROM {Document._meta.db_table} d "
    f"JOIN {_TOTALS} t ON t.project_id = d.project_id WHERE d.id IN ({{}})"
)


@contextmanager
def writing(project_id: int) -> Iterator[None]:
    """A transaction that no other writer of this project runs beside.

    SQLite has one writer anyway; the update gives PostgreSQL the same behaviour for each project.
    Take it before any other row lock, so that writers cannot deadlock.
    """
    with write_turn(), transaction.atomic():
        lock(project_id)
        yield


@contextmanager
def jotting(project_id: int) -> Iterator[None]:
    """As `writing`, for what a power cut may undo. Other writers need not wait for the disk."""
    with bulk_transaction():
        lock(project_id)
        yield


def lock(project_id: int) -> None:
    """Make the rest of a transaction one of `writing`.

    Unless it is an `impatient_transaction`, all that it may have done so far is add rows.
    """
    # Those who wait for a row all wake at each commit, and any of them may win. This is a queue.
    if not has_one_writer():
        execute("SELECT pg_advisory_xact_lock(%s)", [project_id])
    execute(f"UPDATE {_TOTALS} SET writes = writes + 1 WHERE project_id = %s", [project_id])


def totals(project_id: int) -> Tally:
    return Totals.objects.get(project_id=project_id).tally


def epoch(project_id: int) -> int:
    return Totals.objects.values_list("epoch", flat=True).get(project_id=project_id)


def new_epoch(project_id: int) -> None:
    with writing(project_id):
        Totals.objects.filter(project_id=project_id).update(epoch=F("epoch") + 1)


def analyse_if_grown(project_id: int) -> None:
    """For after bulk writes. Autovacuum takes a minute to notice, and never a small project."""
    if has_one_writer():
        return
    row = Totals.objects.get(project_id=project_id)
    size = row.tally.words + 2 * row.tally.unchecked  # Tagging changes the statistics as much.
    if size > max(FEW_WORDS, 2.5 * row.analysed):
        analyse(Token, Sentence, Chunk, Document)
        Totals.objects.filter(project_id=project_id).update(analysed=size)


def tally_of(tokens: Iterable[Token]) -> Tally:
    live = (token for token in tokens if token.state != Token.State.RETIRED)
    return Tally.of([[getattr(token, column) for column in COLUMNS] for token in live])


def _set_totals(project_id: int, tally: Tally) -> None:
    execute(
        f"UPDATE {_TOTALS} SET packed_tally = %s WHERE project_id = %s", [tally.pack(), project_id]
    )


def add_to_totals(project_id: int, change: Tally) -> None:
    _set_totals(project_id, totals(project_id) + change)


def add(changes: dict[int, Tally]) -> None:
    """Add to the tallies of one project's documents, by id, and to its totals."""
    changed = [pk for pk, change in changes.items() if change.numbers.any()]
    if found := changed and query(_TALLIES.format(id_list(changed))):
        rows = [((Tally.unpack(packed) + changes[pk]).pack(), pk) for pk, packed, *_ in found]
        update_rows(Document, ["packed_tally"], rows)
        project_id, packed = found[0][2:]
        _set_totals(project_id, sum(changes.values(), Tally.unpack(packed)))


def revise(chunk_ids: Collection[int]) -> None:
    """Note that tokens of these chunks have changed. Call inside `writing`."""
    Chunk.objects.filter(pk__in=chunk_ids).update(revision=new_revision())


def record_change(document_id: int, chunk_ids: Collection[int], change: Tally) -> None:
    """Account for changed tokens of a ready document. Call inside `writing`."""
    revise(chunk_ids)
    add({document_id: change})


@contextmanager
def accounting(tokens: Iterable[Token], *, revising: bool = True) -> Iterator[None]:
    """Account for what the block does to these objects, which come with their sentences."""
    by_document: dict[int, list[Token]] = {}
    for token in tokens:
        by_document.setdefault(token.sentence.document_id, []).append(token)
    before = {pk: tally_of(group) for pk, group in by_document.items()}
    yield
    changes = {pk: tally_of(group) - before[pk] for pk, group in by_document.items()}
    if revising:
        revise({token.sentence.chunk_id for group in by_document.values() for token in group})
    add(changes)
