"""The jobs that import an upload, and that take away what a stopped import has left."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from annotator.checks.schedule import check_soon
from annotator.documents.stakes import has_work
from annotator.jobs import sharing
from annotator.jobs.actions import request_job, this_worker
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.running import Run, Unfinished
from annotator.rules.overruling import Overruled
from annotator.tagsets.actions import flag_imported
from annotator.training.tagging import Tagger
from corpora import deleting, importing, ledger, previews
from corpora.database import has_one_writer, meanwhile
from corpora.duplicates import Duplicate
from corpora.formats import FormatError
from corpora.importing import Importer
from corpora.incoming import Kind
from corpora.models import Chunk, Decision, Intake, ModelVersion, Project, Tag, Upload
from corpora.projects import PARTLY_STORED
from corpora.storing import Piece, sentences_in, weight
from taggers.arrays import batches
from taggers.model import ModelError

# In `weight`. On SQLite a corrector's save waits for the step in progress, but large ones are
# quicker in all.
STEP, STEP_BESIDE_PEOPLE = 4000, 1000
PAUSE = timedelta(minutes=1)
CHUNKS_A_ROUND = 500
# Seconds a word. Reading tokens back and rewriting them takes this long, much of it under the
# project's lock, so only a model that takes longer is left to tagging jobs.
SLOW_MODEL = 50e-6


def _others_would_tag(run: Run) -> bool:
    """Whether another worker has come for tagging since the import began, and none is awaited."""
    jobs = run.project.jobs.filter(kind=Job.Kind.TAG)
    if jobs.filter(state=Job.State.QUEUED).exists():
        return False
    return jobs.filter(started__gte=run.job.started).exclude(worker=this_worker()).exists()


class _Batch(NamedTuple):
    pieces: list[Piece]
    tagger: Tagger | None  # that made their predictions
    overruled: dict[int, Overruled]


def _step() -> int:
    last = Decision.objects.order_by("pk").values_list("created", flat=True).last()
    return min(STEP, STEP_BESIDE_PEOPLE) if last and timezone.now() - last < PAUSE else STEP


class _Arrival:
    """Stores text with its predictions, unless tagging it afterwards is better."""

    def __init__(self, run: Run, importer: Importer) -> None:
        run.job.refresh_from_db(fields=["started"])
        self.run, self.importer = run, importer
        self._tagger: Tagger | None = None
        self._paces: list[float] = []  # Of the last two batches: the first loads the model.

    def _current_tagger(self, project: Project) -> Tagger | None:
        # An encoder is too slow to keep the file waiting for.
        if not (version := project.model) or version.encoder:
            return None
        if self._paces[1:] and min(self._paces) >= SLOW_MODEL and _others_would_tag(self.run):
            return None
        old = self._tagger
        if not old or (old.version, old.epoch) != (version, ledger.epoch(project.pk)):
            self._tagger = Tagger(project, version)
        return self._tagger if self._tagger and not self._tagger.witnesses else None

    def _to_share(self) -> ModelVersion | None:
        """The model with which another worker could tag batches before they are stored."""
        tagger = self._tagger
        if has_one_writer() or not tagger or min(self._paces, default=SLOW_MODEL) >= SLOW_MODEL:
            return None
        reads_more = tagger.witnesses or any(helper.is_outside for helper in tagger.model.helpers)
        return None if reads_more else tagger.version

    def _prepared(self, pieces: list[Piece], parcel: int | None) -> _Batch:
        project = Project.objects.select_related("model").get(pk=self.run.project.pk)
        tagged = sharing.take_back(parcel, project.model) if parcel else None
        if self.importer.kind == Kind.TEXT:
            with suppress(ModelError, FileNotFoundError):  # The tagging job will report it.
                if tagger := self._current_tagger(project):
                    began, overruled = time.thread_time(), tagger.tag_new(pieces, tagged)
                    pace = (time.thread_time() - began) / sum(map(weight, pieces))
                    self._paces = [*self._paces[-1:], pace]
                    return _Batch(pieces, tagger, overruled)
        return _Batch(pieces, None, {})

    def _batches(self) -> Iterator[_Batch]:
        held: deque[tuple[list[Piece], int | None]] = deque()
        for pieces in self.importer.batches():
            version = self._to_share()
            parcel = sharing.send(version, sentences_in(pieces)) if version else None
            held.append((pieces, parcel))
            while len(held) > (sharing.AHEAD if parcel else 0):
                yield self._prepared(*held.popleft())
        while held:
            yield self._prepared(*held.popleft())

    def _write(self, batch: _Batch, following: Callable[[], object]) -> None:
        run, importer, (pieces, tagger, overruled), first = self.run, self.importer, batch, 1
        for some in batches(pieces, weight, _step()) if has_one_writer() else [pieces]:
            with run.bulk_step():
                stored = importer.store.insert(some, tagger.version if tagger else None)
                if not has_one_writer():
                    following()  # A thread that computes would make this one slow under the lock.
                run.hold(importer.progress)
                importer.account(stored)
                if tagger and tagger.epoch != ledger.epoch(run.project.pk):
                    Chunk.objects.filter(pk__in=[c.pk for c in stored.chunks]).update(model=None)
                elif tagger:
                    for chunk, piece in zip(stored.chunks, some, strict=True):
                        tagger.record_new(chunk, first, overruled)
                        first += piece.words
                if run.job.crashes:  # It has got further, so they were not this text's doing.
                    run.job.crashes = 0
                    run.mine.update(crashes=0)

    def _offer(self, batch: _Batch) -> bool:
        """To correctors and to tagging jobs. Says whether the first words wait for such a job."""
        run, importer = self.run, self.importer
        # Gold waits until it is whole, since a model would be trained on the part.
        is_long = sum(map(weight, batch.pieces)) >= importing.BATCH
        if is_first := is_long and not importer.is_shown and importer.kind != Kind.GOLD:
            with run.step(importer.progress):
                importer.show()
        # The first request also finds out whether other workers have time.
        is_due = is_first or (importer.is_shown and not batch.tagger)
        if is_due and Project.objects.filter(pk=run.project.pk).exclude(model=None).exists():
            request_job(run.project.pk, Job.Kind.TAG)
        if is_long and self._to_share():
            sharing.invite(run.project.pk)
        return is_first and not batch.tagger

    def storing(self) -> Iterator[bool]:
        prepared = self._batches()
        batch = next(prepared, None)
        while batch:
            following = meanwhile(lambda: next(prepared, None))
            self._write(batch, following)
            is_urgent = self._offer(batch)
            ledger.analyse_if_grown(self.run.project.pk)
            yield is_urgent
            batch = following()


def _ask_for_what_follows(importer: Importer) -> None:
    project, gold = Project.objects.get(pk=importer.upload.project_id), importer.upload.gold
    accepted = importer.tags_used().filter(status=Tag.Status.ACCEPTED)
    if gold and (accepted.exists() or (importer.survey.lemmas and project.model_id)):
        request_job(project.pk, Job.Kind.TRAIN)
    if project.model_id and not gold:
        request_job(project.pk, Job.Kind.TAG)
    else:
        check_soon(project)


def _import(run: Run, importer: Importer) -> Iterator[object]:
    for _ in importer.checking():
        run.report(run.job.progress)
        yield False
    with run.step(importer.progress):
        importer.begin()
    yield from _Arrival(run, importer).storing()
    questioned = importer.gold_out_of_use()
    if not importer.is_shown and importer.tags_used().filter(status=Tag.Status.REPLACED).exists():
        _delete_rows(run, importer.upload)
        raise Unfinished  # A tag was renamed or merged meanwhile: start again.
    with run.step(1):
        importer.finish()
        for tag, token_ids in questioned.items():
            flag_imported(tag, token_ids)
        run.end()
        _ask_for_what_follows(importer)
    ledger.analyse_if_grown(run.project.pk)


def import_upload(run: Run) -> Iterator[object]:
    upload = Upload.objects.get(jobs=run.job)
    if not Intake.objects.filter(upload=upload).exists():
        if upload.state != Upload.State.IMPORTING:
            return  # It was taken away just before someone ran it again.
        _delete_rows(run, upload)
    attempt = copy(upload)
    try:
        with importing.stored_file(upload) as file:
            yield from _import(run, Importer(attempt, file))
    except FormatError as error:
        if not attempt.preview:
            raise
        # What was well in the preview clashes with a file imported since. It can be set right.
        _delete_rows(run, upload)
        if not isinstance(error, Duplicate):  # The preview shows that by itself.
            previews.fail(upload, str(error))
        with run.step(1):
            upload.state, upload.words_digest = Upload.State.PREVIEW, attempt.words_digest
            upload.save()
            run.end(Job.State.FAILED, str(error))


def _delete_rows(run: Run, upload: Upload) -> None:
    """Of an upload that nobody has seen."""
    if (intake := Intake.objects.filter(upload=upload)).exists():
        with run.step(0):
            intake.delete()
    while chunks := list(Chunk.objects.filter(document__upload=upload)[:CHUNKS_A_ROUND]):
        run.in_steps(chunks, deleting.delete_rows, (0, 0))
    if upload.documents.exists():
        with run.step(0):
            upload.documents.all().delete()


def forget(upload: Upload) -> None:
    upload.file.delete(save=False)
    with ledger.writing(upload.project_id):
        Upload.objects.filter(pk=upload.pk).update(file="", preview={}, survey={})


def discard_upload(run: Run) -> None:
    upload = Upload.objects.get(jobs=run.job)
    if upload.state == Upload.State.DISCARDED:
        _delete_rows(run, upload)
        forget(upload)
        return
    spans = deleting.spans(upload.documents.all())
    with run.step(1):
        stopped = not upload.jobs.filter(ACTIVE, kind=Job.Kind.IMPORT).exists()
        same = Upload.objects.filter(PARTLY_STORED, pk=upload.pk, words=upload.words).exists()
        if stopped and same and not has_work(upload):
            deleting.mark(spans)
            request_job(run.project.pk, Job.Kind.DELETE)
