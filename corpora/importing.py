"""Taking an upload in: checked as a whole, stored in steps, and whole only after the last."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef, QuerySet

from corpora import duplicates, formats, ledger, outside, versions
from corpora.formats import Passage, Source
from corpora.formats.base import clean
from corpora.incoming import Kind, TagMatch, fitted_source, read_as, surveying
from corpora.models import Intake, Project, Tag, Token, Upload
from corpora.projects import visible_documents
from corpora.storing import Piece, Store, Stored, pieces, weight
from corpora.tagset import add_tags
from taggers import model_file
from taggers.arrays import batches
from taggers.tokeniser import Tokeniser

# In `weight`. The tagger scores each distinct word of a batch once, so large batches are quicker.
BATCH = 30_000
# About a million words. More would teach a tokeniser little, and they are all held in memory.
MOST_GOLD_SENTENCES = 50_000


def described(project: Project, name: str, file: IO[bytes]) -> Upload:
    """The row for a file, which is neither saved nor stored yet."""
    name = " ".join(clean(name).replace("\0", "").split()) or "upload"
    return Upload(project=project, name=name, digest=duplicates.file_digest(file))


def keep_file(upload: Upload, file: IO[bytes]) -> None:
    upload.file.save("upload", File(file), save=False)


def ready_uploads(project: Project) -> QuerySet[Upload]:
    """The files that are imported whole and still have a document, in order of upload."""
    documents = visible_documents(project.pk).filter(upload=OuterRef("pk"))
    return project.uploads.filter(Exists(documents), intake=None).order_by("pk")


def set_settings(upload: Upload, settings: Mapping[str, str]) -> None:
    options = dict(settings)
    upload.format, upload.encoding = options.pop("format", ""), options.pop("encoding", "")
    upload.options = options


def stored_file(upload: Upload) -> IO[bytes]:
    file: IO[bytes] = default_storage.open(str(upload.file.name))
    return file


@contextmanager
def opened(upload: Upload) -> Iterator[Source]:
    with stored_file(upload) as file:
        yield formats.open_binary(upload.name, file, upload.settings)


@lru_cache(maxsize=1)
def _learned_from(files: tuple[tuple[str, tuple[tuple[str, str], ...]], ...]) -> Tokeniser:
    def passages() -> Iterator[Passage]:
        for name, items in files:
            with default_storage.open(name) as file:
                yield from formats.open_binary(name, file, dict(items)).passages()

    return Tokeniser.learn([p.sentence() for p in islice(passages(), MOST_GOLD_SENTENCES)])


def gold_tokeniser(project: Project) -> Tokeniser:
    """What splits text as the project's gold files are split. It needs no trained model."""
    gold = ready_uploads(project).filter(gold=True)
    files = tuple((str(upload.file.name), tuple(upload.settings.items())) for upload in gold)
    return (not files and versions.borrowed_tokeniser(project)) or _learned_from(files)


def tokeniser_for(upload: Upload, source: Source) -> Tokeniser | None:
    return gold_tokeniser(upload.project) if source.needs_tokeniser and not upload.gold else None


def passages_of(upload: Upload, source: Source, tokeniser: Tokeniser | None) -> Iterator[Passage]:
    return read_as(Kind.of(upload), source, upload.project.tag_columns, tokeniser)


def _packed(tokeniser: Tokeniser | None) -> bytes:
    file = io.BytesIO()
    if tokeniser:
        model_file.write(file, tokeniser.contents())
    return file.getvalue()


def _unpacked(packed: bytes) -> Tokeniser | None:
    return Tokeniser.restore(model_file.read(io.BytesIO(packed))) if packed else None


class Importer:
    """Takes an upload in, from wherever an earlier attempt stopped.

    After `checking`, call the methods that write inside `writing`, in their order.
    """

    def __init__(self, upload: Upload, file: IO[bytes]) -> None:
        self.upload, self.kind = upload, Kind.of(upload)
        self.source = fitted_source(upload, file)
        set_settings(upload, self.source.settings)
        intake = Intake.objects.filter(upload=upload).first()
        if intake and intake.sentences:  # The tokeniser is pinned with the first of them.
            self._tokeniser = _unpacked(bytes(intake.tokeniser))
        else:
            self._tokeniser = tokeniser_for(upload, self.source)
        self._resumes, self._sentences = bool(intake), intake.sentences if intake else 0
        self._in_hand: list[Passage] = []

    def _passages(self) -> Iterator[Passage]:
        passages = passages_of(self.upload, self.source, self._tokeniser)
        if self.source.format.streams:
            return passages
        self._in_hand = self._in_hand or list(passages)
        return iter(self._in_hand)

    def checking(self) -> Iterator[None]:
        """Raise whatever could stop the import. It pauses now and then."""
        upload = self.upload
        self.survey = yield from surveying(upload, self.source, self._passages())
        self.tags = TagMatch(upload, {} if self.kind == Kind.TEXT else self.survey.tags)
        if not self.is_shown:
            duplicates.refuse_duplicate(upload, [Upload.State.READY])
            self.tags.check_columns(upload)

    @property
    def is_shown(self) -> bool:
        return self.upload.state == Upload.State.READY

    @property
    def progress(self) -> float:
        total = self.survey.sentences
        return min(1, self._sentences / total) if total else self.source.share_read()

    def begin(self) -> None:
        upload = self.upload
        ids = (
            add_tags(upload.project_id, set(self.tags.stored.values())) if self.tags.stored else {}
        )
        self.tag_ids = {value: ids[stored] for value, stored in self.tags.stored.items()}
        self.store = Store(upload, self.tag_ids, self.tags.out_of_use)
        if not self._resumes:
            upload.words = 0
            upload.save()
            Intake.objects.create(upload=upload)

    def batches(self) -> Iterator[list[Piece]]:
        """What is still to be stored."""
        for batch in batches(
            pieces(islice(self._passages(), self._sentences, None)), weight, BATCH
        ):
            if batch:
                yield batch

    def account(self, stored: Stored) -> None:
        """For what `store.insert` has written in this transaction."""
        upload, intake = self.upload, Intake.objects.filter(upload=self.upload)
        added = self.store.settle(stored)
        if self.is_shown:
            ledger.add_to_totals(upload.project_id, added)
        pinned = {} if self._sentences else {"tokeniser": _packed(self._tokeniser)}
        self._sentences += stored.sentences
        intake.update(sentences=self._sentences, **pinned)
        upload.words += added.words
        Upload.objects.filter(pk=upload.pk).update(words=upload.words)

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

    def show(self) -> None:
        """Let people work on what is stored, and on the rest as it comes."""
        if self.is_shown:
            return
        upload = self.upload
        duplicates.refuse_duplicate(upload, [Upload.State.READY])
        upload.state, upload.preview = Upload.State.READY, {}
        upload.save(update_fields=["state", "preview"])
        # Only gold vouches for a corrector's proposal, and nothing revives a retired tag.
        new = [Tag.Status.IMPORTING, *[Tag.Status.PROPOSED] * upload.gold]
        self.tags_used().filter(status__in=new).update(status=Tag.Status.ACCEPTED)
        ledger.add_to_totals(upload.project_id, outside.summed(upload.documents.all()))

    def finish(self) -> None:
        self.show()
        self.upload.survey, self.upload.tag_choices = {}, self.tags.substitutes
        self.upload.save(update_fields=["survey", "tag_choices"])
        Intake.objects.filter(upload=self.upload).delete()
