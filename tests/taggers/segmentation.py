"""Scoring a split of raw text as the CoNLL 2018 shared task did."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser

Span = tuple[int, int]


class Scores(NamedTuple):
    """F1, in percent."""

    words: float
    sentences: float


class _Token(NamedTuple):
    """Offsets count the characters that are not spaces."""

    start: int
    end: int
    words: Sequence[str]


def raw_text(conllu: str) -> str:
    """The `# text` lines joined by spaces, with a blank line at each paragraph and document."""
    pieces = []
    for block in conllu.strip().split("\n\n"):
        is_new = re.search(r"^# new(par|doc)\b", block, re.MULTILINE)
        pieces += ["\n\n" if is_new else " ", *re.findall(r"^# text = (.*)", block, re.MULTILINE)]
    return "".join(pieces).strip() + "\n"


def split(tokeniser: Tokeniser, text: str) -> list[Sentence]:
    segments = tokeniser.split(text)
    return [Sentence.untagged(s.forms)._replace(writing=s.writing) for s in segments]


def _spans(sentences: Sequence[Sentence]) -> tuple[list[_Token], set[Span], str]:
    tokens, spans, pieces, end = [], set(), [], 0
    for forms, _, _, writing, _ in sentences:
        multiwords = {each.start: each for each in writing.multiwords} if writing else {}
        first, word = end, 0
        while word < len(forms):
            _, after, form = multiwords.get(word, (word, word + 1, forms[word]))
            pieces.append(re.sub(r"[\s\u200b\ufeff]", "", form))
            tokens.append(_Token(end, end := end + len(pieces[-1]), forms[word:after]))
            word = after
        spans.add((first, end))
    return tokens, spans, "".join(pieces)


def stretches(gold: list[_Token], system: list[_Token]) -> Iterator[tuple[list[_Token], ...]]:
    """The tokens of both sides between two places at which both have a boundary."""
    i = j = first_i = first_j = 0
    while i < len(gold) and j < len(system):
        ours, theirs = system[j].end, gold[i].end
        i, j = i + (theirs <= ours), j + (ours <= theirs)
        if ours == theirs:
            yield gold[first_i:i], system[first_j:j]
            first_i, first_j = i, j


def _matches(gold: list[_Token], system: list[_Token]) -> int:
    """Words match by their span, or where a multiword token is involved by their forms."""
    if all(len(token.words) == 1 for token in gold + system):
        return int(len(gold) == len(system) == 1)
    right, found = ([w.lower() for token in side for w in token.words] for side in (gold, system))
    longest = [0] * (len(found) + 1)  # common subsequences
    for word in right:
        above = longest.copy()
        for j, other in enumerate(found):
            longest[j + 1] = above[j] + 1 if word == other else max(above[j + 1], longest[j])
    return longest[-1]


def score(gold: Sequence[Sentence], system: Sequence[Sentence]) -> Scores:
    gold_tokens, gold_spans, gold_text = _spans(gold)
    tokens, spans, text = _spans(system)
    assert text == gold_text, "the two sides must hold the same characters"
    matches = sum(_matches(*pair) for pair in stretches(gold_tokens, tokens))
    words = sum(len(sentence.forms) for sentence in [*gold, *system])
    return Scores(200 * matches / words, 200 * len(spans & gold_spans) / (len(gold) + len(system)))
