"""Storing an upload in short transactions, and making it visible in one."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from django.core.files import File
from django.core.files.storage import default_storage

from corpora import formats, ledger
from corpora.database import insert_rows
from corpora.formats.base import Passage, clean
from corpora.models import Chunk, Document, Project, Sentence, Tag, Token, Upload
from corpora.tagset import add_tags, columns_in_use
from corpora.tally import Tally
from taggers.tokeniser import Tokeniser

# Writing a chunk of this size holds up a corrector's save for some tens of milliseconds.
CHUNK_WORDS = 1000
TOKEN_COLUMNS = (
    *("project_id", "sentence_id", "position", "state"),
    *("locator", "form", "space_after", "tag_id", "lemma"),
    *("multiword", "multiword_length"),
)


class Piece(NamedTuple):
    """The sentences of one chunk, and the position of the first in its document."""

    passages: list[Passage]
    position: int


def receive(project: Project, name: str, content: "File[bytes]", *, gold: bool) -> Upload:
    """Store the file as it came. The row is not saved yet."""
    formats.check_size(name, content.size)
    upload = Upload(project=project, name=clean(name), gold=gold)
    upload.file.save("upload", content, save=False)
    return upload


def _bytes_of(stored_name: str) -> bytes:
    with default_storage.open(stored_name) as file:
        data: bytes = file.read()
    return data


def stored_bytes(upload: Upload) -> bytes:
    return _bytes_of(str(upload.file.name))


@lru_cache(maxsize=1)
def _learned_from(files: tuple[tuple[str, str, str], ...]) -> Tokeniser:
    sources = (
        formats.open_bytes(name, _bytes_of(name), {"encoding": encoding, "format": format})
        for name, encoding, format in files
    )
    return Tokeniser.learn([passage.sentence() for source in sources for passage in source.read()])


def gold_tokeniser(project: Project) -> Tokeniser:
    """What splits text as the project's gold files are split. It needs no trained model."""
    gold = project.uploads.filter(gold=True, state=Upload.State.READY).order_by("pk")
    return _learned_from(tuple(gold.values_list("file", "encoding", "format")))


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


class Importer:
    """Reads and checks a whole upload. Call `store` and `publish` inside `writing`."""

    def __init__(self, upload: Upload) -> None:
        self.upload, project = upload, upload.project
        self.source = formats.open_bytes(upload.name, stored_bytes(upload), upload.settings)
        if upload.gold:
            passages = self.source.read_gold(project.tag_columns)
            tags = (tag for passage in passages for tag in passage.tags)
            formats.join_columns(columns_in_use(project), upload.name, tags)
        elif not self.source.needs_tokeniser:
            passages = self.source.read()
        else:
            passages = self.source.read(gold_tokeniser(project))
        self.pieces = list(pieces(passages))
        self.state = Token.State.GOLD if upload.gold else Token.State.MACHINE
        self.documents: list[Document] = []
        self.tag_ids: dict[str, int] = {}
        self.total = self.in_document = Tally()

    def _document_for(self, piece: Piece) -> Document:
        if piece.position == 0:
            name = piece.passages[0].starts_document or self.upload.name
            if name == self.upload.name and self.documents:
                name = f"{name} ({len(self.documents) + 1})"
            self.documents.append(
                self.upload.documents.create(project=self.upload.project, name=name)
            )
            self.in_document = Tally()
        return self.documents[-1]

    def _rows(self, sentence: Sentence, passage: Passage) -> Iterator[tuple[object, ...]]:
        project_id, state = self.upload.project_id, int(self.state)
        words = zip(passage.locators, passage.forms, passage.spaces, strict=True)
        multiwords = {start: (form, end - start) for start, end, form in passage.multiwords}
        for i, word in enumerate(words):
            tag, lemma = (passage.tags[i], passage.lemmas[i]) if self.upload.gold else (None, None)
            tag_id = self.tag_ids[tag] if tag else None
            multiword = multiwords.get(i, ("", 0))
            yield (project_id, sentence.pk, i, state, *word, tag_id, lemma or "", *multiword)

    def store(self, piece: Piece) -> None:
        if self.upload.gold:
            values = {tag for passage in piece.passages for tag in passage.tags if tag}
            if new := values - self.tag_ids.keys():
                self.tag_ids |= add_tags(self.upload.project_id, new)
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
        insert_rows(Token, TOKEN_COLUMNS, rows)
        added = Tally()
        added.states[self.state] = len(rows)
        self.total, self.in_document = self.total + added, self.in_document + added
        Document.objects.filter(pk=document.pk).update(packed_tally=self.in_document.pack())

    def publish(self) -> None:
        upload = self.upload
        upload.state, upload.words = Upload.State.READY, self.total.words
        options = self.source.settings
        upload.format, upload.encoding = options.pop("format"), options.pop("encoding", "")
        upload.options = options
        upload.save()
        Tag.objects.filter(pk__in=self.tag_ids.values()).update(status=Tag.Status.ACCEPTED)
        ledger.add_to_totals(upload.project_id, self.total)
