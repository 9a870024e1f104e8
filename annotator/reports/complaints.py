"""The check that turns reports into findings."""

from collections.abc import Iterator

from django.db.models.functions import Coalesce

from annotator.checks.base import Check, Objection, Scan
from annotator.reports.models import Complaint
from corpora.tagset import assignable


class Reported(Check):
    id = "reports"
    label = "Reports from tools"
    about = "A chunker, a parser or another tool has complained of the word."
    page = "reports"

    def objections(self, scan: Scan) -> Iterator[Objection]:
        """The latest report first. A complaint lapses when its word gets another analysis."""
        offerable = {tag.pk for tag in assignable(scan.project)}
        tags, lemmas, spelt = scan.column("tag"), scan.column("lemma"), scan.copy.lemmas.words
        for report in scan.project.reports.order_by("-pk"):
            placed = Complaint.objects.filter(report=report).exclude(token=None).order_by("pk")
            rows = list(
                placed.values_list(
                    *("token", "key", "message", "suggestion", "lemma"),
                    Coalesce("tag__successor", "tag"),
                    Coalesce("offer__successor", "offer"),
                )
            )
            for slot, row in zip(scan.slots([row[0] for row in rows]), rows, strict=True):
                token_id, key, message, suggestion, lemma, tag, offer = row
                if slot < 0 or (tags[slot], spelt[lemmas[slot]]) != (tag or 0, lemma):
                    continue
                if offer is None or offer != tag:  # Otherwise it was mended before the report came.
                    message += f" (suggests {suggestion})" if suggestion else ""
                    offered = (offer, lemma) if offer in offerable else None
                    yield Objection(token_id, key, f"{report.name}: {message}", offered)
