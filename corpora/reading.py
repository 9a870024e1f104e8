"""Reading stored tokens in bulk, as plain rows grouped by sentence."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from corpora.models import Chunk, Tag, Token, Upload
from taggers.sentence import Sentence

Rows = list[tuple[Any, ...]]
# The columns that `as_checked` needs, in this order.
CHECKED_COLUMNS = ("form", "tag_id", "lemma", "state", "not_to_learn")
READY = Q(document__upload__state=Upload.State.READY, document__deleting=False)


def ready_chunks(project_id: int) -> QuerySet[Chunk]:
    """The chunks of finished imports, in the order of the text."""
    chunks = Chunk.objects.filter(READY, document__project_id=project_id)
    return chunks.order_by("document__upload_id", "pk")


def in_chunk(chunk_id: int) -> QuerySet[Token]:
    return Token.objects.filter(sentence__chunk_id=chunk_id)


def by_sentence(tokens: QuerySet[Token], *columns: str) -> Iterator[Rows]:
    """Each sentence's rows of `columns`, followed by the sentence id."""
    if "not_to_learn" in columns:
        flagged = Exists(Token.everything.filter(pk=OuterRef("pk"), flags__open=True))
        unsure = Q(state=Token.State.MACHINE) | Q(withheld=True) | flagged
        tokens = tokens.annotate(not_to_learn=Case(When(unsure, then=True), default=False))
    ordered = tokens.order_by("sentence__document_id", "sentence__position", "position")
    for _, rows in groupby(ordered.values_list(*columns, "sentence_id"), itemgetter(-1)):
        yield list(rows)


def accepted_tags(project_id: int) -> dict[int, str]:
    accepted = Tag.objects.filter(project_id=project_id, status=Tag.Status.ACCEPTED)
    return dict(accepted.values_list("id", "value"))


def as_checked(rows: Rows, accepted: Mapping[int, str]) -> Sentence:
    """What a tagger may know of a sentence.

    That is never machine output, a spot check's answer, or a word that a flag calls into question.
    """
    usable = [not row[4] for row in rows]
    if not any(usable):
        return Sentence.untagged([row[0] for row in rows])
    return Sentence(
        [row[0] for row in rows],
        [accepted.get(row[1]) if use else None for row, use in zip(rows, usable, strict=True)],
        [(row[2] or None) if use else None for row, use in zip(rows, usable, strict=True)],
    )
