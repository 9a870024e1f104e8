"""A release's data statement, as its JSON has it. It names no person."""

from collections.abc import Mapping
from datetime import datetime
from importlib.metadata import version
from typing import Any

from annotator.audits import status
from annotator.audits.models import Audit
from taggers.sampling import CONFIDENCE

Json = dict[str, Any]
# Raise it when a key goes or changes its meaning.
LAYOUT = 1
METHOD = (
    "A simple random sample of all released words was drawn at the freeze, with its size fixed "
    "beforehand. Each word was judged in its sentence without the stored analysis being shown, "
    "and an adjudicator ruled wherever the two differed. Intervals are exact (Clopper-Pearson, "
    "for a finite population). The judgements were not applied to these files."
)
LIMITS = (
    "The rates hold for these files alone, and for no later version of the corpus.",
    "An error that the judge made too is not counted, and the intervals do not allow for that.",
    "Judges chose among the tagger's likeliest analyses, in alphabetical order, or searched the "
    "tagset. Nothing kept them from looking a word up elsewhere in the project.",
    "A tag is wrong if any part of it is wrong or missing. So is a missing lemma. How the text is "
    "split into words and sentences was not judged.",
)


def _time(when: datetime | None) -> str | None:
    return when.isoformat(timespec="seconds") if when else None


def _earlier(audit: Audit) -> list[Json]:
    """Every sample that was ever drawn, so that drawing until a figure pleases would show."""
    drawn = status.listed(audit.project).filter(pk__lt=audit.pk).exclude(frozen=None)
    return [
        {
            "number": other.number,
            "frozen": _time(other.frozen),
            "sample": other.size,
            "released_as": other.name or None,
            "reason_for_abandoning": None if other.name else other.note,
            "error_rate": other.figures.get("error_rates", {}).get("all", {}).get("either"),
            "unfinished": other.figures.get("unfinished"),
        }
        for other in drawn.reverse()
    ]


def of(audit: Audit, checksums: Mapping[str, str]) -> Json:
    return {
        "layout": LAYOUT,
        "made_with": f"Tagsift {version('tagsift')}",
        "name": audit.name,
        "description": audit.note,
        "frozen": _time(audit.frozen),
        "released": _time(audit.ended),
        **audit.facts,
        "error_rates": audit.figures["error_rates"],
        "audit": {
            "number": audit.number,
            "sample": audit.size,
            "seed": audit.seed,
            "wanted_margin": audit.margin,
            "confidence": CONFIDENCE,
            **audit.figures["judging"],
            "method": METHOD,
            "limits": list(LIMITS),
        },
        "earlier_audits": _earlier(audit),
        "sha256": dict(checksums),
    }
