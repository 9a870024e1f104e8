"""What a tagger confuses, with precision and recall."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from taggers.arrays import Ints

CONFUSIONS_SHOWN = 3


class Score(NamedTuple):
    key: int  # A tag, a word class or a word.
    name: str
    given: int  # by the machine
    errors: int
    precision: float | None
    recall: float | None
    share: float | None  # of all errors
    confusions: str


def listed(counts: Counter[str]) -> str:
    shown = [f"{name} ({count})" for name, count in counts.most_common(CONFUSIONS_SHOWN)]
    return "; ".join(shown + ["…"] * (len(counts) > CONFUSIONS_SHOWN))


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def worst_first(scores: list[Score]) -> list[Score]:
    return sorted(scores, key=lambda score: (-score.errors, -score.given, score.name))


def by_label(
    said: Ints,
    right: Ints,
    name: Callable[[int], str],
    other_name: Callable[[int], str] | None = None,
) -> list[Score]:
    """For tags or for word classes. An error counts against the one that the machine gave."""
    given, due, wrong = Counter(said.tolist()), Counter(right.tolist()), said != right
    confused: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for key, other in zip(said[wrong].tolist(), right[wrong].tolist(), strict=True):
        confused[key][(other_name or name)(other)] += 1

    total = int(wrong.sum())

    def score(key: int) -> Score:
        errors = confused[key].total()
        shares = _ratio(given[key] - errors, given[key]), _ratio(given[key] - errors, due[key])
        share = _ratio(errors, total)
        return Score(key, name(key), given[key], errors, *shares, share, listed(confused[key]))

    return worst_first([score(key) for key in given | due])
