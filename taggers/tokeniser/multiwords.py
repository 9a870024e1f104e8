"""Tokens that stand for several words: `del` for `de el`, `dámelo` for `da me lo`."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import accumulate, pairwise, permutations, starmap
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Ints
from taggers.hashing import Pieces
from taggers.model_file import Contents, Stored, damaged
from taggers.tokeniser.characters import fold, nfc
from taggers.tokeniser.corrector import SETTLED, Corrector, Features, Lesson, Questions
from taggers.tokeniser.gold import Part
from taggers.tokeniser.lexicon import PART, TOKEN, WORD_CLASS, Lexicon
from taggers.tokeniser.storing import (
    restore_integers,
    restore_strings,
    store_integers,
    store_strings,
)
from taggers.tokeniser.tokens import Around, Tokens

# Stands between the words of a token. No word holds one.
_BETWEEN = "\t"
_SHORTEST_STEM = 2
# A longer token is an address or noise.
_LONGEST_TOKEN = 50
# This many endings are also tried in pairs, and with and without the loss of an accent.
_MOST_VARIED = 15


class Rule(NamedTuple):
    """A token `head + stem + tail` stands for the words `before + stem + after`."""

    head: str
    tail: str
    before: str
    after: str
    accent: str  # A mark that the stem loses.

    @classmethod
    def between(cls, token: str, words: str) -> "Rule | None":
        """The rule that keeps the longest stem, or None if the two have too little in common."""
        accents = _marks(token) - _marks(words)
        accent = min(accents, default="")
        bare = _without(accent, token)
        match = SequenceMatcher(None, bare, words, autojunk=False).find_longest_match()
        if match.size < _SHORTEST_STEM or len(bare) != len(token):
            return None
        start, end = match.a, match.a + match.size
        accent = accent if bare[start:end] != token[start:end] else ""
        return cls(
            token[:start], token[end:], words[: match.b], words[match.b + match.size :], accent
        )

    def words(self, token: str) -> str:
        """For a token with this head and tail; "" if it lacks the accent."""
        stem = token[len(self.head) : len(token) - len(self.tail)]
        bare = _without(self.accent, stem)
        return "" if self.accent and bare == stem else self.before + bare + self.after

    def host(self, words: str) -> str:
        """The one among the words that holds the stem."""
        return words.split(_BETWEEN)[self.before.count(_BETWEEN)]

    @property
    def splits_at_apostrophe(self) -> bool:
        """Such a rule is trusted from one example, as a known clitic is."""
        is_plain = (self.before + self.after).replace(_BETWEEN, "") == self.head + self.tail
        return is_plain and (self.head.endswith("'") or "'" in self.tail[:2])


def _rules_of(seen: dict[str, str]) -> list[Rule]:
    """The rules that the examples show, and variants of the commonest for what they may lack."""
    short = (pair for pair in seen.items() if len(pair[0]) <= _LONGEST_TOKEN)
    counts = Counter(filter(None, starmap(Rule.between, short)))
    endings = Counter((r.tail, r.after) for r in counts.elements() if _is_clitic_ending(r))
    common = [ending for ending, _ in endings.most_common(_MOST_VARIED)]
    if any(after.count(_BETWEEN) > 1 for _, after in endings):
        single = [(tail, after) for tail, after in common if after.count(_BETWEEN) == 1]
        common += [(a + c, b + d) for (a, b), (c, d) in permutations(single, 2)]
    accents = {"", *(rule.accent for rule in counts if _is_clitic_ending(rule))}
    variants = {Rule("", tail, "", after, mark) for tail, after in common for mark in accents}
    return sorted({*counts, *variants})


def _is_clitic_ending(rule: Rule) -> bool:
    is_whole_words = (
        rule.after.startswith(_BETWEEN) and rule.after.replace(_BETWEEN, "") == rule.tail
    )
    return is_whole_words and not rule.head and not rule.before


def _marks(text: str) -> set[str]:
    return set(filter(unicodedata.combining, unicodedata.normalize("NFD", text)))


def _without(accent: str, text: str) -> str:
    return nfc(unicodedata.normalize("NFD", text).replace(accent, "")) if accent else text


class _Option(NamedTuple):
    token: str
    rule: Rule
    words: str


class Multiwords:
    """All strings are folded."""

    def __init__(
        self,
        seen: dict[str, str],
        usual: set[str],
        rules: list[Rule],
        in_context: Corrector,
        by_rule: Corrector,
    ) -> None:
        self._seen = seen  # The commonest words of each token that has stood for several.
        self._usual = usual  # Those tokens that do so more often than not.
        self._rules = rules
        self._in_context, self._by_rule = in_context, by_rule

    @classmethod
    def learn(
        cls, examples: Iterable[tuple[str, Sequence[str]]], lexicon: Lexicon, parts: Sequence[Part]
    ) -> "Multiwords":
        """`examples` are all multiword tokens of the gold data, with their words."""
        counts = Counter((fold(token), _folded(words)) for token, words in examples)
        seen = {token: words for (token, words), _ in reversed(counts.most_common())}
        totals: Counter[str] = Counter()
        for (token, _), count in counts.items():
            totals[token] += count
        occurrences = lexicon.facts(list(seen))[:, TOKEN].tolist()
        usual = {
            token for token, n in zip(seen, occurrences, strict=True) if 2 * totals[token] >= n
        }
        model = cls(seen, usual, _rules_of(seen), Corrector.idle(), Corrector.idle())
        if seen:
            model._in_context = Corrector.learn([model._context_lesson(part) for part in parts])
            model._by_rule = Corrector.learn([model._rule_lesson(part) for part in parts], 0)
        return model

    def expand(self, tokens: Tokens, lexicon: Lexicon) -> dict[int, list[str]]:
        """The words of each multiword token, by its index."""
        if not self._seen:
            return {}
        folded = list(map(fold, tokens.distinct))
        options = self._options(folded, lexicon)
        scores = self._by_rule.scores(_rule_questions(options, lexicon))
        best_last = np.argsort(scores, kind="stable")[np.count_nonzero(scores <= 0) :]
        guessed = {options[i].token: options[i].words for i in best_last.tolist()}
        expands = self._in_context.answers(self._context_questions(tokens, folded, lexicon))
        expands |= np.array([form in guessed for form in folded], bool)[tokens.ids]
        places = np.flatnonzero(expands)
        ids = tokens.ids[places].tolist()
        words = {
            i: _respelled(tokens.distinct[i], guessed.get(folded[i]) or self._seen[folded[i]])
            for i in set(ids)
        }
        return {place: words[i] for place, i in zip(places.tolist(), ids, strict=True)}

    def _context_questions(self, tokens: Tokens, folded: list[str], lexicon: Lexicon) -> Questions:
        """[N] whether a token that has stood for several words does so here."""
        seen = np.array([form in self._seen for form in folded], bool)[tokens.ids]
        usual = np.array([form in self._usual for form in folded], bool)[tokens.ids]
        kinds = np.where(seen, SETTLED + 1, SETTLED)
        return Questions(kinds, usual, partial(_context_features, tokens, lexicon))

    def _context_lesson(self, part: Part) -> Lesson:
        right = np.zeros(len(part.tokens), bool)
        right[list(part.words)] = True
        folded = list(map(fold, part.tokens.distinct))
        return self._context_questions(part.tokens, folded, part.lexicon), right

    def _rule_lesson(self, part: Part) -> Lesson:
        options = self._options(list(map(fold, part.tokens.distinct)), part.lexicon)
        gold = {(fold(part.tokens.forms[i]), _folded(words)) for i, words in part.words.items()}
        right = np.array([(option.token, option.words) in gold for option in options], bool)
        return _rule_questions(options, part.lexicon), right

    def _options(self, folded: list[str], lexicon: Lexicon) -> list[_Option]:
        """What the rules make of those tokens that the lexicon lacks."""
        known = lexicon.has(folded).tolist()
        unknown = (form for form, is_known in zip(folded, known, strict=True) if not is_known)
        return [
            _Option(token, rule, words)
            for token in dict.fromkeys(unknown)
            if len(token) <= _LONGEST_TOKEN and " " not in token
            for rule in self._rules_for(token)
            if (words := rule.words(token))
        ]

    def _rules_for(self, token: str) -> Iterable[Rule]:
        tails, longest_head, longest_tail = self._affixes
        room = len(token) - _SHORTEST_STEM
        for tail in range(min(longest_tail, room) + 1):
            if heads := tails.get(token[len(token) - tail :]):
                for head in range(min(longest_head, room - tail) + 1):
                    yield from heads.get(token[:head], ())

    @cached_property
    def _affixes(self) -> tuple[Mapping[str, Mapping[str, list[Rule]]], int, int]:
        """The rules by tail and head, and the lengths of the longest head and tail."""
        tails: dict[str, dict[str, list[Rule]]] = defaultdict(lambda: defaultdict(list))
        for rule in self._rules:
            tails[rule.tail][rule.head].append(rule)
        longest_head = max((len(rule.head) for rule in self._rules), default=0)
        return tails, longest_head, max(map(len, tails), default=0)

    def contents(self, name: str) -> Contents:
        usual = np.array([token in self._usual for token in self._seen], np.int64)
        return (
            store_strings(f"{name}.seen", [each for pair in self._seen.items() for each in pair])
            | store_integers(f"{name}.usual", usual)
            | store_strings(f"{name}.rules", [each for rule in self._rules for each in rule])
            | self._in_context.contents(f"{name}.in_context")
            | self._by_rule.contents(f"{name}.by_rule")
        )

    @classmethod
    def restore(cls, stored: Stored, name: str) -> "Multiwords":
        pairs, size = restore_strings(stored, f"{name}.seen", 2), len(Rule._fields)
        usual = restore_integers(stored, f"{name}.usual", len(pairs) // 2, below=2).tolist()
        fields = restore_strings(stored, f"{name}.rules", size)
        rules = [Rule(*fields[start : start + size]) for start in range(0, len(fields), size)]
        if not all(map(_are_words, [*pairs[1::2], *(f"{r.before}x{r.after}" for r in rules)])):
            raise damaged(f"{name} holds a token that is not made of words")
        return cls(
            dict(zip(pairs[::2], pairs[1::2], strict=True)),
            {token for token, is_usual in zip(pairs[::2], usual, strict=True) if is_usual},
            rules,
            Corrector.restore(stored, f"{name}.in_context"),
            Corrector.restore(stored, f"{name}.by_rule"),
        )


def _folded(words: Sequence[str]) -> str:
    return fold(_BETWEEN.join(words))


def _are_words(words: str) -> bool:
    """Whether these are two or more words that a line of CoNLL-U can hold."""
    each = words.split(_BETWEEN)
    return len(each) > 1 and all(map(str.strip, each)) and not {"\n", "\r"} & set(words)


def _respelled(token: str, folded_words: str) -> list[str]:
    """The words with the capitals and apostrophes of the token."""
    words = folded_words.split(_BETWEEN)
    if "".join(words) == fold(token):
        return [token[a:b] for a, b in pairwise(accumulate(map(len, words), initial=0))]
    words = [word.upper().lower() if word.endswith("σ") else word for word in words]
    if token.isupper() and len(token) > 1:
        return [word.upper() for word in words]
    first = token[0] if fold(token[0]) == words[0][0] else words[0][0].upper()
    return [first + words[0][1:], *words[1:]] if token[0].isupper() else words


def _context_features(tokens: Tokens, lexicon: Lexicon, places: Ints) -> Features:
    at = Around(tokens, places, lexicon)
    views = (at.word[-1], at.word[1], at.role[-1], at.role[1], at.role[-2], at.role[2])
    return [
        (at.word[0],),
        *((at.word[0], view) for view in (*views, at.shape[0], at.ending[-1], at.ending[1])),
        (at.word[0], at.role[-1], at.role[1]),
        (at.word[0], at.role[-2], at.role[-1]),
    ]


def _rule_questions(options: list[_Option], lexicon: Lexicon) -> Questions:
    """[R] whether each option gives the words of its token."""
    trusted: Bools = np.array([option.rule.splits_at_apostrophe for option in options], bool)
    kinds = np.full(len(options), SETTLED + 1)
    return Questions(kinds, trusted, partial(_rule_features, options, lexicon))


def _rule_features(options: list[_Option], lexicon: Lexicon, asked: Ints) -> Features:
    chosen = [options[i] for i in asked.tolist()]
    hosts = [option.rule.host(option.words) for option in chosen]
    host, facts = Pieces(hosts), lexicon.facts(hosts)
    before = Pieces([option.rule.before for option in chosen]).whole
    after = Pieces([option.rule.after for option in chosen]).whole
    accented = np.array([bool(_marks(each)) for each in hosts], bool)
    loses_accent = np.array([bool(option.rule.accent) for option in chosen], bool)
    starts, ends = host.prefixes(np.arange(1, 4)).T, host.suffixes(np.arange(1, 5)).T
    known, word_class = lexicon.has(hosts), facts[:, WORD_CLASS]
    sides = before != 0, after != 0
    return [
        (before, after, loses_accent),
        (before, after, known),
        (before, after, word_class),
        (before, known),
        (after, known),
        (*sides, word_class),
        (*sides, known, np.minimum(host.lengths, 7)),
        (*sides, facts[:, PART] > 0),
        (*sides, accented, loses_accent),
        (*sides, word_class, ends[0]),
        *((before, start) for start in starts),
        *((after, end) for end in ends),
        *((*sides, end) for end in ends),
        *((*sides, start) for start in starts[1:]),
    ]
