"""Adding entries to a lexicon in a job, so that a cancelled job leaves none."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from django.db.models import Max

from annotator.jobs.models import Job
from annotator.jobs.running import Run, Superseded
from corpora import lexicon
from corpora.database import insert_rows
from corpora.models import LexiconEntry
from taggers.arrays import slices


@contextmanager
def adding_entries(
    run: Run, rows: Iterable[tuple[str, int, str]], span: tuple[float, float]
) -> Iterator[None]:
    """Add the rows of `lexicon.COLUMNS` that are new. The block is the job's last step."""
    project = run.project
    before = LexiconEntry.objects.aggregate(last=Max("pk", default=0))["last"]
    present = project.lexicon.values_list(*lexicon.COLUMNS).iterator(10_000)
    new = [(project.pk, *row) for row in sorted(set(rows).difference(present))]
    insert = partial(insert_rows, LexiconEntry, ("project_id", *lexicon.COLUMNS))
    try:
        run.in_steps(slices(new, lexicon.ENTRIES_A_STEP), insert, span)
        with run.step(1):
            yield
            run.end()
    except Superseded:
        if Job.objects.filter(pk=run.job.pk, state=Job.State.CANCELLED).exists():
            lexicon.remove(project, project.lexicon.filter(pk__gt=before))
        raise
