"""What every format reads into and writes from."""

import io
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import PurePath
from typing import IO, Any, Literal, NamedTuple

from corpora.formats.memory import Again
from taggers.sentence import Multiword, Sentence, Writing
from taggers.tags import fields
from taggers.tokeniser import Tokeniser

TAG_COLUMNS = ("UPOS", "XPOS", "FEATS")
# The review screen shows a sentence whole. Treebanks' longest have a few hundred words.
MAX_SENTENCE_WORDS = 2000

# A file's text, in pieces that may end anywhere.
Blocks = Iterable[str]
Settings = Mapping[str, str]
# A file must be able to seek, and stay open for as long as what was made of it is used.
Data = bytes | IO[bytes]


class FormatError(ValueError):
    """A file cannot be read. The message names the file, the line and the cause."""

    def __init__(self, cause: str, line: int | None = None, file: str = "") -> None:
        self.cause, self.line = cause, line
        place = ", ".join(filter(None, [file, f"line {line}" if line else ""]))
        super().__init__(f"{place}: {cause}" if place else cause)


class Candidate(NamedTuple):
    """An analysis that another tagger offers, with its probability if the file gives one."""

    tag: str | None
    lemma: str | None
    score: float | None


class Remark(NamedTuple):
    """What an export can say about a word, besides its annotation."""

    state: str
    doubt: float | None

    def cells(self) -> tuple[str, str]:
        return self.state, "" if self.doubt is None else f"{self.doubt:.4f}"


@dataclass(slots=True)
class Passage:
    """One sentence of a file. The first five lists run in parallel, one item a word.

    Locators never fall along a file. When writing, a run of words with one locator replaces the
    file's words from that locator up to the next one present: that is how splits and joins show.
    """

    forms: list[str]
    tags: list[str | None]
    lemmas: list[str | None]
    spaces: list[bool]
    locators: list[int]
    multiwords: list[Multiword] = field(default_factory=list)
    # The name of the document that starts here; "" if the file gives it none.
    starts_document: str | None = None
    starts_paragraph: bool = False
    metadata: dict[str, str] = field(default_factory=dict)  # Of the document that starts here.
    candidates: list[list[Candidate]] | None = None  # For each word, the best first.
    deleted: bool = False  # When writing: leave it out, with the rest of its document.
    remarks: list[Remark] | None = None  # When writing: add these.

    def writing(self) -> Writing:
        return Writing(self.spaces, self.multiwords, self.starts_paragraph)

    def sentence(self) -> Sentence:
        return Sentence(self.forms, self.tags, self.lemmas, self.writing())

    def text(self) -> str:
        written = (
            self.writing().tokens(self.forms) if self.multiwords else (self.forms, self.spaces)
        )
        tokens = zip(*written, strict=True)
        return "".join([form + " " if space else form for form, space in tokens]).rstrip()


# A writer may go through them twice: first to see what its file must have room for.
Passages = Sequence[Passage] | Again[Passage]


class Cut(NamedTuple):
    """An edit, with the locators of the words on either side of where it cuts or joins."""

    kind: Literal["split_word", "join_words", "split_sentence", "join_sentences"]
    left: int
    right: int


class Choice(NamedTuple):
    """A setting that a person can change before a file is imported."""

    key: str
    label: str
    value: str
    options: list[tuple[str, str]]  # Values with their labels.
    sample: Sequence[str] = ()  # What the file holds there.
    # Whether the guesses for the choices after this one rest on it.
    leads: bool = False


class Sheet(NamedTuple):
    """Lines of CoNLL-U to write annotation into: one sentence, or what stands between two."""

    forms: list[str]
    lines: list[str]  # with their line ends
    words: list[int]  # which of the lines hold the forms


class Feature(Enum):
    """What passages can hold and some formats cannot, in the words of a list of losses."""

    TAGS = "tags"
    TAG_FIELDS = "all but one of a tag's columns (XPOS is kept, or else UPOS)"
    UPOS = "UPOS, where a word also has XPOS"
    TAG_UNDERSCORES = "_ and spaces inside a tag, which become -"
    TAG_SLASHES = "/ and spaces inside a tag, which become -"
    LEMMAS = "lemmas"
    SPACING = "whether a space follows each word"
    WORDS = "where words and sentences are split"
    INNER_SPACES = "spaces inside a word, which become _"
    MULTIWORDS = "the written form of multiword tokens"
    SENTENCES = "where sentences end"
    JOINED_SENTENCES = "that a sentence runs on after final punctuation"
    PARAGRAPHS = "where paragraphs start"
    DOCUMENTS = "where documents start, and their names"
    METADATA = "documents' metadata"
    REMARKS = "each word's state and doubt"
    DRAWINGS = "the workbook's pictures, charts and shapes, in part"


class Content:
    """Bytes that may be too many for memory. Every reader seeks, so that several can take turns."""

    def __init__(self, data: Data) -> None:
        self.binary = io.BytesIO(data) if isinstance(data, bytes) else data
        self.binary.seek(0, io.SEEK_END)
        self.size = self.binary.tell()

    def start(self, length: int) -> bytes:
        self.binary.seek(0)
        return self.binary.read(length)

    @cached_property
    def data(self) -> bytes:
        """All of them."""
        return self.start(self.size)


class File(Content, ABC):
    """One file of a format. Errors are `FormatError`s, to which the caller adds the file's name."""

    needs_tokeniser = False  # The file does not mark its words.

    def __init__(self, name: str, data: Data, settings: Settings) -> None:
        """`settings` may lack keys, and may have those of other formats."""
        Content.__init__(self, data)
        self.name = name

    def choices(self) -> list[Choice]:
        """Every setting of the format, as given or guessed. With them, locators never change."""
        return []

    @abstractmethod
    def read(self, tokeniser: Tokeniser) -> Iterable[Passage]: ...

    def filled(self, wanted: Collection[str]) -> Collection[str]:
        """Which of these tag columns some word fills. Only a format that `streams` is asked."""
        return ()

    @abstractmethod
    def write(self, passages: Passages) -> Iterable[bytes]:
        """The file with this annotation. A tag field or lemma that is unknown is left alone."""

    def objection(self, cut: Cut) -> str | None:
        """Why `write` could not follow this edit."""
        return None

    def extras(self) -> list[str]:
        """In words, what this file holds besides its passages. A conversion drops it."""
        return []

    def lacks(self) -> Collection[Feature]:
        """What `write` has no place for."""
        return ()


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    suffixes: tuple[str, ...]  # The first is given to files that Tagsift writes.
    open: Callable[[str, Data, Settings], File]
    # Whether the start of a text is unmistakably of this format, whatever the file is called.
    recognises: Callable[[str], bool] = lambda text: False
    # For a format that is a zip inside: the member that only such a file has.
    member: str = ""
    streams: bool = False  # Its files are read and written in constant memory.
    holds_annotation: bool = True  # If not, `File.write` gives CoNLL-U.
    # A new file from passages and a name to make ids from. None if the format is only read.
    renderer: Callable[[Passages, str], Iterable[bytes]] | None = None
    lacks: Collection[Feature] = ()  # What a new file has no place for.
    # The text as CoNLL-U, in constant memory, if the format allows that. Takes a name for ids too.
    sheets: Callable[[Blocks, Tokeniser, str], Iterator[Sheet]] | None = None

    def pieces(self, passages: Passages, name: str) -> Iterable[bytes]:
        if self.renderer is None:
            raise FormatError(f"{self.label} can be read, but not written")
        return self.renderer(Again(lambda: (p for p in passages if not p.deleted)), name)

    def render(self, passages: Passages, name: str) -> bytes:
        return b"".join(self.pieces(passages, name))


def clean(value: str) -> str:
    """The one spelling under which a form, lemma or tag is stored and compared."""
    return unicodedata.normalize("NFC", value.strip())


def one_line(value: str) -> str:
    """Clean, with one space for each run of spaces, tabs and line breaks."""
    return " ".join(clean(value).split())


def clean_all(cells: list[str]) -> list[str]:
    """What `clean` makes of cells that are stripped already, but quicker."""
    return cells if unicodedata.is_normalized("NFC", "\t".join(cells)) else list(map(clean, cells))


def filled_columns(tags: Iterable[str | None]) -> list[str]:
    rows = [fields(tag) for tag in set(tags) if tag]
    return [name for i, name in enumerate(TAG_COLUMNS) if any(row[i] for row in rows)]


def chosen(
    settings: Settings, key: str, options: list[tuple[str, str]], guess: Callable[[], str]
) -> str:
    """The setting if it is given, which must be one of the options, and otherwise the guess."""
    value, allowed = settings.get(key) or guess(), [option for option, _ in options]
    if value not in allowed:
        raise FormatError(f"{key} cannot be {value!r}; choose from {', '.join(allowed)}")
    return value


def id_prefix(name: str) -> str:
    """What the document and sentence ids of a converted file start with."""
    return "_".join(clean(PurePath(name).stem).split()) or "text"


def later(module: str, name: str) -> Callable[..., Any]:
    """A class or function whose module is slow to load, and is loaded when it is first called."""
    return lambda *arguments: getattr(import_module(module), name)(*arguments)
