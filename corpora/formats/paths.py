"""Files on disk, as commands read them."""

import io
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

from corpora.formats import archive, decoding, known
from corpora.formats.base import (
    TAG_COLUMNS,
    FormatError,
    Settings,
    Sheet,
    filled_columns,
    id_prefix,
)
from corpora.formats.source import NO_WORDS, Source, naming, open_bytes, unpack
from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser


class Stream:
    """A file of any size that is read once, in constant memory."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        """The file must be able to seek."""
        self._name, self._file = name, file
        self._size = file.seek(0, io.SEEK_END)
        with naming(name):
            blocks = decoding.blocks(file, decoding.detect(file))
            first = next(blocks)
            self.format, self._blocks = known.of_text(name, first), chain([first], blocks)

    def share_read(self) -> float:
        return self._file.tell() / max(self._size, 1)

    def sheets(self, tokeniser: Tokeniser) -> Iterator[Sheet]:
        """The file as CoNLL-U. An error in it is raised when the reading gets there."""
        has_words = False
        assert self.format.sheets
        with naming(self._name):
            for sheet in self.format.sheets(self._blocks, tokeniser, id_prefix(self._name)):
                has_words = has_words or bool(sheet.words)
                yield sheet
            if not has_words:
                raise FormatError(NO_WORDS)


@contextmanager
def open_stream(path: Path) -> Iterator[Stream]:
    with ExitStack() as files:
        file: IO[bytes] = files.enter_context(path.open("rb"))
        if not file.seekable():  # a pipe
            pipe, file = file, files.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        yield Stream(str(path), file)


def _bytes_of(path: Path) -> bytes:
    archive.check_size(str(path), path.stat().st_size)
    return path.read_bytes()


def open_file(path: Path, settings: Settings | None = None) -> Source:
    return open_bytes(str(path), _bytes_of(path), settings)


def open_files(path: Path, settings: Settings | None = None) -> Iterator[Source]:
    """The file, or each file in it if it is a zip."""
    return (open_bytes(name, data, settings) for name, data in unpack(str(path), _bytes_of(path)))


def join_columns(filled: Collection[str], name: str, tags: Iterable[str | None]) -> set[str]:
    """The columns that gold data fills once a file with these tags is added to it.

    Some file must fill them all, or no tag would be whole.
    """
    added = set(filled_columns(tags))
    if not (added <= set(filled) or added >= set(filled)):
        ours, theirs = (" and ".join(c for c in TAG_COLUMNS if c in s) for s in (added, filled))
        cause = f"it fills {ours}, but the gold data before it fills {theirs}"
        raise FormatError(f"{cause}; first add a file that fills all of these", file=name)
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
