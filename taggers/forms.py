"""What the members see of a form out of context, as hashes.

Model files depend on these values: a change here needs a new format version.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from taggers.arrays import Bools, Floats, Hashes, Ints, bounds_of, expand
from taggers.hashing import combine
from taggers.lexicon import Entries, Lexicon, Matches
from taggers.tagset import Tagset
from taggers.text import Spelling
from taggers.word_list import Listed

_SUFFIX_LENGTHS, _PREFIX_LENGTHS = np.arange(1, 7), np.arange(1, 5)
_LENGTH_STEPS = (2, 3, 4, 5, 7, 9, 12)

# A hint says that a word was seen with a tag. Its kind tells which word (the form itself, the form
# in any case, its head, the form under review), how well attested that word is, and the tag's
# share of it.
_FREQUENCY_STEPS = (2, 3, 6, 20)
_SHARE_STEPS = (0.03, 0.15, 0.4, 0.7, 0.97)
_PART_LENGTH_STEPS = (4, 5, 6, 8)
KINDS_A_SOURCE = (len(_FREQUENCY_STEPS) + 1) * (len(_SHARE_STEPS) + 1)
# Training starts out trusting what is known of the word itself: a few sentences cannot teach that.
FIRST_HINT_WEIGHTS = np.repeat([1.0, 1.0, 0.0, 0.0, 0.5], KINDS_A_SOURCE)
HINT_KINDS = len(FIRST_HINT_WEIGHTS)
# A word seen once has one tag, so no sighting has the kinds for its smaller shares. Those of two
# sources serve a word list: [whether the entry's case is another, how often the form was seen].
_LISTED_FREQUENCY_STEPS = (1, 2, 6)
LISTED_KINDS = KINDS_A_SOURCE * np.array([[1], [2]]) + np.arange(len(_LISTED_FREQUENCY_STEPS) + 1)
FIRST_HINT_WEIGHTS[LISTED_KINDS] = [[6.0, 3.0, 2.0, 1.5], [4.0, 2.0, 1.0, 1.0]]
# The other such kinds serve helper taggers: by a tag's share of the words that had the helper's
# tag, and last for a tag that is spelt as the helper's is.
HELPER_SHARE_STEPS = (0.02, 0.08, 0.25, 0.55, 0.85)
HELPER_KINDS = KINDS_A_SOURCE * np.array([4, 4, 4, 4, 4, 1, 2]) + np.array([0, 1, 2, 3, 4, 4, 4])
FIRST_HINT_WEIGHTS[HELPER_KINDS] = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 1.0]


class Forms(NamedTuple):
    """V forms as seen through a lexicon."""

    features: Hashes  # [V, F]
    identity: Hashes  # [V] the form in lower case, or 0 if the lexicon lacks it
    suffix: Hashes  # [V]
    shape: Hashes  # [V]
    ambitag: Hashes  # [V] its usual labels in the lexicon, as written if it can, or 0
    listed: Hashes  # [V] its tags in the word list, or 0
    clusters: Ints  # [V, 2] in untagged text, the coarser first, or 0
    helped: Hashes  # [V, K] each helper tagger's tag, or 0. A form has a row for each set of them.
    commonest: Ints  # [V] the label that it has most often, or -1
    frequency: Floats  # [V] of the form as written
    folded_frequency: Floats  # [V]
    decided: Floats  # [V] how often it was checked under review
    hint_counts: Ints  # [V]
    hints: Ints  # [H, 2] tag and kind, by form

    @classmethod
    def joined(cls, groups: Sequence["Forms"]) -> "Forms":
        return cls(*(np.concatenate(arrays) for arrays in zip(*groups, strict=True)))

    def at(self, rows: Ints) -> "Forms":
        hints = self.hints[expand(*self.hint_spans()[rows].T)[1]]
        return Forms._make([*(column[rows] for column in self[:-1]), hints])

    def hint_spans(self) -> Ints:
        bounds = bounds_of(self.hint_counts)
        return np.stack([bounds[:-1], bounds[1:]], axis=1)


def _features(
    spelling: Spelling,
    lexicon: Lexicon,
    found: Matches,
    habits: Ints,
    tagset: Tagset,
    shapes: Hashes,
) -> list[Sequence[Ints | Bools]]:
    """For each feature, the columns [V] that make it."""
    suffixes = spelling.pieces.suffixes(_SUFFIX_LENGTHS).T
    prefixes = spelling.pieces.prefixes(_PREFIX_LENGTHS).T
    folded, kin, keys = lexicon.folded, found.kin, tagset.keys
    known, capital = found.folded >= 0, spelling.capitalised
    frequency = np.digitize(folded.total[found.folded], (1, *_FREQUENCY_STEPS))
    return [
        [np.zeros(len(known), bool)],
        [spelling.folded * known],
        [spelling.exact * (found.exact >= 0), capital],
        *([suffix] for suffix in suffixes),
        *([prefix] for prefix in prefixes),
        [shapes],
        [shapes, known, found.exact >= 0],
        [capital, known, suffixes[0]],
        [capital, known, suffixes[1]],
        [capital, known, suffixes[2]],
        [np.digitize(spelling.pieces.lengths, _LENGTH_STEPS), known, capital],
        [frequency, capital],
        [lexicon.exact_ambiguity[found.exact]],
        [lexicon.folded_ambiguity[found.folded], capital],
        [keys[folded.commonest[found.folded]]],
        [keys[folded.commonest[found.head]], known, found.head_length > 3],
        [keys[kin.label], kin.own_ending, known],
        [tagset.class_keys[kin.label], kin.own_ending, kin.ending, known],
        [keys[kin.label], known, kin.stem_length > 4],
        [
            tagset.class_keys[kin.label],
            known,
            capital,
            np.digitize(kin.stem_length, _PART_LENGTH_STEPS),
        ],
        *([habit, frequency > 2, capital] for habit in habits.T),
    ]


def describe(
    spelling: Spelling, lexicon: Lexicon, habits: Ints, tagset: Tagset, listed: Listed | None
) -> Forms:
    """`habits` [V, K] is what untagged text shows of the forms: see `Usage`."""
    found, exact, folded = lexicon.match(spelling), lexicon.exact, lexicon.folded
    known, shapes = found.folded >= 0, spelling.shapes()
    last_letter, last_two = spelling.pieces.suffixes(_SUFFIX_LENGTHS[:2]).T
    features = _features(spelling, lexicon, found, habits, tagset, shapes)
    hints, classes = _hints(lexicon, found, len(tagset.tags)), np.zeros((2, len(known)), np.uint64)
    if listed:
        classes, more = _from_word_list(listed, folded.total[found.folded], tagset)
        features += [[classes[0], known], [classes[1], known, spelling.capitalised]]
        features.append([classes[1], last_letter])
        hints = np.concatenate([hints, more])
    hints = hints[np.argsort(hints[:, 0], kind="stable")]

    def as_written(by_exact: Ints, by_folded: Ints) -> NDArray[Any]:
        return np.where(found.exact >= 0, by_exact[found.exact], by_folded[found.folded])

    return Forms(
        features=hashed(features),
        identity=spelling.folded * known,
        suffix=last_two,
        shape=shapes,
        ambitag=as_written(lexicon.exact_ambiguity, lexicon.folded_ambiguity),
        listed=classes[0],
        clusters=habits[:, :2] if habits.size else np.zeros((len(known), 2), np.int64),
        helped=np.zeros((len(known), 0), np.uint64),
        commonest=as_written(exact.commonest, folded.commonest),
        frequency=exact.total[found.exact],
        folded_frequency=folded.total[found.folded],
        decided=lexicon.decided.total[found.decided],
        hint_counts=np.bincount(hints[:, 0], minlength=len(known)),
        hints=hints[:, 1:].astype(np.uint32),
    )


def hashed(features: Iterable[Sequence[Ints | Bools]], first_salt: int = 0) -> Hashes:
    """[., F] a hash of each feature's columns. Each feature has a salt of its own."""
    return np.stack([combine(salt, *x) for salt, x in enumerate(features, first_salt)], axis=1)


def _from_word_list(listed: Listed, frequency: Floats, tagset: Tagset) -> tuple[Hashes, Ints]:
    """Hashes [2, V] of each form's listed tags and of their classes, and hints as `_hints` does."""
    forms, tags, same_case = listed.word_list.allowed_tags(listed, tagset)
    classes = np.zeros((2, len(frequency)), np.uint64)
    np.add.at(classes[0], forms, tagset.keys[tags])
    firsts = np.unique(forms * len(tagset.labels) + tagset.classes[tags], return_index=True)[1]
    np.add.at(classes[1], forms[firsts], tagset.class_keys[tags[firsts]])
    kinds = LISTED_KINDS[1 - same_case, np.digitize(frequency[forms], _LISTED_FREQUENCY_STEPS)]
    return classes, np.stack([forms, tags, kinds], axis=1)


def _hints(lexicon: Lexicon, found: Matches, tags: int) -> Ints:
    """[H, 3] a form, a tag and the kind of hint."""
    exact, folded, written = lexicon.exact, lexicon.folded, found.exact >= 0
    folded_strength = np.digitize(folded.total[found.folded], _FREQUENCY_STEPS)
    sources: list[tuple[Entries, Ints, Ints]] = [
        (exact, found.exact, np.digitize(exact.total[found.exact], _FREQUENCY_STEPS)),
        (folded, np.where(written, -1, found.folded), folded_strength),
        (folded, np.where(written, found.folded, -1), folded_strength),
        (
            folded,
            np.where(found.folded < 0, found.head, -1),
            np.digitize(found.head_length, _PART_LENGTH_STEPS),
        ),
        (
            lexicon.decided,
            found.decided,
            np.digitize(exact.total[found.exact], _FREQUENCY_STEPS),
        ),
    ]
    groups = []
    for source, (entries, words, strength) in enumerate(sources):
        forms, places = entries.of(words)
        share = np.digitize(entries.counts[places] / entries.total[words[forms]], _SHARE_STEPS)
        kinds = source * KINDS_A_SOURCE + strength[forms] * (len(_SHARE_STEPS) + 1) + share
        groups.append(np.stack([forms, entries.labels[places], kinds], axis=1))
    hints = np.concatenate(groups)
    full: Ints = hints[hints[:, 1] < tags]
    return full
