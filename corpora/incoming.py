"""What a file brings: its kind, its passages, and the project's tags for its own."""

from collections import Counter, deque
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from itertools import chain, islice
from typing import IO

from django.db.models import TextChoices

from corpora import duplicates, formats
from corpora.formats import FormatError, Passage, Source
from corpora.formats.source import NO_WORDS
from corpora.formats.tag_fields import as_tag, one_field
from corpora.formats.text import PlainText
from corpora.models import Tag, Upload
from corpora.tagset import IN_USE, Names, columns_in_use
from taggers.arrays import batches
from taggers.tokeniser import Tokeniser

# The richest tagsets have a few thousand tags. More than this is a column of words or lemmas.
MAX_NEW_TAGS = 10_000
_MOST_TAGS_COUNTED = 5 * MAX_NEW_TAGS
LEFT_OUT = ""
EXAMPLES = 3
# Reading a file of this many words once more takes a fraction of a second.
LONG_FILE_WORDS = 50_000
_WORDS_AT_ONCE = 10_000
# Enough to tell which of two columns a file's tags belong in.
_SENTENCES_TO_FIT = 2000
_OTHER_COLUMN = {"UPOS": "XPOS", "XPOS": "UPOS", "upos": "xpos", "xpos": "upos"}


class Kind(TextChoices):
    GOLD = "gold", "Gold data"
    TEXT = "text", "Text to be tagged"
    TAGGED = "tagged", "Another tagger’s output"

    @classmethod
    def of(cls, upload: Upload) -> "Kind":
        return cls.GOLD if upload.gold else cls.TAGGED if upload.keeps_tags else cls.TEXT

    def give_to(self, upload: Upload) -> None:
        upload.gold, upload.keeps_tags = self == Kind.GOLD, self == Kind.TAGGED


@dataclass
class Survey:
    """What one pass over a file has found."""

    documents: int = 0
    sentences: int = 0
    words: int = 0
    tagged: int = 0
    lemmas: int = 0
    scored: int = 0
    # The words with each tag. A tag that is only ever a candidate has none.
    tags: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)  # The first words with each tag.
    digest: str = ""
    # The settings under which all this holds.
    read_as: list[object] = field(default_factory=list)

    def _add_tags(self, passages: list[Passage]) -> None:
        counts = Counter(chain.from_iterable(passage.tags for passage in passages))
        self.tagged += counts.total() - counts[None]
        if len(self.tags) > _MOST_TAGS_COUNTED:
            return
        offers = [word for passage in passages for word in passage.candidates or ()]
        for tag in filter(None, counts.keys() | {c.tag for word in offers for c in word}):
            self.tags[tag] = self.tags.get(tag, 0) + counts[tag]
            self.examples.setdefault(tag, [])
        lacking = {tag for tag in counts if tag and len(self.examples[tag]) < EXAMPLES}
        for passage in (p for p in passages if not lacking.isdisjoint(p.tags)):
            for form, value in zip(passage.forms, passage.tags, strict=True):
                if value in lacking and (form := form[:40]) not in (found := self.examples[value]):
                    found.append(form)
                    if len(found) == EXAMPLES:
                        lacking.remove(value)

    def _add(self, passages: list[Passage]) -> None:
        for passage in passages:
            self.documents += not self.sentences or passage.starts_document is not None
            self.sentences += 1
            self.words += (words := len(passage.forms))
            self.lemmas += words - passage.lemmas.count(None)
            if passage.candidates:
                self.scored += sum(bool(w) and w[0].score is not None for w in passage.candidates)
        self._add_tags(passages)

    def taking(self, passages: Iterable[Passage]) -> Iterator[None]:
        """Count them all, with a pause after every few."""
        digest = sha256()
        for some in batches(passages, lambda passage: len(passage.forms), _WORDS_AT_ONCE):
            self._add(some)
            digest.update(b"".join(map(duplicates.letters, some)))
            yield
        self.digest = digest.hexdigest()

    @classmethod
    def of(cls, passages: Iterable[Passage]) -> "Survey":
        deque((survey := cls()).taking(passages), maxlen=0)
        return survey


def read_as(
    kind: Kind, source: Source, columns: Collection[str], tokeniser: Tokeniser | None = None
) -> Iterator[Passage]:
    return source.gold(columns) if kind == Kind.GOLD else source.passages(tokeniser, columns)


def surveying(
    upload: Upload, source: Source, passages: Iterable[Passage]
) -> Generator[None, None, Survey]:
    """Check the whole file, with pauses. If this ends without an error, storing it meets none.

    The upload gets its digest, and keeps the survey of a long file for the next time.
    """
    how = [upload.gold, upload.project.tag_columns, source.settings]
    if upload.survey.get("read_as") == how:
        survey = Survey(**upload.survey)
    elif isinstance(source.file, PlainText) and not upload.gold:
        # Whatever can be decoded and has a word can be split, which takes a hundred times longer.
        survey = Survey(digest=duplicates.text_digest(source.file.blocks()))
        if survey.digest == duplicates.text_digest([]):
            raise FormatError(NO_WORDS, file=source.name)
    else:
        yield from (survey := Survey()).taking(passages)
    if upload.keeps_tags and not survey.tagged:
        raise FormatError("no word has a tag, so it is no tagger’s output", file=source.name)
    survey.read_as, upload.words_digest = list(how), survey.digest
    upload.survey = asdict(survey) if survey.words > LONG_FILE_WORDS else {}
    return survey


def _meant(names: Names, value: str, gold: bool) -> Tag | None:
    """A loose match on gold would pass off as checked what nobody has seen."""
    return names.same(value) if gold else names.nearest(value)


def is_known(names: Names, value: str, gold: bool) -> bool:
    """Whether a file's tag is one that is in use, or some of the columns of one."""
    tag = _meant(names, value, gold)
    return tag.status in IN_USE if tag else bool(names.extending(value))


def _exchanged(source: Source) -> tuple[set[str], dict[str, str]]:
    """Which of UPOS and XPOS the settings fill, and the settings that exchange the two."""
    filled, settings = set(), {}
    for choice in source.choices():
        column, _, place = choice.key.partition("_")
        if column in _OTHER_COLUMN:  # XML names a place for each column.
            settings[f"{_OTHER_COLUMN[column]}_{place}"] = choice.value
            filled |= set() if choice.value == "none" else {column.upper()}
        elif _OTHER_COLUMN.get(choice.value) in dict(choice.options):
            settings[choice.key] = _OTHER_COLUMN[choice.value]
            filled.add(choice.value.upper())
    return filled, settings


def fitted_source(upload: Upload, file: IO[bytes]) -> Source:
    """A file's only tags may be UPOS or XPOS. They go where the project has most of them."""
    source = formats.open_binary(upload.name, file, upload.settings)
    filled, exchange = _exchanged(source)
    if len(filled) != 1 or exchange.keys() & upload.settings.keys() or not upload.project.pk:
        return source
    if (other := _OTHER_COLUMN[own := filled.pop()]) not in columns_in_use(upload.project):
        return source
    names = Names(upload.project.pk)
    counts = Survey.of(islice(source.passages(), _SENTENCES_TO_FIT)).tags

    def known_as(column: str) -> int:
        moved = ((as_tag(one_field(tag, own), column), words) for tag, words in counts.items())
        return sum(words for tag, words in moved if tag and names.extending(tag))

    if known_as(other) <= max(known_as(own), sum(counts.values()) / 2):
        return source
    return formats.open_binary(upload.name, file, source.settings | exchange)


class TagMatch:
    """How the tags of one upload fit the project's."""

    def __init__(self, upload: Upload, counts: Mapping[str, int]) -> None:
        names = Names(upload.project_id)
        # For each tag of the file that is kept, the value under which it is stored.
        self.stored: dict[str, str] = {}
        # Those that are stored with more or fewer columns, which is no change to the file.
        self.substitutes: dict[str, str] = {}
        # Those that are not in use in the project, whatever was chosen for them.
        self.unknown: list[str] = []
        # Those that are stored as a retired or rejected tag.
        self.out_of_use: set[str] = set()
        for value in counts:
            tag = _meant(names, value, upload.gold)
            if not is_known(names, value, upload.gold):
                self.unknown.append(value)
            stored = upload.tag_choices.get(value, tag.value if tag else value)
            if stored != LEFT_OUT:
                self.stored[value] = names.spelling(stored)
                if value not in upload.tag_choices and tag != names.same(value):
                    self.substitutes[value] = self.stored[value]
                if (kept := names.same(stored)) and kept.status not in IN_USE:
                    self.out_of_use.add(value)
        if len(self.unknown) > MAX_NEW_TAGS:
            cause = f"it has more than {MAX_NEW_TAGS:,} new tags; is the right column read as tags?"
            raise FormatError(cause, file=upload.name)

    def check_columns(self, upload: Upload) -> None:
        formats.join_columns(columns_in_use(upload.project), upload.name, self.stored.values())
