"""The queue and the work over time."""

from collections import Counter
from datetime import date, datetime, timedelta

import numpy as np
from django.utils import timezone

from annotator.charts import Chart, Point, bar_chart, time_chart
from annotator.dashboard.work import Hours, start_of
from corpora.models import Project

CHART_POINTS = 60
HOURS_SHOWN, DAYS_SHOWN = 24, 42


def _thin(project: Project) -> None:
    """Keep the first snapshot in each of so many equal stretches of time, and the last."""
    rows = list(project.snapshots.order_by("taken").values_list("taken", "pk"))
    start, stretch = rows[0][0], (rows[-1][0] - rows[0][0]) / CHART_POINTS
    firsts = {(taken - start) // stretch: pk for taken, pk in reversed(rows)}
    project.snapshots.exclude(pk__in=[*firsts.values(), rows[-1][1]]).delete()


def note_queue(project: Project, to_review: int) -> None:
    last = project.snapshots.order_by("taken").last()
    if to_review != (last.to_review if last else 0):
        project.snapshots.create(to_review=to_review)
    if project.snapshots.count() > 2 * CHART_POINTS:
        _thin(project)


def _moment(when: datetime, value: float) -> Point:
    return Point(when.timestamp(), value, f"{timezone.localtime(when):%d %b %H:%M}", when)


def queue_chart(project: Project, to_review: int) -> Chart | None:
    if not (rows := list(project.snapshots.order_by("taken").values_list("taken", "to_review"))):
        return None
    rows.append((timezone.now(), to_review))
    return time_chart([_moment(*row) for row in rows], x="Time", y="Doubtful words")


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
