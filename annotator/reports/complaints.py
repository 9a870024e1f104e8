"""The check that turns reports into findings."""

from collections.abc import Iterator

from django.db.models.functions import Coalesce

from annotator.checks.base import Check, Objection, Scan
from annotator.reports.models import Complaint
from corpora import candidates, search
from corpora.tagset import assignable
from taggers.arrays import Ints


def _usual_lemmas(scan: Scan, forms: Ints, tag_ids: set[int]) -> dict[tuple[int, ...], str]:
    """By form and tag, the commonest lemma that these words have elsewhere with these tags."""
    alike, tagged = search.among("form", forms), search.among("tag", list(tag_ids))
    counts = scan.counted(lambda b: alike(b) & tagged(b) & (b["lemma"] > 0), "form", "tag", "lemma")
    return {row[:2]: scan.copy.lemmas.words[row[2]] for row, _ in reversed(counts.most_common())}


class Reported(Check):
    id = "reports"
    label = "Reports from tools"
    about = "A chunker, a parser or another tool has complained of the word."
    page = "reports"

    def objections(self, scan: Scan) -> Iterator[Objection]:
        """The latest report first. A complaint lapses when its word gets another analysis."""
        offerable = {tag.pk for tag in assignable(scan.project)}
        spelt = scan.copy.lemmas.words
        for report in scan.project.reports.order_by("-pk"):
            placed = Complaint.objects.filter(report=report).exclude(token=None).order_by("pk")
            rows = list(
                placed.values_list(
                    *("token", "key", "message", "suggestion", "lemma", "token__candidates"),
                    Coalesce("tag__successor", "tag"),
                    Coalesce("offer__successor", "offer"),
                )
            )
            slots, offers = scan.slots([row[0] for row in rows]), {row[-1] for row in rows} - {None}
            forms, tags, lemmas = map(scan.at(slots), ("form", "tag", "lemma"))
            usual = _usual_lemmas(scan, forms, offers) if offers else {}
            for at, row in enumerate(rows):
                token_id, key, message, suggestion, lemma, packed, tag, offer = row
                if slots[at] < 0 or (tags[at], spelt[lemmas[at]]) != (tag or 0, lemma):
                    continue
                if offer is None or offer != tag:  # Otherwise it was mended before the report came.
                    message += f" (suggests {suggestion})" if suggestion else ""
                    # The word's own lemma goes with the tag that is objected to.
                    known = (x.lemma for x in candidates.unpack(packed) if x.tag_id == offer)
                    lemma = next(known, usual.get((forms[at], offer), lemma))
                    offered = (offer, lemma) if offer in offerable else None
                    yield Objection(token_id, key, f"{report.name}: {message}", offered)
