"""Lemmas from a lexicon, and for other words from the edit rules of words that end alike."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from taggers import choice
from taggers.arrays import Bools, Floats, Hashes, Ints, intern, ranks_in_runs
from taggers.hashing import Pieces, combine
from taggers.lemma_rules import CASINGS, Rule, find_rule
from taggers.lexicon import Entries
from taggers.model_file import Contents, Stored, damaged
from taggers.progress import Progress
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Spelling, Text

# Endings are compared among words of the same tag, and for rare tags among those of its class.
_TAG_ENDINGS = np.arange(11)
_CLASS_ENDINGS = np.arange(6)
_WORD_LEVELS = 4
# A word that was seen this often with its tag gets no lemmas from other words.
_WELL_KNOWN = 3
# Rules with less of the vote are not tried.
_LEAST_VOTE = 0.01
_FOLDS = 5
# Weights on the columns of `_Options.features`, near those that treebanks give. They are what a
# handful of examples starts from.
_PRIOR = np.array([3.0, 0.7, 0.2, 0.5, 3.0, 2.0, 2.0, 1.0, 1.0, 1.0, 0.0, 0.0])
_STIFFNESS = 1.0


class Examples(NamedTuple):
    """Form `words[i]` with `labels[i]` (or UNKNOWN) followed `rule_ids[i]`, `counts[i]` times."""

    words: Ints
    labels: Ints
    rule_ids: Ints
    counts: Ints


class Lemmas(NamedTuple):
    """The two likeliest lemmas for each of Q pairs of a form and a tag."""

    strings: list[str]
    ids: Ints  # [Q, 2] into `strings`
    probabilities: Floats  # [Q, 2] 0 where there is no second lemma
    attested: Bools  # [Q, 2] whether the form was seen with this tag and lemma


class _Options(NamedTuple):
    """R lemmas for Q queries, by query. Every query has at least one."""

    strings: list[str]
    queries: Ints  # [R]
    ids: Ints  # [R] into `strings`
    features: Floats  # [R, D]
    attested: Bools  # [R]
    hashes: Hashes  # [R] of the lemmas: they break ties alike in every batch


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


class _Memory:
    """The rules that examples followed, by every key, and the lemmas that they have."""

    def __init__(self, spelling: Spelling, rules: list[Rule], seen: Examples, tagset: Tagset):
        self._rules, self._tagset = rules, tagset
        by_tag, by_class, by_word = _keys(spelling, seen.words, seen.labels, tagset)
        cut = np.array([len(rule.old_end) for rule in rules], np.int64)[seen.rule_ids]
        self._tables = []
        for keys in (by_tag, by_class):
            # A rule is evidence only for endings that hold all that it replaces.
            rows, lengths = np.nonzero(np.arange(keys.shape[1]) >= cut[:, None])
            once = np.ones(len(rows), np.int64)
            self._tables.append(Entries(keys[rows, lengths], seen.rule_ids[rows], once))
        repeated = (np.repeat(column, _WORD_LEVELS) for column in (seen.rule_ids, seen.counts))
        self._tables.append(Entries(by_word.ravel(), *repeated))
        pairs = zip(seen.words.tolist(), seen.rule_ids.tolist(), strict=True)
        lemmas = Pieces([rules[rule].apply(spelling.forms[word]) or "" for word, rule in pairs])
        keys = self._lemma_keys(lemmas.whole, seen.labels).ravel()
        self._lemmas = Entries(keys, np.zeros(len(keys), np.int64), np.ones(len(keys), np.int64))

    def _lemma_keys(self, lemmas: Hashes, labels: Ints) -> Hashes:
        classes = np.append(self._tagset.classes, UNKNOWN)[labels]
        return np.stack([combine(0, lemmas), combine(1, lemmas, classes)], axis=1)

    def options(self, spelling: Spelling, words: Ints, labels: Ints) -> _Options:
        queries, rule_ids, columns, votes = self._votes(spelling, words, labels)
        strings, ids = self._apply(spelling, words[queries], rule_ids)
        fits = ids >= 0
        options, places = np.unique((queries * len(strings) + ids)[fits], return_inverse=True)
        queries, ids = np.divmod(options, len(strings))
        width = 2 + _WORD_LEVELS
        shares = np.bincount(places * width + columns[fits], votes[fits], len(options) * width)
        by_tag, by_class, *by_word = shares.reshape(-1, width).T
        by_tag, by_class = (
            vote / (np.bincount(queries, vote)[queries] + _LEAST_VOTE)
            for vote in (by_tag, by_class)
        )
        hashes = Pieces(strings).whole[ids]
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
            ids == words[queries],
        ]
        return _Options(strings, queries, ids, np.stack(features, axis=1), by_word[0] > 0, hashes)

    def _votes(
        self, spelling: Spelling, words: Ints, labels: Ints
    ) -> tuple[Ints, Ints, Ints, Floats]:
        """Votes for rules: the query, the rule, the kind of key that it came by, and its size.

        Each query also has an empty vote for rule UNKNOWN, which leaves the form as it is.
        """
        keys = _keys(spelling, words, labels, self._tagset)
        found = [table.index.find(k) for table, k in zip(self._tables, keys, strict=True)]
        uncertain = self._tables[2].total[found[2][:, :1]] < _WELL_KNOWN
        none = np.zeros(len(words), np.int64)
        groups = [(np.arange(len(words)), none + UNKNOWN, none, np.zeros(len(words)))]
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
        return tuple(np.concatenate(arrays) for arrays in zip(*groups, strict=True))

    def _apply(self, spelling: Spelling, words: Ints, rule_ids: Ints) -> tuple[list[str], Ints]:
        """Lemmas, starting with the forms, and the place among them of each result, or -1."""
        rules, forms = [Rule("keep", "", "", "", ""), *self._rules], spelling.forms
        pairs, places = np.unique(words * len(rules) + rule_ids + 1, return_inverse=True)
        each = zip((pairs // len(rules)).tolist(), (pairs % len(rules)).tolist(), strict=True)
        results = [rules[rule].apply(forms[word]) if rule else forms[word] for word, rule in each]
        strings, ids = intern([None, *forms, *results])
        return cast("list[str]", strings[1:]), ids[1 + len(forms) :][places] - 1


class Lemmatiser:
    def __init__(
        self, forms: list[str], rules: list[Rule], seen: Examples, weights: Floats, tagset: Tagset
    ) -> None:
        self._forms, self._rules, self._seen, self._weights = forms, rules, seen, weights
        self._memory = _Memory(Spelling(forms), rules, seen, tagset)

    def lemmatise(self, spelling: Spelling, words: Ints, tags: Ints) -> Lemmas:
        """Lemmas for the forms `words` [Q] of the spelling, if they have these `tags` [Q]."""
        pairs, places = np.unique(tags * len(spelling.forms) + words, return_inverse=True)
        tags, words = np.divmod(pairs, len(spelling.forms))
        options = self._memory.options(spelling, words, tags)
        chances = choice.probabilities(options.features, options.queries, self._weights)
        # What was checked for this very form and tag comes first, whatever other words suggest.
        order = np.lexsort((options.hashes, -chances, ~options.attested, options.queries))
        ranks = ranks_in_runs(options.queries)
        kept, cells = order[ranks < 2], (options.queries[ranks < 2], ranks[ranks < 2])
        shape = (len(pairs), 2)
        ids, best, attested = np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape, bool)
        ids[cells], best[cells] = options.ids[kept], chances[kept]
        attested[cells] = options.attested[kept]
        return Lemmas(options.strings, ids[places], best[places], attested[places])

    def contents(self) -> Contents:
        return {
            "lemmas.forms": self._forms,
            "lemmas.rules": [field for rule in self._rules for field in rule],
            "lemmas.weights": self._weights,
            **{f"lemmas.{name}": column for name, column in self._seen._asdict().items()},
        }

    @classmethod
    def restore(cls, stored: Stored, tagset: Tagset) -> "Lemmatiser | None":
        if "lemmas.forms" not in stored:
            return None
        forms, fields = stored.strings("lemmas.forms"), stored.strings("lemmas.rules")
        width = len(Rule._fields)
        if len(fields) % width or not CASINGS.keys() >= set(fields[::width]):
            raise damaged("lemmas.rules does not hold rules")
        rules = [Rule(*fields[i : i + width]) for i in range(0, len(fields), width)]
        words = stored.integers("lemmas.words", len(forms))
        seen = Examples(
            words,
            stored.integers("lemmas.labels", len(tagset.labels), len(words), least=UNKNOWN),
            stored.integers("lemmas.rule_ids", len(rules), len(words)),
            stored.integers("lemmas.counts", 2**40, len(words), least=1),
        )
        return cls(forms, rules, seen, stored.floats("lemmas.weights", len(_PRIOR)), tagset)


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
    rules, rule_ids = intern(find_rule(forms[word], lemma) for word, _, lemma in triples)
    columns = np.array([triple[:2] for triple in triples], np.int64)
    seen = Examples(columns[:, 0], columns[:, 1], rule_ids, np.bincount(examples))
    answers = [lemma for _, _, lemma in triples]
    weights = _fit_weights(Spelling(forms), rules, seen, examples, answers, tagset, progress)
    return Lemmatiser(forms, rules, seen, weights, tagset)


def _fit_weights(
    spelling: Spelling,
    rules: list[Rule],
    seen: Examples,
    examples: Ints,
    answers: list[str],
    tagset: Tagset,
    progress: Progress,
) -> Floats:
    """Weigh the evidence by how it does on each stretch of `examples` [N], given the others."""
    features, groups, right = [], [], []
    for fold, stretch in enumerate(np.array_split(examples, _FOLDS)):
        inside = np.bincount(stretch, minlength=len(seen.counts))
        rest = seen._replace(counts=seen.counts - inside)
        memory = _Memory(spelling, rules, Examples(*(x[rest.counts > 0] for x in rest)), tagset)
        asked = np.flatnonzero((inside > 0) & (seen.labels != UNKNOWN))
        options = memory.options(spelling, seen.words[asked], seen.labels[asked])
        pairs = zip(options.ids.tolist(), asked[options.queries].tolist(), strict=True)
        right += [options.strings[i] == answers[example] for i, example in pairs]
        features.append(options.features)
        groups.append(options.queries + fold * len(seen.counts))
        progress((fold + 1) / (_FOLDS + 1))
    numbers = np.unique(np.concatenate(groups), return_inverse=True)[1]
    return choice.fit(np.concatenate(features), numbers, np.array(right, bool), _PRIOR, _STIFFNESS)
