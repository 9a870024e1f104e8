"""Text as arrays of characters, and the classes that characters fall into."""

import unicodedata
from collections.abc import Callable
from enum import IntEnum
from functools import cache, lru_cache, partial

import numpy as np
import regex

from taggers.arrays import Ints, bounds_of, expand

# Longer than any word or wrapped line. Normalising a run of marks takes quadratic time.
MAX_NORMALISED_LENGTH = 1000

SPACE = r"[\s\p{Cc}\p{Bidi_Control}\u200b\ufeff]"
MARK = r"[\p{M}\u200c\u200d\u00ad\u2060]"
STOP = r"[\p{Sentence_Terminal}…]"
APOSTROPHES = "'’"
COMMAS = frozenset(",،、，")


def pattern(source: str, flags: int = 0) -> Callable[[], regex.Pattern[str]]:
    """Compile on first use: tagging a CoNLL-U file needs none of the tokeniser's patterns."""
    return cache(partial(regex.compile, source, flags | regex.V1))


class Class(IntEnum):
    """Model files depend on these values."""

    SPACE = 0
    MARK = 1
    LOWER = 2
    UPPER = 3
    LETTER = 4
    DIGIT = 5
    # From here to WIDE, the scripts that are written without spaces, and their punctuation.
    HAN = 6
    HIRAGANA = 7
    KATAKANA = 8
    SOUTHEAST_ASIAN = 9
    WIDE = 10
    APOSTROPHE = 11
    HYPHEN = 12
    DOT = 13
    STOP = 14
    COMMA = 15
    PUNCTUATION = 16
    SYMBOL = 17


CLASSES = len(Class)
_CLASS = pattern(
    rf"""(?P<SPACE>{SPACE}) | (?P<MARK>{MARK}) | (?P<LOWER>\p{{Ll}})
    | (?P<UPPER>[\p{{Lu}}\p{{Lt}}]) | (?P<HAN>\p{{Han}}) | (?P<HIRAGANA>\p{{Hiragana}})
    | (?P<KATAKANA>[\p{{Katakana}}ーｰﾞﾟ]) | (?P<SOUTHEAST_ASIAN>\p{{Line_Break=SA}})
    | (?P<LETTER>\p{{L}}) | (?P<DIGIT>\p{{N}}) | (?P<WIDE>[\u3001-\u303f\uff01-\uff65])
    | (?P<APOSTROPHE>[{APOSTROPHES}]) | (?P<HYPHEN>[\-‐‑־]) | (?P<DOT>\.) | (?P<STOP>{STOP})
    | (?P<COMMA>[,،]) | (?P<PUNCTUATION>\p{{P}})""",
    regex.VERBOSE,
)
# A character with whatever may compose with it: marks, and the later parts of a Hangul syllable.
_CLUSTER = pattern(r"(?s).[\p{M}\u1160-\u11ff]*+")


@lru_cache(maxsize=20_000)
def class_of(character: str) -> Class:
    match = _CLASS().match(character)
    return Class[match.lastgroup] if match and match.lastgroup else Class.SYMBOL


def is_unspaced(character: str) -> bool:
    return Class.HAN <= class_of(character) <= Class.WIDE


def codes_of(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def classes_of(codes: Ints) -> Ints:
    present = np.zeros(int(codes.max(initial=0)) + 1, bool)
    present[codes] = True
    table = np.zeros(len(present), np.int16)
    table[present] = [class_of(chr(code)) for code in np.flatnonzero(present).tolist()]
    return table[codes]


class Plain:
    """A text of L characters in which every kind of space has become a plain one."""

    def __init__(self, text: str) -> None:
        codes = codes_of(text)
        self.classes = classes_of(codes)  # [L]
        spaced = np.where(self.classes == Class.SPACE, ord(" "), codes).astype("<u4")
        self.text = spaced.tobytes().decode("utf-32-le", "surrogatepass")


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text) if len(text) <= MAX_NORMALISED_LENGTH else text


def composed(text: str) -> tuple[str, Ints]:
    """The text in NFC, and for each of its L characters and its end the offset in `text`."""
    if unicodedata.is_normalized("NFC", text):
        return text, np.arange(len(text) + 1)
    clusters = _CLUSTER().findall(text)
    pieces = list(map(nfc, clusters))
    bounds = bounds_of(list(map(len, clusters)))
    owners, offsets = expand(bounds[:-1], bounds[:-1] + np.array(list(map(len, pieces))))
    return "".join(pieces), np.append(np.minimum(offsets, bounds[owners + 1] - 1), len(text))


def fold(text: str) -> str:
    """The spelling under which words are compared. Every character keeps its place."""
    return text.replace("İ", "i").lower().replace("’", "'").replace("ς", "σ")


def starts_lower(text: str) -> bool:
    """Whether the first letter could have been a capital, which in Georgian it could not."""
    return text[:1].islower() and text[0].title() != text[0]
