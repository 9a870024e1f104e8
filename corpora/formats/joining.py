"""Several files as one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from corpora.formats import conllu, known
from corpora.formats.base import Passage, Passages, id_prefix
from corpora.formats.losses import missed
from corpora.formats.memory import Again, Taken, in_pieces
from corpora.formats.runs import fresh
from corpora.formats.source import Source

# No reader of these formats takes a NUL for text, so what ends like this passes for nothing whole.
BROKEN_OFF = b"\n\0\nINCOMPLETE: an error stopped Tagsift from writing the rest of this file.\n"
_ID = re.compile(r"(\n#[ \t]*(sent_id|newdoc id|newpar id)[ \t]*=[ \t]*)(.*\S)")


def whole_or_marked(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """An error is passed on. If some of the file is out by then, it first gets `BROKEN_OFF`."""
    has_started = False
    try:
        for piece in filter(None, pieces):
            yield piece
            has_started = True
    except (Exception, KeyboardInterrupt):
        if has_started:
            yield BROKEN_OFF
        raise


def _with_new_ids(text: str, prefix: str, taken: dict[str, Taken]) -> str:
    def unique(match: re.Match[str]) -> str:
        start, kind, old = match.groups()
        if old not in taken[kind]:
            taken[kind].add(old)
            return match[0]
        return start + fresh(f"{prefix}-{old}", taken[kind])

    return _ID.sub(unique, "\n" + text)[1:]


def _trimmed(texts: Iterable[str]) -> Iterator[str]:
    """With LF for every line end, none at the start and two at the end. `texts` are whole lines."""
    ends = None
    for text in texts:
        text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        text = text.lstrip("\n") if ends is None else ends + text
        if body := text.rstrip("\n"):
            yield body
        if text:
            ends = text[len(body) :]
    yield "" if ends is None else "\n\n"


def joined_conllu(files: Iterable[tuple[Source, Iterable[Passage]]]) -> Iterator[bytes]:
    """In UTF-8. An id that is taken gets its file's name in front."""
    taken: dict[str, Taken] = defaultdict(Taken)
    for source, passages in files:
        for text in _trimmed(in_pieces(source.conllu_sentences(passages))):
            yield _with_new_ids(text, id_prefix(source.name), taken).encode()


def _as_documents(sources: Iterable[Source]) -> Iterator[Passage]:
    for source in sources:
        for number, passage in enumerate(source.passages()):
            if not number:
                passage.starts_document = passage.starts_document or source.name
            yield passage


def converted(
    name: str, sources: Again[Source], format_name: str, losses: list[str]
) -> Iterator[bytes]:
    """The files as one of that format, each a document. What that drops is added to `losses`."""
    format = known.named(format_name)

    def each() -> Iterator[tuple[Source, Passages]]:
        for source in sources:
            yield source, (passages := source.again())
            losses.extend(source.losses(format_name, passages))

    if len(list(islice(sources, 2))) == 1:
        for source, passages in each():
            yield from source.pieces(passages, format_name)
    elif format is conllu.FORMAT:
        yield from joined_conllu(each())
    else:
        yield from format.pieces(every := Again(lambda: _as_documents(sources)), id_prefix(name))
        losses += missed(format.lacks, every) + [x for s in sources for x in s.file.extras()]
