"""Text as rules and classes see it: columns of analyses, which need not be the stored ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annotator.checks.standing import Standing
from annotator.review.models import SpotCheck
from corpora import search
from corpora.models import Project, Token
from corpora.pretagging import Draft
from corpora.search.columns import Piece
from corpora.search.vocabulary import Vocabulary
from corpora.tally import CERTAIN
from taggers.arrays import Bools, Ints, bounds_of

_COLUMNS = ("id", "form", "lemma", "tag", "tag_doubt")
# A token id, with the tag id, the lemma and the tag doubt that a machine gave it.
Said = tuple[int, int, str, int]


class Trusted:
    """The checked words, without spot checks' answers and what a flag calls into question."""

    def __init__(self, project: Project, copy: search.Copy) -> None:
        self.project, self._copy, self.spellings = project, copy, copy.forms

    @cached_property
    def left_out(self) -> list[int]:
        drawn = SpotCheck.objects.filter(project=self.project).values_list("token", flat=True)
        return [*drawn, *self.project.flags.filter(open=True).values_list("token", flat=True)]

    @cached_property
    def analyses(self) -> tuple[Ints, Ints, Ints]:
        """The distinct pairs of a tag and a form, and the count of each."""
        ids, tags, forms = self._copy.picked(Standing.checked, "id", "tag", "form")
        pairs = (tags.astype(np.int64) << 32 | forms)[~np.isin(ids, self.left_out)]
        pairs, counts = np.unique(pairs, return_counts=True)
        return pairs >> 32, pairs & 2**32 - 1, counts


@dataclass(frozen=True)
class Words:
    """Arrays over slots. As in the search copy, a slot of zeros follows each sentence."""

    project: Project
    spellings: Vocabulary
    lemma_spellings: Vocabulary
    ids: Ints
    forms: Ints
    lemmas: Ints
    tags: Ints
    doubts: Ints  # about the tag
    checked: Bools

    @classmethod
    def stored(cls, project: Project, copy: search.Copy) -> "Words":
        ids, forms, lemmas, tags, doubts = map(copy.column, _COLUMNS)
        checked = copy.column("state") != Token.State.MACHINE
        return cls(project, copy.forms, copy.lemmas, ids, forms, lemmas, tags, doubts, checked)

    @classmethod
    def drafted(cls, project: Project, draft: Draft) -> "Words":
        """The model's analyses, except where it was told the answer."""
        rows = [row for sentence in draft.rows for row in sentence]
        said, checked = list(draft.predictions.values()), [not row[4] for row in rows]
        analyses = [r[1:3] if c else p for r, p, c in zip(rows, said, checked, strict=True)]
        spellings, forms = Vocabulary().including([row[0] for row in rows])
        lemma_spellings, lemmas = Vocabulary().including([each[1] for each in analyses])
        tags, doubts = [each[0] or 0 for each in analyses], [each.tag_doubt for each in said]
        ends = bounds_of(list(map(len, draft.rows)))[1:]
        columns = list(draft.predictions), forms, lemmas, tags, doubts, checked
        return cls(project, spellings, lemma_spellings, *(np.insert(c, ends, 0) for c in columns))

    def form_at(self, slot: int) -> str:
        return self.spellings.words[int(self.forms[slot])]

    @cached_property
    def _by_id(self) -> Ints:
        return np.argsort(self.ids, kind="stable")

    def slots(self, token_ids: Sequence[int] | Ints) -> Ints:
        """-1 for a token that is not here, which is the empty slot after the last sentence."""
        places = np.searchsorted(self.ids, token_ids, sorter=self._by_id)
        slots = self._by_id.take(places, mode="clip")
        return np.where(self.ids[slots] == token_ids, slots, -1)

    def saying(self, slots: Ints, tags: Ints, lemmas: Sequence[str], doubts: Ints) -> "Words":
        """With other analyses in these slots."""
        spellings, numbers = self.lemma_spellings.including(lemmas)
        columns, here = (self.tags.copy(), self.lemmas.copy(), self.doubts.copy()), slots >= 0
        for column, values in zip(columns, (tags, numbers, doubts), strict=True):
            column[slots[here]] = values[here]
        return replace(
            self, lemma_spellings=spellings, tags=columns[0], lemmas=columns[1], doubts=columns[2]
        )

    def after(self, said: Sequence[Said], *, checked: bool) -> "Words":
        """With these analyses, on the checked tokens among them or on the unchecked ones."""
        if not said or not len(self.ids):
            return self
        ids, tags, lemmas, doubts = zip(*said, strict=True)
        slots = self.slots(ids)
        slots[self.checked[slots] != checked] = -1
        return self.saying(slots, np.array(tags), lemmas, np.array(doubts))

    def targets(self, pattern: str) -> Ints:
        """The slots that a pattern of the search language picks. Raises QueryError."""
        size = len(self.ids)
        columns = {"form": self.forms, "lemma": self.lemmas, "tag": self.tags}
        columns |= {"id": np.arange(size), "bond": (self.ids > 0).view(np.uint8)}
        copy = search.Copy({0: Piece(0, 0, columns, 0, size)}, self.spellings, self.lemma_spellings)
        found = search.search(self.project, pattern, doubtful=("doubt", CERTAIN), copy=copy)
        return np.unique(found.targets("id"))
