"""Files in and out, without Django. To add a format, write its module and list it here."""

import io
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePath
from typing import IO

from corpora.formats import conllu, decoding, sheets, text
from corpora.formats.base import TAG_COLUMNS, Format, FormatError, Passage, Sheet, filled_columns
from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser

FORMATS = {format.name: format for format in [conllu.FORMAT, text.FORMAT]}
# An upload is checked whole, in memory, before any of it is stored.
MAX_FILE_MB = 200
_NO_WORDS = "the file has no words"


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FormatError(error.cause, error.line, file) from None


@dataclass(frozen=True)
class Source:
    """A file as text, with its format."""

    name: str
    text: str
    encoding: str
    format: Format

    def read(self, tokeniser: Tokeniser | None = None) -> list[Passage]:
        with _naming(self.name):
            passages = self.format.read(self._blocks(), tokeniser or Tokeniser())
        if not passages:
            raise FormatError(_NO_WORDS, file=self.name)
        return passages

    def read_gold(self, columns: Collection[str] = TAG_COLUMNS) -> list[Passage]:
        if self.format.patch is None:
            cause = f"this is {self.format.label}, which has no annotation, so it cannot be gold"
            raise FormatError(cause, file=self.name)
        passages = self.read()
        conllu.keep_columns(passages, columns)
        if not any(any(passage.tags) or any(passage.lemmas) for passage in passages):
            raise FormatError("no word has a tag or a lemma, so it cannot be gold", file=self.name)
        return passages

    def write(self, passages: Iterable[Passage]) -> Iterator[str]:
        """The file with this annotation; as CoNLL-U if its own format cannot hold any."""
        if self.format.patch:
            return self.format.patch(self._blocks(), passages)
        return sheets.render(passages, id_prefix(self.name))

    def _blocks(self) -> Iterator[str]:
        size = decoding.BLOCK
        return (self.text[start : start + size] for start in range(0, len(self.text), size))


class Stream:
    """A file of any size that is read once, in constant memory."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        """The file must be able to seek."""
        self._name, self._file = name, file
        self._size = file.seek(0, io.SEEK_END)
        with _naming(name):
            self.encoding = decoding.detect(file)
            blocks = decoding.blocks(file, self.encoding)
            first = next(blocks)
            self.format, self._blocks = _format_of(name, first), chain([first], blocks)

    def share_read(self) -> float:
        return self._file.tell() / max(self._size, 1)

    def whole(self) -> Source:
        with _naming(self._name):
            return Source(self._name, "".join(self._blocks), self.encoding, self.format)

    def sheets(self, tokeniser: Tokeniser) -> Iterator[Sheet]:
        """The file as CoNLL-U. An error in it is raised when the reading gets there."""
        has_words = False
        with _naming(self._name):
            for sheet in self.format.sheets(self._blocks, tokeniser, id_prefix(self._name)):
                has_words = has_words or bool(sheet.words)
                yield sheet
            if not has_words:
                raise FormatError(_NO_WORDS)


def id_prefix(name: str) -> str:
    """What the document and sentence ids of a converted file start with."""
    return "_".join(PurePath(name).stem.split())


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


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_MB * 1_000_000:
        raise FormatError(f"the file is larger than {MAX_FILE_MB} MB; split it", file=name)


def _format_of(name: str, content: str) -> Format:
    suffix = PurePath(name).suffix.lower()
    by_content = [format for format in FORMATS.values() if format.recognises(content)]
    by_name = [format for format in FORMATS.values() if suffix in format.suffixes]
    if not by_content + by_name:
        known = " and ".join(f"{f.label} ({f.suffixes[0]})" for f in FORMATS.values())
        raise FormatError(f"{suffix} files cannot be read; Tagsift reads {known}")
    return (by_content + by_name)[0]


def decode(name: str, data: bytes) -> Source:
    return Stream(name, io.BytesIO(data)).whole()


@contextmanager
def open_stream(path: Path) -> Iterator[Stream]:
    with ExitStack() as files:
        file: IO[bytes] = files.enter_context(path.open("rb"))
        if not file.seekable():  # a pipe
            pipe, file = file, files.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        yield Stream(str(path), file)


def open_file(path: Path) -> Source:
    check_size(str(path), path.stat().st_size)
    with open_stream(path) as stream:
        return stream.whole()


def read_gold_files(
    paths: Iterable[Path], columns: Collection[str], filled: Collection[str] = ()
) -> Iterator[list[Sentence]]:
    """Each file's sentences. `filled` are the columns of the gold data that they will join."""
    for path in paths:
        sentences = read_gold(path, columns)
        filled = join_columns(filled, str(path), (tag for s in sentences for tag in s.tags))
        yield sentences


def read_gold(path: Path, columns: Collection[str] = TAG_COLUMNS) -> list[Sentence]:
    return [passage.sentence() for passage in open_file(path).read_gold(columns)]
