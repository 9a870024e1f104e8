"""A file of any format."""

import gc
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from corpora.formats import archive, decoding, known
from corpora.formats.base import (
    TAG_COLUMNS,
    Choice,
    Content,
    Cut,
    Data,
    File,
    Format,
    FormatError,
    Passage,
    Passages,
    Settings,
    id_prefix,
)
from corpora.formats.conllu import Conllu
from corpora.formats.losses import missed
from corpora.formats.memory import Again
from corpora.formats.sheets import new_text
from corpora.formats.tag_fields import keep_columns, with_columns
from taggers.tokeniser import Tokeniser

NO_WORDS = "the file has no words"


@contextmanager
def naming(file: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FormatError(error.cause, error.line, file) from None


@contextmanager
def _without_collection() -> Iterator[None]:
    """A file in memory has many lists, which the collector would search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.freeze()  # With the next line, this makes them old without a search.
            gc.unfreeze()
            gc.enable()


@dataclass(frozen=True)
class Source:
    format: Format
    file: File

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def needs_tokeniser(self) -> bool:
        with naming(self.name):
            return self.file.needs_tokeniser

    @property
    def written_as(self) -> Format:
        return self.format if self.format.holds_annotation else known.FORMATS["conllu"]

    @property
    def settings(self) -> dict[str, str]:
        """With these, `open_bytes` guesses nothing."""
        return {choice.key: choice.value for choice in self.choices()}

    def choices(self) -> list[Choice]:
        possible = [f for f in known.FORMATS.values() if f.member == self.format.member]
        options = [(f.name, f.label) for f in possible]
        with naming(self.name):
            own = self.file.choices()
        return [Choice("format", "Format", self.format.name, options, leads=True), *own]

    def share_read(self) -> float:
        """How far into the file the last read was."""
        return self.file.binary.tell() / max(self.file.size, 1)

    def passages(
        self, tokeniser: Tokeniser | None = None, columns: Collection[str] = TAG_COLUMNS
    ) -> Iterator[Passage]:
        """An error in the file is raised when the reading gets there.

        A tag column is unknown if it is not among `columns`, or is empty throughout the file.
        """
        with naming(self.name):
            if self.format.streams:
                filled = self.file.filled(columns)
                passages = with_columns(self.file.read(tokeniser or Tokeniser()), filled)
            else:
                with _without_collection():
                    keep_columns(whole := list(self.file.read(tokeniser or Tokeniser())), columns)
                passages = iter(whole)
            if (first := next(passages, None)) is None:
                raise FormatError(NO_WORDS)
            yield first
            yield from passages

    def gold(self, columns: Collection[str] = TAG_COLUMNS) -> Iterator[Passage]:
        if not self.format.holds_annotation:
            cause = (
                f"it is read as {self.format.label}, which has no annotation, so it cannot be gold"
            )
            raise FormatError(cause, file=self.name)
        is_annotated = False
        for passage in self.passages(columns=columns):
            is_annotated = is_annotated or any(passage.tags) or any(passage.lemmas)
            yield passage
        if not is_annotated:
            raise FormatError("no word has a tag or a lemma, so it cannot be gold", file=self.name)

    def read(self, tokeniser: Tokeniser | None = None) -> list[Passage]:
        with _without_collection():
            return list(self.passages(tokeniser))

    def read_gold(self, columns: Collection[str] = TAG_COLUMNS) -> list[Passage]:
        with _without_collection():
            return list(self.gold(columns))

    def objection(self, cut: Cut) -> str | None:
        with naming(self.name):
            return self.file.objection(cut)

    def _keeps_file(self, format_name: str) -> bool:
        return format_name == self.format.name and self.format.holds_annotation

    def pieces(self, passages: Passages, format_name: str | None = None) -> Iterator[bytes]:
        """The file with this annotation, in the format `written_as`, or a new file in another."""
        pieces: Iterable[bytes]
        with naming(self.name):
            if format_name is not None and not self._keeps_file(format_name):
                pieces = known.named(format_name).pieces(passages, id_prefix(self.name))
            elif self.format.streams:
                pieces = self.file.write(passages)
            else:
                with _without_collection():
                    pieces = list(self.file.write(passages))
            yield from pieces

    def write(self, passages: Passages) -> bytes:
        return b"".join(self.pieces(passages))

    def convert(self, passages: Passages, format_name: str) -> bytes:
        return b"".join(self.pieces(passages, format_name))

    def conllu_sentences(self, passages: Iterable[Passage]) -> Iterator[str]:
        with naming(self.name):
            if isinstance(self.file, Conllu):
                yield from self.file.patched(passages)
            else:
                yield from new_text(passages, id_prefix(self.name))

    def conllu(self, passages: Iterable[Passage]) -> str:
        return "".join(self.conllu_sentences(passages))

    def again(self, tokeniser: Tokeniser | None = None) -> Passages:
        """Its passages, for going through more than once."""
        return (
            Again(lambda: self.passages(tokeniser)) if self.format.streams else self.read(tokeniser)
        )

    def losses(self, format_name: str, passages: Iterable[Passage] | None = None) -> list[str]:
        """What `convert` drops from these passages, or without them, what it would from any."""
        with naming(self.name):
            if self._keeps_file(format_name):
                return missed(self.file.lacks(), passages)
            return [*missed(known.named(format_name).lacks, passages), *self.file.extras()]

    def _opening(self) -> "Source | None":
        """Its start as a file of its own, or None if even that would take long to read."""
        if self.file.size <= decoding.BLOCK:
            return self
        if not self.format.streams:
            return None
        blocks = decoding.blocks(self.file.binary, self.settings["encoding"])
        start = "".join(list(decoding.lines([next(blocks)]))[:-1])
        return open_binary(self.name, start.encode(), self.settings | {"encoding": "utf-8"})

    def likely_losses(self, format_name: str) -> list[str]:
        """Quickly, what `convert` would drop from any passages and from the start of this file."""
        if not self._keeps_file(format_name):
            with suppress(FormatError):  # The start may end inside a quotation.
                if opening := self._opening():
                    return opening.losses(format_name)
            return missed(known.named(format_name).lacks, None)
        return self.losses(format_name)


def open_binary(name: str, data: Data, settings: Settings | None = None) -> Source:
    """What `settings` leave out is guessed."""
    content = Content(data)
    with naming(name):
        format, settings = known.of_file(name, content.binary, settings or {})
        if format is None and (format := known.of_zip(content.binary)) is None:
            raise FormatError("a zip inside a zip is not read; put the files in one zip")
        archive.check_size(name, content.size, archive.MAX_STREAMED_MB if format.streams else None)
        return Source(format, format.open(name, content.binary, settings))


open_bytes = open_binary


def _unpacked(
    name: str, content: Content, most_mb: int, unpacked_mb: int
) -> Iterator[tuple[str, IO[bytes]]]:
    archive.check_size(name, content.size, most_mb)
    with naming(name):
        if archive.is_zip(content.start(4)) and known.of_zip(content.binary) is None:
            yield from archive.members(content.binary, most_mb, unpacked_mb)
        else:
            content.binary.seek(0)
            yield name, content.binary


def unpack_binary(name: str, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    """The file itself, or the files in it if it is a zip. Asking for the next one closes each."""
    return _unpacked(name, Content(file), archive.MAX_STREAMED_MB, archive.MAX_STREAMED_UNPACKED_MB)


def unpack(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """The same in memory, within lower limits."""
    files = _unpacked(name, Content(data), archive.MAX_FILE_MB, archive.MAX_UNPACKED_MB)
    return ((member, file.read()) for member, file in files)
