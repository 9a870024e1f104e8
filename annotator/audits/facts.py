"""What a data statement says of the corpus itself. It is read at the freeze."""

from dataclasses import replace
from typing import Any

from django.db.models import Count, QuerySet

from annotator.campaigns.record import checked_throughout
from annotator.opinions import agreement
from annotator.review.outlook import outlook
from corpora import outside
from corpora.exporting import Export
from corpora.formats import FORMATS
from corpora.formats.base import Feature
from corpora.models import Chunk, Document, Project
from corpora.tagset import columns_in_use
from corpora.tally import CERTAIN
from corpora.versions import making_of

Json = dict[str, Any]
_OF_A_MODEL = ("number", "encoder", "gold_words", "decided_words")


def _models(project: Project, documents: QuerySet[Document]) -> list[Json]:
    """Several, if a newer one had not reached all of the text yet."""
    tagged = documents.filter(upload__gold=False, upload__keeps_tags=False)
    chunks = Chunk.objects.filter(document__in=tagged).values_list("model")
    counts = dict(chunks.annotate(Count("pk")))
    versions = project.versions.filter(pk__in=[pk for pk in counts if pk]).order_by("-number")
    return [
        {name: getattr(version, name) for name in _OF_A_MODEL}
        | {"recipe": making_of(version)}
        | {"trained": version.created.isoformat(timespec="seconds")}
        | {"share_of_text": counts[version.pk] / sum(counts.values())}
        for version in versions.defer("held_out")
    ]


def _drops_all_lemmas(export: Export) -> bool:
    each = (replace(export, uploads=[upload]) for upload in export.uploads)
    return all(Feature.LEMMAS.value in file.losses() for file in each)


def of(project: Project, documents: QuerySet[Document], export: Export) -> Json:
    view, tally = outlook(project), outside.summed(documents)
    kept = outside.summed(documents.filter(upload__keeps_tags=True))
    agreed = agreement.overall(agreement.cases_of(project))
    record = checked_throughout(project, gold=any(upload.gold for upload in export.uploads))
    return {
        "project": project.name,
        "files": {
            "count": len(export.uploads),
            "documents": documents.count(),
            "format": FORMATS[export.format].label if export.format else None,
            "tag_columns": columns_in_use(project),
            "left_out": export.losses(),
            "without_lemmas": _drops_all_lemmas(export),
        },
        "words": {
            "all": tally.words,
            "gold": tally.gold,
            "decided": tally.decided,
            "unchecked": tally.unchecked + tally.untagged,
            "unchecked_without_score": tally.untagged,
            "unchecked_from_another_tagger": kept.unchecked + kept.untagged,
        },
        "models": _models(project, documents),
        "threshold": {
            "rule": project.rule,
            "target": project.target if project.rule == Project.Rule.TARGET else None,
            "counts": project.counts,
            "value": view.threshold / CERTAIN,
            "unchecked_above": view.to_review,
        },
        "agreement": {kind: score._asdict() for kind, score in agreed._asdict().items()},
        "checked_throughout": {
            "tags": [entry.name for entry in record.tags],
            "words": [entry.name for entry in record.words],
        },
    }
