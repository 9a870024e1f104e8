"""Training the network on fully and partly checked sentences."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints, bounds_of, distinct, expand
from taggers.course import stretches
from taggers.crf.pruning import MOST_CANDIDATES, admit, no_options
from taggers.hashing import Index, short_keys
from taggers.matrices import add_rows, product
from taggers.member import Course, Options
from taggers.net import kernels
from taggers.net.kernels import Hints
from taggers.net.layers import Layers, Sizes, tag_vectors
from taggers.net.tagger import Embeddings, Net
from taggers.progress import Progress
from taggers.tagset import UNKNOWN


class Schedule(NamedTuple):
    width: int
    state: int
    epochs: int
    rate: float  # of Adam, for the dense layers
    embedding_rate: float  # of AdaGrad
    feature_dropout: float
    dropout: float
    vector_dropout: float = 0.0
    guessing: float = 0.0  # the weight of the second task


# Chosen on held-out parts of four treebanks. Tagging time rules out a larger plain network.
_PLAIN = Schedule(64, 64, 12, 4e-3, 0.04, feature_dropout=0.5, dropout=0.08, guessing=0.6)
_ENCODED = Schedule(
    192, 64, 10, 1.2e-3, 0.04, feature_dropout=0.75, dropout=0.3, vector_dropout=0.35
)
_UPDATE_EPOCHS, _UPDATE_RATE = 3, 0.6
# Whole words are hidden this often, which makes the network read their neighbours.
_WORD_DROPOUT = 0.05
# Tags of other words join a word's candidates, which on training text are too good.
_DECOYS = 8
_BATCH_WORDS, _WARM_UP_STEPS = 256, 20
# A small corpus gets smaller batches and more epochs, a large one fewer epochs.
_LEAST_BATCHES, _LEAST_STEPS, _MOST_WORDS_SEEN, _LEAST_EPOCHS = 16, 100, 2_000_000, 4
# Unchecked words this far from a checked one are read as its context.
_REACH = 6
_LEAST_COUNT, _MOST_FEATURES = 2, 100_000
# As in `crf.descent`.
_FIRST_SQUARE, _SQUARE_A_WORD = 1e-3, 1e-3
_MASK_POOL = 2**19


def _features(course: Course, counts: Ints, old: Net | None) -> tuple[Hashes, Floats]:
    """The keys that get an embedding, and their counts, given those [V] of the forms."""
    features = short_keys(course.reading.forms.features)
    keys, places = np.unique(features, return_inverse=True)
    totals = np.bincount(places.ravel(), np.repeat(counts, features.shape[1]))
    kept = np.argsort(-totals, kind="stable")[: min((totals >= _LEAST_COUNT).sum(), _MOST_FEATURES)]
    chosen = distinct(np.concatenate([keys[kept], old.embeddings.lookup.keys if old else keys[:0]]))
    chosen = chosen.astype(np.uint64)
    return chosen, np.append(totals, 0)[Index(keys).find(chosen)]


class Trainer:
    """The weights while they change. Arrays named `of_x` hold the gradient of x."""

    def __init__(
        self, course: Course, schedule: Schedule, old: Net | None, random: np.random.Generator
    ) -> None:
        reading = course.reading
        self._course, self._schedule, self._random = course, schedule, random
        self._units, self._spans = reading.tagset.units, reading.forms.hint_spans()
        first_tags = course.allowed.argmax(axis=1).astype(np.uint32)
        self._decoys = first_tags[course.labels[course.labels != UNKNOWN]]
        self._masks: dict[float, Floats] = {}
        encoded = 0 if reading.vectors is None else reading.vectors.shape[1]
        width, state = old.sizes[:2] if old else schedule[:2]
        self._sizes = Sizes(width, state, self._units.count, encoded)
        flats = np.zeros((4, self._sizes.total()), np.float32)
        self.flat, self.of_flat, self._means, self._variances = flats
        self._layers = Layers.over(self.flat, self._sizes)
        self._of_layers = Layers.over(self.of_flat, self._sizes)
        self._guessing = np.zeros((4, self._units.count, 2 * state), np.float32)  # as `flats`

        counts = np.bincount(reading.seen_as[course.labels != UNKNOWN], minlength=len(self._spans))
        keys, totals = _features(course, counts, old)
        self._embeddings = Embeddings(Index(keys), np.zeros((0, 0), np.int8), 0.0)
        self._rows = self._embeddings.rows(reading.forms.features)
        self._table = np.zeros((len(keys) + 1, width), np.float32)
        earlier = course.earlier * np.maximum(np.append(0, totals) - 1, 0)
        self._squares = (_FIRST_SQUARE + _SQUARE_A_WORD * earlier).astype(np.float32)
        if old:
            self._inherit(old)
        else:
            self._layers.start(random)
            self._scaling = _scaling(reading.vectors)

    def _inherit(self, old: Net) -> None:
        index, table, step = old.embeddings
        step /= 1 - self._schedule.feature_dropout
        self._table[self._embeddings.rows(index.keys)] = table[1:] * np.float32(step)
        heirs = self._course.reading.tagset.heirs(old.tagset)
        for name, weights in self._layers._asdict().items():
            weights[heirs if name == "units" else ...] = getattr(old.layers, name)
        self._scaling = old.scaling

    def _mask(self, dropout: float, like: Floats) -> Floats:
        """Dropout factors. Cutting them from a pool is far quicker than drawing them."""
        if dropout not in self._masks or len(self._masks[dropout]) < 2 * like.size:
            drawn = self._random.random(max(min(_MASK_POOL, 16 * like.size), 2 * like.size))
            self._masks[dropout] = (drawn >= dropout) / np.float32(1 - dropout)
        start = self._random.integers(len(self._masks[dropout]) - like.size)
        return self._masks[dropout][start : start + like.size].reshape(like.shape)

    def _with_decoys(self, places: Ints, own: Options) -> tuple[Options, Bools]:
        """Candidates for the checked words at `places`, and which of them fit their label."""
        (candidates, counts), labels = own, self._course.labels[places]
        decoys = self._decoys[self._random.integers(len(self._decoys), size=candidates.shape)]
        np.putmask(candidates, np.arange(MOST_CANDIDATES) >= counts[:, None], decoys)
        counts = np.minimum(counts + _DECOYS, MOST_CANDIDATES) * (labels != UNKNOWN)
        return Options(candidates, counts), admit(
            Options(candidates, counts), labels, self._course.allowed
        )

    def _contest(
        self,
        vectors: Floats,
        units: Floats,
        of_units: Floats,
        among: tuple[Options, Bools],
        scores: Floats,
    ) -> Floats:
        """Add the vectors' products with their tags to `scores` [N, C], and turn those into their
        gradient. Gives the gradient of the vectors."""
        (options, fits), tags = among, tag_vectors(units, self._units)
        kernels.add_scores(vectors, tags, options, scores)
        kernels.softmax(scores, options.counts)
        kernels.blame(scores, fits, options.counts)
        of_vectors, of_tags = np.zeros_like(vectors), np.zeros_like(tags)
        kernels.unscore(scores, options, vectors, tags, of_vectors, of_tags)
        add_rows(of_tags, self._units.owners, of_units, self._units.units)
        return of_vectors

    def _tag(self, places: Ints, outputs: Floats) -> Floats:
        """Choose among each word's candidates. Gives the gradient of `outputs`."""
        reading, layers = self._course.reading, self._layers
        seen_as = reading.seen_as[places]
        options, fits = among = self._with_decoys(places, reading.options.at(seen_as))
        hints = Hints(self._spans[seen_as], reading.forms.hints)
        scores = np.zeros(fits.shape, np.float32)
        kernels.add_hints(layers.hints, hints, options, scores)
        of_outputs = self._contest(outputs, layers.units, self._of_layers.units, among, scores)
        kernels.unhint(scores, hints, options, self._of_layers.hints)
        return of_outputs

    def _guess(self, places: Ints, bounds: Ints, outputs: Floats, rate: float) -> Floats:
        """Guess each word's tag from the states beside it, which have not read it.

        This second task teaches the states more than tagging alone does. Its own weights are not
        kept. Gives the gradient of `outputs`.
        """
        size, (units, of_units, *_) = self._sizes.state, self._guessing
        left, right = slice(size), slice(size, 2 * size)
        joined = ~np.isin(np.arange(1, len(places)), bounds)[:, None]
        beside = np.zeros((len(places), 2 * size), np.float32)
        beside[1:, left] = outputs[:-1, left] * joined
        beside[:-1, right] = outputs[1:, right] * joined
        among = self._with_decoys(places, no_options(len(places)))
        of_beside = self._contest(
            beside, units, of_units, among, np.zeros(among[1].shape, np.float32)
        )
        weights, gradient, means, variances = self._guessing.reshape(4, -1)
        kernels.adam(weights, gradient, means, variances, rate)
        of_outputs = np.zeros_like(outputs)
        of_outputs[:-1, left] = of_beside[1:, left] * joined
        of_outputs[1:, right] = of_beside[:-1, right] * joined
        return of_outputs

    def learn(self, places: Ints, bounds: Ints, rate: float) -> None:
        """One step on the words at `places`, whose stretches lie within `bounds`."""
        reading, layers, schedule = self._course.reading, self._layers, self._schedule
        rows = self._rows[reading.seen_as[places]]
        rows *= self._random.random(rows.shape, np.float32) >= schedule.feature_dropout
        rows[self._random.random(len(rows)) < _WORD_DROPOUT] = 0
        embedded = np.zeros((len(rows), self._sizes.width), np.float32)
        kernels.embed(self._table, rows, embedded)
        vectors = embedded[:, :0]
        if reading.vectors is not None:
            vectors = (reading.vectors[places] - self._scaling[0]) / self._scaling[1]
            vectors *= self._mask(schedule.vector_dropout, vectors)
            product(vectors, layers.projection, embedded)
        first_mask, walk = self._mask(schedule.dropout, embedded), layers.walk(bounds)
        embedded *= first_mask
        tapes = layers.run(embedded, np.arange(len(rows)), walk, taped=True)
        outputs = np.hstack([*tapes[:, :, 0], embedded])
        last_mask = self._mask(schedule.dropout, outputs)
        outputs *= last_mask
        of_outputs = self._tag(places, outputs)
        if schedule.guessing:
            of_guesses = self._guess(places, bounds, outputs, rate * schedule.rate)
            of_outputs += np.float32(schedule.guessing) * of_guesses
        of_outputs *= last_mask
        of_embedded = layers.run_back(embedded, tapes, walk, of_outputs, self._of_layers)
        of_embedded *= first_mask
        product(vectors.T, of_embedded, self._of_layers.projection)
        step = rate * schedule.embedding_rate
        kernels.learn_embeddings(self._table, self._squares, rows, of_embedded, step)
        kernels.adam(self.flat, self.of_flat, self._means, self._variances, rate * schedule.rate)

    def finished(self) -> Net:
        """The network as it is stored. Tagging hides no feature, so each says that much less."""
        step = float(np.abs(self._table).max()) / 127 or 1.0
        table = np.rint(self._table / np.float32(step)).astype(np.int8)
        step *= 1 - self._schedule.feature_dropout
        embeddings = self._embeddings._replace(table=table, step=step)
        flat = self.flat.astype(np.float16).astype(np.float32)
        return Net(self._course.reading.tagset, embeddings, flat, self._sizes, self._scaling)


def _scaling(vectors: Floats | None) -> Floats:
    """A few of an encoder's dimensions are far larger than the rest, and would drown them."""
    if vectors is None:
        return np.zeros((2, 0), np.float32)
    sample = vectors[:: len(vectors) // 20_000 + 1].astype(np.float32)
    spread = sample.std(axis=0)
    return np.stack([sample.mean(axis=0), np.maximum(spread, spread.mean() / 4 or 1)])


def train_net(
    course: Course, old: Net | None, random: np.random.Generator, progress: Progress
) -> Net:
    schedule = _PLAIN if course.reading.vectors is None else _ENCODED
    trainer = Trainer(course, schedule._replace(guessing=0) if old else schedule, old, random)
    places, bounds = stretches(course.reading.text, course.labels, _REACH)
    count = len(bounds) - 1
    batches = min(max(len(places) // _BATCH_WORDS, _LEAST_BATCHES), count)
    epochs = min(schedule.epochs, max(_MOST_WORDS_SEEN // len(places), _LEAST_EPOCHS))
    epochs = _UPDATE_EPOCHS if old else max(epochs, _LEAST_STEPS // batches)
    step, steps = 0, epochs * batches
    for _ in range(epochs):
        for batch in np.array_split(random.permutation(count), batches):
            step += 1
            starts, ends = bounds[batch], bounds[batch + 1]
            rate = min(step / _WARM_UP_STEPS, 1, 2 * (1 - step / (steps + 1)))
            rate *= _UPDATE_RATE if old else 1
            trainer.learn(places[expand(starts, ends)[1]], bounds_of(ends - starts), rate)
            if step % _LEAST_BATCHES == 0:
                progress(step / steps)
    return trainer.finished()
