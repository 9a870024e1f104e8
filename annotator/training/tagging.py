"""Putting the model's predictions on unchecked tokens. Several workers can share a sweep."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from django.db.models import QuerySet
from django.utils import timezone

from annotator.checks.findings import drop_outdated
from annotator.checks.models import Finding
from annotator.checks.schedule import check_soon
from annotator.jobs import actions
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.running import Run, Unfinished
from annotator.review.rescoring import rescore_spot_checks
from annotator.rules.overruling import Overruled, Overruler, with_overruled
from annotator.tagsets.history import history_of, witnesses
from corpora import ledger, outside, pretagging
from corpora.database import check_references, has_one_writer, impatient_transaction
from corpora.models import Chunk, ModelVersion, Project, Token
from corpora.prediction import Prediction
from corpora.pretagging import Rewrite
from corpora.reading import READY, accepted_tags, in_chunk
from corpora.storing import Piece, sentences_in
from corpora.versions import load_model
from taggers.model import ModelError
from taggers.tagged import Tagged

# The tagger scores each distinct word of a batch once, so larger batches are quicker.
CHUNKS_A_BATCH = 30
# An encoder may take seconds for each, during which a job can neither report nor give way.
CHUNKS_AN_ENCODER_BATCH = 3
# A corrector's save waits for the step in progress. PostgreSQL takes as long for one chunk.
CHUNKS_A_SQLITE_STEP = 2


class Tagger:
    """A project's model, tags and rules at one moment."""

    def __init__(self, project: Project, version: ModelVersion) -> None:
        self.project, self.version, self.epoch = project, version, ledger.epoch(project.pk)
        self.model, self.history = load_model(version), history_of(version)
        self.accepted, self.witnesses = accepted_tags(project.pk), witnesses(version)
        self.overruler = Overruler(project)
        self.overruler.try_again(version)

    def tag_new(self, pieces: Sequence[Piece], tagged: Tagged | None) -> dict[int, Overruled]:
        """Give the pieces predictions. What rules changed is returned by word number, from 1."""
        known = self.accepted, self.history, tagged
        draft = pretagging.draft_new(self.model, self.project.pk, sentences_in(pieces), *known)
        overruled = self.overruler.overrule(draft)
        said = iter(with_overruled(draft.predictions, overruled).values())
        for piece in pieces:
            piece.predictions = list(islice(said, piece.words))
        return overruled

    def record_new(self, chunk: Chunk, first: int, overruled: dict[int, Overruled]) -> None:
        """For a chunk from `tag_new` whose first word had that number. Call inside `writing`."""
        if overruled:
            ids = enumerate(sorted(in_chunk(chunk.pk).values_list("pk", flat=True)), first)
            self.overruler.record(chunk, {pk: overruled[n] for n, pk in ids if n in overruled})


class _Outdated(Exception):
    """A chunk has changed since it was read."""


class _Batch:
    """Predictions for some chunks, and what they change, worked out without any lock."""

    def __init__(self, tagger: Tagger, chunks: list[Chunk]) -> None:
        self.tagger, self.version = tagger, tagger.version
        # Asked for all at once, PostgreSQL reads the whole table if it has under a million rows.
        parts = [in_chunk(chunk.pk) for chunk in chunks]
        draft = pretagging.draft(tagger.model, parts, tagger.accepted, tagger.history)
        self.predictions = draft.predictions
        for witness in tagger.witnesses:
            _ask_about_splits(witness, chunks, self.predictions)
        self.overruled = tagger.overruler.overrule(draft)
        self.final = with_overruled(self.predictions, self.overruled)
        stored = pretagging.unchecked_by_chunk(draft)
        self.rewrites = [pretagging.rewrite(c, stored[c.pk], self.final) for c in chunks]

    def store(self, run: Run, some: list[Rewrite], progress: float) -> None:
        """Rewriting the tokens is most of it, so on PostgreSQL that is tried before the lock."""
        if not has_one_writer():
            with suppress(_Outdated), impatient_transaction():
                pretagging.write_tokens(some)
                run.hold(progress)
                self._write(some, ahead=True)
                check_references()  # At the commit, giving up would go unnoticed.
                return
        with run.bulk_step():
            run.hold(progress)
            self._write(some)

    def _write(self, some: list[Rewrite], *, ahead: bool = False) -> None:
        now = Chunk.objects.filter(READY, pk__in=[each.chunk.pk for each in some])
        # Asked under the lock, since a file can be handed to the model during a sweep.
        rows = now.values_list("pk", "revision", "document__upload__keeps_tags")
        found = {pk: (revision, keeps_tags) for pk, revision, keeps_tags in rows}
        gone = pretagging.not_accepted({tag for each in some for tag in each.new_tags})
        as_read = {each.chunk.pk: (each.chunk.revision, False) for each in some}
        if ahead and (gone or found != as_read):
            raise _Outdated
        holding, changed = [], []
        for each in (each for each in some if each.chunk.pk in found):
            chunk, (revision, keeps_tags) = each.chunk, found[each.chunk.pk]
            if keeps_tags:
                doubts = outside.doubts_alone(chunk, self.version, self.predictions)
                pretagging.apply(chunk, self.version, doubts)
                continue
            if revision == chunk.revision and not gone:
                holding.append(each)
            else:  # Someone has decided in it since it was read.
                pretagging.apply(chunk, self.version, self.final)
            changed.append(chunk)
        pretagging.write_tokens([] if ahead else holding)
        pretagging.account(holding, self.version)
        for chunk in changed:
            self.tagger.overruler.record(chunk, self.overruled)
        # Or confirming the new tag before the sweep ends would count as a check's hit.
        tokens = Token.objects.filter(sentence__chunk__in=changed)
        drop_outdated(Finding.objects.filter(token__in=tokens))


def _ask_about_splits(
    witness: ModelVersion, chunks: list[Chunk], predictions: dict[int, Prediction]
) -> None:
    """Give new words the choice that a split gave the words that were there at the time."""
    new = Token.objects.filter(sentence__chunk__in=chunks, state=Token.State.MACHINE, doubt=0)
    if ids := set(new.values_list("pk", flat=True)):
        tokens = Token.objects.filter(sentence__in=new.values("sentence"))
        accepted = accepted_tags(witness.project_id)
        with suppress(ModelError, FileNotFoundError):  # A lost old model must not stop the tagging.
            earlier = pretagging.predict(load_model(witness), tokens, accepted, history_of(witness))
            for pk in ids & earlier.keys() & predictions.keys():
                predictions[pk] = pretagging.replacement(earlier[pk], predictions[pk])


def _free(run: Run, chunks: QuerySet[Chunk]) -> QuerySet[Chunk]:
    running = run.project.jobs.filter(state=Job.State.RUNNING, lease_until__gt=timezone.now())
    return chunks.exclude(taken_by__in=running.exclude(pk=run.job.pk).values("pk"))


def _wanted(run: Run, stale: list[QuerySet[Chunk]], size: int) -> Iterator[list[int]]:
    """Batches of chunks that no other job has, from each of these in turn, and none twice."""
    seen: set[int] = set()
    while True:
        ids: list[int] = []
        for chunks in stale:
            left = _free(run, chunks).exclude(pk__in=seen.union(ids))
            ids += left.values_list("pk", flat=True)[: size - len(ids)]
        if not ids:
            return
        seen.update(ids)
        yield ids


def _take(run: Run, version: ModelVersion, ids: list[int]) -> list[Chunk]:
    """Those that no other job has taken or tagged meanwhile. Call inside `writing`."""
    if not Project.objects.filter(pk=run.project.pk, model=version).exists():
        raise Unfinished  # Or it would undo the work of a job that has the newer model.
    chunks = list(_free(run, Chunk.objects.filter(pk__in=ids)).exclude(model=version))
    Chunk.objects.filter(pk__in=[chunk.pk for chunk in chunks]).update(taken_by=run.job.pk)
    return sorted(chunks, key=lambda chunk: ids.index(chunk.pk))


def tag_documents(run: Run) -> None:
    project = run.project
    if (version := project.model) is None:
        return
    tagger = Tagger(project, version)
    rescore_spot_checks(project, version)
    stale, unscored = pretagging.stale_chunks(project, version), outside.unscored_chunks(project)
    # The head of the queue, then what has no tags yet, then the rest.
    order = [stale.filter(pk__in=pretagging.next_in_line(project)), stale.filter(model=None), stale]
    order.append(unscored.exclude(model=version))
    total = max(1, pretagging.taggable_chunks(project).count() + unscored.count())
    done = total - stale.count() - order[-1].count()
    size = CHUNKS_AN_ENCODER_BATCH if version.encoder else CHUNKS_A_BATCH
    step = CHUNKS_A_SQLITE_STEP if has_one_writer() else 1
    deadline = time.monotonic() + actions.TURN_SECONDS
    for ids in _wanted(run, order, size):
        with run.bulk_step():
            run.hold(min(1, done / total))
            chunks = _take(run, version, ids)
            if total - done > 2 * size:
                actions.invite_another(run.job)
        batch = _Batch(tagger, chunks)
        for first in range(0, len(chunks), step):
            batch.store(run, batch.rewrites[first : first + step], min(1, (done + first) / total))
        done += len(chunks)
        ledger.analyse_if_grown(project.pk)
        if time.monotonic() > deadline:
            raise Unfinished
    # The checks read the whole project, so they wait for the last of those who change it.
    others = project.jobs.filter(ACTIVE, kind__in=(Job.Kind.TAG, Job.Kind.IMPORT))
    if not others.exclude(pk=run.job.pk).exists():
        check_soon(project)
