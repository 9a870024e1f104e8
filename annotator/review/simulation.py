"""The review loop without a database or a person: a gold file gives the answers.

Ordering, threshold, spot checks, training and promotion are the application's own functions.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from annotator.review import spot_checks
from annotator.review.ordering import HEAD, ITEMS_AHEAD, RUN, Case, first_sentences, teaching_order
from annotator.review.outlook import Outlook, reckon
from annotator.training.promotion import PROMOTED, judge
from annotator.training.schedule import decisions_between
from corpora.models import Project, Token
from corpora.pretagging import stored_measures
from corpora.tally import EDGES, MEASURES, Tally
from corpora.versions import calibration_words, recipe_of, tagged_words
from taggers.arrays import Bools, Floats, Ints, bounds_of
from taggers.evaluation import tag_is_right
from taggers.helping.helpers import for_tagging
from taggers.helping.output import Output
from taggers.helping.training import Tell, train_with
from taggers.model import Helper, Model
from taggers.progress import Progress, ignore, within
from taggers.self_training import as_it_comes
from taggers.sentence import Sentence
from taggers.training import Trained
from taggers.updating import retrain
from taggers.usage import MOST_WORDS


class Predictions(NamedTuple):
    tags: list[str]
    lemmas: list[str | None]
    measures: Ints  # [N, MEASURES]


class Simulation:
    """`project` is unsaved and holds the settings. Words are numbered through the text."""

    def __init__(
        self,
        project: Project,
        gold: Sequence[Sentence],
        text: Sequence[Sequence[str]],
        seed: int = 0,
        progress: Progress = ignore,
        helpers: Sequence[Helper] = (),
    ) -> None:
        self.project, self._gold, self._text, self._seed = project, list(gold), text, seed
        self._forms, self._bounds = list(chain(*text)), bounds_of(list(map(len, text)))
        self._sentence_of = np.repeat(np.arange(len(text)), np.diff(self._bounds))
        self._random = np.random.default_rng(seed)
        # The tag and lemma that each asked word was given, in order of asking.
        self.answers: dict[int, tuple[str | None, str | None]] = {}
        self.reviewed: Bools = np.zeros(len(self._forms), bool)
        self.spot_checks: dict[int, float] = {}  # with their weights
        self.retrainings = 0
        self._unlearned: list[tuple[str, int | str | None]] = []
        self._untagged = text[:: len(self._forms) // MOST_WORDS + 1]
        self._helpers = helpers
        trained = self._train(None, within(progress, 0, 0.8))[0]
        self._held_out = trained.held_out
        self._use(trained.model, self._predict(trained.model))

    def _checked(self) -> list[Sentence]:
        """The text with the answers that may be learned from."""
        tags: list[str | None] = [None] * len(self._forms)
        lemmas = tags.copy()
        for word in self.answers.keys() - self.spot_checks.keys():
            tags[word], lemmas[word] = self.answers[word]
        spans = zip(self._text, pairwise(self._bounds.tolist()), strict=True)
        return [Sentence(forms, tags[a:b], lemmas[a:b]) for forms, (a, b) in spans]

    def _predict(self, model: Model) -> Predictions:
        outputs = {x.key: x.source for x in self._helpers if isinstance(x.source, Output)}
        tagged = model.tag(for_tagging(model, outputs, self._checked()))
        return Predictions(*tagged.best(), stored_measures(tagged))

    def _tally_of(self, words: Ints | slice) -> Tally:
        states = self.reviewed[words] * int(Token.State.DECIDED)
        return Tally.of(np.column_stack([states, self.predictions.measures[words]]))

    def _use(self, model: Model, predictions: Predictions) -> None:
        self._model, self.predictions = model, predictions
        self._calibration_words = calibration_words(model, self._gold, self._checked())
        self._tally = self._tally_of(slice(None))
        self._by_doubt = np.argsort(-predictions.measures[:, 0], kind="stable")

    def _spot_errors(self, predictions: Predictions) -> tuple[Ints, Floats, Floats]:
        """The spot checks that count, their weights, and which of them were predicted wrong."""
        words = [x for x in self.spot_checks if x in self.answers][-spot_checks.MOST_RECENT :]
        rows = []
        for word in words:
            (tag, lemma), predicted = self.answers[word], predictions.tags[word]
            tag = predicted if tag_is_right(predicted, tag or "") else tag
            rows.append((predicted, predictions.lemmas[word], tag, lemma or ""))
        weights = np.array([self.spot_checks[word] for word in words])
        return np.array(words, int), weights, spot_checks.errors(self.project.counts, rows)

    def outlook(self) -> Outlook:
        words, weights, wrong = self._spot_errors(self.predictions)
        checks = spot_checks.Sample(weights, self.predictions.measures[words], wrong)
        return reckon(self.project, self._tally, checks, self._calibration_words)

    def _next_in_queue(self, outlook: Outlook) -> list[int]:
        measure = self.predictions.measures[:, MEASURES.index(outlook.measure)]
        waiting = (measure > outlook.threshold) & ~self.reviewed
        head = self._by_doubt[waiting[self._by_doubt]][:HEAD]
        rows = zip(
            *(x.tolist() for x in (head, self._sentence_of[head], measure[head])), strict=True
        )
        cases = (
            Case(i, s, self._forms[i], self.predictions.tags[i], doubt) for i, s, doubt in rows
        )
        order = teaching_order(cases, self._unlearned[-HEAD:])
        return [case.token for case in first_sentences(order[:RUN], ITEMS_AHEAD)]

    def _draw_round(self) -> list[int]:
        bins = np.searchsorted(EDGES, self.predictions.measures[:, 0])
        drawn = []
        for draw in spot_checks.draws(self._tally, self._random):
            word = int(np.flatnonzero((bins == draw.bin) & ~self.reviewed)[draw.place])
            if word not in self.spot_checks:
                self.spot_checks[word] = draw.weight
                drawn.append(word)
        return drawn

    def _train(self, model: Model | None, progress: Progress = ignore) -> tuple[Trained, bool]:
        decided = [s for s in self._checked() if any(s.tags) or any(s.lemmas)]
        recipe = recipe_of(self.project)

        def learn(
            old: Model | None, sentences: Sequence[Sentence], tell: Tell, progress: Progress
        ) -> tuple[Trained, bool]:
            return retrain(
                old,
                sentences,
                reviewed=decided,
                untagged=lambda: self._untagged,
                untagged_words=sum(map(len, self._untagged)),
                encoder=self.project.encoder or None,
                unchecked=lambda: tell(as_it_comes(self._untagged, recipe)),
                recipe=recipe,
                seed=self._seed,
                progress=progress,
            )

        return train_with(self._helpers, model, self._gold + decided, learn, progress)

    def _retrain(self) -> None:
        trained, updated = self._train(self._model)
        predictions = self._predict(trained.model)
        _, weights, errors = self._spot_errors(predictions)
        both = errors, self._spot_errors(self.predictions)[2]
        if judge(weights, both, (trained.held_out, self._held_out)) in PROMOTED:
            self._use(trained.model, predictions)
            self._held_out, self._unlearned = self._held_out if updated else trained.held_out, []
        self.retrainings += 1

    def answer(self, word: int, tag: str | None, lemma: str | None) -> None:
        self._unlearned.append((self._forms[word], self.predictions.tags[word]))
        self._tally -= self._tally_of(np.array([word]))
        self.answers[word], self.reviewed[word] = (tag, lemma), True
        self._tally += self._tally_of(np.array([word]))

    def questions(self) -> Iterator[int]:
        """The words to `answer`, one by one, until the queue is empty."""
        project, reviews, trained_at = self.project, 0, len(self.answers)
        gold_words = tagged_words(self._gold)
        while words := self._next_in_queue(outlook := self.outlook()):
            yield from words
            reviews += len(words)
            for _ in range(spot_checks.rounds_after(reviews, outlook.between_rounds)):
                reviews -= outlook.between_rounds
                yield from self._draw_round()
            due = decisions_between(project, gold_words + trained_at)
            if 0 < due <= len(self.answers) - trained_at:
                trained_at = len(self.answers)
                self._retrain()

    def result(self) -> list[Sentence]:
        """The text as it would be exported now."""
        tags: list[str | None] = list(self.predictions.tags)
        lemmas = list(self.predictions.lemmas)
        for word, (tag, lemma) in self.answers.items():
            tags[word], lemmas[word] = tag or tags[word], lemma or lemmas[word]
        spans = zip(self._text, pairwise(self._bounds.tolist()), strict=True)
        return [Sentence(forms, tags[a:b], lemmas[a:b]) for forms, (a, b) in spans]
