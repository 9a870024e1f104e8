"""What the lemmatiser remembers, and the lemmas that this suggests for a form with a tag."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints
from taggers.hashing import combine
from taggers.lemma_rules import Cased, Rules
from taggers.lexicon import Entries
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Spelling

# Endings are compared among words of the same tag, and for rare tags among those of its class.
_TAG_ENDINGS = np.arange(11)
_CLASS_ENDINGS = np.arange(6)
_WORD_LEVELS = 4
# A word that was seen this often with its tag gets no lemmas from other words.
_WELL_KNOWN = 3
# Rules with less of the vote are not tried.
_LEAST_VOTE = 0.01
# The first rule of every lemmatiser leaves a form as it is, so that there is always a lemma.
KEEPING_RULE = 0
# Lemmas of one query are told apart by this many bits of their hash.
_LEMMA_BITS = 36


class Examples(NamedTuple):
    """Form `words[i]` with `labels[i]` (or UNKNOWN) followed `rule_ids[i]`, `counts[i]` times."""

    words: Ints
    labels: Ints
    rule_ids: Ints
    counts: Ints


class Options(NamedTuple):
    """R lemmas for Q queries, by query. Every query has at least one."""

    queries: Ints  # [R]
    rule_ids: Ints  # [R] a rule that gives the lemma
    hashes: Hashes  # [R] of the lemma
    features: Floats  # [R, D]
    attested: Bools  # [R] whether the form was seen with this tag and lemma


class _Votes(NamedTuple):
    queries: Ints
    rule_ids: Ints
    columns: Ints  # 0 by the tag's endings, 1 by the class's, then one for each word level
    sizes: Floats


def _keys(spelling: Spelling, words: Ints, labels: Ints, tagset: Tagset) -> list[Hashes]:
    """What Q pairs share with others: endings by tag, endings by class, and the word itself."""
    classes = np.append(tagset.classes, UNKNOWN)[labels]
    capital, folded = spelling.capitalised[words], spelling.folded[words]
    endings = spelling.pieces.suffixes(_TAG_ENDINGS)[words]
    by_tag = combine(0, labels, capital)[:, None] + _TAG_ENDINGS.astype(np.uint64)
    by_class = combine(1, classes, capital)[:, None] + _CLASS_ENDINGS.astype(np.uint64)
    by_word = [
        combine(2, spelling.exact[words], labels),
        combine(3, folded, labels),
        combine(4, folded, classes),
        combine(5, folded),
    ]
    return [
        combine(6, by_tag, endings),
        combine(7, by_class, endings[:, : len(_CLASS_ENDINGS)]),
        np.stack(by_word, axis=1),
    ]


class Memory:
    """The rules that examples followed, under every key, and the lemmas [E] that they have."""

    def __init__(
        self, spelling: Spelling, seen: Examples, lemmas: Hashes, rules: Rules, tagset: Tagset
    ) -> None:
        self._rules, self._tagset = rules, tagset
        by_tag, by_class, by_word = _keys(spelling, seen.words, seen.labels, tagset)
        cut = rules.old_end.lengths[seen.rule_ids]
        self._tables = []
        for keys in (by_tag, by_class):
            # A rule is evidence only for endings that hold all that it replaces.
            rows, lengths = np.nonzero(np.arange(keys.shape[1]) >= cut[:, None])
            once = np.ones(len(rows), np.int64)
            self._tables.append(Entries(keys[rows, lengths], seen.rule_ids[rows], once))
        repeated = (np.repeat(column, _WORD_LEVELS) for column in (seen.rule_ids, seen.counts))
        self._tables.append(Entries(by_word.ravel(), *repeated))
        keys = self._lemma_keys(lemmas, seen.labels).ravel()
        self._lemmas = Entries(keys, np.zeros(len(keys), np.int64), np.ones(len(keys), np.int64))

    def _lemma_keys(self, lemmas: Hashes, labels: Ints) -> Hashes:
        classes = np.append(self._tagset.classes, UNKNOWN)[labels]
        return np.stack([combine(0, lemmas), combine(1, lemmas, classes)], axis=1)

    def options(self, spelling: Spelling, forms: Cased, words: Ints, labels: Ints) -> Options:
        """For Q queries, each a form of `spelling` and `forms` alike, and a label."""
        votes = self._votes(spelling, words, labels)
        fits, hashes = self._rules.attempt(forms, words[votes.queries], votes.rule_ids)
        fits |= votes.rule_ids == KEEPING_RULE
        votes, hashes = _Votes._make(column[fits] for column in votes), hashes[fits]
        short = (combine(0, hashes) >> np.uint64(64 - _LEMMA_BITS)).astype(np.int64)
        options, places = np.unique(votes.queries << _LEMMA_BITS | short, return_inverse=True)
        a_vote = np.empty(len(options), np.int64)
        a_vote[places] = np.arange(len(places))
        queries, hashes = votes.queries[a_vote], hashes[a_vote]

        width = 2 + _WORD_LEVELS
        shares = np.bincount(places * width + votes.columns, votes.sizes, len(options) * width)
        *by_ending, by_word = np.split(shares.reshape(-1, width).T, [1, 2])
        by_tag, by_class = (
            vote / (np.bincount(queries, vote)[queries] + _LEAST_VOTE) for (vote,) in by_ending
        )
        keys = self._lemma_keys(hashes, labels[queries])
        known, known_in_class = self._lemmas.total[self._lemmas.index.find(keys)].T
        features = [
            np.ones(len(options)),
            np.log(by_tag + _LEAST_VOTE),
            np.log(by_class + _LEAST_VOTE),
            by_tag,
            *by_word,
            known > 0,
            known_in_class > 0,
            np.log1p(known),
            combine(0, hashes) == spelling.exact[words[queries]],
        ]
        rule_ids = votes.rule_ids[a_vote]
        return Options(queries, rule_ids, hashes, np.stack(features, axis=1), by_word[0] > 0)

    def _votes(self, spelling: Spelling, words: Ints, labels: Ints) -> _Votes:
        """Each query also has an empty vote for the keeping rule."""
        keys = _keys(spelling, words, labels, self._tagset)
        found = [table.index.find(k) for table, k in zip(self._tables, keys, strict=True)]
        uncertain = self._tables[2].total[found[2][:, :1]] < _WELL_KNOWN
        none = np.zeros(len(words), np.int64)
        groups = [(np.arange(len(words)), none + KEEPING_RULE, none, np.zeros(len(words)))]
        for kind, (table, entries) in enumerate(zip(self._tables, found, strict=True)):
            total = table.total[entries]
            trust = total / np.maximum(total + table.variety[entries], 1)
            if kind < 2:  # Witten-Bell: an ending gets what all longer ones leave
                trust[:, :-1] *= np.cumprod(1 - trust[:, :0:-1], axis=1)[:, ::-1]
                trust *= uncertain
            queries, levels = np.nonzero(trust >= _LEAST_VOTE)
            owners, places = table.of(entries[queries, levels])
            votes = (trust[queries, levels] / total[queries, levels])[owners] * table.counts[places]
            columns = kind + levels[owners] * (kind == 2)
            kept = (votes >= _LEAST_VOTE / 2) | (kind == 2)
            group = (queries[owners], table.labels[places], columns, votes)
            groups.append(tuple(column[kept] for column in group))
        return _Votes(*(np.concatenate(arrays) for arrays in zip(*groups, strict=True)))
