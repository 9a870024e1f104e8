"""Files in and out, without Django. To add a format, write its module and list it here."""

from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

import chardet

from corpora.formats import conllu, text
from corpora.formats.base import TAG_COLUMNS, Format, FormatError, Passage, filled_columns
from taggers.sentence import Sentence

FORMATS = {format.name: format for format in [conllu.FORMAT, text.FORMAT]}
# A file is checked whole, in memory, before any of it is stored.
MAX_FILE_MB = 200
# What editors and spreadsheets save. Allowing rarer encodings makes short files misread.
ENCODINGS = [
    *["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"],
    *[f"cp{page}" for page in range(1250, 1258)],
    *["cp932", "cp949", "gb18030"],
]


@dataclass(frozen=True)
class Source:
    """A file as text, with its format."""

    name: str
    text: str
    encoding: str
    format: Format

    def read(self, known: Container[str] = ()) -> list[Passage]:
        try:
            passages = self.format.read(self.text, known)
        except FormatError as error:
            raise FormatError(error.cause, error.line, self.name) from None
        if not passages:
            raise FormatError("the file has no words", file=self.name)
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
            return self.format.patch(self.text, passages)
        return conllu.render(passages, id_prefix(self.name))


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
        raise FormatError(f"{suffix} files cannot be read; Tagsift reads {known}", file=name)
    return (by_content + by_name)[0]


def decode(name: str, data: bytes) -> Source:
    guess = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    if guess["encoding"] is None:
        raise FormatError("this is not a text file; save it as text in UTF-8", file=name)
    try:
        content = data.decode(guess["encoding"])
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError("unreadable bytes; save the file as UTF-8", line, name) from None
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise FormatError("a NUL character, which text cannot contain", line, name)
    return Source(name, content, guess["encoding"], _format_of(name, content))


def open_file(path: Path) -> Source:
    check_size(str(path), path.stat().st_size)
    return decode(str(path), path.read_bytes())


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
