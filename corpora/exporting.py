"""Writing the current annotation into the uploaded files."""

from collections.abc import Iterator, Sequence

from corpora.formats import Source, joined_conllu, open_bytes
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


def _source(upload: Upload) -> Source:
    return open_bytes(upload.name, stored_bytes(upload), upload.settings)


def export(uploads: Sequence[Upload]) -> Iterator[bytes]:
    """One file. A single upload keeps its format and encoding; several are joined as CoNLL-U."""
    if len(uploads) == 1:
        yield _source(uploads[0]).write(_passages(uploads[0]))
    else:
        yield from joined_conllu((_source(upload), _passages(upload)) for upload in uploads)
