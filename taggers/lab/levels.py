"""Three levels of detail of a tag: the part of speech, a light tagset and the full tag."""

import re
from collections import Counter
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from taggers.model_file import ModelError
from taggers.tags import NOTHING, SEPARATOR, field_parts, fields, is_positional, label, shown_fields

COLUMNS = ("UPOS", "XPOS", "FEATS")
ONLY = "only"
# The first subdivision of a corpus's own tags, and the features that most tagsets have.
USUAL_LIGHT = f"{ONLY} #1-2 Number VerbForm *Type"
LONGEST_LIGHT = 2000
_PLACES = re.compile(r"#(\d{1,2})(-(\d{0,2}))?")


class Feature(NamedTuple):
    """A part of a tag, or a letter of one that has no parts."""

    column: str
    key: str  # `Case` of `Case=Nom`; "" if it has none
    place: int  # from 1, if it has no key
    value: str


def features(tag: str) -> list[Feature]:
    """All but UPOS. A tag of fewer fields than COLUMNS is a corpus's own."""
    values = fields(tag)
    named = zip(COLUMNS[1:], values[1:] if len(values) == len(COLUMNS) else values, strict=False)
    found = []
    for column, field in named:
        # Commas and brackets belong to their feature in `PronType=Int,Rel|Number[psor]=Sing`.
        pieces = field.split("|") if "=" in field[1:] and "(" not in field else field_parts(field)
        if pieces == [field] and "=" not in field[1:]:
            pieces = list(field)
        for place, part in enumerate(pieces, 1):
            key, _, value = part.partition("=")
            keyed = bool(key and value)
            found.append(
                Feature(column, key, 0, value) if keyed else Feature(column, "", place, part)
            )
    return found


def _fits(pattern: str, feature: Feature) -> bool:
    if places := _PLACES.fullmatch(pattern):
        last = int(places[3] or 99) if places[2] else int(places[1])
        return max(int(places[1]), 1) <= feature.place <= last
    names = feature.column, feature.key, feature.value, f"{feature.key}={feature.value}"
    return any(fnmatchcase(name, pattern.replace("[", "[[]")) for name in names if name)


class Levels:
    """`light` lists what the light tagset leaves out, or after `only` what it keeps."""

    def __init__(self, tags: Collection[str], light: str = "") -> None:
        self.tags, self._positional = tags, is_positional(tags)
        words = light.replace(", ", " ").split() or USUAL_LIGHT.split()
        self._keeps = words[0].lower() == ONLY
        self._patterns, self._typed = words[self._keeps :], bool(light.strip())
        self._light: dict[str, str] = {}

    def part_of_speech(self, tag: str) -> str:
        field = next(iter(shown_fields(tag)), NOTHING)
        first = next(iter(field_parts(field)), NOTHING)
        return first[0] if self._positional else first

    def _named(self, pattern: str, tag: str, feature: Feature) -> bool:
        scope, _, rest = pattern.partition(":")
        if not (scope and rest):
            return _fits(pattern, feature)
        heads = [self.part_of_speech(tag), *(p for f in fields(tag) for p in field_parts(f)[:1])]
        return any(fnmatchcase(head, scope) for head in heads) and _fits(rest, feature)

    def light(self, tag: str) -> str:
        if tag not in self._light:
            kept = [
                f"{feature.key or f'#{feature.place}'}={feature.value}"
                for feature in features(tag)
                if any(self._named(p, tag, feature) for p in self._patterns) == self._keeps
            ]
            self._light[tag] = " ".join([self.part_of_speech(tag), *kept])
        return self._light[tag]

    @cached_property
    def _starts(self) -> Counter[str]:
        return Counter(tag.rpartition(SEPARATOR)[0] for tag in self.tags)

    def brief(self, tag: str) -> str:
        """For people: without FEATS, where XPOS tells the tag from all others."""
        start = tag.rpartition(SEPARATOR)[0]
        has_own = len(fields(tag)) == len(COLUMNS) and field_parts(fields(tag)[1])
        return label(start if has_own and self._starts[start] == 1 else tag)

    @property
    def sizes(self) -> list[int]:
        """How many full tags, light tags and parts of speech there are."""
        return [len(set(map(f, self.tags))) for f in (str, self.light, self.part_of_speech)]

    def check(self) -> None:
        """Refuse a typed pattern that fits no tag, as it is likely to be a slip."""
        present = [(tag, feature) for tag in self.tags for feature in features(tag)]
        for pattern in self._patterns if self._typed else ():
            if not any(self._named(pattern, *part) for part in present):
                raise ModelError(f"The light tagset names “{pattern}”, which is part of no tag.")
