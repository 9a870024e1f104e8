"""The network's hand-written passes against plain numpy and finite differences."""

from itertools import pairwise

import numpy as np
import pytest

from taggers.evaluation import evaluate
from taggers.matrices import product
from taggers.net.layers import Layers, Sizes
from taggers.recipe import Recipe
from taggers.training import train
from tests.taggers.synthetic import sentence

SIZES = Sizes(width=5, state=9, units=2, encoded=0)
# More sentences than run side by side, of which one is empty.
BOUNDS = np.cumsum([0, 3, 1, 0, 6, *[2] * 16])
RANDOM = np.random.default_rng(0)
FLAT = RANDOM.normal(0, 0.2, SIZES.total()).astype(np.float32)
WORDS = RANDOM.normal(0, 0.5, (BOUNDS[-1], SIZES.width)).astype(np.float32)


def tanh(x):
    x = np.clip(x, -3, 3)
    return x * (27 + x**2) / (27 + 9 * x**2)


def plain_states(flat, words):
    """[N, 2 H], one word at a time."""
    layers, states = Layers.over(flat, SIZES), np.zeros((len(words), 2, SIZES.state))
    for side in (0, 1):
        for start, end in pairwise(BOUNDS):
            state = np.zeros(SIZES.state)
            for i in range(start, end)[:: 1 - 2 * side]:
                given = np.split(words[i] @ layers.inputs[side] + layers.biases[side], 3)
                echo = np.split(state @ layers.recurrent[side], 3)
                reset, update = (0.5 + 0.5 * tanh((given[k] + echo[k]) / 2) for k in (0, 1))
                state = (1 - update) * tanh(given[2] + reset * echo[2]) + update * state
                states[i, side] = state
    return states.reshape(len(words), -1)


def test_the_product_is_the_matrix_product():
    a, b = RANDOM.normal(size=(70, 19)), RANDOM.normal(size=(19, 11))
    assert product(a, b) == pytest.approx(a @ b, abs=1e-4)


def test_states_are_those_of_a_gru():
    layers = Layers.over(FLAT, SIZES)
    tapes = layers.run(WORDS, np.arange(len(WORDS)), layers.walk(BOUNDS))
    assert np.hstack(tapes[:, :, 0]) == pytest.approx(plain_states(FLAT, WORDS), abs=1e-5)


def test_the_backward_pass_follows_the_gradient():
    layers, of_flat = Layers.over(FLAT, SIZES), np.zeros_like(FLAT)
    walk, pull = layers.walk(BOUNDS), RANDOM.normal(size=(len(WORDS), 2 * SIZES.state))
    tapes = layers.run(WORDS, np.arange(len(WORDS)), walk, taped=True)
    of_outputs = np.hstack([pull, np.zeros_like(WORDS)]).astype(np.float32)
    of_words = layers.run_back(WORDS, tapes, walk, of_outputs, Layers.over(of_flat, SIZES))
    before = (plain_states(FLAT.astype(float), WORDS) * pull).sum()
    # Along the gradient's own signs, so that no error can cancel another.
    for of_weights, of_inputs in ((of_flat, 0 * of_words), (0 * of_flat, of_words)):
        moved = FLAT + 1e-6 * np.sign(of_weights, dtype=float)
        after = (plain_states(moved, WORDS + 1e-6 * np.sign(of_inputs, dtype=float)) * pull).sum()
        expected = np.abs(of_weights).sum() + np.abs(of_inputs).sum()
        # The derivative used is that of the true tanh.
        assert (after - before) / 1e-6 == pytest.approx(expected, rel=0.05)


def test_agreement_beyond_the_reach_of_the_crf_is_learned():
    texts = [
        f"{subject}/N+{number} {' '.join(['so/A+_'] * gap)} swam/V+{number}"
        for subject, number in (("dog", "Sing"), ("dogs", "Plur"))
        for gap in (3, 4, 5)
    ]
    sentences = list(map(sentence, texts))
    model = train(sentences * 60).model
    assert evaluate(model, sentences).tags == 1
    assert evaluate(train(sentences * 60, recipe=Recipe(("crf",))).model, sentences).tags < 1
