"""Several files as one in CoNLL-U."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, count

from corpora.formats.base import Passage, id_prefix
from corpora.formats.source import Source

_ID = re.compile(r"(?m)^(#\s*(sent_id|newdoc id|newpar id)\s*=[ \t]*)(.*\S)")


def _with_new_ids(text: str, prefix: str, taken: set[tuple[str, str]]) -> str:
    def unique(match: re.Match[str]) -> str:
        start, kind, old = match.groups()
        names = chain([old, f"{prefix}-{old}"], (f"{prefix}-{n}-{old}" for n in count(2)))
        new = next(name for name in names if (kind, name) not in taken)
        taken.add((kind, new))
        return start + new

    return _ID.sub(unique, text)


def joined_conllu(files: Iterable[tuple[Source, Iterable[Passage]]]) -> Iterator[bytes]:
    """In UTF-8, a file at a time. An id that is taken gets its file's name in front."""
    taken: set[tuple[str, str]] = set()
    for source, passages in files:
        text = re.sub(r"\r\n?", "\n", source.conllu(passages)).strip("\n")
        if text:
            yield _with_new_ids(text, id_prefix(source.name), taken).encode() + b"\n\n"
