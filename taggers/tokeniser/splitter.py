"""Words and sentences in running text."""

import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

import regex

Span = tuple[int, int]

# Longer than nearly any real sentence, and still small enough to show on one screen.
MAX_SENTENCE_TOKENS = 250
# Before a lower-case word, a full stop after a longer word is more often a careless sentence end.
MAX_ABBREVIATION_LETTERS = 4
# Each part of "t.ex." or "Ph.D." is this short; some part of "example.com" is not.
MAX_DOTTED_PART_LETTERS = 3
# Real words have fewer clitics than this ("shouldn't've"), and a limit keeps the search linear.
MAX_CLITICS = 3
# Longer than any word or wrapped line. Normalising a run of marks takes quadratic time.
MAX_NORMALISED_LENGTH = 1000

SPACE = r"[\s\p{Cc}\p{Bidi_Control}\u200b\ufeff]"
_MARK = r"[\p{M}\u200c\u200d\u00ad\u2060]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ]"
_LETTER = rf"[[\p{{L}}\p{{N}}_{_MARK}]--{_UNSPACED}]"
STOP = r"[\p{Sentence_Terminal}…]"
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
_TOKEN = regex.compile(
    rf"""{SPACE}*+ \K (?:
      [\p{{Ll}}\p{{Lu}}]++ (?=[ ]|,[ ])                                  # most words, quickly
    | (?:[A-Za-z]{{2,8}}://|www\.|mailto:)
      (?:[{_URL_CHARACTER}--{_URL_END}]*+ (?:{_URL_END}++|\({_URL_CHARACTER}*+\)))++
    | (?<!{_MAILBOX}) {_LETTER}{_MAILBOX}*+ @ {_LETTER}++ (?:[.\-]{_LETTER}++)*+
    | (?P<word>
        (?:(?<!{_LETTER}) (?:[@\#](?=\p{{L}}) | ['’] | (?<![^{SPACE}(])[\-−+.](?=\d)))?
        {_LETTER}++ (?:(?:{_JOINER}) {_LETTER}++)*+ (?:׳ | ['’](?!') | -(?=,?{SPACE}))?
      )
    | (?P<stop> \.{{2,}}+ | {STOP}++ )
    | [\p{{Hiragana}}][\p{{Hiragana}}ー{_MARK}]*+
    | [\p{{Katakana}}][\p{{Katakana}}ーｰﾞﾟ{_MARK}]*+
    | \p{{Regional_Indicator}}{{2}}
    | {_PICTURE} (?:\u200d{_PICTURE})*+ {_MARK}*+
    | [:;]-?[()DP] (?!{_LETTER})
    | (?P<rule>[\-=*~\#+`',<>]) (?:(?P=rule)(?!\p{{M}}))++
    | [^{SPACE}] {_MARK}*+
    | (?P<end>\Z)
    )""",
    regex.VERBOSE | regex.V1,
)
_CLOSER = regex.compile(
    rf"""[\p{{Pe}}\p{{Extended_Pictographic}}] | [:;]-?[()DP]
    | (?<!{SPACE}) (?:\p{{Pf}} | [\p{{Pi}}"'] (?![\p{{L}}\p{{N}}]))
    | \p{{Pf}} (?![\p{{L}}\p{{N}}])""",
    regex.VERBOSE | regex.V1,
)
_CONSONANTS = regex.compile(r"[B-DF-HJ-NP-TV-XZb-df-hj-np-tv-xz][b-df-hj-np-tv-xz]{1,3}")
_APOSTROPHES = "'’"
_APOSTROPHE = regex.compile(f"[{_APOSTROPHES}]")
COMMAS = frozenset(",،、，")
_CLAUSE_ENDS = frozenset(";:؛；：")
_DASHES_AND_BRACKETS = frozenset("-–—)]")


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text) if len(text) <= MAX_NORMALISED_LENGTH else text


def starts_lower(text: str) -> bool:
    """Whether the first letter could have been a capital, which in Georgian it could not."""
    return text[:1].islower() and text[0].title() != text[0]


class Vocabulary:
    """What the gold data's word forms say about full stops and apostrophes."""

    def __init__(self, known: Container[str]) -> None:
        self._known = known
        self._splits_off: dict[str, bool] = {}

    def __contains__(self, form: str) -> bool:
        """Whether the form is known as it is or in lower case, with either apostrophe."""
        straight = nfc(form).replace("’", "'")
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
        is_unpronounceable = _CONSONANTS.fullmatch(word) is not None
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
        start = int(word[0] in _APOSTROPHES)
        end = len(word) - (word[-1] in _APOSTROPHES)
        cuts = {start, end, *self._clitic_cuts(word, start, end)}
        return sorted(cuts - {0, len(word)})

    def _clitic_cuts(self, word: str, start: int, end: int) -> Iterator[int]:
        for _ in range(MAX_CLITICS):
            rest = word[start:end]
            apostrophes = [match.start() for match in _APOSTROPHE.finditer(rest)]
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
        clitic = nfc(clitic).lower().replace("’", "'")
        if clitic not in self._splits_off:
            forms = self._forms_with_apostrophe
            stems = [form.removesuffix(clitic) for form in forms if form.endswith(clitic)]
            attached = sum(len(stem) > 1 and stem.isalpha() and stem.islower() for stem in stems)
            detached = sum(form[0] == "'" and form[1:].isalpha() for form in forms)
            self._splits_off[clitic] = attached <= detached
        return self._splits_off[clitic]

    @cached_property
    def _forms_with_apostrophe(self) -> list[str]:
        forms = self._known if isinstance(self._known, Iterable) else ()
        return [form.replace("’", "'") for form in forms if "'" in form or "’" in form]


class Splitter:
    """Finds the tokens and sentences in a stretch of text whose line breaks are only spaces."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._text = text
        self._vocabulary = vocabulary
        self._has_capitals = not text.islower()

    def sentences(self, start: int, end: int) -> Iterator[list[Span]]:
        spans, stops = self._tokens(start, end)
        sentence: list[Span] = []
        taken = 0
        for stop in stops:
            if stop < taken:
                continue
            sentence += spans[taken:stop]
            taken = self._after_closers(spans, stop + 1)
            following = self._form(spans[taken]) if taken < len(spans) else ""
            if self._closes_abbreviation(sentence, spans[stop], following):
                sentence[-1] = (sentence[-1][0], spans[stop][1])
                ends = self._vocabulary.opens_sentence(self._form(sentence[-1]), following)
            else:
                ends = self._ends_sentence(sentence, spans[stop], following, taken > stop + 1)
                sentence.append(spans[stop])
            sentence += spans[stop + 1 : taken]
            if ends:
                yield sentence
                sentence = []
        sentence += spans[taken:]
        if sentence:
            yield sentence

    def _form(self, span: Span) -> str:
        return nfc(self._text[span[0] : span[1]])

    def _tokens(self, start: int, end: int) -> tuple[list[Span], list[int]]:
        """Return the tokens, and the indexes of those that may end a sentence."""
        spans: list[Span] = []
        stops: list[int] = []
        for match in _TOKEN.finditer(self._text, start, end):
            kind = match.lastgroup
            if kind is None:
                spans.append(match.span())
            elif kind == "word":
                self._add_word(spans, *match.span())
            elif kind != "end":
                if kind == "stop":
                    stops.append(len(spans))
                spans.append(match.span())
        return spans, stops

    def _add_word(self, spans: list[Span], start: int, end: int) -> None:
        word = self._text[start:end]
        if "'" not in word and "’" not in word:
            spans.append((start, end))
            return
        cuts = [start + cut for cut in self._vocabulary.cuts(word)]
        spans += pairwise([start, *cuts, end])

    def _after_closers(self, spans: list[Span], index: int) -> int:
        while index < len(spans) and _CLOSER.match(self._text, spans[index][0]):
            index += 1
        return index

    def _closes_abbreviation(self, before: list[Span], stop: Span, following: str) -> bool:
        if not before or before[-1][1] != stop[0] or self._form(stop) != ".":
            return False
        if not self._has_capitals:
            following = following.upper()
        return self._vocabulary.is_abbreviation(self._form(before[-1]), following)

    def _ends_sentence(self, before: list[Span], stop: Span, following: str, closed: bool) -> bool:
        if not before or following == "." or following in COMMAS or following in _CLAUSE_ENDS:
            return False
        after_number = self._form(before[-1]).replace(".", "").isdigit()
        is_full_stop = self._form(stop) == "."
        if is_full_stop and after_number and len(before) == 1:
            return False  # the number of a list item or a section
        if starts_lower(following) and self._has_capitals:
            return is_full_stop and not closed and not after_number
        return True


def within_limit(text: str, spans: list[Span]) -> Iterator[list[Span]]:
    """Cut an overlong sentence after the strongest punctuation in the later half of each piece."""
    start = 0
    while len(spans) - start > MAX_SENTENCE_TOKENS:
        latest_first = range(start + MAX_SENTENCE_TOKENS - 1, start + MAX_SENTENCE_TOKENS // 2, -1)
        last = max(latest_first, key=lambda index: _pause(text[slice(*spans[index])]))
        yield spans[start : last + 1]
        start = last + 1
    yield spans[start:]


def _pause(token: str) -> int:
    """Rank a token as a place to cut after."""
    if token in _CLAUSE_ENDS or token[0] in ".!?…":
        return 3
    if token in COMMAS:
        return 2
    return int(token in _DASHES_AND_BRACKETS)
