"""Running the parts of a job side by side. Compiled loops let go of Python's lock."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from threading import Event
from typing import TypeVar

from taggers.progress import Progress

_Result = TypeVar("_Result")


def side_by_side(
    parts: Sequence[Callable[[Progress], _Result]], progress: Progress, most: int | None = None
) -> list[_Result]:
    """The parts' results. `progress` is called in this thread; if it raises, all parts stop."""
    reports: SimpleQueue[tuple[int, float | None]] = SimpleQueue()
    stopping, shares, running = Event(), [0.0] * len(parts), len(parts)

    def report(number: int, done: float) -> None:
        if stopping.is_set():
            raise CancelledError
        reports.put((number, done))

    with ThreadPoolExecutor(most or os.cpu_count()) as pool:
        futures = [pool.submit(part, partial(report, n)) for n, part in enumerate(parts)]
        for number, future in enumerate(futures):
            future.add_done_callback(lambda _, number=number: reports.put((number, None)))  # type: ignore[misc]
        try:
            while running:
                number, done = reports.get()
                if done is None:
                    futures[number].result()
                    running -= 1
                shares[number] = 1.0 if done is None else done
                progress(sum(shares) / len(parts))
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]
