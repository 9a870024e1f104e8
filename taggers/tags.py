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


def shown_fields(tag: str) -> list[str]:
    return [field for field in fields(tag) if field not in ("", NOTHING)]


def label(tag: str) -> str:
    """As people read it."""
    return " ".join(shown_fields(tag)) or tag.strip()


def is_positional(tags: Collection[str]) -> bool:
    return len(tags) > POSITIONAL and all(len(parts(tag)) <= 1 for tag in tags)


def extends(tag: str, partial: str) -> bool:
    """Whether `tag` has every field that `partial` knows. A tag extends itself."""
    full, known = fields(tag), fields(partial)
    return len(full) == len(known) and all(k in ("", f) for f, k in zip(full, known, strict=True))


def masked(tag: str, like: str) -> str:
    """The tag with only the fields that `like` knows. One of another width stays as it is."""
    own, known = fields(tag), fields(like)
    if len(own) != len(known):
        return tag
    return SEPARATOR.join(field if k else "" for field, k in zip(own, known, strict=True))


def complete(tags: Iterable[str]) -> list[str]:
    """The distinct tags that no other one extends, sorted: those that a tagger may assign."""
    distinct = set(tags)
    masks = {SEPARATOR.join("x" * bool(field) for field in fields(tag)) for tag in distinct}
    extended = {part for tag in distinct for mask in masks if (part := masked(tag, mask)) != tag}
    return sorted(distinct - extended)
