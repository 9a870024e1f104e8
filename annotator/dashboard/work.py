"""Standing decisions by person and hour, without a scan of them all.

The scheduler folds new decisions into `Work` rows, and readers add the few that came since. So
deciding costs nothing more, and the counts are exact at any moment.
"""

from collections import defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotator.dashboard.models import Work
from annotator.review.models import Queue
from corpora import ledger
from corpora.database import let_others_write
from corpora.models import Chunk, Decision, Project
from corpora.tally import Counts

HOUR = 3600
# Holds the write lock for some tens of milliseconds.
DECISIONS_A_STEP = 2000
KEY = ("person_id", "hour")
AMOUNTS = ("decisions", "changed", "singly", "milliseconds")
_READ = ("person", "created", "batch", "queue", "milliseconds")
_ANALYSES = ("tag", "lemma", "tag_before", "lemma_before")


class Hours(NamedTuple):
    """The columns of `Work`. A person's hour may come twice."""

    person: Counts
    hour: Counts
    decisions: Counts
    changed: Counts
    singly: Counts
    milliseconds: Counts


def hour_of(when: datetime) -> int:
    return int(when.timestamp() // HOUR)


def start_of(hour: int) -> datetime:
    return datetime.fromtimestamp(hour * HOUR, UTC)


def _effect(decisions: QuerySet[Decision]) -> dict[tuple[int, int], Counts]:
    """What these rows add to the AMOUNTS of each KEY. An undo takes back what it undoes."""
    effect: dict[tuple[int, int], Counts] = defaultdict(lambda: np.zeros(len(AMOUNTS), np.int64))
    fields = (*_READ, *_ANALYSES)
    for undoes, *row in decisions.values_list("undoes", *fields, *(f"undoes__{f}" for f in fields)):
        person, created, batch, queue, time, *analyses = row[len(fields) * bool(undoes) :]
        # What is left is decided one by one, so batches and scripts say nothing of its pace.
        singly = batch is None and queue != "api" and time > 0
        amounts = np.array([1, analyses[:2] != analyses[2:4], singly, time * singly])
        # An audit's judgements were counted as such, before they became decisions.
        effect[person, hour_of(created)] += amounts * (queue != Queue.AUDIT) * (-1 if undoes else 1)
    return effect


def _counted(project_id: int) -> int:
    last: int = Work.objects.filter(project=project_id).aggregate(x=Max("up_to", default=0))["x"]
    return last


def _add(project_id: int, effect: dict[tuple[int, int], Counts], up_to: int) -> None:
    stored = Work.objects.filter(project=project_id, hour__in={hour for _, hour in effect})
    before = {row[:2]: row[2:] for row in stored.values_list(*KEY, *AMOUNTS)}
    rows = [(*key, *(change + before.get(key, 0)).tolist()) for key, change in effect.items()]
    Work.objects.bulk_create(
        [
            Work(project_id=project_id, up_to=up_to, **dict(zip(KEY + AMOUNTS, row, strict=True)))
            for row in rows
        ],
        update_conflicts=True,
        unique_fields=["project", "hour", "person"],
        update_fields=[*AMOUNTS, "up_to"],
    )


def catch_up(project: Project) -> None:
    """A project's decisions are made under its lock, so their ids rise in the order of commits."""
    new = sorted(project.decisions.filter(pk__gt=_counted(project.pk)).values_list("pk", flat=True))
    for last in new[::-DECISIONS_A_STEP][::-1]:
        with ledger.writing(project.pk):
            step = project.decisions.filter(pk__gt=_counted(project.pk), pk__lte=last)
            _add(project.pk, _effect(step), last)
        let_others_write()


def forget(chunk: Chunk) -> None:
    """Call in the `writing` that deletes the chunk, while it still has its decisions."""
    project_id = chunk.document.project_id
    up_to = _counted(project_id)
    effect = _effect(Decision.objects.filter(token__sentence__chunk=chunk, pk__lte=up_to))
    _add(project_id, {key: -amounts for key, amounts in effect.items()}, up_to)


def hours(project: Project) -> Hours:
    stored = np.array(list(project.work.values_list(*KEY, *AMOUNTS, "up_to")), np.int64)
    stored = stored.reshape(-1, len(Hours._fields) + 1)
    # The id decides. The time lets the index serve, with a day to spare for a clock that is reset.
    hour = min(int(stored[:, 1].max(initial=0)), hour_of(timezone.now())) - 24
    recent = project.decisions.filter(created__gte=start_of(max(hour, 0)))
    since = _effect(recent.filter(pk__gt=int(stored[:, -1].max(initial=0))))
    return Hours(*np.vstack([stored[:, :-1], *([*key, *row] for key, row in since.items())]).T)
