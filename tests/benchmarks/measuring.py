"""What the tagger's benchmarks share."""

import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from corpora.formats import read_gold
from taggers.arrays import Bools, Floats
from taggers.evaluation import compare_tags
from taggers.sentence import Sentence
from tests.support import SHARED

DATA = SHARED / "data"
TREEBANKS = ("nl", "sv", "es", "en")
# The targets for review effort and for the encoder leave English out.
SMALL_TREEBANKS = TREEBANKS[:3]
Result = TypeVar("Result")


class Seconds(NamedTuple):
    cpu: float
    clock: float


def timed(work: Callable[[], Result]) -> tuple[Result, Seconds]:
    cpu, clock = time.process_time(), time.perf_counter()
    return work(), Seconds(time.process_time() - cpu, time.perf_counter() - clock)


@cache
def treebank(name: str, part: str) -> list[Sentence]:
    return read_gold(DATA / name / f"{part}.conllu")


def wrong_tags(tags: Sequence[str], gold: Sequence[Sentence]) -> Bools:
    return compare_tags(tags, gold)[1].sum(axis=1) > 0


def accuracy_by_effort(wrong: Bools, doubt: Floats) -> Floats:
    """The share of words that are right after 0, 1, 2... of the most doubtful are reviewed."""
    found = np.cumsum(np.append(0, wrong[np.argsort(-doubt, kind="stable")]))
    return 1 - (wrong.sum() - found) / len(wrong)


def effort(accuracy: Floats, words: int) -> float:
    """The percentage of words reviewed when the accuracy first reaches 99%."""
    return 100 * int(np.flatnonzero(accuracy >= 0.99)[0]) / words
