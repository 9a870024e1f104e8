"""Running text with a tag on each word: `word_TAG` and `word/TAG`. A locator counts the words."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import chain, islice, pairwise
from typing import NamedTuple

from corpora.formats import decoding, sentences
from corpora.formats.base import (
    Choice,
    Data,
    Feature,
    Format,
    FormatError,
    Passage,
    Passages,
    Settings,
    chosen,
    clean,
)
from corpora.formats.memory import memo, utf8
from corpora.formats.runs import Run, runs, stretches
from corpora.formats.tag_fields import (
    COLUMN_OPTIONS,
    as_tag,
    column_for,
    filled_among,
    one_field,
    same_field,
)
from taggers.tokeniser import Tokeniser

# CLAWS starts a sentence with ^, and the Penn Treebank brackets noun phrases and rules off parts.
_MARKUP = r"<[^<>\n]*>(?!\S)|(?:[\^\[\]]|={4,})(?!\S)"
_ITEM = re.compile(rf"({_MARKUP})|\S+")
_HAS_MARKUP = re.compile(r"[<\^\[\]=]")
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 50_000
PART_WORDS = 10_000  # Read at a time.
_LACKS = (
    *(Feature.TAG_FIELDS, Feature.LEMMAS, Feature.SPACING, Feature.INNER_SPACES),
    *(Feature.MULTIWORDS, Feature.REMARKS),
)
_IN_TAGS = {"_": Feature.TAG_UNDERSCORES, "/": Feature.TAG_SLASHES}


def _items(line: str) -> list[str]:
    if not _HAS_MARKUP.search(line):
        return line.split()
    return [match[0] for match in _ITEM.finditer(line) if not match[1]]


def _spelled(form: str, tag: str, separator: str) -> str:
    return "_".join(form.split()) + separator + "-".join(tag.split()).replace(separator, "-")


class _Item(NamedTuple):
    """A word with its tag as the file has it, and all that stands before it."""

    gap: str
    text: str


class TaggedText(decoding.TextFile):
    def __init__(self, separator: str, name: str, data: Data, settings: Settings) -> None:
        super().__init__(name, data, settings)
        self._separator, self._settings = separator, settings
        start = next(self.blocks())[:_SAMPLE_CHARACTERS]
        self._sample = [
            [i for i in _items(line) if separator in i[1:]] for line in decoding.lines([start])
        ]
        tags = [item.rpartition(separator)[2] for line in self._sample for item in line]
        self._column = chosen(
            settings, "column", COLUMN_OPTIONS, lambda: column_for(tags[:-1] or tags)
        )
        self._shown = tags[:5]

    def _word(self, item: str) -> tuple[str, str | None]:
        form, _, tag = item.rpartition(self._separator)
        return clean(form), as_tag(tag, self._column)

    def _parts(self, lines: Iterable[list[str]], size: int) -> Iterator[sentences.Start]:
        """Lines with about so many words at a time. `marked` are the words that start a line."""
        word, part = memo(self._word), sentences.Start([], [], set())
        for number, items in enumerate(lines, 1):
            part.marked.add(len(part.forms))
            if items:
                forms, tags = zip(*map(word, items), strict=True)
                if not all(forms):
                    item, example = items[forms.index("")], f"word{self._separator}TAG"
                    raise FormatError(f"expected {example}, found {item[:30]!r}", number)
                part.forms.extend(forms)
                part.tags.extend(tags)
            if len(part.forms) >= size:
                yield part
                part = sentences.Start([], [], set())
        yield part

    def _all_parts(self) -> Iterator[sentences.Start]:
        return self._parts(map(_items, decoding.lines(self.blocks())), PART_WORDS)

    @cached_property
    def _sentences(self) -> Choice:
        sample = self._parts(self._sample, _SAMPLE_CHARACTERS)
        return sentences.choice(self._settings, lambda: next(sample), wraps=True)

    def filled(self, wanted: Collection[str]) -> set[str]:
        tags = (set(part.tags) for part in self._all_parts())
        return filled_among({self._column}.intersection(wanted), tags)

    def choices(self) -> list[Choice]:
        column = Choice("column", "The tags are", self._column, COLUMN_OPTIONS, self._shown)
        return [*super().choices(), column, self._sentences]

    def read(self, tokeniser: Tokeniser | None = None) -> Iterator[Passage]:
        rule, first = self._sentences.value, 0
        every_form = (form for part in self._all_parts() for form in part.forms)
        splitter = sentences.Splitter(rule, cache(partial(sentences.has_capitals, every_form)))
        forms, tags, marked, _ = sentences.Start([], [], set())
        for part in chain(self._all_parts(), [None]):
            if part:
                marked |= {len(forms) + i for i in part.marked if rule != sentences.PUNCTUATION}
                forms, tags = forms + part.forms, tags + part.tags
            bounds = splitter.bounds(forms, tags, marked, last=not part)
            for a, b in pairwise(bounds):
                locators = list(range(first + a, first + b))
                yield Passage(forms[a:b], tags[a:b], [None] * (b - a), [True] * (b - a), locators)
            done = bounds[-1]
            forms, tags, first = forms[done:], tags[done:], first + done
            marked = {i - done for i in marked if i >= done}

    def _written_items(self) -> Iterator[_Item]:
        """The last has no word."""
        gap = ""
        for line in decoding.lines(self.blocks()):
            done = 0
            for match in _ITEM.finditer(line):
                if not match[1]:
                    yield _Item(gap + line[done : match.start()], match[0])
                    gap, done = "", match.end()
            gap += line[done:]
        yield _Item(gap, "")

    def _run_text(self, run: Run, forms: list[str], old: str, ending: str) -> str:
        if run.is_intact(forms):
            form, _, written = old.rpartition(self._separator)
            tag = one_field(run.words[0].tag, self._column)
            return (
                old if not tag or same_field(written, tag) else _spelled(form, tag, self._separator)
            )
        return "".join(
            ("" if word is run.words[0] else " " if word.position else ending)
            + _spelled(word.form, one_field(word.tag, self._column), self._separator)
            for word in run.words
        )

    def _stretch(
        self, old: list[Passage], new: list[Passage], items: list[_Item], ending: str
    ) -> Iterator[str]:
        forms, first = [form for passage in old for form in passage.forms], old[0].locators[0]
        starts = {passage.locators[0] - first for passage in old}
        for run in runs(range(first, first + len(forms)), new):
            (gap, text), position = items[run.old.start], run.words[0].position
            if position and run.old.start in starts:
                gap = " ".join(["", *gap.replace("^", "").split(), ""])
            elif not position and run.old.start not in starts and not {"\r", "\n"} & set(gap):
                gap = ending + gap.lstrip()
            yield gap + self._run_text(run, forms, text, ending)
            swallowed = (items[index].gap.strip() for index in run.old[1:])
            yield from (f" {markup}" for markup in swallowed if markup)

    def _pieces(self, passages: Passages) -> Iterator[str]:
        ending = decoding.ending_of(next(decoding.lines(self.blocks()))) or "\n"
        rest = self._written_items()
        for old, new in stretches(self.read(), lambda passage: passage.locators[0], passages):
            items = list(islice(rest, sum(len(passage.forms) for passage in old)))
            if not new[0].deleted:
                yield "".join(self._stretch(old, new, items, ending))
        yield next(rest).gap

    def write(self, passages: Passages) -> Iterator[bytes]:
        return self.encode(self._pieces(passages))

    def extras(self) -> list[str]:
        marked = filter(_HAS_MARKUP.search, decoding.lines(self.blocks()))
        has_markup = any(match[1] for line in marked for match in _ITEM.finditer(line))
        return ["the markup between the words"] * has_markup

    def lacks(self) -> list[Feature]:
        unmarked = [Feature.JOINED_SENTENCES] * (self._sentences.value != sentences.MARKS)
        return [*_LACKS, _IN_TAGS[self._separator], *unmarked]


def _recognises(separator: str, text: str) -> bool:
    lines = [*map(_items, islice(decoding.lines([text[:_SAMPLE_CHARACTERS]]), _SAMPLE_LINES))]
    items = [item for line in lines for item in line]
    tags = [
        item.rpartition(separator)[2]
        for item in items
        if separator in item[1:] and "://" not in item
    ]
    is_running = any(len(line) > 1 for line in lines) or not any(map(str.islower, tags))
    return len(items) > 1 and len(tags) >= 0.8 * len(items) and is_running


def _render(separator: str, passages: Iterable[Passage], name: str) -> Iterator[bytes]:
    lines = (
        map(partial(_spelled, separator=separator), p.forms, map(one_field, p.tags))
        for p in passages
    )
    return utf8(" ".join(line) + "\n" for line in lines)


def _format(name: str, separator: str) -> Format:
    return Format(
        name=name,
        label=f"word{separator}TAG",
        suffixes=(".txt", ".pos"),
        open=partial(TaggedText, separator),
        recognises=partial(_recognises, separator),
        streams=True,
        renderer=partial(_render, separator),
        lacks=(
            *_LACKS,
            _IN_TAGS[separator],
            Feature.PARAGRAPHS,
            Feature.DOCUMENTS,
            Feature.METADATA,
        ),
    )


UNDERSCORE, SLASH = _format("word_tag", "_"), _format("word_slash_tag", "/")
