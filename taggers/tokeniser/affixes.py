"""Rules that carry the clitics of known multiword tokens over to new ones. All text is folded."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import permutations
from typing import NamedTuple

from taggers.tokeniser.characters import nfc

# Stands between the words of a token. No word holds one.
BETWEEN = "\t"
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
    def between(cls, token: str, words: str, uses: Counter[str]) -> "Rule | None":
        """None if the two have too little in common. `uses` counts the tokens that hold a word.

        The stem comes from the word that is least like a clitic.
        """
        each = words.split(BETWEEN)
        host = min(range(len(each)), key=lambda i: (uses[each[i]], "'" in each[i], -len(each[i])))
        first = sum(len(word) + 1 for word in each[:host])
        accent = min(marks(token) - marks(words), default="")
        bare = _without(accent, token)
        matcher = SequenceMatcher(None, bare, words, autojunk=False)
        match = matcher.find_longest_match(0, len(bare), first, first + len(each[host]))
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
        fits = not self.accent or (bare != stem and len(bare) == len(stem))
        return self.before + bare + self.after if fits else ""

    def host(self, words: str) -> str:
        """The one among the words that holds the stem."""
        return words.split(BETWEEN)[self.before.count(BETWEEN)]

    @property
    def splits_at_apostrophe(self) -> bool:
        """Such a rule is trusted from one example, as a known clitic is."""
        is_plain = (self.before + self.after).replace(BETWEEN, "") == self.head + self.tail
        return is_plain and (self.head.endswith("'") or "'" in self.tail[:2])


def rules_of(seen: dict[str, str]) -> list[Rule]:
    """The rules that the examples show, and variants of the commonest for what they may lack."""
    uses = Counter(word for words in seen.values() for word in words.split(BETWEEN))
    found = (Rule.between(t, words, uses) for t, words in seen.items() if len(t) <= _LONGEST_TOKEN)
    counts = Counter(filter(None, found))
    endings = Counter((r.tail, r.after) for r in counts.elements() if _is_clitic_ending(r))
    common = [ending for ending, _ in endings.most_common(_MOST_VARIED)]
    if any(after.count(BETWEEN) > 1 for _, after in endings):
        single = [(tail, after) for tail, after in common if after.count(BETWEEN) == 1]
        common += [(a + c, b + d) for (a, b), (c, d) in permutations(single, 2)]
    accents = {"", *(rule.accent for rule in counts if _is_clitic_ending(rule))}
    variants = {Rule("", tail, "", after, mark) for tail, after in common for mark in accents}
    return sorted({*counts, *variants})


def _is_clitic_ending(rule: Rule) -> bool:
    is_whole_words = rule.after.startswith(BETWEEN) and rule.after.replace(BETWEEN, "") == rule.tail
    return is_whole_words and not rule.head and not rule.before


def marks(text: str) -> set[str]:
    return set(filter(unicodedata.combining, unicodedata.normalize("NFD", text)))


def _without(accent: str, text: str) -> str:
    return nfc(unicodedata.normalize("NFD", text).replace(accent, "")) if accent else text


class RuleIndex:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_tail: dict[str, dict[str, list[Rule]]] = {}
        for rule in rules:
            self._by_tail.setdefault(rule.tail, {}).setdefault(rule.head, []).append(rule)
        heads = (head for by_head in self._by_tail.values() for head in by_head)
        self._longest_head = max(map(len, heads), default=0)
        self._longest_tail = max(map(len, self._by_tail), default=0)

    def fitting(self, token: str) -> Iterator[Rule]:
        """The rules whose head and tail the token has."""
        if len(token) > _LONGEST_TOKEN or " " in token:
            return
        room = len(token) - _SHORTEST_STEM
        for tail in range(min(self._longest_tail, room) + 1):
            if by_head := self._by_tail.get(token[len(token) - tail :]):
                for head in range(min(self._longest_head, room - tail) + 1):
                    yield from by_head.get(token[:head], ())
