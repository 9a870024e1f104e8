"""Deleting documents: marked in one transaction, then taken away a chunk at a time.

Call all but `spans` inside `ledger.writing`.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.deletion import get_candidate_relations_to_delete

from corpora import ledger
from corpora.models import Batch, Chunk, Decision, Document, Sentence, Token, Upload
from corpora.reading import in_chunk
from corpora.tally import COLUMNS, Tally


class Span(NamedTuple):
    """Where a document lies in its file."""

    document_id: int
    upload_id: int
    first: int
    last: int


def _end_locator(sign: str) -> Subquery:
    sentences = Sentence.objects.filter(document=OuterRef(OuterRef("pk")))
    end = sentences.order_by(f"{sign}position").values("pk")[:1]
    tokens = Token.objects.filter(sentence=Subquery(end))
    return Subquery(tokens.order_by(f"{sign}position").values("locator")[:1])


def spans(documents: QuerySet[Document]) -> list[Span]:
    ends = documents.annotate(first=_end_locator(""), last=_end_locator("-"))
    return [Span(*row) for row in ends.values_list("pk", "upload_id", "first", "last")]


def mark(doomed: Iterable[Span]) -> None:
    """From here on exports leave the documents out. Marking one again changes nothing."""
    by_upload = defaultdict(list)
    for span in doomed:
        by_upload[span.upload_id].append(span)
    for upload in Upload.objects.in_bulk(by_upload).values():
        left = set(upload.documents.filter(deleting=False).values_list("pk", flat=True))
        new = {s.document_id: [s.first, s.last] for s in by_upload[upload.pk]}
        new = {pk: ends for pk, ends in new.items() if pk in left}
        upload.documents.filter(pk__in=new).update(deleting=True)
        upload.deleted = sorted([*upload.deleted, *new.values()])
        if left == new.keys():  # The file may be uploaded again straight away.
            upload.digest = upload.words_digest = ""
        upload.save(update_fields=["deleted", "digest", "words_digest"])


def _delete_tokens(tokens: QuerySet[Token]) -> None:
    # Flags, findings and the like protect the decision that closed them, so they go first.
    relations: Iterable[Any] = get_candidate_relations_to_delete(Token._meta)
    for relation in relations:
        if relation.related_model is not Decision:
            rows = relation.related_model._base_manager
            rows.filter(**{f"{relation.field.name}__in": tokens}).delete()
    decisions = Decision.objects.filter(token__in=tokens)
    batch_ids = set(decisions.exclude(batch=None).values_list("batch", flat=True))
    decisions.exclude(undoes=None).update(undoes=None)
    decisions.delete()
    # A batch that also covers other documents can still be undone there.
    Batch.objects.filter(pk__in=batch_ids, decisions=None).delete()
    tokens.only("pk").delete()


def delete_chunk(chunk: Chunk) -> None:
    """Take away a chunk of a ready document, with all that hangs on its tokens."""
    counted = Tally.of(list(in_chunk(chunk.pk).values_list(*COLUMNS)))
    ledger.record_change(chunk.document_id, [chunk.pk], Tally() - counted)
    _delete_tokens(Token.everything.filter(sentence__chunk=chunk.pk))
    Chunk.objects.filter(pk=chunk.pk).delete()


def delete_document(document: Document) -> None:
    """Take away a document whose chunks are gone. Its file is discarded with its last document."""
    Document.objects.filter(pk=document.pk).delete()
    others = Document.objects.filter(upload=OuterRef("pk"))
    emptied = Upload.objects.filter(~Exists(others), pk=document.upload_id)
    emptied.update(state=Upload.State.DISCARDED)
