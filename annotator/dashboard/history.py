"""The queue and the work over time."""

import math
from collections import Counter
from datetime import date, datetime, timedelta

import numpy as np
from django.utils import timezone

from annotator.charts import Chart, Point, bar_chart, time_chart
from annotator.dashboard.models import Snapshot
from annotator.dashboard.work import Hours, start_of
from annotator.review.outlook import outlook
from corpora.models import Project

CHART_POINTS = 120
HOURS_SHOWN, DAYS_SHOWN = 24, 42


def note_queue(project: Project, to_review: int) -> None:
    last = project.snapshots.order_by("taken").last()
    if to_review != (last.to_review if last else 0):
        project.snapshots.create(to_review=to_review)


def _moment(when: datetime, value: float) -> Point:
    return Point(when.timestamp(), value, f"{timezone.localtime(when):%d %b %H:%M}", when)


def queue_chart(project: Project, to_review: int) -> Chart | None:
    # There is one for every half minute of work, and reading a time takes long.
    ids = sorted(project.snapshots.values_list("pk", flat=True))
    if not ids:
        return None
    shown = Snapshot.objects.filter(pk__in=ids[:: math.ceil(len(ids) / CHART_POINTS)])
    rows = [*shown.order_by("taken").values_list("taken", "to_review"), (timezone.now(), to_review)]
    return time_chart([_moment(*row) for row in rows], x="Time", y="Doubtful tokens")


def work_chart(hours: Hours) -> Chart | None:
    """Up to the latest decision: by hour during the first day of work, and then by day."""
    worked, places = np.unique(hours.hour, return_inverse=True)
    sums = np.bincount(places, hours.decisions, len(worked))
    by_hour = {int(hour): int(count) for hour, count in zip(worked, sums, strict=True) if count}
    if not by_hour:
        return None
    last = max(by_hour)
    if last - min(by_hour) < HOURS_SHOWN:
        shown = range(last + 1 - HOURS_SHOWN, last + 1)
        points = [_moment(start_of(hour), by_hour.get(hour, 0)) for hour in shown]
        return bar_chart(points, x="Hour", y="Decisions")
    by_day: Counter[date] = Counter()
    for hour, count in by_hour.items():
        by_day[timezone.localdate(start_of(hour))] += count
    days = [max(by_day) - timedelta(days=back) for back in reversed(range(DAYS_SHOWN))]
    points = [Point(0, by_day[day], f"{day:%d %b}", day) for day in days if day >= min(by_day)]
    return bar_chart(points, x="Day", y="Decisions")


def take_snapshot(project: Project) -> None:
    note_queue(project, outlook(project).to_review)
