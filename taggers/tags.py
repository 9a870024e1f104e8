"""Tags as strings.

A tag is one or more fields joined by tabs, such as CoNLL-U's UPOS, XPOS and FEATS. An empty
field is unknown, so `NOUN<tab><tab>` stands for any tag whose first field is `NOUN`. A field of
`_` is known to hold nothing.
"""

import re
from collections.abc import Collection, Iterable

SEPARATOR = "\t"
NOTHING = "_"
# So many tags without parts are positional, as in Ncmsn: the first letter is the word class.
POSITIONAL = 80
_PART_BOUNDARY = re.compile(r"[()\[\],|]")


def fields(tag: str) -> list[str]:
    return tag.split(SEPARATOR)


def field_parts(field: str) -> list[str]:
    """Split at brackets, commas and pipes. A field such as `,` is its own single part."""
    if field in ("", NOTHING):
        return []
    return [part for part in _PART_BOUNDARY.split(field) if part] or [field]


def parts(tag: str) -> list[str]:
    return [part for field in fields(tag) for part in field_parts(field)]


def label(tag: str) -> str:
    """As people read it."""
    return " ".join(field for field in fields(tag) if field not in ("", NOTHING)) or tag.strip()


def is_positional(tags: Collection[str]) -> bool:
    return len(tags) > POSITIONAL and all(len(parts(tag)) <= 1 for tag in tags)


def extends(tag: str, partial: str) -> bool:
    """Whether `tag` has every field that `partial` knows. A tag extends itself."""
    full, known = fields(tag), fields(partial)
    return len(full) == len(known) and all(k in ("", f) for f, k in zip(full, known, strict=True))


def complete(tags: Iterable[str]) -> list[str]:
    """The distinct tags that no other one extends, sorted: those that a tagger may assign."""
    distinct = set(tags)
    masks = {tuple(bool(field) for field in fields(tag)) for tag in distinct}
    extended = set()
    for tag in distinct:
        values = fields(tag)
        for mask in masks:
            if len(mask) == len(values):
                masked = SEPARATOR.join(v if m else "" for v, m in zip(values, mask, strict=True))
                if masked != tag:
                    extended.add(masked)
    return sorted(distinct - extended)
