"""Running text with a tag on each word: `word_TAG` and `word/TAG`. A locator counts the words."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import islice, pairwise

from corpora.formats import decoding, sentences
from corpora.formats.base import (
    Choice,
    Data,
    Feature,
    Format,
    FormatError,
    Passage,
    Settings,
    chosen,
    clean,
)
from corpora.formats.runs import Run, runs
from corpora.formats.tag_fields import COLUMN_OPTIONS, as_tag, column_for, one_field, same_field
from taggers.tokeniser import Tokeniser

# CLAWS starts a sentence with ^, and the Penn Treebank brackets noun phrases and rules off parts.
_MARKUP = r"<[^<>\n]*>(?!\S)|(?:[\^\[\]]|={4,})(?!\S)"
_ITEM = re.compile(rf"({_MARKUP})|\S+")
_HAS_MARKUP = re.compile(r"[<\^\[\]=]")
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 50_000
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

    def _split(self, lines: Iterable[list[str]]) -> sentences.Start:
        @cache
        def parts(item: str) -> tuple[str, str | None]:
            form, _, tag = item.rpartition(self._separator)
            return clean(form), as_tag(tag, self._column)

        words: list[tuple[str, str | None]] = []
        marked = set()
        for number, items in enumerate(lines, 1):
            marked.add(len(words))
            words += (found := list(map(parts, items)))
            if not all(form for form, _ in found):
                item = next(item for item in items if not parts(item)[0])
                example = f"word{self._separator}TAG"
                raise FormatError(f"expected {example}, found {item[:30]!r}", number)
        return sentences.Start([form for form, _ in words], [tag for _, tag in words], marked)

    @cached_property
    def _sentences(self) -> Choice:
        return sentences.choice(self._settings, lambda: self._split(self._sample), wraps=True)

    @cached_property
    def _words(self) -> tuple[list[str], list[str | None], list[int]]:
        forms, tags, marked, _ = self._split(map(_items, decoding.lines(self.blocks())))
        rule = self._sentences.value
        return (
            forms,
            tags,
            sentences.Splitter(rule).bounds(
                forms, tags, () if rule == sentences.PUNCTUATION else marked, True
            ),
        )

    def choices(self) -> list[Choice]:
        column = Choice("column", "The tags are", self._column, COLUMN_OPTIONS, self._shown)
        return [*super().choices(), column, self._sentences]

    def read(self, tokeniser: Tokeniser) -> list[Passage]:
        forms, tags, bounds = self._words
        return [
            Passage(forms[a:b], tags[a:b], [None] * (b - a), [True] * (b - a), list(range(a, b)))
            for a, b in pairwise(bounds)
        ]

    def _run_text(self, run: Run, old: str, ending: str) -> str:
        if run.is_intact(self._words[0]):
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

    def _pieces(self, passages: list[Passage]) -> Iterator[str]:
        text, starts = self.text, set(self._words[2])
        lines = decoding.lines(self.blocks())
        ending = decoding.ending_of(next(lines)) or "\n"
        spans = [match.span() for match in _ITEM.finditer(text) if not match[1]]
        done = 0
        for run in runs(range(len(spans)), passages):
            (start, end), first = spans[run.old.start], run.words[0]
            gap, done = text[done:start], spans[run.old[-1]][1]
            if passages[first.sentence].deleted:
                continue
            if first.position and run.old.start in starts:
                gap = " ".join(["", *gap.replace("^", "").split(), ""])
            elif not first.position and run.old.start not in starts and not {"\r", "\n"} & set(gap):
                gap = ending + gap.lstrip()
            yield gap + self._run_text(run, text[start:end], ending)
            between = pairwise(spans[run.old.start : run.old.stop])
            yield from (f" {text[a:b].strip()}" for (_, a), (b, _) in between if text[a:b].strip())
        yield text[done:]

    def write(self, passages: Iterable[Passage]) -> bytes:
        return self.encode("".join(self._pieces(list(passages))))

    def extras(self) -> list[str]:
        has_markup = any(match[1] for match in _ITEM.finditer(self.text))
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


def _render(separator: str, passages: Iterable[Passage], name: str) -> bytes:
    lines = (
        map(partial(_spelled, separator=separator), p.forms, map(one_field, p.tags))
        for p in passages
    )
    return "".join([" ".join(line) + "\n" for line in lines]).encode()


def _format(name: str, separator: str) -> Format:
    return Format(
        name=name,
        label=f"word{separator}TAG",
        suffixes=(".txt", ".pos"),
        open=partial(TaggedText, separator),
        recognises=partial(_recognises, separator),
        render=partial(_render, separator),
        lacks=(
            *_LACKS,
            _IN_TAGS[separator],
            Feature.PARAGRAPHS,
            Feature.DOCUMENTS,
            Feature.METADATA,
        ),
    )


UNDERSCORE, SLASH = _format("word_tag", "_"), _format("word_slash_tag", "/")
