"""What the statistical checks need to know of a scan's analyses."""

from functools import cache

import numpy as np

from annotator.checks.base import Scan
from corpora.models import Project, Tag, Token
from corpora.tagset import assignable
from taggers.arrays import Bools, Ints
from taggers.tags import fields


class Standing:
    """Columns over the scan's slots, under today's tagset."""

    def __init__(self, scan: Scan) -> None:
        self.rows = scan.project.tags.in_bulk()
        self.offerable = {tag.pk for tag in assignable(scan.project)}
        stored = scan.column("tag")
        today = np.zeros(max(int(stored.max(initial=0)), *self.rows, 0) + 1, np.int64)
        today[list(self.rows)] = [tag.successor_id or pk for pk, tag in self.rows.items()]
        self.tags: Ints = today[stored]
        self.checked: Bools = scan.column("state") != Token.State.MACHINE
        accepted = [pk for pk, tag in self.rows.items() if tag.status == Tag.Status.ACCEPTED]
        self.accepted: Bools = np.isin(self.tags, accepted)
        measure, threshold = scan.doubtful
        # The review queue shows these anyway, so objections to them can wait.
        self.queued: Bools = scan.column(measure) > threshold
        self.lemmas_count = scan.project.counts != Project.Counts.TAGS
        self.clash = cache(self._clash)

    def _clash(self, one: int, other: int) -> bool:
        """Whether two tags differ in a field that both know."""
        pairs = zip(fields(self.rows[one].value), fields(self.rows[other].value), strict=False)
        return any(a and b and a != b for a, b in pairs)

    def offer(self, tag_id: int, lemma: str) -> tuple[int, str] | None:
        return (tag_id, lemma) if tag_id in self.offerable else None

    def named(self, tag_id: int, lemma: str, beside: int) -> str:
        """An analysis, by what sets it off from the tag `beside` it."""
        return self.rows[tag_id].label if self.clash(tag_id, beside) else f"the lemma “{lemma}”"
