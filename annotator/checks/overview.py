"""How each check has done in a project."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Count, QuerySet
from django.urls import reverse

from annotator.checks import known
from annotator.checks.base import Check
from annotator.checks.models import Finding, Status
from annotator.tables import Column, Table
from corpora.models import Project


class Counts(NamedTuple):
    open: int = 0
    fixed: int = 0
    dismissed: int = 0

    @property
    def hit_rate(self) -> float | None:
        answered = self.fixed + self.dismissed
        return self.fixed / answered if answered else None


class Row(NamedTuple):
    check: Check
    status: Status
    counts: Counts

    @property
    def state(self) -> str:
        return "Failed" if self.status.error else "On" if self.status.on else "Off"


COUNT_COLUMNS = [
    Column("Open", "counts.open", "number"),
    Column("Fixed", "counts.fixed", "number"),
    Column("Dismissed", "counts.dismissed", "number"),
    Column("Hit rate", "counts.hit_rate", "share"),
]
HIT_RATE = "The hit rate is the share of the answered findings that were fixed."


def counts_by(findings: QuerySet[Finding], field: str) -> dict[str, Counts]:
    counts: dict[str, Counts] = defaultdict(Counts)
    for name, state, count in findings.values_list(field, "state").annotate(n=Count("*")):
        counts[name] = counts[name]._replace(**{state: count})
    return counts


def rows(project: Project) -> list[Row]:
    statuses = {status.check_id: status for status in project.check_statuses.all()}
    counts = counts_by(project.findings.all(), "check_id")
    return [Row(c, statuses.get(c.id) or Status(), counts[c.id]) for c in known.CHECKS]


def table(project: Project) -> Table:
    """The checks that are on or have had findings, in two queries."""
    page = reverse("checks", args=[project.pk])
    return Table(
        "checks",
        "Checks",
        [Column("Check", "check.label", link=lambda row: page), *COUNT_COLUMNS],
        [row for row in rows(project) if row.status.on or any(row.counts)],
        empty="All checks are switched off. Switch them on under Checks.",
        help=HIT_RATE,
    )
