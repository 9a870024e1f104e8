"""What the CRF sees of a word and of its context, as hashes.

Model files depend on these values: a change here needs a new format version.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints, bounds_of
from taggers.hashing import Pieces, combine
from taggers.lexicon import Entries, Lexicon, Matches
from taggers.tagset import Tagset
from taggers.text import Spelling, Text, shape

_SUFFIX_LENGTHS = np.arange(1, 7)
_PREFIX_LENGTHS = np.arange(1, 7)
_LENGTH_STEPS = (2, 3, 4, 5, 7, 9, 12)

# A hint says that a word was seen with a tag. Its kind tells which word (the form itself, the form
# in any case, its head), how well attested that word is, and the tag's share of it.
_FREQUENCY_STEPS = (2, 3, 6, 20)
_SHARE_STEPS = (0.03, 0.15, 0.4, 0.7, 0.97)
_HEAD_LENGTH_STEPS = (4, 5, 6, 8)
KINDS_A_SOURCE = (len(_FREQUENCY_STEPS) + 1) * (len(_SHARE_STEPS) + 1)
HINT_KINDS = 4 * KINDS_A_SOURCE
# Training starts out trusting what is known of the word itself: a few sentences cannot teach that.
FIRST_HINT_WEIGHTS = np.repeat([1.0, 1.0, 0.0, 0.0], KINDS_A_SOURCE)


class Forms(NamedTuple):
    """V forms as seen through a lexicon."""

    features: Hashes  # [V, F]
    identity: Hashes  # [V] the form in lower case, or 0 if the lexicon lacks it
    suffix: Hashes  # [V]
    shape: Hashes  # [V]
    commonest: Ints  # [V] the label that it has most often, or -1
    frequency: Floats  # [V] of the form as written
    folded_frequency: Floats  # [V]
    hint_counts: Ints  # [V]
    hints: Ints  # [H, 2] tag and kind, by form

    @classmethod
    def joined(cls, groups: Sequence["Forms"]) -> "Forms":
        return cls(*(np.concatenate(arrays) for arrays in zip(*groups, strict=True)))

    def hint_spans(self) -> Ints:
        bounds = bounds_of(self.hint_counts)
        return np.stack([bounds[:-1], bounds[1:]], axis=1)


def _hash_each(salt: int, features: Sequence[Sequence[Ints | Bools]]) -> Hashes:
    """[N, F] from F conjunctions of columns [N]."""
    return np.stack([combine(salt + k, *columns) for k, columns in enumerate(features)], axis=1)


def describe(spelling: Spelling, lexicon: Lexicon, tagset: Tagset) -> Forms:
    found, exact, folded = lexicon.match(spelling), lexicon.exact, lexicon.folded
    suffixes = spelling.pieces.suffixes(_SUFFIX_LENGTHS).T
    prefixes = spelling.pieces.prefixes(_PREFIX_LENGTHS).T
    shapes = Pieces([shape(form) for form in spelling.forms]).whole
    known, capital = found.folded >= 0, spelling.capitalised
    identity = spelling.folded * known
    frequency = np.digitize(folded.total[found.folded], (1, *_FREQUENCY_STEPS))
    features: list[Sequence[Ints | Bools]] = [
        [np.zeros(len(known), bool)],
        [identity],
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
        [exact.ambiguity[found.exact]],
        [folded.ambiguity[found.folded], capital],
        [folded.commonest[found.folded]],
        [folded.commonest[found.head], known, found.head_length > 3],
        [folded.commonest[found.stem], found.ending * (found.stem >= 0)],
        [np.append(tagset.classes, -1)[folded.commonest[found.stem]], known, suffixes[0]],
    ]
    commonest = np.where(
        found.exact >= 0, exact.commonest[found.exact], folded.commonest[found.folded]
    )
    return Forms(
        _hash_each(0, features),
        identity,
        suffixes[1],
        shapes,
        commonest,
        exact.total[found.exact],
        folded.total[found.folded],
        *_hints(lexicon, found, len(tagset.tags)),
    )


def _hints(lexicon: Lexicon, found: Matches, tags: int) -> tuple[Ints, Ints]:
    """The number of hints for each form [V], and the hints [H, 2]."""
    exact, folded, written = lexicon.exact, lexicon.folded, found.exact >= 0
    folded_strength = np.digitize(folded.total[found.folded], _FREQUENCY_STEPS)
    sources: list[tuple[Entries, Ints, Ints]] = [
        (exact, found.exact, np.digitize(exact.total[found.exact], _FREQUENCY_STEPS)),
        (folded, np.where(written, -1, found.folded), folded_strength),
        (folded, np.where(written, found.folded, -1), folded_strength),
        (
            folded,
            np.where(found.folded < 0, found.head, -1),
            np.digitize(found.head_length, _HEAD_LENGTH_STEPS),
        ),
    ]
    groups = []
    for source, (entries, words, strength) in enumerate(sources):
        forms, places = entries.of(words)
        share = np.digitize(entries.counts[places] / entries.total[words[forms]], _SHARE_STEPS)
        kinds = source * KINDS_A_SOURCE + strength[forms] * (len(_SHARE_STEPS) + 1) + share
        groups.append(np.stack([forms, entries.labels[places], kinds], axis=1))
    hints = np.concatenate(groups)
    hints = hints[hints[:, 1] < tags]
    hints = hints[np.argsort(hints[:, 0], kind="stable")]
    return np.bincount(hints[:, 0], minlength=len(written)), hints[:, 1:].astype(np.uint32)


def context_features(
    text: Text, forms: Forms, seen_as: Ints, guesses: Ints, tagset: Tagset, places: Ints
) -> Hashes:
    """[P, F] for the words at `places` [P].

    Word i of the text is row `seen_as[i]` of `forms`, and each form has a likely tag in `guesses`.
    """
    sentences = text.sentence_numbers()
    starts, ends = text.bounds[sentences[places]], text.bounds[sentences[places] + 1]

    def rows_at(others: Ints) -> Ints:
        inside = (others >= starts) & (others < ends)
        return np.where(inside, seen_as[others * inside], -1)

    def around(values: Ints, reach: int) -> dict[int, Ints]:
        padded = np.append(values.astype(np.uint64), np.uint64(2**63))
        return {offset: padded[near[offset]] for offset in range(-reach, reach + 1)}

    near = {offset: rows_at(places + offset) for offset in range(-2, 3)}
    guesses = np.where(forms.commonest >= 0, forms.commonest, guesses)
    word, suffix = around(forms.identity, 2), around(forms.suffix, 1)
    shapes, kind = around(forms.shape, 1), around(tagset.classes[guesses], 2)
    before, after = _same_class_neighbours(tagset.classes[guesses][seen_as], sentences)
    padded_guesses = np.append(guesses, -1)
    features: list[Sequence[Ints | Bools]] = [
        *([word[offset]] for offset in (-2, -1, 1, 2)),
        [word[-1], word[0]],
        [word[0], word[1]],
        [suffix[-1]],
        [suffix[1]],
        [shapes[-1], shapes[0], word[0] > 0],
        [shapes[0], shapes[1]],
        [padded_guesses[near[1]]],
        [kind[-2], kind[-1]],
        [kind[1], kind[2]],
        [kind[-1], kind[1]],
        [word[0], kind[-1]],
        [word[0], kind[1]],
        [padded_guesses[rows_at(before[places])], kind[0]],
        [padded_guesses[rows_at(after[places])], kind[0]],
    ]
    return _hash_each(100, features)


def _same_class_neighbours(classes: Ints, sentences: Ints) -> tuple[Ints, Ints]:
    """For each word [N], the nearest one of its class before it and after it, or -1.

    These reach the auxiliary that governs a verb, and the noun that another is conjoined with.
    """
    order = np.argsort(classes, kind="stable")
    first, second = order[:-1], order[1:]
    alike = (classes[first] == classes[second]) & (sentences[first] == sentences[second])
    before, after = np.full((2, len(classes)), -1)
    before[second[alike]], after[first[alike]] = first[alike], second[alike]
    return before, after
