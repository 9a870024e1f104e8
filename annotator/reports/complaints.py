"""The check that turns reports into findings."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from django.db.models.functions import Coalesce

from annotator.checks.base import Check, Objection, Scan
from annotator.reports.models import Complaint
from corpora import candidates
from corpora.tagset import assignable
from taggers.arrays import Ints


def _usual_lemmas(scan: Scan, slots: Ints, tag_ids: set[int]) -> dict[tuple[int, ...], str]:
    """By form and tag, the commonest lemma that these words have elsewhere with these tags."""
    forms, tags, lemmas = columns = [scan.column(name) for name in ("form", "tag", "lemma")]
    alike = np.isin(forms, forms[slots]) & np.isin(tags, list(tag_ids)) & (lemmas > 0)
    counts = Counter(zip(*(column[alike].tolist() for column in columns), strict=True))
    return {row[:2]: scan.copy.lemmas.words[row[2]] for row, _ in reversed(counts.most_common())}


class Reported(Check):
    id = "reports"
    label = "Reports from tools"
    about = "A chunker, a parser or another tool has complained of the word."
    page = "reports"

    def objections(self, scan: Scan) -> Iterator[Objection]:
        """The latest report first. A complaint lapses when its word gets another analysis."""
        offerable = {tag.pk for tag in assignable(scan.project)}
        forms, tags, lemmas = map(scan.column, ("form", "tag", "lemma"))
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
            usual = _usual_lemmas(scan, slots[slots >= 0], offers) if offers else {}
            for slot, row in zip(slots, rows, strict=True):
                token_id, key, message, suggestion, lemma, packed, tag, offer = row
                if slot < 0 or (tags[slot], spelt[lemmas[slot]]) != (tag or 0, lemma):
                    continue
                if offer is None or offer != tag:  # Otherwise it was mended before the report came.
                    message += f" (suggests {suggestion})" if suggestion else ""
                    # The word's own lemma goes with the tag that is objected to.
                    known = (x.lemma for x in candidates.unpack(packed) if x.tag_id == offer)
                    lemma = next(known, usual.get((forms[slot], offer), lemma))
                    offered = (offer, lemma) if offer in offerable else None
                    yield Objection(token_id, key, f"{report.name}: {message}", offered)
