"""What the CRF sees of a word's neighbours, as hashes.

Model files depend on these values: a change here needs a new format version.
"""

from collections.abc import Sequence

import numpy as np

from taggers.arrays import Bools, Hashes, Ints
from taggers.forms import hashed
from taggers.member import Reading


def context_features(reading: Reading, places: Ints) -> Hashes:
    """[P, F] for the words at `places` [P]."""
    text, tagset, forms, seen_as, options, *_ = reading
    sentences = text.sentence_numbers()
    starts, ends = text.bounds[sentences[places]], text.bounds[sentences[places] + 1]

    def rows_at(others: Ints) -> Ints:
        inside = (others >= starts) & (others < ends)
        return np.where(inside, seen_as[others * inside], -1)

    def around(values: Ints, reach: int) -> dict[int, Ints]:
        padded = np.append(values.astype(np.uint64), np.uint64(2**63))
        return {offset: padded[near[offset]] for offset in range(-reach, reach + 1)}

    near = {offset: rows_at(places + offset) for offset in range(-2, 3)}
    guesses = np.where(forms.commonest >= 0, forms.commonest, options.candidates[:, 0])
    word, suffix = around(forms.identity, 2), around(forms.suffix, 1)
    shapes, kind = around(forms.shape, 1), around(tagset.class_keys[guesses], 2)
    classes = tagset.classes[guesses].astype(np.uint16)  # which numpy sorts by radix
    before, after = _same_class_neighbours(classes[seen_as], sentences)
    padded_guesses = tagset.keys[np.append(guesses, -1)]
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
    for said in (around(column, 2) for column in forms.helped.T):
        features += [[said[offset]] for offset in (-2, -1, 1, 2)]
        features += [[said[-1], said[0]], [said[0], said[1]], [said[0], kind[-1], kind[1]]]
    return hashed(features, 100)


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
