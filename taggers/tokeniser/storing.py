"""Lists of strings and arrays that may be empty, stored so that a loss from them is noticed."""

import numpy as np

from taggers.arrays import Ints
from taggers.model_file import Contents, Stored, damaged

_LIMIT = 2**31


def store_strings(name: str, strings: list[str]) -> Contents:
    return {name: [*strings, str(len(strings))]}


def restore_strings(stored: Stored, name: str, multiple_of: int = 1) -> list[str]:
    strings = stored.strings(name)
    if strings[-1:] != [str(len(strings) - 1)] or (len(strings) - 1) % multiple_of:
        raise damaged(f"{name} has the wrong length")
    return strings[:-1]


def store_integers(name: str, values: Ints) -> Contents:
    return {name: np.append(values, 0)}


def restore_integers(
    stored: Stored, name: str, length: int, below: int = _LIMIT, least: int = 0
) -> Ints:
    return stored.integers(name, below, length + 1, least)[:-1]
