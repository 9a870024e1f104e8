"""What the lemmatiser remembers, and the lemmas that this suggests for a form with a tag."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints, expand, intern, run_bounds
from taggers.compiling import compiled
from taggers.hashing import combine
from taggers.lemma_rules import Cased, Rules, find_rule
from taggers.lexicon import Entries
from taggers.matrices import add_rows
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Spelling
from taggers.word_list import Listed

# Endings are compared among words of the same tag, and for rare tags among those of its class.
_TAG_ENDINGS = np.arange(11)
_CLASS_ENDINGS = np.arange(6)
_WORD_LEVELS = 4
_FIRST_CLASS_KEY = len(_TAG_ENDINGS)
_FIRST_WORD_KEY = _FIRST_CLASS_KEY + len(_CLASS_ENDINGS)
# Of votes: by the tag's endings, by the class's, then one for each word level.
_COLUMNS = 2 + _WORD_LEVELS
_MOST_PROPOSALS = 24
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
    rules: Rules  # the lemmatiser's own, and then those that a word list called for


class _Ballot(NamedTuple):
    """What the keys of Q queries found among the remembered rules."""

    found: Ints  # [Q, keys] a row of the three arrays below, or -1
    starts: Ints
    ends: Ints
    totals: Floats
    rule_ids: Ints  # within `starts` and `ends`, commonest first
    counts: Floats


def _keys(spelling: Spelling, words: Ints, labels: Ints, tagset: Tagset) -> Hashes:
    """[Q, keys] what pairs share with others: endings by tag, endings by class, the word itself.

    Within each kind, the key that says most comes last.
    """
    classes = np.append(tagset.classes, UNKNOWN)[labels]
    capital, folded = spelling.capitalised[words], spelling.folded[words]
    endings = combine(0, spelling.pieces.suffixes(_TAG_ENDINGS), _TAG_ENDINGS)[words]
    by_word = [
        combine(2, spelling.exact[words], labels),
        combine(3, folded, labels),
        combine(4, folded, classes),
        combine(5, folded),
    ]
    return np.column_stack(
        [
            endings + combine(0, labels, capital)[:, None],
            endings[:, : len(_CLASS_ENDINGS)] + combine(1, classes, capital)[:, None],
            *reversed(by_word),
        ]
    )


@compiled
def _count_votes(ballot: _Ballot, slots: Ints, proposals: Ints, votes: Floats) -> int:
    """Fill in `proposals` [R, 2] of a query and a rule, and their `votes` [R, _COLUMNS].

    Gives R. `slots` has a -1 for each rule. Each query's first proposal is the keeping rule.
    """
    count = 0
    for query, found in enumerate(ballot.found):
        first, left = count, 1.0
        proposals[count, 0], proposals[count, 1], slots[KEEPING_RULE] = query, KEEPING_RULE, count
        count += 1
        well_known = ballot.totals[found[-1]] >= _WELL_KNOWN
        for key in range(len(found) - 1, _FIRST_WORD_KEY - 1 if well_known else -1, -1):
            start, end = ballot.starts[found[key]], ballot.ends[found[key]]
            total = ballot.totals[found[key]]
            trust, column = total / max(total + end - start, 1), 1 + len(found) - key
            if key < _FIRST_WORD_KEY:  # Witten-Bell: an ending gets what all longer ones leave
                left = 1.0 if key + 1 in (_FIRST_CLASS_KEY, _FIRST_WORD_KEY) else left
                trust, left, column = trust * left, (1 - trust) * left, int(key >= _FIRST_CLASS_KEY)
            for place in range(start, end if trust >= _LEAST_VOTE else start):
                vote, rule = trust * ballot.counts[place] / total, ballot.rule_ids[place]
                if slots[rule] < first:
                    if count - first == _MOST_PROPOSALS or (column < 2 and vote < _LEAST_VOTE / 2):
                        break
                    proposals[count, 0], proposals[count, 1], slots[rule] = query, rule, count
                    count += 1
                votes[slots[rule], column] += vote
    return count


class Memory:
    """The rules that examples followed, under every key, and the lemmas [E] that they have."""

    def __init__(
        self, spelling: Spelling, seen: Examples, lemmas: Hashes, rules: Rules, tagset: Tagset
    ) -> None:
        self._rules, self._tagset = rules, tagset
        keys = _keys(spelling, seen.words, seen.labels, tagset)
        # A rule is evidence only for endings that hold all that it replaces, and once for a form.
        lengths = np.concatenate([_TAG_ENDINGS, _CLASS_ENDINGS, [np.inf] * _WORD_LEVELS])
        rows, places = np.nonzero(lengths >= rules.old_end.lengths[seen.rule_ids, None])
        counts = np.where(places < _FIRST_WORD_KEY, 1, seen.counts[rows])
        self._table = Entries(keys[rows, places], seen.rule_ids[rows], counts)
        keys = self._lemma_keys(lemmas, seen.labels).ravel()
        self._lemmas = Entries(keys, np.zeros(len(keys), np.int64), np.ones(len(keys), np.int64))

    def _lemma_keys(self, lemmas: Hashes, labels: Ints) -> Hashes:
        classes = np.append(self._tagset.classes, UNKNOWN)[labels]
        return np.stack([combine(0, lemmas), combine(1, lemmas, classes)], axis=1)

    def options(
        self,
        spelling: Spelling,
        forms: Cased,
        words: Ints,
        labels: Ints,
        listed: Listed | None,
    ) -> Options:
        """For Q queries, each a form of `spelling` and `forms` alike, and a label."""
        asked, rule_ids, votes = self._votes(spelling, words, labels)
        rules = self._rules
        if listed:
            queries, more, by_list, rules = self._listed(listed, spelling, words, labels)
            votes = np.pad(votes, [(0, len(more)), (0, by_list.shape[1])])
            votes[len(asked) :, _COLUMNS:] = by_list
            asked, rule_ids = np.append(asked, queries), np.append(rule_ids, more)
        fits, hashes = rules.attempt(forms, words[asked], rule_ids)
        kept = np.flatnonzero(fits | (rule_ids == KEEPING_RULE))
        short = (combine(0, hashes[kept]) >> np.uint64(64 - _LEMMA_BITS)).astype(np.int64)
        lemmas = asked[kept] << _LEMMA_BITS | short
        order = np.argsort(lemmas, kind="stable")
        starts = run_bounds(lemmas[order])[:-1]
        firsts = kept[order[starts]]
        queries, hashes, rule_ids = asked[firsts], hashes[firsts], rule_ids[firsts]
        shares = np.zeros((len(starts), votes.shape[1]), np.float32)
        add_rows(votes, kept[order], shares, np.cumsum(np.bincount(starts, None, len(order))) - 1)
        *by_ending, by_word = np.split(shares.T[:_COLUMNS], [1, 2])
        by_tag, by_class = (
            vote / (np.bincount(queries, vote)[queries] + _LEAST_VOTE) for (vote,) in by_ending
        )
        keys = self._lemma_keys(hashes, labels[queries])
        known, known_in_class = self._lemmas.total[self._lemmas.index.find(keys)].T
        features = [
            np.ones(len(queries)),
            np.log(by_tag + _LEAST_VOTE),
            np.log(by_class + _LEAST_VOTE),
            by_tag,
            *by_word,
            known > 0,
            known_in_class > 0,
            np.log1p(known),
            combine(0, hashes) == spelling.exact[words[queries]],
            *(shares.T[_COLUMNS:] > 0),
        ]
        return Options(queries, rule_ids, hashes, np.array(features).T, by_word[0] > 0, rules)

    def _listed(
        self, listed: Listed, spelling: Spelling, words: Ints, labels: Ints
    ) -> tuple[Ints, Ints, Bools, Rules]:
        """A word list's proposals: the query, the rule, and whether tag and class fit [R, 2]."""
        tagset, word_list, entries = self._tagset, listed.word_list, listed.entries
        lemmas = [word_list.lemmas[i] for i in word_list.lemma_ids[entries].tolist()]
        pairs = zip(listed.forms.tolist(), lemmas, strict=True)
        wanted = [find_rule(spelling.forms[form], lemma) for form, lemma in pairs]
        rules, rule_ids = intern([*self._rules.rules, *wanted])
        queries, rows = expand(listed.bounds[words], listed.bounds[words + 1])
        usable = np.array(list(map(bool, lemmas)), bool)[rows] & (
            labels[queries] < len(tagset.tags)
        )
        queries, rows = queries[usable], rows[usable]
        allowed, theirs = tagset.allowed_by(word_list.tags), word_list.tag_ids[entries[rows]]
        classes = tagset.classes[allowed.argmax(axis=1)]
        fit = [allowed[theirs, labels[queries]], classes[theirs] == tagset.classes[labels[queries]]]
        return queries, rule_ids[len(self._rules.rules) + rows], np.transpose(fit), Rules(rules)

    def _votes(self, spelling: Spelling, words: Ints, labels: Ints) -> tuple[Ints, Ints, Floats]:
        """Proposals by query: the query, the rule, and the votes [R, _COLUMNS]."""
        table, room = self._table, len(words) * _MOST_PROPOSALS
        found = table.index.find(_keys(spelling, words, labels, self._tagset))
        ballot = _Ballot(found, table.starts, table.ends, table.total, table.labels, table.counts)
        proposals, votes = np.empty((room, 2), np.int64), np.zeros((room, _COLUMNS), np.float32)
        count = _count_votes(ballot, np.full(len(self._rules.rules), -1), proposals, votes)
        return proposals[:count, 0], proposals[:count, 1], votes[:count]
