"""A project's models: what they learn from, and how they are kept."""

import io
from dataclasses import asdict
from functools import lru_cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from corpora.models import ModelVersion, Project, Token
from corpora.reading import (
    CHECKED_COLUMNS,
    accepted_tags,
    as_checked,
    by_sentence,
    in_chunk,
    ready_chunks,
)
from taggers.model import Model
from taggers.sentence import Sentence
from taggers.training import Trained


def _learnable(sentences: list[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if any(sentence.tags) or any(sentence.lemmas)]


def gold_sentences(project: Project) -> list[Sentence]:
    chunks = list(ready_chunks(project.pk).filter(document__upload__gold=True))
    accepted = accepted_tags(project.pk)
    groups = (rows for c in chunks for rows in by_sentence(in_chunk(c.pk), *CHECKED_COLUMNS))
    return _learnable([as_checked(rows, accepted) for rows in groups])


def decided_sentences(project: Project) -> list[Sentence]:
    """The sentences outside the gold data in which people have checked at least one word."""
    touched = project.decisions.filter(token__state=Token.State.DECIDED).values("token__sentence")
    accepted = accepted_tags(project.pk)
    groups = by_sentence(Token.objects.filter(sentence__in=touched), *CHECKED_COLUMNS)
    return _learnable([as_checked(rows, accepted) for rows in groups])


def _tagged_words(sentences: list[Sentence]) -> int:
    return sum(tag is not None for sentence in sentences for tag in sentence.tags)


def new_version(
    project: Project, trained: Trained, gold: list[Sentence], decided: list[Sentence]
) -> ModelVersion:
    """Store the model's file. The row still needs its number and verdict, and is not saved."""
    version = ModelVersion(
        project=project,
        has_lemmas=trained.model.has_lemmas,
        gold_words=_tagged_words(gold),
        decided_words=_tagged_words(decided),
        calibration_words=trained.model.calibration_words,
        scores=trained.scores and asdict(trained.scores),
        held_out=trained.held_out,
    )
    content = io.BytesIO()
    trained.model.save(content)
    version.file.save("model", ContentFile(content.getvalue()), save=False)
    return version


@lru_cache(maxsize=2)
def _load(name: str) -> Model:
    with default_storage.open(name) as file:
        return Model.load(io.BytesIO(file.read()))


def load_model(version: ModelVersion) -> Model:
    return _load(str(version.file.name))
