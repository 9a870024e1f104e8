"""Putting a model's predictions on unchecked tokens. Predicting takes no lock; applying does."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from corpora import candidates, helpers, ledger
from corpora.database import update_rows
from corpora.models import Chunk, ModelVersion, Project, Tag, Token
from corpora.prediction import Prediction as Prediction
from corpora.reading import (
    CHECKED_COLUMNS,
    READY,
    Rows,
    as_checked,
    by_sentence,
    in_chunk,
    ready_chunks,
)
from corpora.succession import UNKNOWN, Heirs, History, Succession, follow
from corpora.tally import CERTAIN, MEASURES, Tally
from taggers.arrays import Ints
from taggers.model import Model
from taggers.sentence import Sentence
from taggers.tagged import Tagged

# A doubt that moved by no more than this (0.0005) is not worth a write.
DOUBT_TOLERANCE = 5
# How much of the head of the queue is re-tagged before anything else.
NEXT_IN_LINE = 100
NO_HISTORY = History()


class Draft(NamedTuple):
    """A model's predictions for some sentences, with what it was told of them."""

    model: Model
    rows: list[Rows]  # Each starts with `CHECKED_COLUMNS`.
    sentences: list[Sentence]
    # For each of the model's tags, today's tags that it stands for: one, several or none.
    today: dict[str, Sequence[int]]
    # By token id, in the order of the sentences.
    predictions: dict[int, Prediction]


def stored_measures(tagged: Tagged) -> Ints:
    """[N, MEASURES] as the token columns hold them."""
    measures = np.rint(np.array([getattr(tagged, name) for name in MEASURES]) * CERTAIN).astype(int)
    measures[0] = np.maximum(measures.max(axis=0), 1)  # Zero would mean "not tagged".
    return np.transpose(measures)


def _as_the_model_knows(
    accepted: Mapping[int, str], tag_ids: Mapping[str, int], heirs: Heirs
) -> dict[int, str]:
    """The model's names for today's tags. One that it knows as two tags tells it nothing."""
    names = defaultdict(list)
    for name, old in tag_ids.items():
        for tag_id in heirs.get(old, [old]):
            names[tag_id].append(name)
    others = {pk: value for pk, value in accepted.items() if value not in tag_ids}
    return others | {pk: known[0] for pk, known in names.items() if len(known) == 1}


def draft(
    model: Model, tokens: QuerySet[Token], accepted: Mapping[int, str], history: History
) -> Draft:
    """Predictions for whole sentences. Checked words inform their neighbours.

    They name only tags that are accepted today, whatever tags the model was trained on.
    """
    groups = list(by_sentence(tokens, *CHECKED_COLUMNS, "project_id", "id"))
    if not groups:
        return Draft(model, [], [], {}, {})
    project_id = groups[0][0][-3]
    succession = Succession(project_id, history)
    tag_ids = {name: succession.ids.get(name, UNKNOWN) for name in model.tags}
    heirs = succession.heirs(tag_ids.values())
    known = _as_the_model_knows(accepted, tag_ids, heirs)
    sentences = helpers.for_tagging(project_id, model, [as_checked(rows, known) for rows in groups])
    tagged = model.tag(sentences)
    token_ids = [row[-2] for rows in groups for row in rows]
    predictions = {}
    for token_id, options, doubts in zip(
        token_ids, tagged.candidates(), stored_measures(tagged).tolist(), strict=True
    ):
        if heirs and any(tag_ids[option.tag] in heirs for option in options):
            chances = [(tag_ids[tag], lemma or "", p) for tag, lemma, p in options]
            predictions[token_id] = follow(chances, doubts, heirs)
        else:
            analyses = [(tag_ids[tag], lemma or "", round(100 * p)) for tag, lemma, p in options]
            predictions[token_id] = Prediction(*analyses[0][:2], candidates.pack(analyses), *doubts)
    today = {name: heirs.get(pk, [pk]) for name, pk in tag_ids.items()}
    return Draft(model, groups, sentences, today, predictions)


def predict(
    model: Model,
    tokens: QuerySet[Token],
    accepted: Mapping[int, str],
    history: History = NO_HISTORY,
) -> dict[int, Prediction]:
    return draft(model, tokens, accepted, history).predictions


def _differs(old: Prediction, new: Prediction) -> bool:
    moved = (abs(a - b) > DOUBT_TOLERANCE for a, b in zip(old[3:], new[3:], strict=True))
    return old[:3] != new[:3] or bool(old.doubt) != bool(new.doubt) or any(moved)


def replacement(old: Prediction, new: Prediction) -> Prediction:
    # A model that has seen little of a split tag's heirs gives their words other tags, and is sure.
    choice = old.open_choice()
    return old if choice and new.tag_id and new.tag_id not in choice else new


def _write_changes(chunk: Chunk, changes: Iterable[tuple[int, Prediction, Prediction]]) -> None:
    """Each change is an unchecked token's id, what it has and what it gets. Call in `writing`."""
    changes = [(token_id, old, new) for token_id, old, new in changes if _differs(old, new)]
    update_rows(Token, Prediction._fields, [(*new, token_id) for token_id, _, new in changes])
    before = Tally.of([(0, *old[3:]) for _, old, _ in changes])
    after = Tally.of([(0, *new[3:]) for _, _, new in changes])
    if changes:
        ledger.record_change(chunk.document_id, [chunk.pk], after - before)


def apply(chunk: Chunk, version: ModelVersion, predictions: Mapping[int, Prediction]) -> None:
    """Write the changed predictions of tokens that are unchecked now. Call inside `writing`.

    The chunk stays stale if it has a token without a prediction, or with one that is outdated.
    """
    if not Chunk.objects.filter(READY, pk=chunk.pk).exists():
        return
    unchecked = in_chunk(chunk.pk).filter(state=Token.State.MACHINE)
    stored = {
        token_id: Prediction._make(values)
        for token_id, *values in unchecked.values_list("id", *Prediction._fields)
    }
    fresh = {token_id: predictions[token_id] for token_id in stored if token_id in predictions}
    assigned = Tag.objects.filter(pk__in={new.tag_id or 0 for new in fresh.values()})
    gone = set(assigned.exclude(status=Tag.Status.ACCEPTED).values_list("pk", flat=True))
    usable = {
        pk: new
        for pk, new in fresh.items()
        if new.tag_id not in gone or new.tag_id == stored[pk].tag_id
    }
    _write_changes(chunk, [(pk, stored[pk], replacement(stored[pk], usable[pk])) for pk in usable])
    Chunk.objects.filter(pk=chunk.pk).update(model=version if len(usable) == len(stored) else None)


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
