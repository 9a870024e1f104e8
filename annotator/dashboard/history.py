"""The queue and the work over time."""

import math
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from annotator.charts import Chart, Point, bar_chart, time_chart
from annotator.review.outlook import outlook
from corpora.decisions import STANDING
from corpora.models import Decision, Project

SNAPSHOT_INTERVAL = timedelta(seconds=30)
CHART_POINTS = 120
HOURS_SHOWN = 24
# The pace is that of the latest decisions, once there are enough to tell.
PACE_DECISIONS = range(10, 1000)
CALENDAR_DAYS = 7
# What is left is decided one by one, so batches and scripts say nothing of its pace.
SINGLY = Q(batch=None) & ~Q(queue="api")


def take_snapshot(project: Project) -> None:
    last = project.snapshots.order_by("taken").last()
    if last and timezone.now() - last.taken < SNAPSHOT_INTERVAL:
        return
    to_review = outlook(project).to_review
    if to_review != (last.to_review if last else 0):
        project.snapshots.create(to_review=to_review)


def _moment(when: datetime, value: float) -> Point:
    return Point(when.timestamp(), value, f"{timezone.localtime(when):%d %b %H:%M}")


def queue_chart(project: Project, to_review: int) -> Chart | None:
    rows = list(project.snapshots.order_by("taken").values_list("taken", "to_review"))
    if not rows:
        return None
    rows = [*rows[:: math.ceil(len(rows) / CHART_POINTS)], (timezone.now(), to_review)]
    return time_chart([_moment(*row) for row in rows], x="Time", y="Tokens to review")


def standing(project: Project) -> QuerySet[Decision]:
    return project.decisions.filter(STANDING)


def hourly_chart(project: Project) -> Chart | None:
    """The day up to the latest decision."""
    latest = project.decisions.order_by("created").last()
    if latest is None:
        return None
    end = timezone.localtime(latest.created).replace(minute=0, second=0, microsecond=0)
    hours = [end - timedelta(hours=back) for back in reversed(range(HOURS_SHOWN))]
    points = [
        _moment(
            h, standing(project).filter(created__gte=h, created__lt=h + timedelta(hours=1)).count()
        )
        for h in hours
    ]
    return bar_chart(points, x="Hour", y="Decisions")


class Pace(NamedTuple):
    # Per hour of one person's work, and how much of that is left.
    per_hour: float
    work_left: timedelta
    # At the rate of the last week; None until work has gone on for more than a day.
    finish: datetime | None


def pace(project: Project, to_review: int) -> Pace | None:
    singly = standing(project).filter(SINGLY)
    latest = singly.order_by("-created")[: PACE_DECISIONS.stop]
    recent = latest.aggregate(count=Count("pk"), time=Sum("milliseconds"))
    if recent["count"] < PACE_DECISIONS.start or not recent["time"]:
        return None
    each = timedelta(milliseconds=recent["time"] / recent["count"])
    per_check = project.reviews_per_spot_check
    left = to_review * (1 + 1 / per_check if per_check else 1)

    now, day = timezone.now(), timedelta(days=1)
    days = min((now - project.decisions.earliest("created").created) / day, CALENDAR_DAYS)
    done = singly.filter(created__gte=now - days * day).count()
    # Beyond a century a date says nothing, and may not exist.
    dated = days > 1 and left * days < done * 36_500
    return Pace(
        timedelta(hours=1) / each, left * each, now + left * days / done * day if dated else None
    )
