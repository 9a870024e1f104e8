"""Tagging with a trained network.

A word enters as the sum of its features' embeddings, with the encoder's vector if there is one.
A GRU reads the sentence in each direction. A candidate's score is the product of its tag's vector
with both states and the embedding, plus the weights of the lexicon's hints.
"""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Hashes, Ints
from taggers.hashing import Index, key_steps, short_keys, stored_keys
from taggers.matrices import product
from taggers.member import Options, Reading
from taggers.model_file import Contents, Stored, damaged
from taggers.net import kernels
from taggers.net.kernels import Hints
from taggers.net.layers import Layers, Sizes, tag_vectors
from taggers.tagset import Tagset

_LARGEST_SIZE = 2**13


class Embeddings(NamedTuple):
    """Row 0 stands for no feature, and row k + 1 for key k."""

    lookup: Index
    table: Ints  # [R + 1, D] bytes, in steps of `step`
    step: float

    def rows(self, features: Hashes) -> Ints:
        return (self.lookup.find(short_keys(features)) + 1).view(np.uint32)


class Net:
    def __init__(
        self, tagset: Tagset, embeddings: Embeddings, flat: Floats, sizes: Sizes, scaling: Floats
    ) -> None:
        """`scaling` [2, E] is the mean and the spread of the encoder's vectors."""
        self.tagset, self.embeddings, self.scaling = tagset, embeddings, scaling
        self.flat, self.sizes, self.layers = flat, sizes, Layers.over(flat, sizes)
        state = sizes.state
        parts = np.hsplit(tag_vectors(self.layers.units, tagset.units), [state, 2 * state])
        *self._by_state, self._by_embedding = map(np.ascontiguousarray, parts)

    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        forms, rows, layers = reading.forms, reading.seen_as, self.layers
        embedded = np.zeros((len(forms.features), self.sizes.width), np.float32)
        kernels.embed(self.embeddings.table, self.embeddings.rows(forms.features), embedded)
        embedded *= np.float32(self.embeddings.step)
        spans, own = forms.hint_spans(), reading.options
        if self.sizes.encoded != (0 if reading.vectors is None else reading.vectors.shape[1]):
            raise damaged("its network does not fit its encoder")
        if reading.vectors is not None:  # Then no two words are alike.
            vectors = (reading.vectors - self.scaling[0]) / self.scaling[1]
            embedded = product(vectors, layers.projection, embedded[rows])
            spans, own, rows = spans[rows], options, np.arange(len(rows))

        def scored(places: Ints | slice, among: Options) -> Floats:
            scores = np.zeros(among.candidates.shape, np.float32)
            kernels.add_scores(embedded[places], self._by_embedding, among, scores)
            kernels.add_hints(layers.hints, Hints(spans[places], forms.hints), among, scores)
            return scores

        scores = scored(slice(None), own)[rows]
        scores[narrowed] = scored(rows[narrowed], options.at(narrowed))
        states = layers.run(embedded, rows, layers.walk(reading.text.bounds))
        for side, tags in zip(states, self._by_state, strict=True):
            kernels.add_scores(side.reshape(len(rows), self.sizes.state), tags, options, scores)
        kernels.softmax(scores, options.counts)
        return scores

    def contents(self, name: str) -> Contents:
        return {
            f"{name}.sizes": np.array(self.sizes),
            f"{name}.key_steps": key_steps(self.embeddings.lookup.keys),
            f"{name}.embeddings": self.embeddings.table.ravel(),
            f"{name}.step": np.array([self.embeddings.step]),
            f"{name}.layers": self.flat.astype(np.float16),
            f"{name}.scaling": self.scaling.ravel(),
        }

    @classmethod
    def restore(cls, stored: Stored, name: str, tagset: Tagset) -> "Net":
        sizes = Sizes(*stored.integers(f"{name}.sizes", 2**31, len(Sizes._fields)).tolist())
        in_range = all(0 < size < _LARGEST_SIZE for size in (*sizes[:2], sizes.encoded + 1))
        if sizes.units != tagset.units.count or not in_range:
            raise damaged(f"{name}.sizes is out of range")
        keys = stored_keys(stored, f"{name}.key_steps")
        table = stored.signed_bytes(f"{name}.embeddings", (len(keys) + 1) * sizes.width)
        step = float(stored.floats(f"{name}.step", 1)[0])
        flat = stored.floats(f"{name}.layers", sizes.total()).astype(np.float32)
        scaling = (
            stored.floats(f"{name}.scaling", 2 * sizes.encoded).astype(np.float32).reshape(2, -1)
        )
        if (scaling[1] <= 0).any():
            raise damaged(f"{name}.scaling is out of range")
        embeddings = Embeddings(Index(keys), table.reshape(-1, sizes.width), step)
        return cls(tagset, embeddings, flat, sizes, scaling)
