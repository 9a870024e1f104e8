"""Tags as numbers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from taggers.arrays import Bools, Ints, bounds_of, expand, intern
from taggers.hashing import Pieces, combine
from taggers.model_file import ModelError
from taggers.tags import SEPARATOR, complete, extends, field_parts, fields, parts

UNKNOWN = -1
# Far above any real tagset. Time and memory grow with these, also for a model from elsewhere.
MOST_LABELS, MOST_PARTS, MOST_PARTS_A_TAG, MOST_FIELDS = 20_000, 20_000, 200, 8


def _check_size(labels: set[str]) -> None:
    if len(labels) > MOST_LABELS:
        raise ModelError(f"A model can have {MOST_LABELS:,} tags at most, not {len(labels):,}.")
    seen: set[str] = set()
    for label in labels:
        seen.update(own := parts(label))
        if len(own) > MOST_PARTS_A_TAG or label.count(SEPARATOR) >= MOST_FIELDS:
            raise ModelError(f"The tag {label[:40]!r}… has too many parts for a model.")
    if len(seen) > MOST_PARTS:
        raise ModelError(f"A model's tags can have {MOST_PARTS:,} different parts at most.")


class Tagset:
    """The T tags that a model assigns. With the partial tags after them, they make L labels."""

    def __init__(self, labels: Iterable[str]) -> None:
        _check_size(seen := set(labels))
        self.tags = complete(seen)
        self.labels = self.tags + sorted(seen.difference(self.tags))
        self.classes = intern(map(word_class, self.labels))[1]  # [L]
        # [L + 1] hashes, which stay the same when tags are added. UNKNOWN has one too.
        self.keys = combine(0, Pieces([*self.labels, ""]).whole)
        self.class_keys = combine(0, Pieces([*map(word_class, self.labels), ""]).whole)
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

    @cached_property
    def _owners(self) -> dict[tuple[int, str], tuple[int, ...]]:
        """The tags that have each part, by its field; a whole tag is a part of field -1."""
        owners: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
        for number, tag in enumerate(self.tags):
            owners[-1, tag].append(number)
            for place, field in enumerate(fields(tag)):
                for part in dict.fromkeys(field_parts(field)):
                    owners[place, part].append(number)
        return {part: tuple(numbers) for part, numbers in owners.items()}

    @cached_property
    def _unit_of(self) -> dict[tuple[int, str], int]:
        """Parts that belong to the very same tags could only learn the same, and share a unit."""
        return dict(zip(self._owners, intern(self._owners.values())[1].tolist(), strict=True))

    @cached_property
    def units(self) -> "Units":
        """For each tag, the units that carry its weights: its parts and itself."""
        units: list[set[int]] = [set() for _ in self.tags]
        for part, numbers in self._owners.items():
            for number in numbers:
                units[number].add(self._unit_of[part])
        return Units(list(map(sorted, units)))

    def heirs(self, old: "Tagset") -> Ints:
        """The unit here that takes over each unit of `old`, all of whose tags are here too."""
        heirs = {unit: self._unit_of[part] for part, unit in old._unit_of.items()}
        return np.array([heirs[unit] for unit in range(len(heirs))])


class Units:
    """The units of each of T tags, ragged; U in all."""

    def __init__(self, units: list[list[int]]) -> None:
        self.bounds = bounds_of(list(map(len, units))).astype(np.uint32)
        self.units = np.array(list(chain(*units)), np.uint32)
        self.owners = np.repeat(np.arange(len(units), dtype=np.uint32), np.diff(self.bounds))
        self.count = int(self.units.max()) + 1
        self.tags = len(units)

    def spread(self, items: Ints, tags: Ints) -> tuple[Ints, Ints]:
        """Replace each pair of an item and a tag by pairs of the item and the tag's units."""
        owners, places = expand(self.bounds[tags], self.bounds[tags + 1])
        return items[owners], self.units[places]


def word_class(tag: str) -> str:
    """The first part of a tag, which in most tagsets is the part of speech."""
    return next(iter(parts(tag)), "")


@lru_cache(maxsize=10_000)
def is_known(tag: str | None) -> bool:
    """Whether a tag says anything: one whose fields are all empty does not."""
    return tag is not None and tag.strip(SEPARATOR) != ""
