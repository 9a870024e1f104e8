"""Gold sentences written out as running text, in parts that each have a lexicon of the others."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, groupby, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Ints, bounds_of, intern, run_bounds, sum_pairs
from taggers.sentence import Sentence, Writing
from taggers.tags import parts as tag_parts
from taggers.tokeniser.characters import Plain, is_unspaced
from taggers.tokeniser.lexicon import COUNTS, FIRST, LAST, PART, TOKEN, Lexicon
from taggers.tokeniser.sentence_rules import is_stop
from taggers.tokeniser.tokens import Tokens

# Seen through a lexicon of the other parts, a part has about as many unknown words as new text.
_PARTS = 5
# More text than this improves little, and would make learning slow.
MOST_TOKENS = 300_000
# A sample of a longer text is made of runs of this many sentences.
_RUN = 50
# Real text has some punctuation without a space before it in far fewer sentences than this.
_LONGEST_SPACED_RUN = 20


class Part(NamedTuple):
    """N tokens of gold data."""

    tokens: Tokens
    starts_sentence: Bools  # [N]
    words: dict[int, Sequence[str]]  # of the multiword tokens, by index
    lexicon: Lexicon


class _Written(NamedTuple):
    """One sentence as tokens."""

    tokens: Sequence[str]
    spaces: list[bool] | None  # after each token; None if the gold data does not tell
    words: dict[int, Sequence[str]]
    tags: Sequence[str | None]  # of each token's first word
    starts_paragraph: bool


def _written(sentence: Sentence) -> _Written:
    if (writing := sentence.writing) is None:
        return _Written(sentence.forms, None, {}, sentence.tags, False)
    _check(writing, len(sentence.forms))
    tokens, spaces = writing.tokens(sentence.forms)
    tags, words, hidden = list(sentence.tags), {}, 0
    for start, end, _ in writing.multiwords:
        words[start - hidden] = sentence.forms[start:end]
        del tags[start - hidden + 1 : end - hidden]
        hidden += end - start - 1
    return _Written(tokens, spaces, words, tags, writing.starts_paragraph)


def _check(writing: Writing, length: int) -> None:
    edges = [0, *(edge for start, end, _ in writing.multiwords for edge in (start, end)), length]
    is_short = any(end - start < 2 for start, end, _ in writing.multiwords)
    if len(writing.spaces) != length or edges != sorted(edges) or is_short:
        raise ValueError(
            "A sentence's writing needs a spacing for each word, and multiword tokens of two or "
            "more of its words, in order."
        )


def _with_trusted_spacing(sentences: list[_Written]) -> Iterator[_Written]:
    """Gold data in which every token has a space after it says nothing about spacing.

    In a script without spaces it still shows the words, so there the spaces are taken out.
    """
    for is_spaced, group in groupby(sentences, lambda s: all((s.spaces or [])[:-1])):
        run = list(group)
        if not is_spaced or len(run) < min(len(sentences), _LONGEST_SPACED_RUN):
            yield from run
            continue
        for sentence in run:
            edges = pairwise([*sentence.tokens, sentence.tokens[-1]])
            spaces = [not (is_unspaced(a[-1]) or is_unspaced(b[0])) for a, b in edges]
            is_known = 2 * sum(spaces) < len(spaces)
            yield sentence._replace(spaces=spaces if is_known else None)


def _as_running_text(sentences: list[_Written]) -> list[_Written]:
    """Undo what comes of annotating sentences one by one, which would hide all their ends."""
    spacings = [s.spaces for s in sentences if s.spaces]
    mostly_spaced = 2 * sum(map(sum, spacings)) > sum(map(len, spacings))
    add_spaces = mostly_spaced and 2 * sum(spaces[-1] for spaces in spacings) < len(spacings)
    merge = 3 * sum(s.starts_paragraph for s in sentences) > 2 * len(sentences)
    running = []
    for previous, sentence in pairwise(sentences[:1] + sentences):
        if add_spaces and sentence.spaces:
            sentence = sentence._replace(spaces=[*sentence.spaces[:-1], True])
        if merge and any(map(is_stop, previous.tokens[-2:])):
            sentence = sentence._replace(starts_paragraph=False)
        running.append(sentence)
    return running


class Gold:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        written = [_written(s) for s in sentences if s.forms and all(map(str.strip, s.forms))]
        self._sentences = _as_running_text(list(_with_trusted_spacing(written)))
        self._edges = [len(written) * part // _PARTS for part in range(_PARTS + 1)]
        self.multiwords = [(s.tokens[i], words) for s in written for i, words in s.words.items()]

        tokens = chain.from_iterable(s.tokens for s in written)
        forms, ids = intern(chain(tokens, (w for _, words in self.multiwords for w in words)))
        self._bounds = bounds_of([len(s.tokens) for s in written])
        self._part_bounds = self._bounds[-1] + bounds_of(
            [sum(map(len, s.words.values())) for s in written]
        )
        self._ids, self._forms = ids, len(forms)
        tags = chain.from_iterable(s.tags for s in written)
        classes = _word_classes(ids[: self._bounds[-1]], *intern(tags), len(forms))
        self.lexicon = Lexicon(forms, self._counts(0, len(written)), classes)

    def _counts(self, first: int, last: int) -> Ints:
        """[V, COUNTS] in the sentences `first:last`."""
        bounds = self._bounds[first : last + 1]
        places = {
            TOKEN: self._ids[bounds[0] : bounds[-1]],
            FIRST: self._ids[bounds[:-1]],
            LAST: self._ids[bounds[1:] - 1],
            PART: self._ids[self._part_bounds[first] : self._part_bounds[last]],
        }
        return np.column_stack([np.bincount(places[c], None, self._forms) for c in range(COUNTS)])

    @cached_property
    def spaced_parts(self) -> list[Part]:
        """The text whose spacing is known."""
        return self._parts([s.spaces is not None for s in self._sentences])

    def any_parts(self) -> list[Part]:
        """All text, with a space after every token whose spacing is unknown."""
        if all(s.spaces for s in self._sentences):
            return self.spaced_parts
        return self._parts([True] * len(self._sentences))

    def _parts(self, wanted: list[bool]) -> list[Part]:
        """The wanted sentences, or an even sample of them."""
        stride = ceil(np.diff(self._bounds)[wanted].sum() / MOST_TOKENS)
        parts = []
        for first, last in pairwise(self._edges):
            numbers = compress(range(first, last), wanted[first:last])
            chosen = [i for rank, i in enumerate(numbers) if rank // _RUN % stride == 0]
            if chosen:
                parts.append(self._part(chosen, self.lexicon.without(self._counts(first, last))))
        return parts

    def _part(self, chosen: list[int], lexicon: Lexicon) -> Part:
        sentences = [self._sentences[i] for i in chosen]
        bounds = bounds_of([len(s.tokens) for s in sentences])
        opens = np.array([s.starts_paragraph for s in sentences]) | (
            np.diff(chosen, prepend=-2) > 1
        )
        forms = [token for s in sentences for token in s.tokens]
        spaces = np.array(
            [space for s in sentences for space in s.spaces or [True] * len(s.tokens)]
        )
        spaces[bounds[:-1][opens] - 1] = True
        text = "".join(
            [form + " " * space for form, space in zip(forms, spaces.tolist(), strict=True)]
        )
        offsets = bounds_of(np.array(list(map(len, forms))) + spaces)
        starts = offsets[:-1]
        tokens = Tokens(Plain(text), (starts, offsets[1:] - spaces), starts[bounds[:-1][opens]])
        starts_sentence = np.zeros(len(forms), bool)
        starts_sentence[bounds[:-1]] = True
        words = {
            start + i: each
            for start, sentence in zip(bounds.tolist(), sentences, strict=False)
            for i, each in sentence.words.items()
        }
        return Part(tokens, starts_sentence, words, lexicon)


def _word_classes(ids: Ints, tags: list[str | None], tag_ids: Ints, forms: int) -> Ints:
    """[V] each form's commonest first part of a tag, numbered from 1; 0 if it has no tag."""
    names = ["".join(tag_parts(tag or "")[:1]) for tag in tags]
    classes = intern(["", *names])[1][1:][tag_ids]
    tagged = classes > 0
    owners, commonest, _ = sum_pairs(ids[tagged], classes[tagged], np.ones(tagged.sum()))
    result = np.zeros(forms, np.int64)
    firsts = run_bounds(owners)[:-1]
    result[owners[firsts]] = commonest[firsts]
    return result
