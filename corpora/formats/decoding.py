"""Bytes to text, a block at a time."""

import codecs
import io
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import IO

import chardet

from corpora.formats.base import Blocks, Choice, Content, Data, File, FormatError, Settings
from corpora.formats.memory import in_pieces, spooled

BLOCK = 2**19
# A line is held whole. Tagged text may have a whole corpus on one.
MAX_LINE = 200_000_000
_SEARCHED_OF_A_LINE = 2**20  # Or one endless line would be copied with every block.
# What editors and spreadsheets save. Allowing rarer encodings makes short files misread.
ENCODINGS = {
    "ascii": "ASCII",
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with a byte order mark",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, little-endian without a mark",
    "utf-16-be": "UTF-16, big-endian without a mark",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "gb18030": "Simplified Chinese (GB 18030)",
}
# These are never guessed, but can be chosen.
OTHER_ENCODINGS = {
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "iso8859-15": "Western European (ISO 8859-15)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "big5": "Traditional Chinese (Big5)",
}


def _raw_blocks(file: IO[bytes], aside: bool = False) -> Iterator[bytes]:
    offset = 0
    while True:
        back = file.tell()
        file.seek(offset)  # Another reader may have had a turn.
        block = file.read(BLOCK)
        if aside:
            file.seek(back)
        if not block:
            return
        yield block
        offset += len(block)


def detect(file: IO[bytes]) -> str:
    """The encoding, judged from the first part of the file that is not all ASCII."""
    start = next((n for n, block in enumerate(_raw_blocks(file)) if not block.isascii()), 0)
    file.seek(start * BLOCK)
    # The byte beyond `max_bytes` tells chardet that the sample may end inside a character.
    sample = file.read(2 * BLOCK + 1)
    encoding = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=2 * BLOCK)["encoding"]
    if encoding is None:
        raise FormatError("this is not a text file; save it as text in UTF-8")
    return codecs.lookup(encoding).name


def encoding_of(file: IO[bytes], settings: Settings) -> str:
    if not settings.get("encoding"):
        return detect(file)
    try:
        "a".encode(settings["encoding"])
    except (LookupError, ValueError):
        raise FormatError(f"there is no encoding {settings['encoding']!r}") from None
    return codecs.lookup(settings["encoding"]).name


def blocks(file: IO[bytes], encoding: str, aside: bool = False) -> Iterator[str]:
    """The text, in at least one block. `aside` leaves the file's position, which shows progress."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    raw = _raw_blocks(file, aside)
    while True:
        data = next(raw, b"")
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            raise FormatError("unreadable bytes; save the file as UTF-8", line) from None
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise FormatError("a NUL character, which text cannot contain", line)
        yield text
        if not data:
            return
        line += text.count("\n")


# The quicker str.splitlines breaks at these too, but they may stand inside a cell.
_NO_LINE_ENDS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"


def _lines_by_block(blocks: Blocks) -> Iterator[list[str]]:
    unfinished: list[str] = []
    passed = 0
    for block in chain(blocks, [None]):
        if block is not None and "\n" not in block and "\r" not in block:
            unfinished.append(block)
            if len(unfinished) * BLOCK > MAX_LINE < sum(map(len, unfinished)):
                line = passed + 1 + bool(ending_of(unfinished[0]))
                raise FormatError(f"a line may have at most {MAX_LINE:,} characters", line)
            continue
        text = "".join([*unfinished, block or ""])
        is_odd = any(character in text for character in _NO_LINE_ENDS)
        lines = io.StringIO(text, newline="").readlines() if is_odd else text.splitlines(True)
        unfinished = lines[-1:]  # Even after a CR, the LF may be still to come.
        passed += len(lines) - len(unfinished)
        yield lines[:-1]
    yield unfinished


def lines(blocks: Blocks) -> Iterator[str]:
    """Each line with its ending."""
    return chain.from_iterable(_lines_by_block(blocks))


def whole_lines(blocks: Blocks) -> Iterator[str]:
    """For searching quickly: pieces in which LF stands before each line, and at the end."""
    rest = "\n"
    for block in blocks:
        text, end, rest = (rest + block.replace("\r", "\n")).rpartition("\n")
        rest = end + rest[:_SEARCHED_OF_A_LINE]
        yield text + end
    yield rest + "\n"


class Text(Content):
    """Bytes that do not name their own encoding."""

    def __init__(self, data: Data, settings: Settings) -> None:
        Content.__init__(self, data)
        self.encoding = encoding_of(self.binary, settings)

    def choices(self) -> list[Choice]:
        labels = ENCODINGS | OTHER_ENCODINGS
        labels.setdefault(self.encoding, self.encoding)
        return [Choice("encoding", "Encoding", self.encoding, list(labels.items()), leads=True)]

    def blocks(self, *, aside: bool = False) -> Iterator[str]:
        return blocks(self.binary, self.encoding, aside)

    @cached_property
    def text(self) -> str:
        return "".join(self.blocks())

    def _holds(self, text: str) -> bool:
        try:
            text.encode(self.encoding)
        except UnicodeEncodeError:
            return False
        return True

    def encode(self, texts: Iterable[str]) -> Iterator[bytes]:
        """In the file's own encoding, unless a new lemma or tag needs more than that has."""
        pieces = in_pieces(texts)
        if self.encoding == "utf-16" and self.start(2) == codecs.BOM_UTF16_BE:
            # Python's UTF-16 would write the machine's byte order.
            yield from codecs.iterencode(chain(["\ufeff"], pieces), "utf-16-be")
        elif self.encoding.startswith("utf"):
            yield from codecs.iterencode(pieces, self.encoding)
        elif self.encoding == "ascii":
            yield from map(str.encode, pieces)
        else:
            with spooled(pieces) as kept:
                fits = all(map(self._holds, kept))
                yield from codecs.iterencode(kept, self.encoding if fits else "utf-8")


class TextFile(Text, File):
    def __init__(self, name: str, data: Data, settings: Settings) -> None:
        File.__init__(self, name, data, settings)
        Text.__init__(self, self.binary, settings)


def ending_of(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
