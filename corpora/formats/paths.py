"""Files on disk, as commands read them."""

import io
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

from corpora.formats import archive, conllu, decoding, known
from corpora.formats.base import (
    TAG_COLUMNS,
    Data,
    FormatError,
    Settings,
    Sheet,
    filled_columns,
    id_prefix,
)
from corpora.formats.joining import joined_conllu
from corpora.formats.memory import Again
from corpora.formats.source import NO_WORDS, Source, naming, open_binary, unpack, unpack_binary
from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser

_COMMON_SETTINGS = {"format", "encoding"}


class Stream:
    """A file that is read once, as CoNLL-U. Plain CoNLL-U and text may be of any size."""

    def __init__(self, name: str, file: IO[bytes], settings: Settings | None = None) -> None:
        """The file must be able to seek."""
        self._name, self._file, self._settings = name, file, settings or {}
        self._size = file.seek(0, io.SEEK_END)
        with naming(name):
            self._format, self._found = known.of_file(name, file, self._settings)
        self._is_plain = set(self._settings) <= _COMMON_SETTINGS

    def share_read(self) -> float:
        return self._file.tell() / max(self._size, 1)

    def sheets(self, tokeniser: Tokeniser) -> Iterator[Sheet]:
        """An error in the file is raised when the reading gets there."""
        if not (self._format and self._format.sheets and self._is_plain):
            yield from self._converted(tokeniser)
            return
        has_words = False
        with naming(self._name):
            blocks = decoding.blocks(self._file, decoding.encoding_of(self._file, self._found))
            for sheet in self._format.sheets(blocks, tokeniser, id_prefix(self._name)):
                has_words = has_words or bool(sheet.words)
                yield sheet
            if not has_words:
                raise FormatError(NO_WORDS)

    def _converted(self, tokeniser: Tokeniser) -> Iterator[Sheet]:
        sources = _sources(unpack_binary(self._name, self._file), self._settings)
        pieces = joined_conllu((source, source.passages(tokeniser)) for source in sources)
        return conllu.sheets(map(bytes.decode, pieces))


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    with ExitStack() as files:
        file: IO[bytes] = files.enter_context(path.open("rb"))
        if not file.seekable():  # a pipe
            pipe, file = file, files.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        yield file


@contextmanager
def open_stream(path: Path, settings: Settings | None = None) -> Iterator[Stream]:
    with _seekable(path) as file:
        yield Stream(str(path), file, settings)


def _sources(files: Iterable[tuple[str, Data]], settings: Settings) -> Iterator[Source]:
    for member, content in files:
        source = open_binary(member, content, settings)
        own = set(settings) - _COMMON_SETTINGS
        if unknown := own and sorted(own - set(source.settings)):
            cause = f"{source.format.label} has no setting {unknown[0]!r}"
            raise FormatError(f"{cause}; it has {', '.join(source.settings)}", file=member)
        yield source


@contextmanager
def stream_files(path: Path, settings: Settings) -> Iterator[Again[Source]]:
    """As `open_files`, but not in memory. Each can be used until the next is asked for."""
    with _seekable(path) as file:
        yield Again(lambda: _sources(unpack_binary(str(path), file), settings))


def open_files(path: Path, settings: Settings | None = None) -> Iterator[Source]:
    """The file, or each file in it if it is a zip. A setting that one has no use for is refused."""
    with path.open("rb") as file:
        archive.check_size(str(path), path.stat().st_size)
        data = file.read(archive.MAX_FILE_MB * archive.MB + 1)  # A pipe has no size.
    return _sources(unpack(str(path), data), settings or {})


def open_file(path: Path, settings: Settings | None = None) -> Source:
    source, *others = open_files(path, settings)
    if others:
        raise FormatError("expected one file, found a zip of several", file=str(path))
    return source


def open_as_conllu(path: Path, settings: Settings | None = None) -> Source:
    """The file as it is if it is CoNLL-U, and otherwise converted."""
    sources = list(open_files(path, settings))
    if len(sources) == 1 and sources[0].written_as is conllu.FORMAT:
        return sources[0]
    data = b"".join(joined_conllu((source, source.read()) for source in sources))
    return open_binary(str(path), data, {"format": "conllu", "encoding": "utf-8"})


def join_columns(filled: Collection[str], name: str, tags: Iterable[str | None]) -> set[str]:
    """The columns that gold data fills once a file with these tags is added to it.

    Some file must fill them all, or no tag would be whole.
    """
    added = set(filled_columns(tags))
    if not (added <= set(filled) or added >= set(filled)):
        ours, theirs = (" and ".join(c for c in TAG_COLUMNS if c in s) for s in (added, filled))
        cause = f"it fills {ours}, but the tags so far fill {theirs}"
        advice = "check how its columns are read, or first add a file that fills all of these"
        raise FormatError(f"{cause}; {advice}", file=name)
    return added | set(filled)


def read_gold_files(
    paths: Iterable[Path],
    columns: Collection[str],
    filled: Collection[str] = (),
    settings: Settings | None = None,
) -> Iterator[list[Sentence]]:
    """Each file's sentences. `filled` are the columns of the gold data that they will join."""
    for source in chain.from_iterable(open_files(path, settings) for path in paths):
        sentences = [passage.sentence() for passage in source.read_gold(columns)]
        filled = join_columns(filled, source.name, (tag for s in sentences for tag in s.tags))
        yield sentences


def read_gold(
    path: Path, columns: Collection[str] = TAG_COLUMNS, settings: Settings | None = None
) -> list[Sentence]:
    return list(chain.from_iterable(read_gold_files([path], columns, settings=settings)))
