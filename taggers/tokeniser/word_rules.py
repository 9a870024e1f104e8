"""The rules that split the text between two spaces into tokens, in any language."""

from collections.abc import Collection, Iterator
from functools import cached_property

import regex

from taggers.tokeniser.characters import (
    APOSTROPHES,
    COMMAS,
    MARK,
    SPACE,
    STOP,
    pattern,
    starts_lower,
)

# Before a lower-case word, a full stop after a longer word is more often a careless sentence end.
MAX_ABBREVIATION_LETTERS = 4
# Each part of "t.ex." or "Ph.D." is this short; some part of "example.com" is not.
MAX_DOTTED_PART_LETTERS = 3
# Real words have fewer clitics than this ("shouldn't've"), and a limit keeps the search linear.
MAX_CLITICS = 3

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ]"
_LETTER = rf"[[\p{{L}}\p{{N}}_{MARK}]--{_UNSPACED}]"
_PICTURE = r"\p{Extended_Pictographic}[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"

# Punctuation that is part of a word when more of the word follows it.
_JOINER = r"""
      [-‐‑'’·־׳״՛՜՞]
    | (?<=\d) [.,:/٫٬] (?=\d)                                           # 3.14, 12:30, 1/2/2003
    | \. (?=\p{Ll})                                                     # t.ex, example.org
    | (?<=\p{Lu}\p{M}*(?:\p{Ll}\p{M}*)?) \. (?=\p{Lu}\p{M}*+(?!\p{Ll}))  # U.S, Ph.D
    | \. (?=(?:[\p{Lo}--\p{Hangul}]\p{M}*+){1,2}\.)                     # the same without case
    | (?<=\p{Lu}\p{M}*) & (?=\p{Lu})                                    # R&D
    | (?<=\p{Hebrew}) " (?=\p{Hebrew})                                  # typed for gershayim
"""
_URL_CHARACTER = rf"""[^{SPACE}<>"“”„«»()\[\]\u3000-\u303f\uff00-\uff65]"""
_URL_END = rf"[{_URL_CHARACTER}--[{STOP},;:'’،]]"
_MAILBOX = rf"[{_LETTER}.+%\-]"

# Each alternative either consumes what it scans or is tried once in a run of its characters, and
# no repeat gives characters back, so that matching is linear.
_TOKEN = pattern(
    rf"""{SPACE}*+ \K (?:
      [\p{{Ll}}\p{{Lu}}]++ (?=[ ]|,[ ])                                  # most words, quickly
    | (?P<address>
      (?:[A-Za-z]{{2,8}}://|www\.|mailto:)
      (?:[{_URL_CHARACTER}--{_URL_END}]*+ (?:{_URL_END}++|\({_URL_CHARACTER}*+\)))++
      | (?<!{_MAILBOX}) {_LETTER}{_MAILBOX}*+ @ {_LETTER}++ (?:[.\-]{_LETTER}++)*+
      )
    | (?P<word>
        (?:(?<!{_LETTER}) (?:[@\#](?=\p{{L}}) | ['’] | (?<![^{SPACE}(])[\-−+.](?=\d)))?
        {_LETTER}++ (?:(?:{_JOINER}) {_LETTER}++)*+ (?:׳ | ['’](?!') | -(?=,?{SPACE}))?
      )
    | \.{{2,}}+ | {STOP}++
    | [\p{{Hiragana}}][\p{{Hiragana}}ー{MARK}]*+
    | [\p{{Katakana}}][\p{{Katakana}}ーｰﾞﾟ{MARK}]*+
    | \p{{Regional_Indicator}}{{2}}
    | {_PICTURE} (?:\u200d{_PICTURE})*+ {MARK}*+
    | [:;]-?[()DP] (?!{_LETTER})
    | (?P<rule>[\-=*~\#+`',<>]) (?:(?P=rule)(?!\p{{M}}))++
    | [^{SPACE}] {MARK}*+
    | (?P<end>\Z)
    )""",
    regex.VERBOSE,
)
_CONSONANTS = pattern(r"[B-DF-HJ-NP-TV-XZb-df-hj-np-tv-xz][b-df-hj-np-tv-xz]{1,3}")
_APOSTROPHE = pattern(f"[{APOSTROPHES}]")


def lacks_vowels(word: str) -> bool:
    return _CONSONANTS().fullmatch(word) is not None


class Vocabulary:
    """What the gold data's word forms say about full stops and apostrophes."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._splits_off: dict[str, bool] = {}

    def __contains__(self, form: str) -> bool:
        """Whether the form is known as it is or in lower case, with either apostrophe."""
        straight = form.replace("’", "'")
        spellings = (straight, straight.replace("'", "’"))
        return any(each in self._known or each.lower() in self._known for each in spellings)

    def is_abbreviation(self, word: str, following: str) -> bool:
        """Whether the full stop after `word` belongs to it, given the token that comes next."""
        if not word[0].isalpha():
            return False
        if "." in word:
            parts = word.split(".")
            return f"{word}." in self or max(map(len, parts)) <= MAX_DOTTED_PART_LETTERS
        if len(word) == 1 and word.isupper():
            return bool(following)
        continues = starts_lower(following) or following[:1].isdigit() or following in COMMAS
        is_unpronounceable = lacks_vowels(word)
        if is_unpronounceable and word.istitle() and following:
            return True
        if f"{word}." in self:
            is_also_a_word = word.lower() in self and not is_unpronounceable
            return word not in self or continues or bool(following and not is_also_a_word)
        is_short = len(word) <= MAX_ABBREVIATION_LETTERS and not following[:1].isdigit()
        return continues and word not in self and (is_unpronounceable or is_short)

    def opens_sentence(self, abbreviation: str, following: str) -> bool:
        """Whether a capital after an abbreviation marks a new sentence rather than a name."""
        is_title_or_initial = abbreviation[0].isupper()
        return not is_title_or_initial and following.istitle() and following.lower() in self

    def cuts(self, word: str) -> list[int]:
        """Return the offsets at which `word` parts from its quotation marks and clitics."""
        if word in self:
            return []
        start = int(word[0] in APOSTROPHES)
        end = len(word) - (word[-1] in APOSTROPHES)
        cuts = {start, end, *self._clitic_cuts(word, start, end)}
        return sorted(cuts - {0, len(word)})

    def _clitic_cuts(self, word: str, start: int, end: int) -> Iterator[int]:
        for _ in range(MAX_CLITICS):
            rest = word[start:end]
            apostrophes = [match.start() for match in _APOSTROPHE().finditer(rest)]
            if not apostrophes or rest in self:
                break
            if cut := self._enclitic_start(rest, apostrophes[-1]):
                end = start + cut
                yield end
            elif rest[: apostrophes[0] + 1] in self:
                start += apostrophes[0] + 1
                yield start
            else:
                break

    def _enclitic_start(self, word: str, apostrophe: int) -> int | None:
        for cut in (apostrophe - 1, apostrophe):  # n't before 't
            if cut > 0 and word[cut:] in self and self._is_split_off(word[cut:]):
                return cut
        return None

    def _is_split_off(self, clitic: str) -> bool:
        """Tell the 's of "John's" from that of Dutch "auto's", which is also a word of its own.

        Gold data that splits has a stray word or two with the clitic attached. Gold data that does
        not has more such words than it has clitics.
        """
        clitic = clitic.lower().replace("’", "'")
        if clitic not in self._splits_off:
            forms = self._forms_with_apostrophe
            stems = [form.removesuffix(clitic) for form in forms if form.endswith(clitic)]
            attached = sum(len(stem) > 1 and stem.isalpha() and stem.islower() for stem in stems)
            detached = sum(form[0] == "'" and form[1:].isalpha() for form in forms)
            self._splits_off[clitic] = attached <= detached
        return self._splits_off[clitic]

    @cached_property
    def _forms_with_apostrophe(self) -> list[str]:
        return [form.replace("’", "'") for form in self._known if "'" in form or "’" in form]


def token_starts(text: str, vocabulary: Vocabulary) -> tuple[list[int], list[tuple[int, int]]]:
    """Where the tokens of `text` start, and the spans of those that are web or mail addresses.

    The full stop of an abbreviation is still a token of its own here.
    """
    starts, addresses = [], []
    for match in _TOKEN().finditer(text):
        kind, start = match.lastgroup, match.start()
        if kind != "end":
            starts.append(start)
        if kind == "word" and ("'" in (word := match.group()) or "’" in word):
            starts += [start + cut for cut in vocabulary.cuts(word)]
        elif kind == "address":
            addresses.append(match.span())
    return starts, addresses
