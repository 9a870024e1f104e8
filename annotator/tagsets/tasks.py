"""The job that makes the annotation follow the tagset. Each of its steps can be repeated."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from django.db.models import QuerySet
from django.utils import timezone

from annotator.checks.schedule import check_now
from annotator.jobs.actions import request_job, start_over
from annotator.jobs.models import Job
from annotator.jobs.running import Run
from annotator.review.models import Flag
from annotator.tagsets.actions import retirements
from annotator.tagsets.models import TagChange
from corpora import ledger
from corpora.decisions import STANDING
from corpora.models import Chunk, Decision, Edit, LexiconEntry, Project, Token
from corpora.pretagging import taggable_chunks
from corpora.reading import ready_chunks
from corpora.retagging import Retagger, release
from corpora.succession import Heirs, History, Succession
from taggers.arrays import slices

ROWS_A_WRITE = 200
# Of a split's flags. With fewer answers, a model would hardly know the new tags.
ANSWERS_TO_LEARN_FROM = 200
TOKENS_SHARE = 0.9  # of the progress bar


def _batches(ids: QuerySet[LexiconEntry] | QuerySet[Flag]) -> list[Sequence[int]]:
    return slices(list(ids.values_list("pk", flat=True)), ROWS_A_WRITE)


def _heirs(change: TagChange) -> Heirs:
    merged = change.project.tags.filter(pk__in=change.merged).values_list("pk", "successor")
    return {old: [new] for old, new in merged} | dict(change.questioned)


def _flag(change: TagChange, token_ids: list[int]) -> None:
    """Except those that are flagged already, or were given the kept tag after the split."""
    flagged = Flag.objects.filter(token__in=token_ids, created=change.created)
    kept = [tag_id for tag_id, heirs in change.questioned if tag_id in heirs]
    since = Decision.objects.filter(STANDING, token__in=token_ids, created__gt=change.created)
    settled = {
        *flagged.values_list("token", flat=True),
        *since.filter(tag__in=kept).values_list("token", flat=True),
    }
    asked = {"project_id": change.project_id, "person_id": change.person_id, "note": change.note}
    Flag.objects.bulk_create(
        Flag(token_id=pk, created=change.created, **asked) for pk in token_ids if pk not in settled
    )


def _edited_since(project: Project, time: datetime) -> QuerySet[Chunk]:
    edits = Edit.objects.filter(document__project=project, created__gte=time)
    return ready_chunks(project.pk).filter(document__in=edits.values("document"))


def _each_chunk(run: Run, write: Callable[[int], None]) -> None:
    started, chunks = timezone.now(), ready_chunks(run.project.pk)
    run.in_steps(list(chunks.values_list("pk", flat=True)), write, (0, TOKENS_SHARE))
    # Joining sentences can move tokens into a chunk that was done already.
    edited = _edited_since(run.project, started).values_list("pk", flat=True)
    run.in_steps(list(edited), write, (TOKENS_SHARE, TOKENS_SHARE))


def _follow_in_lexicon(change: TagChange, heirs: Heirs, ids: Sequence[int]) -> None:
    """A word of a split tag may have any of its heirs. Entries of a retired tag lie dormant."""
    entries = LexiconEntry.objects.filter(pk__in=ids)
    copies = [
        LexiconEntry(project_id=change.project_id, form=entry.form, tag_id=heir, lemma=entry.lemma)
        for entry in entries
        for heir in heirs[entry.tag_id]
    ]
    LexiconEntry.objects.bulk_create(copies, ignore_conflicts=True)
    entries.filter(tag__in=change.merged).delete()


def _retag(run: Run, change: TagChange) -> None:
    heirs = _heirs(change)
    retagger = Retagger(heirs)

    def write(chunk_id: int) -> None:
        if undecided := retagger.retag(chunk_id):
            _flag(change, undecided)

    _each_chunk(run, write)
    entries = _batches(run.project.lexicon.filter(tag__in=[t for t in heirs if heirs[t]]))
    run.in_steps(entries, partial(_follow_in_lexicon, change, heirs), (TOKENS_SHARE, 1))


def _bring_back(run: Run, change: TagChange) -> None:
    for retirement in retirements(run.project, change.restored):
        if heirs := retirement.questioned[0][1]:
            today = Succession(run.project.pk, History()).today
            _each_chunk(run, partial(release, choice={today[heir] for heir in heirs}))
        # Flags that people raise have a client id.
        raised = run.project.flags.filter(client_id=None, created__gte=retirement.created)
        moot = _batches(raised.filter(open=True, token__tag__in=change.restored))
        run.in_steps(
            moot, lambda ids: Flag.objects.filter(pk__in=ids).update(open=False), (TOKENS_SHARE, 1)
        )


def _retrain(project: Project) -> None:
    start_over(project, Job.Kind.TRAIN)
    tally = ledger.totals(project.pk)
    if project.model_id and tally.gold + tally.decided:
        request_job(project.pk, Job.Kind.TRAIN)


def _finish(change: TagChange) -> None:
    project = Project.objects.get(pk=change.project_id)
    for old, new in project.tags.filter(pk__in=change.merged).values_list("pk", "successor"):
        project.spot_checks.filter(tag=old).update(tag=new)
    if project.model_id:
        # The model has more to say than the stored candidates do.
        if change.merged or change.restored:
            Chunk.objects.filter(pk__in=taggable_chunks(project)).update(model=None)
        project.spot_checks.update(model=None)
        request_job(project.pk, Job.Kind.TAG)
    check_now(project)
    change.finished, change.awaits_answers = timezone.now(), change.kind == TagChange.Kind.SPLIT
    change.save(update_fields=["finished", "awaits_answers"])
    if change.awaits_answers:
        start_over(project, Job.Kind.TRAIN)
        train_if_answered(project)
    elif change.tokens:
        _retrain(project)


def follow_changes(run: Run) -> None:
    while change := run.project.tag_changes.filter(finished=None).order_by("pk").first():
        (_bring_back if change.restored else _retag)(run, change)
        with run.step(1):
            _finish(change)


def train_if_answered(project: Project) -> None:
    """Trained straight after a split, a model would know none of the tags for those words."""
    for change in project.tag_changes.filter(awaits_answers=True):
        flags = project.flags.filter(created=change.created)
        waiting = flags.filter(open=True).exclude(token__state=Token.State.RETIRED)
        answered = flags.filter(open=False)[:ANSWERS_TO_LEARN_FROM]
        if not waiting.exists() or answered.count() == ANSWERS_TO_LEARN_FROM:
            with ledger.writing(project.pk):
                TagChange.objects.filter(pk=change.pk).update(awaits_answers=False)
                _retrain(project)


HANDLERS: dict[str, Callable[[Run], None]] = {Job.Kind.TAGSET: follow_changes}
