"""Files that keep another tagger's output. The project's model changes none of their tags."""

from collections.abc import Iterable, Mapping

from django.db.models import Q, QuerySet

from corpora import candidates
from corpora.models import Chunk, Document, ModelVersion, Project, Token
from corpora.prediction import Prediction
from corpora.projects import visible_documents
from corpora.reading import in_chunk, ready_chunks
from corpora.tally import CERTAIN, Tally
from taggers.shortlist import MOST_CANDIDATES
from taggers.tags import extends


def summed(documents: QuerySet[Document]) -> Tally:
    packed = documents.values_list("packed_tally", flat=True)
    return sum((Tally.unpack(bytes(numbers)) for numbers in packed), Tally())


def tally(project: Project, totals: Tally) -> Tally | None:
    """The part of the project's totals that lies in such files. None if it has none."""
    if not project.uploads.filter(keeps_tags=True).exists():
        return None
    documents = visible_documents(project.pk)
    kept, others = (documents.filter(upload__keeps_tags=side) for side in (True, False))
    # This is asked for every screenful of work, so read whichever has fewer documents.
    return summed(kept) if kept.count() <= others.count() else totals - summed(others)


def unscored_chunks(project: Project) -> QuerySet[Chunk]:
    """The chunks of those files in which words came without a score."""
    chunks = ready_chunks(project.pk).filter(document__upload__keeps_tags=True)
    if not chunks.exists():
        return chunks
    waiting = project.tokens.filter(state=Token.State.MACHINE, doubt=0)
    return chunks.filter(
        Q(pk__in=waiting.values("sentence__chunk"))
        | Q(document__upload__in=chunks.exclude(model=None).values("document__upload"))
    )


def has_score(packed_candidates: str) -> bool:
    offers = candidates.unpack(packed_candidates)
    return bool(offers) and offers[0].percent is not None


def _doubt(offers: list[candidates.Analysis], fits: Iterable[bool], of_first: int) -> int:
    percents = [(offer.percent or 0) * fit for offer, fit in zip(offers, fits, strict=True)]
    return of_first if percents[0] else CERTAIN - min(sum(percents), 100) * CERTAIN // 100


def second_opinion(given: Prediction, model: Prediction, values: Mapping[int, str]) -> Prediction:
    """An analysis that came without a score, with the model's doubts about it.

    `values` has the project's tags by id.
    """
    tag_id, lemma = given[:2]
    if tag_id is None or model.tag_id is None or not has_score(model.candidates):
        return given
    offers, value = candidates.unpack(model.candidates), values[tag_id]
    tags = [extends(values[x.tag_id], value) or extends(value, values[x.tag_id]) for x in offers]
    lemmas = [not lemma or x.lemma in ("", lemma) for x in offers]
    doubts = (
        _doubt(offers, map(bool.__and__, tags, lemmas), model.doubt),
        _doubt(offers, tags, model.tag_doubt),
        _doubt(offers, lemmas, model.lemma_doubt),
        model.rival if tags[0] else CERTAIN - model.tag_doubt,
    )
    others = [x for x in offers if x[:2] != (tag_id, lemma) and x.percent is not None]
    packed = candidates.pack([(tag_id, lemma, None), *others][:MOST_CANDIDATES])
    return Prediction(tag_id, lemma, packed, max(*doubts, 1), *doubts[1:])


def doubts_alone(
    chunk: Chunk, version: ModelVersion, predictions: Mapping[int, Prediction]
) -> dict[int, Prediction]:
    """What may be written in such a file, of these predictions. Call inside `writing`."""
    values = dict(version.project.tags.values_list("id", "value"))
    rows = in_chunk(chunk.pk).filter(state=Token.State.MACHINE)
    kept = {pk: Prediction._make(row) for pk, *row in rows.values_list("id", *Prediction._fields)}
    for pk, old in kept.items():
        # A word with several tags to choose among is left to a person.
        if pk in predictions and not has_score(old.candidates) and not old.open_choice():
            kept[pk] = second_opinion(old, predictions[pk], values)
    return kept
