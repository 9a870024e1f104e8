"""Putting a model's predictions on unchecked tokens. Predicting takes no lock; applying does."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from corpora import candidates, helpers, ledger
from corpora.database import update_rows
from corpora.models import Chunk, ModelVersion, Project, Tag, Token, new_revision
from corpora.prediction import Prediction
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
from taggers.arrays import Ints, bounds_of
from taggers.model import Model
from taggers.sentence import Sentence
from taggers.tagged import Tagged

# A doubt that moved by no more than this (0.0005) is not worth a write.
DOUBT_TOLERANCE = 5
# How much of the head of the queue is re-tagged before anything else.
NEXT_IN_LINE = 100
NO_HISTORY = History()
# Of a draft's rows, which end with the sentence id.
_COLUMNS = (*CHECKED_COLUMNS, *Prediction._fields[2:], "sentence__chunk_id", "project_id", "id")
_STORED = slice(len(CHECKED_COLUMNS), -4)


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


def _predictions(tagged: Tagged, tag_ids: Mapping[str, int], heirs: Heirs) -> list[Prediction]:
    bounds, chances = bounds_of(tagged.counts), tagged.probabilities
    tags = list(map(tag_ids.__getitem__, tagged.tags.tolist()))
    lemmas = [lemma or "" for lemma in tagged.lemmas.tolist()]
    packed = candidates.pack_all(tagged.counts, tags, lemmas, np.rint(100 * chances).astype(int))
    best = (map(column.__getitem__, bounds[:-1].tolist()) for column in (tags, lemmas))
    found = _as_predictions(zip(*best, packed, *stored_measures(tagged).T.tolist(), strict=True))
    if heirs:
        changed = np.flatnonzero(np.isin(tags, list(heirs)))
        for word in np.unique(np.searchsorted(bounds, changed, "right") - 1).tolist():
            own = slice(*bounds[word : word + 2])
            options = list(zip(tags[own], lemmas[own], chances[own].tolist(), strict=True))
            found[word] = follow(options, found[word][3:], heirs)
    return found


def _as_predictions(rows: Any) -> list[Prediction]:
    """Three times as quick as the constructor."""
    return list(map(tuple.__new__, repeat(Prediction), rows))


def _draft(
    model: Model,
    project_id: int,
    groups: list[Rows],
    accepted: Mapping[int, str],
    history: History,
    tagged: Tagged | None = None,
) -> Draft:
    succession = Succession(project_id, history)
    tag_ids = {name: succession.ids.get(name, UNKNOWN) for name in model.tags}
    heirs = succession.heirs(tag_ids.values())
    known = _as_the_model_knows(accepted, tag_ids, heirs)
    sentences = helpers.for_tagging(project_id, model, [as_checked(rows, known) for rows in groups])
    token_ids = [row[-2] for rows in groups for row in rows]
    said = _predictions(tagged or model.tag(sentences), tag_ids, heirs)
    today = {name: heirs.get(pk, [pk]) for name, pk in tag_ids.items()}
    return Draft(model, groups, sentences, today, dict(zip(token_ids, said, strict=True)))


def draft(
    model: Model, parts: Iterable[QuerySet[Token]], accepted: Mapping[int, str], history: History
) -> Draft:
    """Predictions for whole sentences. Checked words inform their neighbours.

    They name only tags that are accepted today, whatever tags the model was trained on.
    """
    if not (groups := [rows for tokens in parts for rows in by_sentence(tokens, *_COLUMNS)]):
        return Draft(model, [], [], {}, {})
    return _draft(model, groups[0][0][-3], groups, accepted, history)


def draft_new(
    model: Model,
    project_id: int,
    sentences: list[list[str]],
    accepted: Mapping[int, str],
    history: History,
    tagged: Tagged | None = None,
) -> Draft:
    """The same for words that are not stored yet. Their numbers, from 1, stand in for ids.

    `tagged` is what the model makes of them, if that is known already.
    """
    firsts, state = (1 + bounds_of(list(map(len, sentences)))).tolist(), int(Token.State.MACHINE)
    groups: list[Rows] = [
        [(form, None, "", state, True, number, None) for number, form in enumerate(forms, first)]
        for forms, first in zip(sentences, firsts, strict=False)
    ]
    return _draft(model, project_id, groups, accepted, history, tagged)


def unchecked_by_chunk(drafted: Draft) -> dict[int, dict[int, Prediction]]:
    """What the unchecked tokens had when the draft was made, by chunk id and token id."""
    found: dict[int, dict[int, Prediction]] = defaultdict(dict)
    for rows in drafted.rows:
        unchecked = [row for row in rows if not row[3]]
        stored = _as_predictions([row[1:3] + row[_STORED] for row in unchecked])
        found[rows[0][-4]].update(zip([row[-2] for row in unchecked], stored, strict=True))
    return found


def predict(
    model: Model,
    tokens: QuerySet[Token],
    accepted: Mapping[int, str],
    history: History = NO_HISTORY,
) -> dict[int, Prediction]:
    return draft(model, [tokens], accepted, history).predictions


def replacement(old: Prediction, new: Prediction) -> Prediction:
    # A model that has seen little of a split tag's heirs gives their words other tags, and is sure.
    choice = old.open_choice()
    return old if choice and new.tag_id and new.tag_id not in choice else new


class Rewrite(NamedTuple):
    """What predictions change in one chunk. It holds for as long as the chunk's revision does."""

    chunk: Chunk
    rows: list[tuple[Any, ...]]  # The fields of a `Prediction`, and the token id.
    change: Tally
    new_tags: set[int]
    is_complete: bool


def rewrite(
    chunk: Chunk, stored: Mapping[int, Prediction], predictions: Mapping[int, Prediction]
) -> Rewrite:
    """`stored` is what the chunk's unchecked tokens have."""
    ids = [pk for pk in stored if pk in predictions]
    olds, news = [stored[pk] for pk in ids], [predictions[pk] for pk in ids]
    news = [new if old[0] else replacement(old, new) for old, new in zip(olds, news, strict=True)]
    before, after = (
        np.array([each[3:] for each in side], int).reshape(-1, len(MEASURES))
        for side in (olds, news)
    )
    differs = np.array([old[:3] != new[:3] for old, new in zip(olds, news, strict=True)], bool)
    differs |= (abs(after - before) > DOUBT_TOLERANCE).any(axis=1)
    differs |= (before[:, 0] == 0) != (after[:, 0] == 0)
    changed = np.flatnonzero(differs).tolist()
    return Rewrite(
        chunk,
        [(*news[i], ids[i]) for i in changed],
        Tally.of_unchecked(after[differs]) - Tally.of_unchecked(before[differs]),
        {tag_id for i in changed if (tag_id := news[i][0]) and tag_id != olds[i][0]},
        len(ids) == len(stored),
    )


def not_accepted(tag_ids: set[int]) -> set[int]:
    rows = Tag.objects.filter(pk__in=tag_ids).exclude(status=Tag.Status.ACCEPTED)
    return set(rows.values_list("pk", flat=True))


def write_tokens(rewrites: Sequence[Rewrite]) -> None:
    update_rows(Token, Prediction._fields, [row for each in rewrites for row in each.rows])


def account(rewrites: Sequence[Rewrite], version: ModelVersion) -> None:
    """For what `write_tokens` did in this transaction. Call in `writing`, if they still hold."""
    changes: dict[int, Tally] = defaultdict(Tally)
    for chunk, rows, change, _, is_complete in rewrites:
        changes[chunk.document_id] += change
        revision = {"revision": new_revision()} if rows else {}
        model = version if is_complete else None
        Chunk.objects.filter(pk=chunk.pk).update(model=model, taken_by=0, **revision)
    ledger.add(changes)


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
    gone = not_accepted({new.tag_id or 0 for new in fresh.values()})
    usable = {
        pk: new
        for pk, new in fresh.items()
        if new.tag_id not in gone or new.tag_id == stored[pk].tag_id
    }
    write_tokens(rewrites := [rewrite(chunk, stored, usable)])
    account(rewrites, version)


def taggable_chunks(project: Project) -> QuerySet[Chunk]:
    chunks = ready_chunks(project.pk)
    return chunks.filter(document__upload__gold=False, document__upload__keeps_tags=False)


def stale_chunks(project: Project, version: ModelVersion) -> QuerySet[Chunk]:
    return taggable_chunks(project).exclude(model=version)


def next_in_line(project: Project) -> set[int]:
    """The chunks of the head of the review queue."""
    unchecked = project.tokens.filter(state=Token.State.MACHINE, doubt__gt=0).order_by("-doubt")
    return set(unchecked.values_list("sentence__chunk", flat=True)[:NEXT_IN_LINE])
