"""Bytes to text, a block at a time."""

import codecs
from collections.abc import Iterator
from functools import partial
from typing import IO

import chardet

from corpora.formats.base import FormatError

BLOCK = 2**19
# What editors and spreadsheets save. Allowing rarer encodings makes short files misread.
ENCODINGS = [
    *["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"],
    *[f"cp{page}" for page in range(1250, 1258)],
    *["cp932", "cp949", "gb18030"],
]


def _raw_blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, BLOCK), b"")


def detect(file: IO[bytes]) -> str:
    """The encoding, judged from the first part of the file that is not all ASCII."""
    start = next((n for n, block in enumerate(_raw_blocks(file)) if not block.isascii()), 0)
    file.seek(start * BLOCK)
    # The byte beyond `max_bytes` tells chardet that the sample may end inside a character.
    sample = file.read(2 * BLOCK + 1)
    encoding = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=2 * BLOCK)["encoding"]
    if encoding is None:
        raise FormatError("this is not a text file; save it as text in UTF-8")
    return encoding


def blocks(file: IO[bytes], encoding: str) -> Iterator[str]:
    """The text of the file, in at least one block."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    raw = _raw_blocks(file)
    while True:
        data = next(raw, b"")
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            raise FormatError("unreadable bytes; save the file as UTF-8", line) from None
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise FormatError("a NUL character, which text cannot contain", line)
        yield text
        if not data:
            return
        line += text.count("\n")
