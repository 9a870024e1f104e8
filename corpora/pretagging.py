"""Putting a model's predictions on unchecked tokens. Predicting takes no lock; applying does."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from corpora import candidates, ledger
from corpora.database import update_rows
from corpora.models import Chunk, ModelVersion, Project, Token
from corpora.reading import CHECKED_COLUMNS, as_checked, by_sentence, in_chunk, ready_chunks
from corpora.tally import CERTAIN, MEASURES, Tally
from taggers.arrays import Ints
from taggers.model import Model
from taggers.tagged import Tagged

# A doubt that moved by no more than this (0.0005) is not worth a write.
DOUBT_TOLERANCE = 5
# How much of the head of the queue is re-tagged before anything else.
NEXT_IN_LINE = 100


class Prediction(NamedTuple):
    """The token columns that tagging writes."""

    tag_id: int
    lemma: str
    candidates: str
    doubt: int
    tag_doubt: int
    lemma_doubt: int
    rival: int


def stored_measures(tagged: Tagged) -> Ints:
    """[N, MEASURES] as the token columns hold them."""
    measures = np.rint(np.array([getattr(tagged, name) for name in MEASURES]) * CERTAIN).astype(int)
    measures[0] = np.maximum(measures.max(axis=0), 1)  # Zero would mean "not tagged".
    return np.transpose(measures)


def predict(
    model: Model, tokens: QuerySet[Token], accepted: Mapping[int, str]
) -> dict[int, Prediction]:
    """Predictions by token id for whole sentences. Checked words inform their neighbours."""
    groups = list(by_sentence(tokens, *CHECKED_COLUMNS, "id"))
    tagged = model.tag([as_checked(rows, accepted) for rows in groups])
    tag_ids = {value: tag_id for tag_id, value in accepted.items()}
    token_ids = [row[-2] for rows in groups for row in rows]
    predictions = {}
    for token_id, options, doubts in zip(
        token_ids, tagged.candidates(), stored_measures(tagged).tolist(), strict=True
    ):
        analyses = [(tag_ids[tag], lemma or "", round(100 * p)) for tag, lemma, p in options]
        predictions[token_id] = Prediction(*analyses[0][:2], candidates.pack(analyses), *doubts)
    return predictions


def _differs(old: Prediction, new: Prediction) -> bool:
    return old[:3] != new[:3] or any(
        abs(a - b) > DOUBT_TOLERANCE for a, b in zip(old[3:], new[3:], strict=True)
    )


def apply(chunk: Chunk, version: ModelVersion, predictions: Mapping[int, Prediction]) -> None:
    """Write the changed predictions of tokens that are unchecked now. Call inside `writing`."""
    unchecked = in_chunk(chunk.pk).filter(state=Token.State.MACHINE)
    changes = [
        (token_id, old, predictions[token_id])
        for token_id, *values in unchecked.values_list("id", *Prediction._fields)
        if _differs(old := Prediction._make(values), predictions[token_id])
    ]
    update_rows(Token, Prediction._fields, [(*new, token_id) for token_id, _, new in changes])
    before = Tally.of([(0, *old[3:]) for _, old, _ in changes])
    after = Tally.of([(0, *new[3:]) for _, _, new in changes])
    if changes:
        ledger.record_change(chunk.document_id, [chunk.pk], after - before)
    Chunk.objects.filter(pk=chunk.pk).update(model=version)


def taggable_chunks(project: Project) -> QuerySet[Chunk]:
    chunks = ready_chunks(project.pk)
    return chunks.filter(document__upload__gold=False, document__upload__keeps_tags=False)


def stale_chunks(project: Project, version: ModelVersion) -> list[Chunk]:
    """What this model has not tagged: the queue's head, then untagged chunks, then the rest."""
    unchecked = project.tokens.filter(state=Token.State.MACHINE, doubt__gt=0)
    head = set(
        unchecked.order_by("-doubt").values_list("sentence__chunk", flat=True)[:NEXT_IN_LINE]
    )
    stale = taggable_chunks(project).exclude(model=version)
    return sorted(stale, key=lambda chunk: (chunk.pk not in head, chunk.model_id is not None))
