"""Turning a file's passages into documents, chunks, sentences and tokens, each written once."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any, NamedTuple

from django.db.models import F

from corpora import candidates
from corpora.database import check_references, insert_rows, update_rows
from corpora.formats import Candidate, Passage
from corpora.incoming import Kind
from corpora.models import Chunk, Document, ModelVersion, Sentence, Token, Upload
from corpora.prediction import Prediction
from corpora.tally import CERTAIN, MEASURES, Tally

# Re-tagging a chunk of this size holds up a corrector's save for some tens of milliseconds.
CHUNK_WORDS = 1000
# The rows and the tally of a chunk, and perhaps of a document, cost as much as so many words.
_CHUNK_WEIGHT = 50
_SENTENCE_COLUMNS = ("document_id", "chunk_id", "position", "starts_paragraph")
_TOKEN_COLUMNS = (
    *("project_id", "state", "sentence_id", "position"),
    *("locator", "form", "space_after", "multiword", "multiword_length"),
)
_NO_SCORE = (0,) * len(MEASURES)

Row = tuple[Any, ...]


@dataclass
class Piece:
    """The sentences of one chunk, and what a model says of their words if one has seen them."""

    passages: list[Passage] = field(default_factory=list)
    words: int = 0
    predictions: Sequence[Prediction] = ()


def weight(piece: Piece) -> int:
    return piece.words + _CHUNK_WEIGHT


def sentences_in(some: Iterable[Piece]) -> list[list[str]]:
    return [passage.forms for piece in some for passage in piece.passages]


def pieces(passages: Iterable[Passage]) -> Iterator[Piece]:
    piece = Piece()
    for passage in passages:
        if piece.words >= CHUNK_WORDS or (piece.passages and passage.starts_document is not None):
            yield piece
            piece = Piece()
        piece.passages.append(passage)
        piece.words += len(passage.forms)
    if piece.passages:
        yield piece


def _measures(score: float, rival: float | None) -> tuple[int, ...]:
    """A tagger's score is for its whole analysis, and what it leaves may all be one rival's."""
    doubt = min(max(1, round(CERTAIN * (1 - score))), CERTAIN)
    most = min(doubt, CERTAIN - doubt)
    return doubt, doubt, doubt, most if rival is None else min(doubt, round(CERTAIN * rival))


def outside_analysis(
    tag: str | None, lemma: str | None, offers: Sequence[Candidate], tag_ids: Mapping[str, int]
) -> Row:
    """Another tagger's output for one word, as a `Prediction` has it."""
    if (tag_id := tag_ids.get(tag or "")) is None:
        return None, lemma or "", "", *_NO_SCORE
    score = next((offer.score for offer in offers if offer.tag == tag), None)
    scores = {(tag_id, lemma or ""): score}
    for offer in offers:
        if offer.tag and offer.tag in tag_ids and (offer.tag != tag or offer.lemma):
            scores.setdefault((tag_ids[offer.tag], offer.lemma or ""), offer.score)
    packed = candidates.pack(
        (*analysis, None if p is None else round(100 * p)) for analysis, p in scores.items()
    )
    rival = next((p for (other, _), p in scores.items() if other != tag_id), None)
    return tag_id, lemma or "", packed, *(_NO_SCORE if score is None else _measures(score, rival))


class Stored(NamedTuple):
    chunks: list[Chunk]
    tallies: list[Tally]
    sentences: int
    # Of the first new sentence in its document.
    position: int


class Store:
    """Appends to an upload's documents."""

    def __init__(self, upload: Upload, tag_ids: Mapping[str, int], out_of_use: Collection[str]):
        self._upload, self._kind = upload, Kind.of(upload)
        self._tag_ids, self._out_of_use = tag_ids, out_of_use
        self._state = int(Token.State.GOLD if upload.gold else Token.State.MACHINE)
        self._documents = upload.documents.count()
        self._last = upload.documents.order_by("pk").last()

    def _document_for(self, first: Passage) -> Document:
        upload = self._upload
        if self._last is None or first.starts_document is not None:
            name, self._documents = first.starts_document or upload.name, self._documents + 1
            if name == upload.name and self._documents > 1:
                name = f"{name} ({self._documents})"
            metadata = first.metadata | upload.metadata
            self._last = Document(
                project_id=upload.project_id, upload=upload, name=name, metadata=metadata
            )
        return self._last

    def _analyses(self, passage: Passage) -> Iterable[Row]:
        if self._kind == Kind.TEXT:
            return repeat((None, ""), len(passage.forms))
        if self._kind == Kind.GOLD:
            pairs = zip(passage.tags, passage.lemmas, strict=True)
            return [(self._tag_ids.get(tag or ""), lemma or "") for tag, lemma in pairs]
        offers: Iterable[Sequence[Candidate]] = passage.candidates or repeat(())
        if gone := self._out_of_use:  # Such a tag stays on its words, but loses its score.
            offers = ([offer for offer in word if offer.tag not in gone] for word in offers)
        return map(outside_analysis, passage.tags, passage.lemmas, offers, repeat(self._tag_ids))

    def _given(self, piece: Piece) -> list[Row]:
        return list(chain.from_iterable(map(self._analyses, piece.passages)))

    def _tally(self, analyses: Sequence[Row]) -> Tally:
        if len(analyses[0]) == len(Prediction._fields):
            return Tally.of_unchecked([row[-len(MEASURES) :] for row in analyses])
        tally = Tally()
        tally.states[self._state] = len(analyses)
        return tally

    def _words(self, sentence_id: int, passage: Passage) -> Iterator[Row]:
        """As `_TOKEN_COLUMNS` has them."""
        size = len(passage.forms)
        written, lengths = [""] * size, [0] * size
        for start, end, form in passage.multiwords:
            written[start], lengths[start] = form, end - start
        same = map(repeat, (self._upload.project_id, self._state, sentence_id))
        spaces = map(int, passage.spaces)  # sqlite3 looks for an adapter for each bool.
        own = passage.locators, passage.forms, spaces, written, lengths
        return zip(*same, range(size), *own, strict=False)

    def insert(self, some: Sequence[Piece], version: ModelVersion | None) -> Stored:
        """It needs no lock, but `settle` must follow in the same transaction.

        `version` made the pieces' predictions, which all or none of them have.
        """
        documents = [self._document_for(piece.passages[0]) for piece in some]
        first = position = _next_position(documents[0].pk) if documents[0].pk else 0
        Document.objects.bulk_create({id(d): d for d in documents if not d.pk}.values())
        chunks = Chunk.objects.bulk_create(Chunk(document=d, model=version) for d in documents)
        rows = []
        for chunk, piece in zip(chunks, some, strict=True):
            position *= piece.passages[0].starts_document is None
            places = enumerate(piece.passages, position)
            rows += [(chunk.document_id, chunk.pk, i, p.starts_paragraph) for i, p in places]
            position += len(piece.passages)
        insert_rows(Sentence, _SENTENCE_COLUMNS, rows)
        ids = sorted(Sentence.objects.filter(chunk__in=chunks).values_list("pk", flat=True))
        words = map(self._words, ids, chain.from_iterable(piece.passages for piece in some))
        analyses: list[Sequence[Row]] = [piece.predictions or self._given(piece) for piece in some]
        insert_rows(
            Token,
            (*_TOKEN_COLUMNS, *Prediction._fields[: len(analyses[0][0])]),
            map(tuple.__add__, chain.from_iterable(words), chain.from_iterable(analyses)),
        )
        check_references()
        return Stored(chunks, list(map(self._tally, analyses)), len(rows), first)

    def settle(self, stored: Stored) -> Tally:
        """Bring the documents up to date, and give what was added. Call inside `writing`."""
        first = stored.chunks[0]
        # Someone may have split or joined a sentence since, which moved only the older ones.
        if stored.position and (
            shift := _next_position(first.document_id, stored) - stored.position
        ):
            new = Sentence.objects.filter(document=first.document_id, chunk__in=stored.chunks)
            new.update(position=F("position") + shift)
        documents = Document.objects.filter(pk__in={chunk.document_id for chunk in stored.chunks})
        tallies = {document.pk: document.tally for document in documents.only("packed_tally")}
        for chunk, tally in zip(stored.chunks, stored.tallies, strict=True):
            tallies[chunk.document_id] += tally
        update_rows(Document, ["packed_tally"], [(t.pack(), pk) for pk, t in tallies.items()])
        return sum(stored.tallies, Tally())


def _next_position(document_id: int, without: Stored | None = None) -> int:
    sentences = Sentence.objects.filter(document=document_id)
    if without:
        sentences = sentences.exclude(chunk__in=without.chunks)
    return 1 + sentences.order_by("-position").values_list("position", flat=True)[0]
