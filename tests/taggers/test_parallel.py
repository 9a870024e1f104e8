from itertools import count
from threading import Barrier, get_ident

import pytest

from taggers.parallel import side_by_side


def endless(progress):
    for _ in count():
        progress(0.5)


def test_parts_run_together_and_report_in_the_callers_thread():
    barrier, threads = Barrier(2, timeout=20), set()

    def part(result):
        return lambda progress: (progress(0.5), barrier.wait(), result)[-1]

    results = side_by_side([part("a"), part("b")], lambda _: threads.add(get_ident()), most=2)
    assert (results, threads) == (["a", "b"], {get_ident()})


def test_a_failing_part_stops_the_others():
    with pytest.raises(ZeroDivisionError):
        side_by_side([lambda progress: 1 / 0, endless], lambda done: None)


def test_cancelling_stops_every_part():
    with pytest.raises(ZeroDivisionError):
        side_by_side([endless] * 3, lambda done: 1 / 0)
