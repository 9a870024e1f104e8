"""The network's dense weights, and the passes through them."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Ints, bounds_of
from taggers.forms import FIRST_HINT_WEIGHTS, HINT_KINDS
from taggers.matrices import add_rows, product
from taggers.net import kernels
from taggers.net.kernels import LANES, Walk
from taggers.tagset import Units


class Sizes(NamedTuple):
    width: int  # D, of an embedding
    state: int  # H, of each direction
    units: int  # U
    encoded: int  # E, of the encoder's vectors; 0 without one

    def shapes(self) -> list[tuple[int, ...]]:
        width, state, units, encoded = self
        gates = [(2, width, 3 * state), (2, state, 3 * state), (2, 3 * state)]
        return [(encoded, width), *gates, (units, 2 * state + width), (HINT_KINDS,)]

    def total(self) -> int:
        return sum(int(np.prod(shape)) for shape in self.shapes())


def tag_vectors(unit_vectors: Floats, units: Units) -> Floats:
    vectors = np.zeros((units.tags, unit_vectors.shape[1]), np.float32)
    add_rows(unit_vectors, units.units, vectors, units.owners)
    return vectors


class Layers(NamedTuple):
    """Views of one flat array. The first axis of the gates is the direction."""

    projection: Floats  # [E, D]
    inputs: Floats  # [2, D, 3 H]
    recurrent: Floats  # [2, H, 3 H]
    biases: Floats  # [2, 3 H]
    units: Floats  # [U, 2 H + D] a tag's vector is the sum of its units'
    hints: Floats

    @classmethod
    def over(cls, flat: Floats, sizes: Sizes) -> "Layers":
        shapes = sizes.shapes()
        parts = np.split(flat, bounds_of([int(np.prod(shape)) for shape in shapes])[1:-1])
        return cls(*(part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)))

    def start(self, random: np.random.Generator) -> None:
        """Tags start at zero, so an untrained network believes the lexicon alone."""
        for weights, scale in ((self.projection, 0.3), (self.inputs, 1.0), (self.recurrent, 0.7)):
            weights[:] = random.normal(0, scale / np.sqrt(weights.shape[-2] or 1), weights.shape)
        self.hints[:] = FIRST_HINT_WEIGHTS

    def walk(self, bounds: Ints) -> Walk:
        lengths, size = np.diff(bounds), self.recurrent.shape[1]
        order = np.argsort(-lengths, kind="stable")
        room = np.zeros((LANES, size), np.float32), np.zeros((LANES, 3 * size), np.float32)
        return Walk(bounds[order], lengths[order], *room)

    def run(self, embedded: Floats, rows: Ints, walk: Walk, *, taped: bool = False) -> Floats:
        """[2, N, 1 or 6, H] the states of words whose inputs are `embedded[rows]`: see `recur`."""
        tapes = np.empty((2, len(rows), 6 if taped else 1, self.recurrent.shape[1]), np.float32)
        for side, tape in enumerate(tapes):
            gates = np.tile(self.biases[side], (len(embedded), 1))
            product(embedded, self.inputs[side], gates)
            kernels.recur(self.recurrent[side], gates, rows, walk, bool(side), tape)
        return tapes

    def run_back(
        self, embedded: Floats, tapes: Floats, walk: Walk, of_outputs: Floats, gradient: "Layers"
    ) -> Floats:
        """Add to `gradient`, and give that of `embedded`. `of_outputs` is [N, 2 H + D]."""
        size = self.recurrent.shape[1]
        *of_states, of_embedded = map(np.ascontiguousarray, np.hsplit(of_outputs, [size, 2 * size]))
        of_inputs, of_gates = np.empty((2, len(embedded), 3 * size), np.float32)
        for side, tape in enumerate(tapes):
            weights = self.recurrent[side].T.copy()
            kernels.unroll(weights, tape, of_states[side], walk, bool(side), of_inputs, of_gates)
            product(tape[:, 1].T, of_gates, gradient.recurrent[side])
            product(embedded.T, of_inputs, gradient.inputs[side])
            gradient.biases[side] += of_inputs.sum(axis=0)
            product(of_inputs, self.inputs[side].T, of_embedded)
        return of_embedded
