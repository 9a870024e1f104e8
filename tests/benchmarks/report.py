"""Printing figures beside their targets."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

Bounds = float | tuple[float | None, float | None] | None


class Report:
    def __init__(self, name: str) -> None:
        self._name = name
        self._required = 0
        self._missed: list[str] = []
        self._goals: list[bool] = []

    def note(self, label: str, value: float, spec: str = ".2f") -> None:
        """A figure without a target."""
        print(f"{label:<58}{value:>12{spec}}", flush=True)

    def check(
        self,
        label: str,
        value: float,
        spec: str = ".2f",
        *,
        least: float | None = None,
        most: float | None = None,
        required: bool = True,
    ) -> None:
        """A figure that must, or if not `required` should, lie within the bounds."""
        met = (least is None or value >= least) and (most is None or value <= most)
        bounds = [
            f"{sign} {x:{spec}}" for sign, x in ((">=", least), ("<=", most)) if x is not None
        ]
        target = f"{'must' if required else 'goal'} {' and '.join(bounds)}"
        verdict = "ok" if met else "MISSED" if required else "not reached"
        print(f"{label:<58}{value:>12{spec}}   {target:<28}{verdict}", flush=True)
        self._required += required
        if not required:
            self._goals.append(met)
        if required and not met:
            self._missed.append(label)

    def target(
        self,
        label: str,
        value: float,
        spec: str = ".2f",
        *,
        must: Bounds = None,
        goal: Bounds = None,
    ) -> None:
        """Each is a least value, or a least and a most."""
        for bounds, required in ((must, True), (goal, False)):
            if bounds is not None:
                least, most = bounds if isinstance(bounds, tuple) else (bounds, None)
                self.check(label, value, spec, least=least, most=most, required=required)

    @contextmanager
    def guarding(self, label: str) -> Iterator[None]:
        """A failure in the block counts as a missed figure, and the benchmark goes on."""
        try:
            yield
        except Exception:
            traceback.print_exc()
            self.check(f"{label}: failures", 1, "d", most=0)

    def finish(self) -> int:
        """Print the summary, and give the exit status."""
        met = f"{self._required - len(self._missed)} of {self._required} required figures met"
        missed = f"; missed: {'; '.join(self._missed)}" if self._missed else ""
        goals = f"{sum(self._goals)} of {len(self._goals)} goals reached"
        print(
            f"{self._name}: {met}{missed}; {goals}" if self._required else f"{self._name}: {goals}"
        )
        return int(bool(self._missed))
