"""An upload's present annotation, as the passages that a format writes."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from heapq import merge
from itertools import repeat
from operator import itemgetter

from corpora.formats import Format, Passage, Passages, Source
from corpora.formats.base import Feature
from corpora.formats.memory import Again, memo
from corpora.models import Upload
from corpora.snapshots import Snapshot, snapshot
from taggers import tags
from taggers.tags import masked

Values = list[str | None]


class _Originals:
    """The uploaded file's passages, which are read only as far as they are asked for."""

    def __init__(self, passages: Iterator[Passage]) -> None:
        self._rest, self._near = passages, list[Passage]()

    def of(self, passage: Passage) -> tuple[Values, Values]:
        """The file's tags and lemmas for words that were neither split nor joined. Ask in order."""
        first, last = passage.locators[0], passage.locators[-1]
        near = self._near = [old for old in self._near if old.locators[-1] >= first]
        while (not near or near[-1].locators[0] <= last) and (old := next(self._rest, None)):
            near += [old] * (old.locators[-1] >= first)
        if near and (near[0].locators, near[0].forms) == (passage.locators, passage.forms):
            return near[0].tags, near[0].lemmas
        words = {
            (locator, form): (tag, lemma)
            for p in near
            for locator, form, tag, lemma in zip(p.locators, p.forms, p.tags, p.lemmas, strict=True)
        }
        found = [
            words.get(w, (None, None)) for w in zip(passage.locators, passage.forms, strict=True)
        ]
        return [tag for tag, _ in found], [lemma for _, lemma in found]


_is_whole = memo(lambda tag: bool(tag) and all(tags.fields(tag)))


@lru_cache(maxsize=10_000)
def _completed(tag: str | None, original: str | None, one_tag: bool) -> str | None:
    if not tag or not original:
        return tag or original
    if one_tag:  # The file's XPOS would be written in place of a decided UPOS.
        original = masked(original, "UPOS\t\tFEATS")
    pairs = zip(tags.fields(tag), tags.fields(original), strict=True)
    return tags.SEPARATOR.join(field or known for field, known in pairs)


def _filled_in(
    passages: Iterable[Passage], originals: _Originals, target: Format
) -> Iterator[Passage]:
    """A new file gets what the uploaded one had, wherever the project knows nothing."""
    one_tag = not {Feature.TAG_FIELDS, Feature.UPOS}.isdisjoint(target.lacks)
    for passage in passages:
        if not (all(passage.lemmas) and all(map(_is_whole, passage.tags))):
            old_tags, old_lemmas = originals.of(passage)
            passage.tags = list(map(_completed, passage.tags, old_tags, repeat(one_tag)))
            passage.lemmas = [a or b for a, b in zip(passage.lemmas, old_lemmas, strict=True)]
        yield passage


def _left_alone(
    passages: Iterable[Passage], originals: _Originals, substitutes: Mapping[str, str]
) -> Iterator[Passage]:
    """The uploaded file keeps its own tag while a word has the one that stood in for it."""
    for passage in passages:
        pairs = zip(passage.tags, originals.of(passage)[0], strict=True)
        passage.tags = [None if old and substitutes.get(old) == new else new for new, old in pairs]
        yield passage


def _deleted(originals: Iterable[Passage], spans: Sequence[Sequence[int]]) -> Iterator[Passage]:
    """`spans` are in order, and each starts where a document does."""
    is_gone = False
    for number, passage in enumerate(originals):
        if not number or passage.starts_document is not None:
            after = bisect_right(spans, passage.locators[-1], key=itemgetter(0))
            is_gone = after > 0 and spans[after - 1][1] >= passage.locators[0]
        if is_gone:
            passage.deleted = True
            yield passage
        elif passage.locators[0] > spans[-1][1]:
            return


def _prepared(
    upload: Upload, source: Source, target: Format, stored: Snapshot
) -> Iterable[Passage]:
    if not source.format.holds_annotation:
        return stored.passages
    if target != source.format:
        return _filled_in(stored.passages, _Originals(source.passages()), target)
    passages: Iterable[Passage] = map(_unnamed, stored.passages)
    originals = partial(source.passages, None, upload.project.tag_columns)
    if upload.tag_choices:
        passages = _left_alone(passages, _Originals(originals()), upload.tag_choices)
    if stored.deleted:
        passages = merge(
            passages, _deleted(originals(), stored.deleted), key=lambda p: p.locators[0]
        )
    return passages


def _unnamed(passage: Passage) -> Passage:
    """The uploaded file goes on describing its documents as it did."""
    passage.starts_document, passage.metadata = None, {}
    return passage


@contextmanager
def annotation(
    upload: Upload, source: Source, target: Format, *, remarks: bool
) -> Iterator[Passages | None]:
    """For writing into the source if the target is its format, and otherwise for a new file.

    None if all its documents have been deleted.
    """
    with snapshot(upload, remarks=remarks) as stored:
        if stored is None:
            yield None
        else:
            prepare = partial(_prepared, upload, source, target, stored)
            yield Again(prepare) if source.format.streams else list(prepare())
