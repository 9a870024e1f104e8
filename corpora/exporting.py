"""Writing the current annotation into the uploaded files."""

from collections.abc import Iterator, Sequence

from corpora.formats import FORMATS, Source
from corpora.formats.base import Passage
from corpora.importing import stored_bytes
from corpora.models import Project, Upload
from corpora.reading import by_sentence, in_chunk, ready_chunks
from corpora.tagset import tag_values

_COLUMNS = ("form", "tag_id", "lemma", "space_after", "locator", "sentence__starts_paragraph")


def ready_uploads(project: Project, *, without_gold: bool = False) -> list[Upload]:
    uploads = project.uploads.filter(state=Upload.State.READY).order_by("pk")
    return list(uploads.filter(gold=False) if without_gold else uploads)


def _passages(upload: Upload) -> Iterator[Passage]:
    for chunk in ready_chunks(upload.project_id).filter(document__upload=upload):
        groups = list(by_sentence(in_chunk(chunk.pk), *_COLUMNS))
        # Read after the tokens, so that a tag proposed during the export is known.
        values = tag_values({row[1] for rows in groups for row in rows})
        for rows in groups:
            forms, tag_ids, lemmas, spaces, locators, paragraphs, _ = zip(*rows, strict=True)
            yield Passage(
                forms=list(forms),
                tags=[values.get(tag_id) for tag_id in tag_ids],
                lemmas=list(lemmas),
                spaces=list(spaces),
                locators=list(locators),
                starts_paragraph=paragraphs[0],
            )


def _annotated(upload: Upload, name: str) -> str:
    text = stored_bytes(upload).decode(upload.encoding)
    return "".join(
        Source(name, text, upload.encoding, FORMATS[upload.format]).write(_passages(upload))
    )


def _alone(upload: Upload) -> bytes:
    text = _annotated(upload, upload.name)
    try:
        return text.encode(upload.encoding if FORMATS[upload.format].patch else "utf-8")
    except UnicodeEncodeError:  # A new lemma or tag needs more than the file's encoding has.
        return text.encode()


def export(uploads: Sequence[Upload]) -> Iterator[bytes]:
    """One CoNLL-U file. A single upload keeps its encoding; several are joined in UTF-8."""
    if len(uploads) == 1:
        yield _alone(uploads[0])
        return
    names: set[str] = set()
    for upload in uploads:
        # Sentence ids are made from the name, and must differ between files.
        name = f"{upload.pk}-{upload.name}" if upload.name in names else upload.name
        names.add(name)
        text = _annotated(upload, name)
        ending = text[-4:].replace("\r\n", "\n").replace("\r", "\n")
        yield text.encode() + b"\n" * max(0, 2 - len(ending) + len(ending.rstrip("\n")))
