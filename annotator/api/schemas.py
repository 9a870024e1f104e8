"""What the API sends and takes."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination

from annotator.review.forms import LARGEST, LARGEST_ID, MAX_BATCH, MAX_LEMMA
from corpora.models import Tag
from corpora.tagset import in_words
from taggers.tags import fields

Id = Annotated[int, Field(ge=0, le=LARGEST_ID, strict=True)]
State = Literal["machine", "gold", "decided"]


class Pages(LimitOffsetPagination):
    class Input(LimitOffsetPagination.Input):
        offset: int = Field(0, ge=0, le=LARGEST)


class ProjectOut(Schema):
    id: int
    name: str


class ProjectDetail(ProjectOut):
    words: int
    gold: int
    decided: int
    untagged: int
    model: int | None = Field(description="The number of the version in use")
    threshold: float
    queues: dict[str, int] = Field(description="The tokens that wait in each queue")


class TagOut(Schema):
    id: int
    label: str
    columns: list[str] = Field(description="UPOS, XPOS and FEATS; an empty one is unknown")
    description: str

    @staticmethod
    def resolve_columns(tag: Tag) -> list[str]:
        return fields(tag.value)

    @staticmethod
    def resolve_description(tag: Tag) -> str:
        return in_words(tag)


class DocumentOut(Schema):
    id: int
    name: str
    upload_id: int
    words: int = Field(alias="tally.words")
    metadata: dict[str, str]


class JobOut(Schema):
    id: int
    kind: str
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    progress: float
    error: str
    upload_id: int | None
    created: datetime
    finished: datetime | None


class UploadOut(Schema):
    id: int
    name: str
    job: JobOut


class Uploaded(Schema):
    uploads: list[UploadOut]
    duplicates: list[str] = Field(description="Why each skipped file was skipped")


class HitOut(Schema):
    """All but the context is about the hit's target."""

    document: str
    left: str
    match: str
    right: str
    token: int
    form: str
    lemma: str
    tag: TagOut | None
    state: State
    doubt: float | None = Field(description="Only an unchecked token with a score has one")
    version: int = Field(description="Send this back with a decision")


class Found(Schema):
    total: int
    hits: list[HitOut]


class ChoiceIn(Schema):
    token: Id
    version: int = Field(ge=0, le=LARGEST, description="As the search gave it")
    tag: Id | str = Field(description="A tag's id, or its label")
    lemma: str = Field(max_length=MAX_LEMMA, description="Empty if it is unknown")


class BatchIn(Schema):
    id: UUID | None = Field(None, description="Make one up, and a retry is applied only once")
    decisions: list[ChoiceIn] = Field(min_length=1, max_length=MAX_BATCH)


class ConflictOut(Schema):
    """A token that was left alone, as it is now."""

    token: int
    retired: bool = Field(description="It has been split or joined")
    version: int
    tag: TagOut | None
    lemma: str


class BatchOut(Schema):
    batch: int
    applied: int
    conflicts: list[ConflictOut]


class Undone(Schema):
    undone: int
    staying: int = Field(description="Decisions that later ones, or a split or join, rest on")


class DecisionOut(Schema):
    id: int
    token_id: int
    form: str = Field(alias="token.form")
    person: str = Field(alias="person.username")
    created: datetime
    how: str
    batch_id: int | None
    undoes_id: int | None
    tag_before: TagOut | None
    lemma_before: str
    tag: TagOut | None
    lemma: str
