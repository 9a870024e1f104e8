"""Deleting documents: marked in one transaction, then taken away a chunk at a time.

Call all but `spans` inside `ledger.writing`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.deletion import get_candidate_relations_to_delete

from corpora import ledger
from corpora.database import update_rows
from corpora.models import Batch, Chunk, Decision, Document, Intake, Sentence, Token, Upload
from corpora.reading import in_chunk
from corpora.tally import COLUMNS, Tally


class Span(NamedTuple):
    """Where a document lies in its file."""

    document_id: int
    upload_id: int
    first: int
    last: int
    words: int


def _end_locator(sign: str) -> Subquery:
    sentences = Sentence.objects.filter(document=OuterRef(OuterRef("pk")))
    end = sentences.order_by(f"{sign}position").values("pk")[:1]
    tokens = Token.objects.filter(sentence=Subquery(end))
    return Subquery(tokens.order_by(f"{sign}position").values("locator")[:1])


def spans(documents: QuerySet[Document]) -> list[Span]:
    ends = documents.annotate(first=_end_locator(""), last=_end_locator("-"))
    return [Span(d.pk, d.upload_id, d.first, d.last, d.tally.words) for d in ends]


def mark(doomed: Iterable[Span]) -> None:
    """From here on exports leave the documents out. Marking one again changes nothing."""
    by_upload = defaultdict(list)
    for span in doomed:
        by_upload[span.upload_id].append(span)
    for upload in Upload.objects.in_bulk(by_upload).values():
        left = set(upload.documents.filter(deleting=False).values_list("pk", flat=True))
        new = {span.document_id: span for span in by_upload[upload.pk] if span.document_id in left}
        update_rows(Document, ["deleting"], [(True, pk) for pk in new])
        upload.deleted = sorted([*upload.deleted, *([s.first, s.last] for s in new.values())])
        upload.words = max(0, upload.words - sum(span.words for span in new.values()))
        if left == new.keys():  # The file may be uploaded again straight away.
            upload.digest = upload.words_digest = ""
            Intake.objects.filter(upload=upload).delete()
        upload.save(update_fields=["deleted", "words", "digest", "words_digest"])


def _delete_tokens(tokens: QuerySet[Token]) -> None:
    # Flags, findings and the like protect the decision that closed them, so they go first.
    options: Any = Token._meta
    relations: Iterable[Any] = get_candidate_relations_to_delete(options)
    for relation in relations:
        if relation.related_model is not Decision:
            rows = relation.related_model._base_manager
            rows.filter(**{f"{relation.field.name}__in": tokens}).delete()
    decisions = Decision.objects.filter(token__in=tokens)
    if batch_ids := set(decisions.values_list("batch", flat=True)):
        decisions.exclude(undoes=None).update(undoes=None)
        decisions.delete()
        # A batch that also covers other documents can still be undone there.
        Batch.objects.filter(pk__in=batch_ids, decisions=None).delete()
    # `delete` would load every token, to look again for what hangs on it.
    tokens._raw_delete(tokens.db)


def delete_chunk(chunk: Chunk) -> None:
    """Take away a chunk of a ready document, with all that hangs on its tokens."""
    counted = Tally.of(list(in_chunk(chunk.pk).values_list(*COLUMNS)))
    ledger.record_change(chunk.document_id, [], Tally() - counted)
    delete_rows(chunk)


def delete_rows(chunk: Chunk) -> None:
    sentences = Sentence.objects.filter(chunk=chunk)
    _delete_tokens(Token.everything.filter(sentence__in=sentences))
    chunk.delete()


def delete_documents(ids: Collection[int]) -> None:
    """Take away documents whose chunks are gone. A file is discarded with its last document."""
    documents = Document.objects.filter(pk__in=ids)
    upload_ids = set(documents.values_list("upload", flat=True))
    documents.delete()
    emptied = Upload.objects.filter(pk__in=upload_ids, documents=None)
    emptied.update(state=Upload.State.DISCARDED)
