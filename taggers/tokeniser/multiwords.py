"""Tokens that stand for several words: `del` for `de el`, `dámelo` for `da me lo`."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Ints
from taggers.hashing import Pieces
from taggers.model_file import Contents, Stored, damaged
from taggers.tokeniser.affixes import BETWEEN, Rule, RuleIndex, marks, rules_of
from taggers.tokeniser.characters import fold
from taggers.tokeniser.corrector import SETTLED, Corrector, Features, Lesson, Questions
from taggers.tokeniser.gold import Gold, Part
from taggers.tokeniser.lexicon import PART, TOKEN, WORD_CLASS, Lexicon
from taggers.tokeniser.storing import (
    restore_integers,
    restore_strings,
    store_integers,
    store_strings,
)
from taggers.tokeniser.tokens import Around, Tokens

# The longer a clitic, the less likely that a word has its letters by chance.
_LONG_AFFIX = 4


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
    def learn(cls, gold: Gold) -> "Multiwords":
        counts = Counter((fold(token), _folded(words)) for token, words in gold.multiwords)
        seen = {token: words for (token, words), _ in reversed(counts.most_common())}
        totals: Counter[str] = Counter()
        for (token, _), count in counts.items():
            totals[token] += count
        occurrences = gold.lexicon.facts(list(seen))[:, TOKEN].tolist()
        usual = {
            token for token, n in zip(seen, occurrences, strict=True) if 2 * totals[token] >= n
        }
        model = cls(seen, usual, rules_of(seen), Corrector.idle(), Corrector.idle())
        if seen:
            parts = gold.any_parts()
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
            for rule in self._index.fitting(token)
            if (words := rule.words(token))
        ]

    @cached_property
    def _index(self) -> RuleIndex:
        return RuleIndex(self._rules)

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
    return fold(BETWEEN.join(words))


def _are_words(words: str) -> bool:
    """Whether these are two or more words that a line of CoNLL-U can hold."""
    each = words.split(BETWEEN)
    return len(each) > 1 and all(map(str.strip, each)) and not {"\n", "\r"} & set(words)


def _respelled(token: str, folded_words: str) -> list[str]:
    """The words with the capitals and apostrophes of the token."""
    words = folded_words.split(BETWEEN)
    if "".join(words) == fold(token):
        return [token[a:b] for a, b in pairwise(accumulate(map(len, words), initial=0))]
    words = [word[:-1] + "ς" if word.endswith("σ") else word for word in words]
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
    nearest = Pieces([BETWEEN.join(o.rule.after.split(BETWEEN)[:2]) for o in chosen]).whole
    accented = np.array([bool(marks(each)) for each in hosts], bool)
    loses_accent = np.array([bool(option.rule.accent) for option in chosen], bool)
    starts, ends = host.prefixes(np.arange(1, 4)).T, host.suffixes(np.arange(1, 5)).T
    known, word_class = lexicon.has(hosts), facts[:, WORD_CLASS]
    sides = before != 0, after != 0
    affixed = np.array([min(len(o.rule.head + o.rule.tail), _LONG_AFFIX) for o in chosen])
    return [
        (before, after, loses_accent),
        (before, after, known),
        (before, after, word_class),
        (before, known),
        (after, known),
        (*sides, word_class),
        (*sides, affixed),
        (*sides, affixed, known),
        (*sides, affixed, ends[0]),
        (*sides, known, np.minimum(host.lengths, 7)),
        (*sides, facts[:, PART] > 0),
        (*sides, accented, loses_accent),
        (*sides, word_class, ends[0]),
        *((before, start) for start in starts),
        *((after, end) for end in ends),
        *((*sides, end) for end in ends),
        *((nearest, end) for end in ends[:3]),
        *((*sides, start) for start in starts[1:]),
    ]
