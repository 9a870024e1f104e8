"""Lemmas from a lexicon, and for other words from the edit rules of words that end alike."""

from typing import NamedTuple

import numpy as np

from taggers import choice
from taggers.arrays import (
    Bools,
    Floats,
    Hashes,
    Ints,
    Objects,
    bounds_of,
    intern,
    run_bounds,
    unique,
)
from taggers.course import Checked
from taggers.hashing import combine
from taggers.lemma_memory import Examples, Memory
from taggers.lemma_rules import CASINGS, KEEP, Cased, Rule, Rules, find_rule
from taggers.model_file import Contents, Stored, damaged
from taggers.progress import Progress
from taggers.shortlist import shortlist
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Spelling
from taggers.word_list import Listed

# As many as the CRF's lexicon has, so that both meet unknown words about as often as tagging will.
_FOLDS = 5
# Weights on the columns of `Options.features`, near those that treebanks give. They are what a
# handful of examples starts from.
_PRIOR = np.array([1.5, 0.5, 0.3, 1.2, 2.5, 2.0, 0.5, 1.0, 1.0, 1.5, 0.3, 0.3])
# A word list adds two: it has the lemma with this tag, and with a tag of this class.
_PRIOR_WITH_LIST = np.append(_PRIOR, [4.0, 4.0])
_STIFFNESS = 1.0


class Lemmas(NamedTuple):
    """The two likeliest lemmas for each of Q pairs of a form and a tag."""

    hashes: Hashes  # [Q, 2] as `Pieces` gives them
    probabilities: Floats  # [Q, 2] 0 where there is no second lemma
    attested: Bools  # [Q, 2] whether the form was seen with this tag and lemma
    rule_ids: Ints  # [Q, 2]
    words: Ints  # [Q]
    forms: Cased
    rules: Rules

    def spell(self, rows: Ints, ranks: Ints) -> Objects:
        return self.rules.spell(self.forms, self.words[rows], self.rule_ids[rows, ranks])


class Lemmatiser:
    def __init__(
        self, forms: list[str], rules: Rules, seen: Examples, weights: Floats, tagset: Tagset
    ) -> None:
        self._forms, self._rules, self._seen, self._weights = forms, rules, seen, weights
        _, lemmas = rules.attempt(Cased(forms), seen.words, seen.rule_ids)
        self._memory = Memory(Spelling(forms), seen, lemmas, rules, tagset)

    def lemmatise(
        self, spelling: Spelling, words: Ints, tags: Ints, listed: Listed | None
    ) -> Lemmas:
        """Lemmas for the forms `words` [Q] of the spelling, if they have these `tags` [Q]."""
        forms = Cased(spelling.forms)
        pairs, places = unique(tags * forms.count + words)
        queries = pairs % forms.count, pairs // forms.count
        options = self._memory.options(spelling, forms, *queries, listed)
        chances = choice.probabilities(options.features, options.queries, self._weights)
        # What was checked for this very form and tag comes first, whatever other words suggest.
        ranks, bounds = (chances + options.attested), run_bounds(options.queries)
        never, nothing = np.full(len(pairs), np.inf), np.zeros(len(ranks), bool)
        order, counts = shortlist(bounds[:-1], bounds[1:], ranks, nothing, never, 2)
        exists = np.arange(2) < counts[places, None]
        best = order[bounds_of(counts)[places, None] + exists * np.arange(2)]
        return Lemmas(
            options.hashes[best],
            chances[best] * exists,
            options.attested[best] & exists,
            options.rule_ids[best],
            words,
            forms,
            options.rules,
        )

    def contents(self) -> Contents:
        return {
            "lemmas.forms": self._forms,
            "lemmas.rules": [field for rule in self._rules.rules for field in rule],
            "lemmas.weights": self._weights,
            **{f"lemmas.{name}": column for name, column in self._seen._asdict().items()},
        }

    @classmethod
    def restore(cls, stored: Stored, tagset: Tagset, *, with_list: bool) -> "Lemmatiser | None":
        if "lemmas.forms" not in stored:
            return None
        forms, fields = stored.strings("lemmas.forms"), stored.strings("lemmas.rules")
        width = len(Rule._fields)
        if (
            len(fields) % width
            or tuple(fields[:width]) != KEEP
            or not CASINGS.keys() >= set(fields[::width])
        ):
            raise damaged("lemmas.rules does not hold rules")
        rules = [Rule(*fields[i : i + width]) for i in range(0, len(fields), width)]
        words = stored.integers("lemmas.words", len(forms))
        seen = Examples(
            words,
            stored.integers("lemmas.labels", len(tagset.labels), len(words), least=UNKNOWN),
            stored.integers("lemmas.rule_ids", len(rules), len(words)),
            stored.integers("lemmas.counts", 2**40, len(words), least=1),
        )
        weights = stored.floats("lemmas.weights", len(_PRIOR_WITH_LIST if with_list else _PRIOR))
        return cls(forms, Rules(rules), seen, weights, tagset)


def train_lemmatiser(
    checked: Checked, old: Lemmatiser | None, progress: Progress
) -> Lemmatiser | None:
    """None if no lemma is known. An `old` lemmatiser lends its weights."""
    text, tagset = checked.text, checked.tagset
    places = np.flatnonzero(np.array(list(map(bool, checked.lemmas)))[checked.lemma_ids])
    if not len(places):
        return None
    columns = text.words[places], checked.labels[places], checked.lemma_ids[places]
    _, firsts, examples = np.unique(combine(0, *columns), return_index=True, return_inverse=True)
    words, labels, lemma_ids = (column[firsts] for column in columns)
    used, words = np.unique(words, return_inverse=True)
    forms = text.spelling.of(used).forms
    pairs = zip(words.tolist(), lemma_ids.tolist(), strict=True)
    found, rule_ids = intern([KEEP, *(find_rule(forms[w], checked.lemmas[x]) for w, x in pairs)])
    seen, rules = Examples(words, labels, rule_ids[1:], np.bincount(examples)), Rules(found)
    weights = old._weights if old else _fit_weights(forms, rules, seen, examples, checked, progress)
    return Lemmatiser(forms, rules, seen, weights, tagset)


def _fit_weights(
    forms: list[str], rules: Rules, seen: Examples, text: Ints, checked: Checked, progress: Progress
) -> Floats:
    """Weigh the evidence by how it does on each stretch of the text, given the other stretches.

    `text` [N] holds each word's place among the examples.
    """
    spelling, cased, word_list = Spelling(forms), Cased(forms), checked.word_list
    listed = word_list.find(spelling) if word_list else None
    _, lemmas = rules.attempt(cased, seen.words, seen.rule_ids)
    features, groups, right = [], [], []
    for fold, stretch in enumerate(np.array_split(text, _FOLDS)):
        inside = np.bincount(stretch, minlength=len(seen.counts))
        left = seen.counts > inside
        rest = Examples(*(column[left] for column in seen._replace(counts=seen.counts - inside)))
        asked = np.flatnonzero((inside > 0) & (seen.labels != UNKNOWN))
        memory = Memory(spelling, rest, lemmas[left], rules, checked.tagset)
        options = memory.options(spelling, cased, seen.words[asked], seen.labels[asked], listed)
        features.append(options.features)
        groups.append(options.queries + fold * len(seen.counts))
        right.append(options.hashes == lemmas[asked[options.queries]])
        progress((fold + 1) / (_FOLDS + 1))
    cases = np.concatenate(features), np.concatenate(groups), np.concatenate(right)
    prior = choice.Fitted.near(_PRIOR_WITH_LIST if word_list else _PRIOR, _STIFFNESS)
    return choice.fit(*cases, prior).weights
