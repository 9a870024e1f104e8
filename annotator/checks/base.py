"""What a check is. `known.CHECKS` lists them, and one contract suite tests them all."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from annotator.review.outlook import outlook
from corpora import search
from corpora.models import Project
from taggers.arrays import Ints


class Objection(NamedTuple):
    token_id: int
    # The same on every run for the same complaint, so that a dismissed one stays dismissed.
    key: str
    message: str  # For the corrector.
    # A tag id and a lemma to offer instead.
    offer: tuple[int, str] | None = None


class Scan:
    """A project's tokens at one moment, for all checks of a run. It takes no lock."""

    def __init__(self, project: Project) -> None:
        self.project, self.copy = project, search.current(project)
        # One of `search.columns.COLUMNS`, with a slot of zeros after each sentence.
        self.column = cache(self.copy.column)

    @cached_property
    def doubtful(self) -> tuple[str, int]:
        view = outlook(self.project)
        return view.measure, view.threshold

    @cached_property
    def _by_id(self) -> Ints:
        return np.argsort(self.column("id"), kind="stable")

    def slots(self, token_ids: Ints | Sequence[int]) -> Ints:
        """Where these tokens lie in the columns, or -1 for one that was not there."""
        ids, wanted = self.column("id"), np.asarray(token_ids, np.int64)
        if not len(ids):
            return np.full(len(wanted), -1)
        slots = self._by_id.take(np.searchsorted(ids, wanted, sorter=self._by_id), mode="clip")
        return np.where(ids[slots] == wanted, slots, -1)

    def search(self, query: str) -> search.Results:
        return search.search(self.project, query, doubtful=self.doubtful, copy=self.copy)


class Check(ABC):
    id: ClassVar[str]  # Stored with its findings.
    label: ClassVar[str]
    about: ClassVar[str]  # One sentence, for managers.
    page: ClassVar[str | None] = None  # The URL name of where it is set up.

    @abstractmethod
    def objections(self, scan: Scan) -> Iterable[Objection]:
        """All that it has against the scanned analyses. It changes no token.

        The likeliest errors come first, as only so many findings are open at a time.
        """
