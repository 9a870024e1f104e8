"""What has become of reports and their complaints."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Count, F, OuterRef, QuerySet, Subquery

from annotator.checks.models import Finding
from annotator.checks.overview import Counts
from annotator.reports.complaints import Reported
from annotator.reports.models import Complaint, Report


class Outcome(NamedTuple):
    report: Report
    placed: int
    unplaced: int
    counts: Counts


def outcomes(reports: QuerySet[Report]) -> list[Outcome]:
    """The latest first. A finding counts for each report that made its complaint."""
    found = Complaint.objects.filter(
        report__in=reports,
        token__findings__check_id=Reported.id,
        token__findings__key=F("key"),
    )
    counts: dict[int, Counts] = defaultdict(Counts)
    by_state = found.values_list("report", "token__findings__state")
    for pk, state, count in by_state.annotate(n=Count("token__findings", distinct=True)):
        counts[pk] = counts[pk]._replace(**{state: count})
    sized = reports.annotate(size=Count("complaints"), placed=Count("complaints__token"))
    return [
        Outcome(report, report.placed, report.size - report.placed, counts[report.pk])
        for report in sized.select_related("person").order_by("-pk")
    ]


def placed(report: Report) -> QuerySet[Complaint]:
    """Each with the `state` of its finding, or None."""
    finding = Finding.objects.filter(
        token=OuterRef("token"), check_id=Reported.id, key=OuterRef("key")
    )
    complaints = report.complaints.exclude(token=None).select_related("token", "tag")
    return complaints.annotate(state=Subquery(finding.values("state"))).order_by("pk")


def unplaced(report: Report) -> QuerySet[Complaint]:
    return report.complaints.filter(token=None).order_by("pk")
