"""An upload's present annotation, as the passages that a format writes."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, groupby
from operator import itemgetter
from sys import intern
from typing import Any

from django.db import connection
from django.db.models.functions import Coalesce

from corpora import formats
from corpora.formats import Format, Passage, Remark, Source
from corpora.formats.base import Feature
from corpora.models import Tag, Token, Upload
from corpora.tagset import masked
from corpora.tally import CERTAIN
from taggers import tags
from taggers.sentence import Multiword

_COLUMNS = (
    *("sentence_id", "sentence__document_id", "sentence__starts_paragraph"),
    *("form", "tag_id", "lemma", "space_after", "locator", "multiword", "multiword_length"),
    *("state", "doubt"),
)
_ROWS_A_FETCH = 500  # With more alive at once, the garbage collector takes over.


@lru_cache(maxsize=3 * CERTAIN)
def _remark(state: int, doubt: int) -> Remark:
    scored = state == Token.State.MACHINE and doubt
    return Remark(Token.State(state).name.lower(), doubt / CERTAIN if scored else None)


def _sentences(upload: Upload) -> Iterator[tuple[Any, ...]]:
    """Each sentence's `_COLUMNS`. One statement sees one moment, whatever people do meanwhile."""
    tokens = Token.objects.filter(sentence__document__upload=upload)
    ordered = tokens.order_by("sentence__document__pk", "sentence__position", "position")
    with connection.chunked_cursor() as cursor:  # Without Django's work on each row.
        cursor.execute(*ordered.values_list(*_COLUMNS).query.sql_with_params())
        fetches = iter(partial(cursor.fetchmany, _ROWS_A_FETCH), [])
        for _, rows in groupby(chain.from_iterable(fetches), itemgetter(0)):
            yield tuple(zip(*rows, strict=True))


def _stored(upload: Upload, remarks: bool) -> dict[int, list[Passage]]:
    """The passages of each document."""
    documents: dict[int, list[Passage]] = {}
    for _, owners, paragraphs, *columns, states, doubts in _sentences(upload):
        forms, tag_ids, lemmas, spaces, locators, written, lengths = columns
        passage = Passage(
            list(map(intern, forms)), tag_ids, list(map(intern, lemmas)), [*spaces], [*locators]
        )
        passage.starts_paragraph = paragraphs[0]
        if any(lengths):
            passage.multiwords = [
                Multiword(i, i + n, written[i]) for i, n in enumerate(lengths) if n
            ]
        passage.remarks = list(map(_remark, states, doubts)) if remarks else None
        documents.setdefault(owners[0], []).append(passage)
    # Read after the tokens, so that a tag proposed during the export is known.
    rows = Tag.objects.filter(project=upload.project_id)
    values: dict[Any, str] = dict(rows.values_list("pk", Coalesce("successor__value", "value")))
    for passages in documents.values():
        for passage in passages:
            passage.tags = list(map(values.get, passage.tags))
    return documents


def _overlaps(passages: Sequence[Passage], spans: Sequence[Sequence[int]]) -> bool:
    """`spans` are in order, and apart."""
    after = bisect_right(spans, passages[-1].locators[-1], key=itemgetter(0))
    return after > 0 and spans[after - 1][1] >= passages[0].locators[0]


def _by_document(passages: list[Passage]) -> list[list[Passage]]:
    starts = [i for i, p in enumerate(passages) if i == 0 or p.starts_document is not None]
    return [passages[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _unchanged_words(
    passages: list[Passage], originals: list[Passage]
) -> Iterator[tuple[Passage, int, str | None, str | None]]:
    """Each word that was neither split nor joined, with the tag and lemma that its file gives."""
    words = {
        locator: word
        for p in originals
        for locator, *word in zip(p.locators, p.forms, p.tags, p.lemmas, strict=True)
    }
    for passage in passages:
        for i, locator in enumerate(passage.locators):
            form, tag, lemma = words.get(locator, (None, None, None))
            if form == passage.forms[i]:
                yield passage, i, tag, lemma


@lru_cache(maxsize=10_000)
def _completed(tag: str | None, original: str | None, one_tag: bool) -> str | None:
    if not tag or not original:
        return tag or original
    if one_tag:  # The file's XPOS would be written in place of a decided UPOS.
        original = masked(original, "UPOS\t\tFEATS")
    pairs = zip(tags.fields(tag), tags.fields(original), strict=True)
    return tags.SEPARATOR.join(field or known for field, known in pairs)


def _fill_in(passages: list[Passage], originals: list[Passage], target: Format) -> None:
    """A new file gets what the uploaded one had, wherever the project knows nothing."""
    one_tag = not {Feature.TAG_FIELDS, Feature.UPOS}.isdisjoint(target.lacks)
    for passage, i, tag, lemma in _unchanged_words(passages, originals):
        passage.tags[i] = _completed(passage.tags[i], tag, one_tag)
        passage.lemmas[i] = passage.lemmas[i] or lemma


def _leave_alone(
    passages: list[Passage], originals: list[Passage], substitutes: Mapping[str, str]
) -> None:
    """The uploaded file keeps its own tag while a word has the one that stood in for it."""
    for passage, i, tag, _ in _unchanged_words(passages, originals):
        if tag and substitutes.get(tag) == passage.tags[i]:
            passage.tags[i] = None


def _name_documents(upload: Upload, by_id: Mapping[int, list[Passage]]) -> None:
    for pk, name, metadata in upload.documents.values_list("pk", "name", "metadata"):
        # A file that is one nameless document loses nothing in a format without documents.
        if pk in by_id and (name != upload.name or metadata or len(by_id) > 1):
            by_id[pk][0].starts_document = "" if name == upload.name else name
            by_id[pk][0].metadata = metadata


def annotation(upload: Upload, source: Source, target: Format, *, remarks: bool) -> list[Passage]:
    """For writing into the source if the target is its format, and otherwise for a new file."""
    by_id = _stored(upload, remarks)
    # Read after the tokens: a document is listed as deleted before any of its rows go.
    spans = Upload.objects.values_list("deleted", flat=True).get(pk=upload.pk)
    by_id = {pk: passages for pk, passages in by_id.items() if not _overlaps(passages, spans)}
    passages = [passage for document in by_id.values() for passage in document]
    if target != source.format or not source.format.holds_annotation:
        _name_documents(upload, by_id)
        if source.format.holds_annotation:
            _fill_in(passages, source.read(), target)
    elif passages and (spans or upload.tag_choices):
        originals = source.read()
        formats.keep_columns(originals, upload.project.tag_columns)
        if upload.tag_choices:
            _leave_alone(passages, originals, upload.tag_choices)
        gone = [p for d in _by_document(originals) if _overlaps(d, spans) for p in d]
        for passage in gone:
            passage.deleted = True
        passages = sorted(passages + gone, key=lambda passage: passage.locators[0])
    return passages
