"""How long the work that is left will take."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from annotator.dashboard.work import Hours, hour_of

# The pace is that of the latest hours that hold this many decisions, if there are enough to tell.
FEWEST_DECISIONS, LATEST_DECISIONS = 10, 1000
DAY, WEEK = 24, 7 * 24
# Beyond a century a date says nothing, and may not exist.
FURTHEST = timedelta(days=36_500)


class Pace(NamedTuple):
    # Per hour of one person's work, and how much of that is left.
    per_hour: float
    work_left: timedelta
    # At the rate of the last week; None until work has gone on for more than a day.
    finish: date | None


def _finish(hours: Hours, judged_this_week: int, left: int) -> date | None:
    now = hour_of(timezone.now())
    span = min(now - int(hours.hour[hours.singly > 0].min()), WEEK)
    done = int(hours.singly[hours.hour >= now - span].sum()) + judged_this_week
    if span <= DAY or left * span >= done * (FURTHEST / timedelta(hours=1)):
        return None
    return timezone.localdate(timezone.now() + timedelta(hours=left * span / done))


def pace_of(hours: Hours, judged_this_week: int, left: int) -> Pace | None:
    latest_first = np.argsort(-hours.hour)
    enough = latest_first[np.cumsum(hours.singly[latest_first]) >= LATEST_DECISIONS]
    recent = hours.hour >= (hours.hour[enough[0]] if len(enough) else 0)
    count, time = int(hours.singly[recent].sum()), int(hours.milliseconds[recent].sum())
    if count < FEWEST_DECISIONS or not time:
        return None
    each = timedelta(milliseconds=time / count)
    return Pace(timedelta(hours=1) / each, left * each, _finish(hours, judged_this_week, left))
