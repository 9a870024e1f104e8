"""What a file brings: its kind, its passages, and the project's tags for its own."""

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import chain

from django.db.models import TextChoices

from corpora import formats
from corpora.formats import FormatError, Passage, Source
from corpora.formats.tag_fields import as_tag, one_field
from corpora.models import Tag, Upload
from corpora.tagset import IN_USE, Names, columns_in_use
from taggers.tokeniser import Tokeniser

# The richest tagsets have a few thousand tags. More than this is a column of words or lemmas.
MAX_NEW_TAGS = 10_000
LEFT_OUT = ""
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


def has_tags(passages: list[Passage]) -> bool:
    return any(any(passage.tags) for passage in passages)


def read_as(
    kind: Kind, source: Source, columns: Collection[str], tokeniser: Tokeniser | None = None
) -> list[Passage]:
    if kind == Kind.GOLD:
        return source.read_gold(columns)
    passages = source.read(tokeniser)
    formats.keep_columns(passages, columns)
    if kind == Kind.TAGGED and not has_tags(passages):
        raise FormatError("no word has a tag, so it is no tagger’s output", file=source.name)
    return passages


def tag_counts(passages: list[Passage]) -> dict[str, int]:
    """The words with each tag. A tag that is only ever a candidate has none."""
    counts = Counter(chain.from_iterable(passage.tags for passage in passages))
    offered = {c.tag for passage in passages for word in passage.candidates or () for c in word}
    return {tag: counts[tag] for tag in counts.keys() | offered if tag}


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


def fitted_source(upload: Upload, data: bytes) -> Source:
    """A file's only tags may be UPOS or XPOS. They go where the project has most of them."""
    source = formats.open_bytes(upload.name, data, upload.settings)
    filled, exchange = _exchanged(source)
    if len(filled) != 1 or exchange.keys() & upload.settings.keys() or not upload.project.pk:
        return source
    if (other := _OTHER_COLUMN[own := filled.pop()]) not in columns_in_use(upload.project):
        return source
    names, counts = Names(upload.project.pk), tag_counts(source.read())

    def known_as(column: str) -> int:
        moved = ((as_tag(one_field(tag, own), column), words) for tag, words in counts.items())
        return sum(words for tag, words in moved if tag and names.extending(tag))

    if known_as(other) <= max(known_as(own), sum(counts.values()) / 2):
        return source
    return formats.open_bytes(upload.name, data, source.settings | exchange)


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
