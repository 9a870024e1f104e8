"""What the statistical checks need to know of a scan's analyses."""

from functools import cache

import numpy as np

from annotator.checks.base import Column, Scan
from corpora.models import Project, Tag, Token
from corpora.tagset import assignable
from taggers.arrays import Bools, Ints
from taggers.tags import fields


class Standing:
    """Reads some slots' columns under today's tagset."""

    def __init__(self, scan: Scan) -> None:
        self.rows, self._doubtful = scan.project.tags.in_bulk(), scan.doubtful
        self.offerable = {tag.pk for tag in assignable(scan.project)}
        # By tag id. The last is for any tag that is unknown.
        self.today = np.zeros(max(self.rows, default=0) + 2, np.int64)
        self.today[list(self.rows)] = [tag.successor_id or pk for pk, tag in self.rows.items()]
        accepted = [pk for pk, tag in self.rows.items() if tag.status == Tag.Status.ACCEPTED]
        self._accepted = np.isin(self.today, accepted)
        self.lemmas_count = scan.project.counts != Project.Counts.TAGS
        self.clash = cache(self._clash)

    def tags(self, column: Column) -> Ints:
        return self.today.take(column("tag"), mode="clip")

    def accepted(self, column: Column) -> Bools:
        return self._accepted.take(column("tag"), mode="clip")

    @staticmethod
    def checked(column: Column) -> Bools:
        checked: Bools = column("state") != Token.State.MACHINE.value
        return checked

    def queued(self, column: Column) -> Bools:
        """The review queue shows these anyway, so objections to them can wait."""
        measure, threshold = self._doubtful
        return column(measure) > threshold

    def _clash(self, one: int, other: int) -> bool:
        """Whether two tags differ in a field that both know."""
        pairs = zip(fields(self.rows[one].value), fields(self.rows[other].value), strict=False)
        return any(a and b and a != b for a, b in pairs)

    def offer(self, tag_id: int, lemma: str) -> tuple[int, str] | None:
        return (tag_id, lemma) if tag_id in self.offerable else None

    def named(self, tag_id: int, lemma: str, beside: int) -> str:
        """An analysis, by what sets it off from the tag `beside` it."""
        return self.rows[tag_id].label if self.clash(tag_id, beside) else f"the lemma “{lemma}”"
