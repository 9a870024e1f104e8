"""Plain input: words as they are written, however the corpus has cut them into tokens."""

import re

import numpy as np

from corpora.search.columns import IN_MULTIWORD, TOUCHING
from corpora.search.patterns import (
    AllOf,
    Among,
    Either,
    Not,
    Paths,
    Pattern,
    Query,
    QueryError,
    Repeat,
    Series,
    Word,
)
from corpora.search.vocabulary import Vocabulary
from taggers.arrays import Ints

MAX_WORDS = 100
# A longer word is looked for as one token only.
MAX_CUT_CHARACTERS = 40

_CQL = re.compile(r"""\[.*[\]\w]|["“”„].*["“”\w]|\w["“”]|</?s\s*>""", re.DOTALL)
_TOUCHES_NEXT = Among("bond", np.array([TOUCHING, IN_MULTIWORD]))
_MULTIWORD_GOES_ON = Among("bond", np.array([IN_MULTIWORD]))


def is_plain(query: str) -> bool:
    """A bracket or a quote with nothing to enclose is a word like any other."""
    return not _CQL.search(query)


def _spellings(text: str, forms: Vocabulary) -> Ints:
    variants = {text, text.replace("’", "'"), text.replace("'", "’")}
    return np.concatenate([forms.in_any_case(variant) for variant in variants])


def _as_tokens(word: str, forms: Vocabulary) -> Pattern:
    """One token, or several that spell the word: do + n't."""
    # Many files do not record spaces. But "in to" must not be found for "into".
    inner = [_TOUCHES_NEXT] if word.isalnum() else []
    cuts = range(1, len(word)) if len(word) <= MAX_CUT_CHARACTERS else range(0)
    steps: list[tuple[int, int, Word]] = []
    reached = {0}
    for start in (0, *cuts):
        for stop in (*cuts[start:], len(word)) if start in reached else ():
            if len(numbers := _spellings(word[start:stop], forms)):
                conditions = [Among("form", numbers), *(inner if stop < len(word) else [])]
                steps.append((start, stop, Word(AllOf([*conditions]))))
                reached.add(stop)
    return Paths(steps, len(word))


def _as_multiword(word: str, forms: Vocabulary) -> Pattern:
    """The words of a multiword token that is written so: de + el."""
    first = Word(Among("multiword", _spellings(word, forms)))
    return Series([first, Repeat(Word(_MULTIWORD_GOES_ON), 0, None), Word(Not(_MULTIWORD_GOES_ON))])


def parse(query: str, forms: Vocabulary) -> Query:
    words = query.split()
    if len(words) > MAX_WORDS:
        raise QueryError(f"Search for at most {MAX_WORDS} words in a row.")
    each: list[Pattern] = [Either([_as_tokens(w, forms), _as_multiword(w, forms)]) for w in words]
    if len(words) == 1:
        return Query(each[0])
    # A token can hold a space, as in "10 000".
    return Query(Either([Series(each), Word(Among("form", _spellings(" ".join(words), forms)))]))
