"""What a table must have room for, to hold some passages."""

from bisect import bisect_right
from collections.abc import Iterable

from corpora.formats.base import Passage
from corpora.formats.columns.roles import TAG_ROLES
from taggers.tags import NOTHING, fields


class Needs:
    def __init__(self, passages: Iterable[Passage]) -> None:
        self.spaces = self.documents = self.paragraphs = self.inner_paragraphs = False
        self.keys: dict[str, None] = {}  # of metadata
        self._turns: list[int] = []  # The locators at which deleted text starts and stops.
        tags: set[str | None] = set()
        lemmas = remarks = False
        for number, p in enumerate(passages):
            tags.update(p.tags)
            lemmas, remarks = lemmas or any(p.lemmas), remarks or bool(p.remarks)
            self.spaces = self.spaces or not all(p.spaces)
            self.documents |= p.starts_document is not None or bool(p.metadata)
            self.paragraphs |= p.starts_paragraph
            self.inner_paragraphs |= number > 0 and p.starts_paragraph and p.starts_document is None
            self.keys.update(dict.fromkeys(p.metadata))
            if p.deleted != len(self._turns) % 2:
                self._turns.append(p.locators[0])
        rows = [fields(tag) for tag in tags if tag]
        filled = [any(row[i] not in ("", NOTHING) for row in rows) for i in range(len(TAG_ROLES))]
        self.roles = [role for role, is_filled in zip(TAG_ROLES, filled, strict=True) if is_filled]
        self.roles += ["lemma"] * lemmas + ["state", "doubt"] * remarks

    @property
    def deletes(self) -> bool:
        return bool(self._turns)

    def is_deleted(self, first: int, last: int) -> bool:
        """Whether all is, from one locator to the other."""
        turn = bisect_right(self._turns, first)
        return turn % 2 == 1 and turn == bisect_right(self._turns, last)
