"""Which of the features that a format lacks are missed."""

from collections.abc import Callable, Collection, Iterable

from corpora.formats.base import Feature, Passage
from corpora.formats.sentences import runs_on
from corpora.formats.tag_fields import one_field
from taggers.tags import NOTHING, fields


def _has_several_fields(tag: str | None) -> bool:
    return sum(value not in ("", NOTHING) for value in fields(tag or "")) > 1


_IN_PASSAGE: dict[Feature, Callable[[Passage], object]] = {
    Feature.TAGS: lambda p: any(p.tags),
    Feature.TAG_FIELDS: lambda p: any(map(_has_several_fields, p.tags)),
    Feature.UPOS: lambda p: any(one_field(tag, "UPOS") != one_field(tag) for tag in p.tags),
    Feature.TAG_UNDERSCORES: lambda p: any({"_", " "} & set(one_field(tag)) for tag in p.tags),
    Feature.TAG_SLASHES: lambda p: any({"/", " "} & set(one_field(tag)) for tag in p.tags),
    Feature.JOINED_SENTENCES: lambda p: runs_on(p.forms, p.tags),
    Feature.LEMMAS: lambda p: any(p.lemmas),
    Feature.SPACING: lambda p: not all(p.spaces),
    Feature.INNER_SPACES: lambda p: any(len(form.split()) > 1 for form in p.forms),
    Feature.MULTIWORDS: lambda p: p.multiwords,
    Feature.PARAGRAPHS: lambda p: p.starts_paragraph and p.starts_document is None,
    Feature.DOCUMENTS: lambda p: p.starts_document is not None,
    Feature.METADATA: lambda p: p.metadata,
    Feature.REMARKS: lambda p: p.remarks,
}


def missed(lacking: Collection[Feature], passages: Iterable[Passage] | None) -> list[str]:
    """In words, those that the passages have; all of them if the passages are not given."""
    unseen = set() if passages is None else set(lacking)
    for passage in passages or () if unseen else ():
        if not (unseen := {x for x in unseen if not _IN_PASSAGE.get(x, bool)(passage)}):
            break
    return [feature.value for feature in Feature if feature in lacking and feature not in unseen]
