"""What a file brings: its kind, its passages, and the project's tags for its own."""

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import chain

from django.db.models import TextChoices

from corpora import formats
from corpora.formats import FormatError, Passage, Source
from corpora.models import Tag, Upload
from corpora.tagset import IN_USE, Names, columns_in_use
from taggers.tokeniser import Tokeniser

# The richest tagsets have a few thousand tags. More than this is a column of words or lemmas.
MAX_NEW_TAGS = 10_000
LEFT_OUT = ""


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


class TagMatch:
    """How the tags of one upload fit the project's."""

    def __init__(self, upload: Upload, counts: Mapping[str, int]) -> None:
        names = Names(upload.project_id)
        # For each tag of the file that is kept, the value under which it is stored.
        self.stored: dict[str, str] = {}
        # Those that are stored as another tag although the tagset has not renamed them.
        self.substitutes: dict[str, str] = {}
        # Those that are not in use in the project, whatever was chosen for them.
        self.unknown: list[str] = []
        for value in counts:
            tag = _meant(names, value, upload.gold)
            if not is_known(names, value, upload.gold):
                self.unknown.append(value)
            stored = upload.tag_choices.get(value, tag.value if tag else value)
            if stored != LEFT_OUT:
                self.stored[value] = names.spelling(stored)
                if value in upload.tag_choices or tag != names.same(value):
                    self.substitutes[value] = self.stored[value]
        if len(self.unknown) > MAX_NEW_TAGS:
            cause = f"it has more than {MAX_NEW_TAGS:,} new tags; is the right column read as tags?"
            raise FormatError(cause, file=upload.name)

    def check_columns(self, upload: Upload) -> None:
        formats.join_columns(columns_in_use(upload.project), upload.name, self.stored.values())
