"""Several files as one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from corpora.formats import conllu, known
from corpora.formats.base import Passage, id_prefix
from corpora.formats.losses import missed
from corpora.formats.runs import fresh
from corpora.formats.source import Source

_ID = re.compile(r"(?m)^(#[ \t]*(sent_id|newdoc id|newpar id)[ \t]*=[ \t]*)(.*\S)")


def _with_new_ids(text: str, prefix: str, taken: dict[str, set[str]]) -> str:
    def unique(match: re.Match[str]) -> str:
        start, kind, old = match.groups()
        return start + fresh(f"{prefix}-{old}" if old in taken[kind] else old, taken[kind])

    return _ID.sub(unique, text)


def joined_conllu(files: Iterable[tuple[Source, Iterable[Passage]]]) -> Iterator[bytes]:
    """In UTF-8, a file at a time. An id that is taken gets its file's name in front."""
    taken: dict[str, set[str]] = defaultdict(set)
    for source, passages in files:
        text = re.sub(r"\r\n?", "\n", source.conllu(passages)).strip("\n")
        if text:
            yield _with_new_ids(text, id_prefix(source.name), taken).encode() + b"\n\n"


def converted(name: str, sources: Sequence[Source], format_name: str) -> tuple[bytes, list[str]]:
    """The files as one of that format, and what that drops. Each file starts a document."""
    files = [(source, source.read()) for source in sources]
    losses = [loss for source, passages in files for loss in source.losses(format_name, passages)]
    format = known.named(format_name)
    if len(files) == 1 or format.render is None:
        data = sources[0].convert(files[0][1], format_name)
    elif format is conllu.FORMAT:
        data = b"".join(joined_conllu(files))
    else:
        for source, passages in files:
            passages[0].starts_document = passages[0].starts_document or source.name
        every = [passage for _, passages in files for passage in passages]
        data = format.render(every, id_prefix(name))
        losses = missed(format.lacks, every) + [x for s in sources for x in s.file.extras()]
    return data, list(dict.fromkeys(losses))
