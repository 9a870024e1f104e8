"""Tagging with a trained CRF."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Ints, intern
from taggers.crf import kernels
from taggers.crf.features import context_features, describe
from taggers.crf.kernels import Words
from taggers.crf.pruning import MOST_CANDIDATES, admit, prune, select
from taggers.crf.weights import Table, Units
from taggers.lexicon import Lexicon
from taggers.member import Beliefs
from taggers.model_file import Contents, Stored
from taggers.tagset import Tagset
from taggers.text import Spelling, Text


class Sightings(NamedTuple):
    """Form `words[i]` was checked `counts[i]` times to have `labels[i]`."""

    forms: list[str]
    words: Ints
    labels: Ints
    counts: Ints


class Crf:
    def __init__(self, tagset: Tagset, seen: Sightings, pruner: Table, table: Table) -> None:
        self._tagset, self._seen, self._pruner, self._table = tagset, seen, pruner, table
        self._lexicon = Lexicon(Spelling(seen.forms), seen.words, seen.labels, seen.counts)
        # Good and Turing's estimate, kept away from 0 and 1.
        seen_once = int((np.bincount(seen.labels, seen.counts) == 1).sum())
        self._novelty = (seen_once + 1) / (int(seen.counts.sum()) + 2)

    def believe(self, text: Text, known: Sequence[str | None]) -> Beliefs:
        """The likely tags of each word, given the tags that are `known` [N]."""
        table, each = self._table, text.words
        forms = describe(text.spelling, self._lexicon, self._tagset)
        by_form, pruned, attested = prune(self._pruner, forms)
        by_form = by_form._replace(rows=table.rows(forms.features))
        scratch = table.units.scratch(int(np.diff(text.bounds).max(initial=0)), MOST_CANDIDATES)
        scores = np.zeros(by_form.candidates.shape, np.float32)
        kernels.add_scores(table.weights, by_form, scores, scratch)

        guesses, everywhere = by_form.candidates[:, 0], np.arange(len(each))
        context = context_features(text, forms, each, guesses, self._tagset, everywhere)
        no_hints = np.zeros((len(each), 2), np.int64)
        words = select(by_form, each)._replace(rows=table.rows(context), hint_spans=no_hints)
        scores = scores[each]
        self._clamp(words, scores, known)
        kernels.add_scores(table.weights, words, scores, scratch)
        kernels.decode(table.weights, words, text.bounds, scores, scratch)

        order = np.argsort(-scores, axis=1, kind="stable")
        return Beliefs(
            np.take_along_axis(words.candidates, order, axis=1).astype(np.int64),
            np.take_along_axis(scores, order, axis=1).astype(np.float64),
            attested[each[:, None], order],
            forms.frequency[each],
            forms.folded_frequency[each],
            self._novelty,
            pruned[each].astype(np.float64),
        )

    def _clamp(self, words: Words, scores: Floats, known: Sequence[str | None]) -> None:
        """Keep only the candidates that agree with what is known, with their `scores` [N, C]."""
        distinct, labels = intern(known)
        allowed = self._tagset.allowed_by(distinct)
        places = np.flatnonzero(allowed.sum(axis=1)[labels])
        clamped = select(words, places)
        fits = admit(clamped, labels[places], allowed)
        order = np.argsort(~fits, axis=1, kind="stable")
        words.candidates[places] = np.take_along_axis(clamped.candidates, order, axis=1)
        words.counts[places] = fits.sum(axis=1)
        scores[places] = np.take_along_axis(scores[places], order, axis=1)

    @property
    def forms(self) -> list[str]:
        return self._seen.forms

    def contents(self) -> Contents:
        return {
            "lexicon.forms": self._seen.forms,
            "lexicon.words": self._seen.words,
            "lexicon.labels": self._seen.labels,
            "lexicon.counts": self._seen.counts,
            **self._table.units.contents(),
            **self._pruner.contents("pruner"),
            **self._table.contents("crf"),
        }

    @classmethod
    def restore(cls, stored: Stored, tagset: Tagset) -> "Crf":
        forms = stored.strings("lexicon.forms")
        words = stored.integers("lexicon.words", len(forms))
        labels = stored.integers("lexicon.labels", len(tagset.labels), len(words))
        counts = stored.integers("lexicon.counts", 2**40, len(words), least=1)
        units = Units.restore(stored, len(tagset.tags))
        pruner, table = Table.restore(stored, "pruner", units), Table.restore(stored, "crf", units)
        return cls(tagset, Sightings(forms, words, labels, counts), pruner, table)
