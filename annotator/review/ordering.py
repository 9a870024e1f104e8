"""The order in which doubtful tokens are asked. The queue and `tagsift simulate` share it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# The order is worked out for this many of the most doubtful tokens.
HEAD = 1000
# Of a sentence, only the tokens within this many places of the front are asked together. Its less
# doubtful ones wait, since retraining may well settle them.
RUN = 150
# Enough to ride out a slow connection, few enough to leave a short queue to share.
ITEMS_AHEAD = 20
# A token's doubt counts this much less for each like case that is asked before it.
_LIKE_CASE = 0.5


class Case(NamedTuple):
    """Tokens of one form that the model gave one tag are alike: an answer teaches it about all."""

    token: int
    sentence: int
    form: str
    tag: int | str | None
    doubt: int


def teaching_order(
    head: Iterable[Case], asked: Iterable[tuple[str, int | str | None]]
) -> list[Case]:
    """Most doubtful first, but with like cases spread out.

    `asked` has the form and the model's tag of each answer that the model has yet to learn.
    """
    before, worth = Counter(asked), {}
    for case in sorted(head, key=lambda case: (-case.doubt, case.token)):
        worth[case] = case.doubt * _LIKE_CASE ** before[case.form, case.tag]
        before[case.form, case.tag] += 1
    return sorted(worth, key=lambda case: -worth[case])


def first_sentences(cases: Sequence[Case], wanted: int) -> list[Case]:
    """All cases of the sentences that come first, until there are `wanted`, by sentence."""
    by_sentence: dict[int, list[Case]] = {}
    for case in cases:
        by_sentence.setdefault(case.sentence, []).append(case)
    chosen: list[Case] = []
    for group in by_sentence.values():
        if len(chosen) < wanted:
            chosen += group
    return chosen
