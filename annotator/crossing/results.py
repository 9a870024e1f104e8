"""Storing a cross-validation, and reading it under today's tagset."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from annotator import packing
from annotator.crossing.models import Crossing
from annotator.tagsets.history import history_of
from corpora import ledger
from corpora.models import ModelVersion, Project
from corpora.succession import Succession
from taggers.arrays import Bools, Floats, Ints, Objects, bounds_of, expand


class Guess(NamedTuple):
    tag_id: int
    lemma: str
    probability: float


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What models made of the N words of checked sentences that they had not learned from.

    It holds nothing of the tokens but their ids, and some may be gone or unchecked by now.
    """

    created: datetime
    token_ids: Ints  # [N] sorted
    tags: Ints  # [N] the likeliest; 0 if it has been split or retired since
    lemmas: Objects  # [N]
    probabilities: Floats  # [N] that this tag and lemma are right
    # [N] whether all of the sentence was checked. Words that were picked out are the hard ones.
    whole: Bools
    # The R guesses for all words.
    _bounds: Ints  # [N + 1]
    _tags: Ints  # [R]
    _chances: Floats  # [R]

    def rows(self, token_ids: Ints | Sequence[int]) -> Ints:
        """The row of each token, or -1."""
        rows = np.searchsorted(self.token_ids, token_ids).clip(max=len(self.token_ids) - 1)
        return np.where(self.token_ids[rows] == token_ids, rows, -1)

    def chance_of(self, rows: Ints, tag_ids: Ints | Sequence[int]) -> Floats:
        """The probability of these tags at these rows, with any lemma. Zero at row -1."""
        owners, guesses = expand(self._bounds[rows], self._bounds[rows + (rows >= 0)])
        same = (self._tags[guesses] == np.asarray(tag_ids)[owners]) & (self._tags[guesses] > 0)
        chances = np.bincount(owners, self._chances[guesses] * same, len(rows))
        return chances.astype(np.float64).clip(max=1)

    def knows(self, tag_ids: Ints) -> Bools:
        """Whether each tag was considered for any word. One that is newer than this was not."""
        return np.isin(tag_ids, self._tags)

    @property
    def tag_probabilities(self) -> Floats:
        """[N] that the likeliest tag is right."""
        return self.chance_of(np.arange(len(self.tags)), self.tags)


def begin(project: Project) -> Crossing:
    """An unsaved result for the data as it is now. Call it before reading that data."""
    tally = ledger.totals(project.pk)
    return Crossing(project=project, created=timezone.now(), gold=tally.gold, decided=tally.decided)


def pack(guesses: Mapping[int, Sequence[Guess]], whole: Collection[int]) -> bytes:
    """`guesses` has each token's, best first."""
    if not guesses:
        return b""
    token_ids = sorted(guesses)
    flat = [guess for pk in token_ids for guess in guesses[pk]]
    return packing.pack(
        steps=np.diff(token_ids, prepend=0),
        whole=np.isin(token_ids, list(whole)),
        lemmas=[guesses[pk][0].lemma for pk in token_ids],
        counts=np.array([len(guesses[pk]) for pk in token_ids], np.uint8),
        tags=np.array([guess.tag_id for guess in flat], np.int32),
        chances=np.array([guess.probability for guess in flat]).round(4),
    )


def store(
    project: Project, guesses: Mapping[int, Sequence[Guess]], whole: Collection[int] | None = None
) -> None:
    """Keep these guesses as the project's result. By default all sentences are whole."""
    crossing = begin(project)
    crossing.arrays = pack(guesses, guesses.keys() if whole is None else whole)
    crossing.save()


def _today(project: Project, then: datetime, tag_ids: Ints) -> Ints:
    history = history_of(ModelVersion(project=project, created=then))
    old, places = np.unique(tag_ids, return_inverse=True)
    heirs = Succession(project.pk, history).heirs(old.tolist())
    now = [heirs.get(pk, [pk]) for pk in old.tolist()]
    return np.array([ids[0] if len(ids) == 1 else 0 for ids in now])[places]


def held_out(project: Project) -> HeldOut | None:
    crossing = Crossing.objects.filter(project=project).first()
    if crossing is None or not crossing.arrays:
        return None
    arrays = packing.unpack(crossing.arrays)
    tags, bounds = _today(project, crossing.created, arrays["tags"]), bounds_of(arrays["counts"])
    return HeldOut(
        crossing.created,
        arrays["steps"].cumsum(),
        tags[bounds[:-1]],
        np.array(arrays["lemmas"], object),
        arrays["chances"][bounds[:-1]],
        arrays["whole"],
        bounds,
        tags,
        arrays["chances"],
    )
