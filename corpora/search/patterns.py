"""What a query means: conditions on one word, and patterns over a sentence."""

from dataclasses import dataclass
from typing import Literal

from taggers.arrays import Ints

QUOTED_CHARACTERS = 30


class QueryError(ValueError):
    """Says what is wrong with a query, and where."""


def excerpt(text: str) -> str:
    return text if len(text) <= QUOTED_CHARACTERS else f"{text[:QUOTED_CHARACTERS]}…"


@dataclass(frozen=True)
class Value:
    """What stands between the quotes, with its flags."""

    text: str
    is_literal: bool = False
    any_case: bool = False
    any_accents: bool = False


@dataclass(frozen=True, eq=False)
class Has:
    attribute: str
    value: Value


@dataclass(frozen=True, eq=False)
class Compares:
    measure: str
    operator: str
    probability: float


@dataclass(frozen=True, eq=False)
class Among:
    """A column of the copy holds one of these numbers."""

    column: str
    numbers: Ints


@dataclass(frozen=True, eq=False)
class Not:
    condition: "Condition"


@dataclass(frozen=True, eq=False)
class AllOf:
    conditions: list["Condition"]


@dataclass(frozen=True, eq=False)
class AnyOf:
    conditions: list["Condition"]


Condition = Has | Compares | Among | Not | AllOf | AnyOf
ANYTHING = AllOf([])


@dataclass(frozen=True)
class Word:
    condition: Condition
    is_target: bool = False


@dataclass(frozen=True)
class Edge:
    """One end of a sentence."""

    side: Literal["start", "end"]


@dataclass(frozen=True)
class Series:
    parts: list["Pattern"]


@dataclass(frozen=True)
class Either:
    options: list["Pattern"]


@dataclass(frozen=True)
class Repeat:
    pattern: "Pattern"
    least: int
    most: int | None


@dataclass(frozen=True)
class Paths:
    """Any chain of steps (from, to, word) that leads from 0 to `goal`. Sorted by `from`."""

    steps: list[tuple[int, int, Word]]
    goal: int


Pattern = Word | Edge | Series | Either | Repeat | Paths


@dataclass(frozen=True)
class Query:
    pattern: Pattern
    within: Condition = ANYTHING
