"""Lemmas from a lexicon, and for other words from the edit rules of words that end alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers import choice
from taggers.arrays import Bools, Floats, Hashes, Ints, Objects, intern, run_bounds
from taggers.lemma_memory import Examples, Memory
from taggers.lemma_rules import CASINGS, KEEP, Cased, Rule, Rules, find_rule
from taggers.model_file import Contents, Stored, damaged
from taggers.progress import Progress
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Spelling, Text

# As many as the CRF's lexicon has, so that both meet unknown words about as often as tagging will.
_FOLDS = 5
# Weights on the columns of `Options.features`, near those that treebanks give. They are what a
# handful of examples starts from.
_PRIOR = np.array([1.5, 0.5, 0.3, 1.2, 2.5, 2.0, 0.5, 1.0, 1.0, 1.5, 0.3, 0.3])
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

    def lemmatise(self, spelling: Spelling, words: Ints, tags: Ints) -> Lemmas:
        """Lemmas for the forms `words` [Q] of the spelling, if they have these `tags` [Q]."""
        forms = Cased(spelling.forms)
        pairs, places = np.unique(tags * forms.count + words, return_inverse=True)
        options = self._memory.options(spelling, forms, pairs % forms.count, pairs // forms.count)
        chances = choice.probabilities(options.features, options.queries, self._weights)
        # What was checked for this very form and tag comes first, whatever other words suggest.
        order = np.lexsort((-chances, options.queries * 2 - options.attested))
        bounds = run_bounds(options.queries)
        wanted = bounds[places, None] + np.arange(2)
        exists = wanted < bounds[places + 1, None]
        best = order[wanted * exists]
        return Lemmas(
            options.hashes[best],
            chances[best] * exists,
            options.attested[best] & exists,
            options.rule_ids[best],
            words,
            forms,
            self._rules,
        )

    def contents(self) -> Contents:
        return {
            "lemmas.forms": self._forms,
            "lemmas.rules": [field for rule in self._rules.rules for field in rule],
            "lemmas.weights": self._weights,
            **{f"lemmas.{name}": column for name, column in self._seen._asdict().items()},
        }

    @classmethod
    def restore(cls, stored: Stored, tagset: Tagset) -> "Lemmatiser | None":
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
        return cls(forms, Rules(rules), seen, stored.floats("lemmas.weights", len(_PRIOR)), tagset)


def train_lemmatiser(
    text: Text, labels: Ints, lemmas: Sequence[str | None], tagset: Tagset, progress: Progress
) -> Lemmatiser | None:
    """Learn from the text's `labels` [N] and `lemmas` [N]; None if no lemma is known."""
    places = [i for i, lemma in enumerate(lemmas) if lemma]
    if not places:
        return None
    forms, words = intern(text.spelling.forms[word] for word in text.words[places].tolist())
    known = [lemma for lemma in lemmas if lemma]
    triples, examples = intern(zip(words.tolist(), labels[places].tolist(), known, strict=True))
    found, rule_ids = intern([KEEP, *(find_rule(forms[word], lemma) for word, _, lemma in triples)])
    columns = np.array([triple[:2] for triple in triples], np.int64)
    seen = Examples(columns[:, 0], columns[:, 1], rule_ids[1:], np.bincount(examples))
    rules = Rules(found)
    weights = _fit_weights(forms, rules, seen, examples, tagset, progress)
    return Lemmatiser(forms, rules, seen, weights, tagset)


def _fit_weights(
    forms: list[str], rules: Rules, seen: Examples, text: Ints, tagset: Tagset, progress: Progress
) -> Floats:
    """Weigh the evidence by how it does on each stretch of the text, given the other stretches.

    `text` [N] holds each word's place among the examples.
    """
    spelling, cased = Spelling(forms), Cased(forms)
    _, lemmas = rules.attempt(cased, seen.words, seen.rule_ids)
    features, groups, right = [], [], []
    for fold, stretch in enumerate(np.array_split(text, _FOLDS)):
        inside = np.bincount(stretch, minlength=len(seen.counts))
        left = seen.counts > inside
        rest = Examples(*(column[left] for column in seen._replace(counts=seen.counts - inside)))
        asked = np.flatnonzero((inside > 0) & (seen.labels != UNKNOWN))
        memory = Memory(spelling, rest, lemmas[left], rules, tagset)
        options = memory.options(spelling, cased, seen.words[asked], seen.labels[asked])
        features.append(options.features)
        groups.append(options.queries + fold * len(seen.counts))
        right.append(options.hashes == lemmas[asked[options.queries]])
        progress((fold + 1) / (_FOLDS + 1))
    return choice.fit(
        np.concatenate(features), np.concatenate(groups), np.concatenate(right), _PRIOR, _STIFFNESS
    )
