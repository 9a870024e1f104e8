"""Storing an upload in short transactions, and making it visible in one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef, QuerySet

from corpora import candidates, duplicates, formats, ledger, versions
from corpora.database import insert_rows
from corpora.formats import Candidate, Passage, Source
from corpora.formats.base import clean
from corpora.incoming import Kind, TagMatch, fitted_source, read_as, tag_counts
from corpora.models import Chunk, Document, Project, Sentence, Tag, Token, Upload
from corpora.projects import visible_documents
from corpora.tagset import add_tags
from corpora.tally import CERTAIN, MEASURES, Tally
from taggers.tokeniser import Tokeniser

# Writing a chunk of this size holds up a corrector's save for some tens of milliseconds.
CHUNK_WORDS = 1000
WORD_COLUMNS = (
    *("project_id", "sentence_id", "position", "state"),
    *("locator", "form", "space_after", "multiword", "multiword_length"),
)
ANALYSIS_COLUMNS = {
    Kind.TEXT: ("lemma",),
    Kind.GOLD: ("tag_id", "lemma"),
    Kind.TAGGED: ("tag_id", "lemma", "candidates", *MEASURES),
}
_NO_SCORE = (0,) * len(MEASURES)

Row = tuple[int | str | None, ...]


class Piece(NamedTuple):
    """The sentences of one chunk, and the position of the first in its document."""

    passages: list[Passage]
    position: int


def described(project: Project, name: str, data: bytes) -> Upload:
    """The row for a file, which is neither saved nor stored yet."""
    name = " ".join(clean(name).replace("\0", "").split()) or "upload"
    return Upload(project=project, name=name, digest=duplicates.bytes_digest(data))


def keep_bytes(upload: Upload, data: bytes) -> None:
    upload.file.save("upload", ContentFile(data), save=False)


def ready_uploads(project: Project) -> QuerySet[Upload]:
    """The imported files that still have a document, in order of upload."""
    documents = visible_documents(project.pk).filter(upload=OuterRef("pk"))
    return project.uploads.filter(Exists(documents)).order_by("pk")


def set_settings(upload: Upload, settings: Mapping[str, str]) -> None:
    options = dict(settings)
    upload.format, upload.encoding = options.pop("format", ""), options.pop("encoding", "")
    upload.options = options


def _bytes_of(stored_name: str) -> bytes:
    with default_storage.open(stored_name) as file:
        data: bytes = file.read()
    return data


def stored_bytes(upload: Upload) -> bytes:
    return _bytes_of(str(upload.file.name))


def source_of(upload: Upload) -> Source:
    return formats.open_bytes(upload.name, stored_bytes(upload), upload.settings)


@lru_cache(maxsize=1)
def _learned_from(files: tuple[tuple[str, tuple[tuple[str, str], ...]], ...]) -> Tokeniser:
    sources = (formats.open_bytes(name, _bytes_of(name), dict(items)) for name, items in files)
    return Tokeniser.learn([passage.sentence() for source in sources for passage in source.read()])


def gold_tokeniser(project: Project) -> Tokeniser:
    """What splits text as the project's gold files are split. It needs no trained model."""
    gold = ready_uploads(project).filter(gold=True)
    files = tuple((str(upload.file.name), tuple(upload.settings.items())) for upload in gold)
    return (not files and versions.borrowed_tokeniser(project)) or _learned_from(files)


def passages_of(upload: Upload, source: Source) -> list[Passage]:
    kind, project = Kind.of(upload), upload.project
    splits = source.needs_tokeniser and kind != Kind.GOLD
    return read_as(kind, source, project.tag_columns, gold_tokeniser(project) if splits else None)


def pieces(passages: list[Passage]) -> Iterator[Piece]:
    piece, words = Piece([], 0), 0
    for passage in passages:
        if piece.passages and passage.starts_document is not None:
            yield piece
            piece, words = Piece([], 0), 0
        elif words >= CHUNK_WORDS:
            yield piece
            piece, words = Piece([], piece.position + len(piece.passages)), 0
        piece.passages.append(passage)
        words += len(passage.forms)
    yield piece


def _measures(score: float, rival: float | None) -> tuple[int, ...]:
    """A tagger's score is for its whole analysis, and what it leaves may all be one rival's."""
    doubt = min(max(1, round(CERTAIN * (1 - score))), CERTAIN)
    most = min(doubt, CERTAIN - doubt)
    return doubt, doubt, doubt, most if rival is None else min(doubt, round(CERTAIN * rival))


def outside_analysis(
    tag: str | None, lemma: str | None, offers: Sequence[Candidate], tag_ids: Mapping[str, int]
) -> Row:
    """Another tagger's output for one word, as `ANALYSIS_COLUMNS` has it."""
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


class Importer:
    """Reads and checks a whole upload. Call its methods inside `writing`, in their order."""

    def __init__(self, upload: Upload) -> None:
        self.upload, self.kind = upload, Kind.of(upload)
        source = fitted_source(upload, stored_bytes(upload))
        passages = passages_of(upload, source)
        set_settings(upload, source.settings)
        upload.words_digest = duplicates.words_digest(passages)
        duplicates.refuse_duplicate(upload, [Upload.State.READY])
        self.tags = TagMatch(upload, {} if self.kind == Kind.TEXT else tag_counts(passages))
        self.tags.check_columns(upload)
        self.pieces = list(pieces(passages))
        self.has_lemmas = any(any(passage.lemmas) for passage in passages)
        self.state = Token.State.GOLD if upload.gold else Token.State.MACHINE
        self.documents: list[Document] = []
        self.tag_ids: dict[str, int] = {}
        self.total = self.in_document = Tally()

    def add_tags(self) -> None:
        ids = add_tags(self.upload.project_id, set(self.tags.stored.values()))
        self.tag_ids = {value: ids[stored] for value, stored in self.tags.stored.items()}

    def _document_for(self, piece: Piece) -> Document:
        upload, first = self.upload, piece.passages[0]
        if piece.position == 0:
            name = first.starts_document or upload.name
            if name == upload.name and self.documents:
                name = f"{name} ({len(self.documents) + 1})"
            metadata = first.metadata | upload.metadata
            self.documents.append(
                upload.documents.create(project=upload.project, name=name, metadata=metadata)
            )
            self.in_document = Tally()
        return self.documents[-1]

    def _analyses(self, passage: Passage) -> list[Row]:
        if self.kind == Kind.TEXT:
            return [("",)] * len(passage.forms)
        if self.kind == Kind.GOLD:
            pairs = zip(passage.tags, passage.lemmas, strict=True)
            return [(self.tag_ids.get(tag or ""), lemma or "") for tag, lemma in pairs]
        offers: Iterable[Sequence[Candidate]] = passage.candidates or repeat(())
        if gone := self.tags.out_of_use:  # Such a tag stays on its words, but loses its score.
            offers = ([offer for offer in word if offer.tag not in gone] for word in offers)
        return list(
            map(outside_analysis, passage.tags, passage.lemmas, offers, repeat(self.tag_ids))
        )

    def _rows(self, sentence: Sentence, passage: Passage) -> Iterator[Row]:
        project_id, state = self.upload.project_id, int(self.state)
        words = zip(passage.locators, passage.forms, passage.spaces, strict=True)
        multiwords = {start: (form, end - start) for start, end, form in passage.multiwords}
        for i, (word, analysis) in enumerate(zip(words, self._analyses(passage), strict=True)):
            yield (project_id, sentence.pk, i, state, *word, *multiwords.get(i, ("", 0)), *analysis)

    def _tally(self, rows: list[Row]) -> Tally:
        if self.kind == Kind.TAGGED:
            return Tally.of(np.array([(self.state, *row[-len(MEASURES) :]) for row in rows]))
        tally = Tally()
        tally.states[self.state] = len(rows)
        return tally

    def store(self, piece: Piece) -> None:
        document = self._document_for(piece)
        chunk = Chunk.objects.create(document=document)
        sentences = Sentence.objects.bulk_create(
            Sentence(
                document_id=document.pk,
                chunk_id=chunk.pk,
                position=i,
                starts_paragraph=p.starts_paragraph,
            )
            for i, p in enumerate(piece.passages, piece.position)
        )
        rows = [
            row for pair in zip(sentences, piece.passages, strict=True) for row in self._rows(*pair)
        ]
        insert_rows(Token, (*WORD_COLUMNS, *ANALYSIS_COLUMNS[self.kind]), rows)
        added = self._tally(rows)
        self.total, self.in_document = self.total + added, self.in_document + added
        Document.objects.filter(pk=document.pk).update(packed_tally=self.in_document.pack())

    def tags_used(self) -> QuerySet[Tag]:
        return Tag.objects.filter(pk__in=set(self.tag_ids.values()))

    def gold_out_of_use(self) -> dict[Tag, list[int]]:
        """The stored gold tokens of each retired or rejected tag."""
        ids = {self.tag_ids[value] for value in self.tags.out_of_use if self.upload.gold}
        found: dict[int, list[int]] = {pk: [] for pk in ids}
        tokens = Token.objects.filter(sentence__document__upload=self.upload, tag__in=ids)
        for tag_id, token_id in tokens.values_list("tag", "pk"):
            found[tag_id].append(token_id)
        return {tag: found[tag.pk] for tag in Tag.objects.filter(pk__in=ids)}

    def publish(self) -> None:
        upload = self.upload
        duplicates.refuse_duplicate(upload, [Upload.State.READY])
        upload.state, upload.words = Upload.State.READY, self.total.words
        upload.preview, upload.tag_choices = {}, self.tags.substitutes
        upload.save()
        # Only gold vouches for a corrector's proposal, and nothing revives a retired tag.
        new = [Tag.Status.IMPORTING, *[Tag.Status.PROPOSED] * upload.gold]
        self.tags_used().filter(status__in=new).update(status=Tag.Status.ACCEPTED)
        ledger.add_to_totals(upload.project_id, self.total)
