"""Tags as numbers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from taggers.arrays import Bools, Ints, intern
from taggers.tags import SEPARATOR, complete, extends, field_parts, fields, parts

UNKNOWN = -1


class Tagset:
    """The T tags that a model assigns. With the partial tags after them, they make L labels."""

    def __init__(self, labels: Iterable[str]) -> None:
        seen = set(labels)
        self.tags = complete(seen)
        self.labels = self.tags + sorted(seen.difference(self.tags))
        self.classes = intern(map(word_class, self.labels))[1]  # [L]
        self._numbers = {label: number for number, label in enumerate(self.labels)}

    def numbers(self, labels: Iterable[str | None]) -> Ints:
        """The number of each label, all of which are this tagset's own or None."""
        return np.array([UNKNOWN if x is None else self._numbers[x] for x in labels], np.int64)

    def allowed_by(self, labels: Sequence[str | None]) -> Bools:
        """[len(labels), T] the tags that extend each label, which need not be this tagset's."""
        allowed = np.zeros((len(labels), len(self.tags)), bool)
        for row, label in zip(allowed, labels, strict=True):
            if label is None:
                continue
            if self._numbers.get(label, len(row)) < len(row):
                row[self._numbers[label]] = True
            elif "" in fields(label):
                row[:] = [extends(tag, label) for tag in self.tags]
        return allowed

    def units(self) -> list[list[int]]:
        """For each tag, the units that carry its weights: its parts, its fields and itself.

        Units that belong to the very same tags could only learn the same, and are merged.
        """
        owners: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
        for number, tag in enumerate(self.tags):
            owners[-1, tag].append(number)
            for place, field in enumerate(fields(tag)):
                for part in dict.fromkeys(field_parts(field)):
                    owners[place, part].append(number)
        units: list[list[int]] = [[] for _ in self.tags]
        for unit, numbers in enumerate(dict.fromkeys(map(tuple, owners.values()))):
            for number in numbers:
                units[number].append(unit)
        return units


def word_class(tag: str) -> str:
    """The first part of a tag, which in most tagsets is the part of speech."""
    return next(iter(parts(tag)), "")


def is_known(tag: str | None) -> bool:
    """Whether a tag says anything: one whose fields are all empty does not."""
    return tag is not None and tag.strip(SEPARATOR) != ""
