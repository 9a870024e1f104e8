"""Turning a model's own probabilities into ones that come true.

Five small models, fitted to predictions on held-out text, each answer one question. The doubts
follow from their answers, so they always agree with each other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers import choice
from taggers.analyser import Analyses
from taggers.arrays import Bools, Floats, Ints, Objects
from taggers.choice import Fitted
from taggers.lemmatiser import Lemmas
from taggers.model_file import Contents, Stored, damaged
from taggers.outcomes import Outcome
from taggers.shortlist import shortlist
from taggers.tagged import Tagged

# Weights on the columns of `_questions`, for when there is little or nothing to fit them to. They
# are near those that treebanks give, moved towards doubt.
_PRIORS = {
    "tag_wrong": np.array([0.5, 0.7, 0, -0.5, 0.5, 0.3, 0, 0, 0.5, 0, 0, 0.3, 0.1, 0, 0]),
    "runner_up_right": np.array([1.5, 0.9, 1.0, 0, 0.2]),
    "lemma_wrong": np.array([0.3, 1.0, 0, 0, 0.5, 0, 0, 0, 0]),
    "lemma_wrong_with_tag": np.array([0.0, 0.8, 0.1, 0.7]),
    "second_lemma_right": np.array([0.0, 0.7]),
}
# About twenty errors outweigh the priors.
_STIFFNESS = 4.0
# New text is further from the training data than held-out text is: on other parts of treebanks,
# words of low doubt hid up to 1.6 times the errors predicted. Drawing the log-odds of a wrong tag
# in by this factor raises low doubts by about a fifth and leaves high ones alone.
_CAUTION = 0.95
# Updates make the members surer of words that nobody is asked about, where answers cannot show it.
# In simulations on training data, this made up for the quarter more errors that those words hid.
_CAUTION_AFTER_UPDATES = 0.91
# Precisions are stored in this unit, which brings them into the range of weights.
_PRECISION_UNIT = 2**16
# Probabilities are not taken at their word beyond this distance from 0 and 1.
_MARGIN = 1e-5
# Less likely candidates are dropped, unless they were seen in training...
_NEGLIGIBLE = 3e-3
# ...or have this share of the word's doubt, as long as there is any doubt to speak of.
_PLAUSIBLE_SHARE = 0.1
_LEAST_SHOWN = 5e-4


class Question(NamedTuple):
    """Options of which at most one a group is true: see `choice`."""

    features: Floats
    groups: Ints


def _logit(probability: Floats) -> Floats:
    probability = np.clip(probability, _MARGIN, 1 - _MARGIN)
    return np.log(probability / (1 - probability))


def _each_alone(*columns: Floats | Bools) -> Question:
    count = len(columns[0])
    return Question(np.array([np.ones(count), *columns], np.float64).T, np.arange(count))


def _sum_of_neighbours(values: Floats, sentences: Ints) -> Floats:
    joined, sums = sentences[1:] == sentences[:-1], np.zeros(len(values))
    sums[1:] += values[:-1] * joined
    sums[:-1] += values[1:] * joined
    return sums


def _questions(analyses: Analyses) -> dict[str, Question]:
    """Questions on lemmas are left out if there are none. Rows are words unless noted."""
    beliefs, forms, each = analyses.beliefs, analyses.forms, analyses.text.words
    words, best = beliefs.words, beliefs.bounds[:-1]
    probabilities, attested = beliefs.probabilities, beliefs.attested
    rest, frequency = np.maximum(1 - probabilities[best], 0), forms.frequency[each]
    rarity, unknown = 1 / np.sqrt(1 + frequency), forms.folded_frequency[each] == 0
    novelty = analyses.novelty * rarity**2
    odds = _logit(rest + (1 - rest) * novelty)
    # The member that doubts the best tag most, and the one that doubts it least.
    most, least = (
        _logit(1 - (1 - novelty) * f(beliefs.by_member, axis=0)) for f in (np.min, np.max)
    )
    decided = forms.decided[each] > 0
    others = np.delete(np.arange(len(words)), best)
    of_other = words[others]
    runner_up = _each_alone(
        np.log((probabilities[others] + _MARGIN**2) / (rest[of_other] + _MARGIN)),
        attested[others],
        unknown[of_other],
        odds[of_other],
    )
    questions = {
        "tag_wrong": _each_alone(
            odds,
            np.maximum(odds + 2, 0),
            np.minimum(odds + 7, 0),
            unknown,
            rarity,
            (odds + 3) * rarity,
            ~attested[best] & (frequency > 0),
            np.sqrt(analyses.pruned)[each],
            analyses.text.spelling.capitalised[each] * rarity,
            np.log1p(frequency) / 4,
            _sum_of_neighbours(np.sqrt(rest), analyses.text.sentence_numbers()),
            (most - least) / 2,
            decided * rarity,
            decided * (1 - rarity),
        ),
        # If the best tag is wrong: a row for each other one.
        "runner_up_right": runner_up._replace(groups=of_other),
    }
    if analyses.lemmas:
        questions |= _lemma_questions(analyses, analyses.lemmas, rest, rarity)
    return questions


def _lemma_questions(
    analyses: Analyses, lemmas: Lemmas, rest: Floats, rarity: Floats
) -> dict[str, Question]:
    words, best = analyses.beliefs.words, analyses.beliefs.bounds[:-1]
    first, second = lemmas.probabilities.T
    odds, attested = _logit(1 - first), lemmas.attested[:, 0]
    same = (lemmas.probabilities * (lemmas.hashes == lemmas.hashes[best[words], :1])).sum(axis=1)
    same[best] = 0
    agreement = np.bincount(words, same * analyses.beliefs.probabilities) / (rest + _MARGIN**2)
    return {
        # If its tag is right: a row for each tag.
        "lemma_wrong": _each_alone(
            odds,
            np.minimum(odds + 3, 0),
            attested,
            rarity[words],
            attested * odds,
            attested * rarity[words],
            attested * np.log(rarity)[words] / -2,
            lemmas.attested[:, 1],
        ),
        # If the best tag is wrong.
        "lemma_wrong_with_tag": _each_alone(
            _logit(0.99 - 0.98 * agreement), np.maximum(odds[best], -4), rarity
        ),
        # If its tag is right and the first lemma wrong: a row for each tag.
        "second_lemma_right": _each_alone(_logit(second / (1 - first + _MARGIN))),
    }


def _answers(outcome: Outcome) -> dict[str, tuple[Bools, Bools]]:
    """For each question: the rows that have an answer, and the rows where it is yes."""
    analyses, has_tag, has_lemma, tag_right, lemma_right = outcome
    words, best = analyses.beliefs.words, analyses.beliefs.bounds[:-1]
    tag_wrong = has_tag & ~tag_right[best]
    lemma_counts = (has_tag & has_lemma)[words] & tag_right
    return {
        "tag_wrong": (has_tag, tag_wrong),
        "runner_up_right": (np.delete(tag_wrong[words], best), np.delete(tag_right, best)),
        "lemma_wrong": (lemma_counts, ~lemma_right[:, 0]),
        "lemma_wrong_with_tag": (tag_wrong & has_lemma, ~lemma_right[best, 0]),
        "second_lemma_right": (lemma_counts & ~lemma_right[:, 0], lemma_right[:, 1]),
    }


def _fit(outcomes: Sequence[Outcome], priors: dict[str, Fitted]) -> dict[str, Fitted]:
    cases: dict[str, list[tuple[Floats, Ints, Bools]]] = {}
    first_group = 0
    for outcome in outcomes:
        answers = _answers(outcome)
        for name, (features, groups) in _questions(outcome.analyses).items():
            rows, yes = answers[name]
            cases.setdefault(name, []).append(
                (features[rows], groups[rows] + first_group, yes[rows])
            )
        first_group += len(outcome.tag_right)
    fitted = dict(priors)
    for name, found in cases.items():
        features, groups, yes = (np.concatenate(x) for x in zip(*found, strict=True))
        fitted[name] = choice.fit(features, groups, yes, priors[name])
    return fitted


class Calibration(NamedTuple):
    fits: dict[str, Fitted]
    words: int  # held-out predictions that training fitted the weights to
    caution: float

    @classmethod
    def fit(cls, outcomes: Sequence[Outcome]) -> "Calibration":
        fits = _fit(outcomes, {name: Fitted.near(x, _STIFFNESS) for name, x in _PRIORS.items()})
        words = sum(int(outcome.has_tag.sum()) for outcome in outcomes)
        return cls(fits, words, _CAUTION)

    def updated(self, outcome: Outcome) -> "Calibration":
        """Words are reviewed for their doubt and not for their answer, so this has no bias."""
        return Calibration(_fit([outcome], self.fits), self.words, _CAUTION_AFTER_UPDATES)

    def apply(self, analyses: Analyses, tags: list[str]) -> Tagged:
        """Doubts and candidates for analyses whose tag numbers index `tags`."""
        weights = {name: fit.weights for name, fit in self.fits.items()}
        weights["tag_wrong"] = weights["tag_wrong"] * self.caution
        chance = {
            name: choice.probabilities(*question, weights[name])
            for name, question in _questions(analyses).items()
        }
        words, best = analyses.beliefs.words, analyses.beliefs.bounds[:-1]
        tag_doubt, others = chance["tag_wrong"], np.delete(np.arange(len(words)), best)
        of_tag = 1 - tag_doubt[words]
        of_other = tag_doubt[words[others]] * chance["runner_up_right"]
        of_tag[others] = np.minimum(of_other, of_tag[others])
        rival = np.zeros(len(best))
        np.maximum.at(rival, words[others], of_tag[others])

        lemma_wrong = chance.get("lemma_wrong", np.zeros(len(words)))
        lemma_alone = (1 - tag_doubt) * lemma_wrong[best]
        doubt = tag_doubt + lemma_alone
        lemma_doubt = lemma_alone + tag_doubt * chance.get("lemma_wrong_with_tag", 0.0)
        of_lemma = np.stack([1 - lemma_wrong, lemma_wrong * chance.get("second_lemma_right", 0.0)])
        candidates = _candidates(analyses, (of_tag * of_lemma).T, doubt, tags)
        known = analyses.forms.frequency[analyses.text.words] > 0
        return Tagged(doubt, tag_doubt, lemma_doubt, rival, known, *candidates)

    def contents(self) -> Contents:
        contents: Contents = {
            "calibration.words": np.array([self.words]),
            "calibration.caution": np.array([self.caution]),
        }
        for name, (weights, precision) in self.fits.items():
            contents[f"calibration.{name}"] = weights
            contents[f"calibration.{name}.precision"] = precision.ravel() / _PRECISION_UNIT
        return contents

    @classmethod
    def restore(cls, stored: Stored) -> "Calibration":
        fits = {}
        for name, prior in _PRIORS.items():
            size = len(prior)
            precision = stored.floats(f"calibration.{name}.precision", size**2) * _PRECISION_UNIT
            precision = precision.reshape(size, size)
            if np.linalg.eigvalsh(precision + precision.T)[0] < _STIFFNESS:
                raise damaged(f"calibration.{name}.precision is out of range")
            fits[name] = Fitted(stored.floats(f"calibration.{name}", size), precision)
        words = int(stored.integers("calibration.words", 2**40, 1)[0])
        return cls(fits, words, float(stored.floats("calibration.caution", 1)[0]))


def _candidates(
    analyses: Analyses, chances: Floats, doubt: Floats, tags: list[str]
) -> tuple[Ints, Objects, Objects, Floats]:
    """The candidates worth showing, given `chances` [R, 2] of each tag with each of its lemmas."""
    lemmas, beliefs = analyses.lemmas, analyses.beliefs
    chances = np.minimum(chances, 1 - doubt[beliefs.words, None], order="C")
    chances[beliefs.bounds[:-1], 0] = 1 - doubt
    least = np.clip(_PLAUSIBLE_SHARE * doubt, _LEAST_SHOWN, _NEGLIGIBLE)
    attested = np.stack([beliefs.attested, np.zeros(len(chances), bool)], axis=1)
    if lemmas:
        attested |= lemmas.attested
        chances[:, 1] *= lemmas.probabilities[:, 1] > 0
    bounds, flat = 2 * beliefs.bounds, chances.ravel()
    places, counts = shortlist(bounds[:-1], bounds[1:], flat, attested.ravel(), least, 1)
    rows, ranks = places >> 1, places & 1
    spelt = lemmas.spell(rows, ranks) if lemmas else np.full(len(rows), None)
    return counts, np.array(tags, object)[beliefs.tags[rows]], spelt, flat[places]
