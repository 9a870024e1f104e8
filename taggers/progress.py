"""Reporting how far a long job is."""

from collections.abc import Callable

# Gets the share of the work that is done. It may raise to cancel the work.
Progress = Callable[[float], None]


def within(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that takes the whole job from `start` to `end`."""
    return lambda done: progress(min(start + (end - start) * done, end))


def steps(progress: Progress, count: int) -> list[Progress]:
    """For so many equal steps."""
    return [within(progress, n / count, (n + 1) / count) for n in range(count)]


def ignore(done: float) -> None:
    """Progress that nobody watches."""
