"""The job that cross-validates, and its schedule."""

from collections.abc import Callable, Iterator

from django.db.models import Max, Sum

from annotator.crossing.models import Crossing
from annotator.crossing.results import Guess, begin, pack
from annotator.jobs.actions import active_jobs, hours_have_passed, last_job, request_job
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.running import Run
from annotator.starting.borrowing import borrowed_sentences
from corpora import ledger, lexicon
from corpora.importing import ready_uploads
from corpora.models import Project, Token
from corpora.reading import (
    CHECKED_COLUMNS,
    Rows,
    accepted_tags,
    as_checked,
    by_sentence,
    in_chunk,
    ready_chunks,
)
from taggers.crossing import cross_validate
from taggers.holding_out import LEAST_WORDS

# A run takes at most this much, so that a training never waits long behind it.
MOST_GOLD_CHUNKS = 200
MOST_DECIDED_SENTENCES = 10_000
# A result is stale when this share of the checked words has changed, within these bounds.
STALE_SHARE = 0.05
STALE_WORDS = (20, 1000)


def _checked_sentences(project: Project, turn: int) -> Iterator[Rows]:
    """The latest decided ones, and the gold. Too much gold is sampled, otherwise at each `turn`."""
    chunks = list(ready_chunks(project.pk).filter(document__upload__gold=True))
    stride = len(chunks) // (MOST_GOLD_CHUNKS + 1) + 1
    parts = [in_chunk(chunk.pk) for chunk in chunks[turn % stride :: stride]]
    decided = project.decisions.filter(token__state=Token.State.DECIDED).values("token__sentence")
    latest = decided.annotate(last=Max("pk")).order_by("-last")[:MOST_DECIDED_SENTENCES]
    parts.append(Token.objects.filter(sentence__in=[row["token__sentence"] for row in latest]))
    seen = set()
    for tokens in parts:
        for rows in by_sentence(tokens, *CHECKED_COLUMNS, "id"):
            if rows[0][-1] not in seen:
                seen.add(rows[0][-1])
                yield rows


def cross(run: Run) -> None:
    project = run.project
    crossing, accepted = begin(project), accepted_tags(project.pk)
    groups = list(_checked_sentences(project, run.job.pk))
    analyses = cross_validate(
        [as_checked(rows, accepted) for rows in groups],
        borrowed=borrowed_sentences(project),
        word_list=lexicon.word_list(project),
        progress=run.report,
    )
    tag_ids = {value: pk for pk, value in accepted.items()}
    guesses, whole = {}, []
    for number, words in analyses.items():
        rows = groups[number]
        for row, options in zip(rows, words, strict=True):
            guesses[row[-2]] = [Guess(tag_ids.get(t, 0), lemma or "", p) for t, lemma, p in options]
        if all(row[3] != Token.State.MACHINE for row in rows):
            whole += [row[-2] for row in rows]
    crossing.arrays = pack(guesses, whole)
    with run.step(1):
        crossing.save()
        if guesses:
            request_job(project.pk, Job.Kind.CHECK)
        run.end()


def is_stale(project: Project) -> bool:
    """Whether a run would be worth its time."""
    tally = ledger.totals(project.pk)
    last = Crossing.objects.defer("arrays").filter(project=project).first()
    if last is None:
        return tally.gold + tally.decided >= LEAST_WORDS
    least, most = STALE_WORDS
    enough = min(max(int(STALE_SHARE * (last.gold + last.decided)), least), most)
    decisions = project.decisions.filter(created__gte=last.created)[:enough].count()
    # A mended gold file that replaces the old one leaves the count as it was.
    uploads = ready_uploads(project).filter(gold=True, created__gte=last.created)
    gold = max(abs(tally.gold - last.gold), uploads.aggregate(n=Sum("words", default=0))["n"])
    changed = gold + max(decisions, last.decided - tally.decided)
    return changed >= enough or project.tag_changes.filter(finished__gte=last.created).exists()


def ask(project: Project) -> bool:
    """Request a run if the result is stale. Says whether one is under way."""
    if project.jobs.filter(ACTIVE, kind=Job.Kind.CROSS).exists():
        return True
    if stale := is_stale(project):
        request_job(project.pk, Job.Kind.CROSS)
    return stale


def cross_if_due(project: Project) -> None:
    """As often as the checks at most, and only while the project has nothing else to do."""
    job = last_job(project, Job.Kind.CROSS)
    due = hours_have_passed(job, project.check_hours) if job else project.check_hours > 0
    if due and not active_jobs(project).exists():
        ask(project)


HANDLERS: dict[str, Callable[[Run], None]] = {Job.Kind.CROSS: cross}
