"""Choosing the sentences that calibration and scores rest on."""

import hashlib
from collections.abc import Sequence

from taggers.sentence import Sentence
from taggers.tagset import is_known

FOLDS = 5
# Neighbouring sentences share names and topics, so they are held out together, in blocks. Blocks
# grow with the text before them: small sets get several, and appending moves no sentence.
_BLOCK_GROWTH = 0.08
_LONGEST_BLOCK = 2000
# Some 1,500 errors: enough to fit the calibration, and to know the error rate within 5% of itself.
_ENOUGH_WORDS = 16_000
_MOST_WORDS = 40_000
_MOST_SENTENCES = 4000
# Another fold is tried only while all of them together train on fewer words than this.
_WORD_BUDGET = 40_000
# A combiner has many more weights than the calibration, and gets this many times both.
_THOROUGH = 3.5
# Below this, held-out errors are too few to say anything.
LEAST_WORDS = 100


def sentence_key(sentence: Sentence) -> str:
    text = "\0".join(sentence.forms).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(text, digest_size=6).hexdigest()


def checked_words(sentence: Sentence) -> int:
    return sum(map(is_known, sentence.tags)) if any(sentence.tags) else 0


def is_fully_tagged(sentence: Sentence) -> bool:
    return 0 < checked_words(sentence) == len(sentence.forms)


def _training_words(sentence: Sentence) -> int:
    """At most: a checked word is learned from together with the two beside it."""
    return min(3 * checked_words(sentence), len(sentence.forms))


def choose_folds(
    sentences: Sequence[Sentence], *, thorough: bool = False
) -> list[dict[str, Sentence]]:
    """Sentences by key, in groups that are each held out from one trial model.

    Fully tagged sentences are dealt first, so that new corrections do not move them.
    """
    folds = _deal(sorted(filter(checked_words, sentences), key=is_fully_tagged, reverse=True))
    scored = [sum(map(is_fully_tagged, fold.values())) for fold in folds]
    sizes = [sum(map(checked_words, fold.values())) for fold in folds]
    if sum(sizes) < LEAST_WORDS or len(folds) < 2:
        return []
    total, count = sum(map(_training_words, sentences)), 1
    effort = _THOROUGH if thorough else 1
    while (
        count < len(folds)
        and sum(sizes[:count]) < _ENOUGH_WORDS * effort
        and (count + 1) * total - sum(sizes[: count + 1]) <= _WORD_BUDGET * effort
        and sum(scored[: count + 1]) <= _MOST_SENTENCES
    ):
        count += 1
    return folds[:count]


def _deal(sentences: Sequence[Sentence]) -> list[dict[str, Sentence]]:
    """Deal blocks of sentences to the folds in turn, until they are full. Repeats are skipped."""
    folds: list[dict[str, Sentence]] = [{} for _ in range(FOLDS)]
    sizes, seen = [0] * FOLDS, set()
    turn = position = block_start = 0
    for sentence in sentences:
        key = sentence_key(sentence)
        if key in seen:
            continue
        seen.add(key)
        if sizes[turn] < _MOST_WORDS and len(folds[turn]) < _MOST_SENTENCES:
            folds[turn][key] = sentence
            sizes[turn] += checked_words(sentence)
        position += checked_words(sentence)
        if position - block_start >= min(_BLOCK_GROWTH * position, _LONGEST_BLOCK):
            turn, block_start = (turn + 1) % FOLDS, position
    return [fold for fold in folds if fold]
