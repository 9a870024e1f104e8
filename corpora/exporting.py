"""Writing the current annotation into the uploaded files."""

from codecs import BOM_UTF16_BE
from collections.abc import Iterator, Sequence

from corpora.formats import FORMATS, Source, id_prefix
from corpora.formats.base import Passage
from corpora.importing import stored_bytes
from corpora.models import Project, Upload
from corpora.reading import by_sentence, in_chunk, ready_chunks
from corpora.tagset import tag_values
from taggers.sentence import Multiword

_COLUMNS = (
    *("form", "tag_id", "lemma", "space_after", "locator"),
    *("multiword", "multiword_length", "sentence__starts_paragraph"),
)


def ready_uploads(project: Project, *, without_gold: bool = False) -> list[Upload]:
    uploads = project.uploads.filter(state=Upload.State.READY).order_by("pk")
    return list(uploads.filter(gold=False) if without_gold else uploads)


def _passages(upload: Upload) -> Iterator[Passage]:
    for chunk in ready_chunks(upload.project_id).filter(document__upload=upload):
        groups = list(by_sentence(in_chunk(chunk.pk), *_COLUMNS))
        # Read after the tokens, so that a tag proposed during the export is known.
        values = tag_values({row[1] for rows in groups for row in rows})
        for rows in groups:
            forms, tag_ids, lemmas, spaces, locators, tokens, lengths, paragraphs, _ = zip(
                *rows, strict=True
            )
            yield Passage(
                forms=list(forms),
                tags=[values.get(tag_id) for tag_id in tag_ids],
                lemmas=list(lemmas),
                spaces=list(spaces),
                locators=list(locators),
                multiwords=[Multiword(i, i + n, tokens[i]) for i, n in enumerate(lengths) if n],
                starts_paragraph=paragraphs[0],
            )


def _annotated(upload: Upload, data: bytes, name: str) -> str:
    source = Source(name, data.decode(upload.encoding), upload.encoding, FORMATS[upload.format])
    return "".join(source.write(_passages(upload)))


def _alone(upload: Upload) -> bytes:
    data = stored_bytes(upload)
    text = _annotated(upload, data, upload.name)
    if not FORMATS[upload.format].patch:
        return text.encode()
    if data.startswith(BOM_UTF16_BE):  # Python's UTF-16 would write the machine's byte order.
        return BOM_UTF16_BE + text.encode("utf-16-be")
    try:
        return text.encode(upload.encoding)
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
        name = f"{upload.pk}-{upload.name}" if id_prefix(upload.name) in names else upload.name
        names.add(id_prefix(name))
        text = _annotated(upload, stored_bytes(upload), name)
        ending = text[-4:].replace("\r\n", "\n").replace("\r", "\n")
        yield text.encode() + b"\n" * max(0, 2 - len(ending) + len(ending.rstrip("\n")))
