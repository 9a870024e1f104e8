"""New tables from passages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

from corpora.formats.base import Passage, Passages, one_line
from corpora.formats.columns.markup import escaped
from corpora.formats.columns.needs import Needs
from corpora.formats.columns.roles import METADATA_PREFIX, TAG_ROLES
from corpora.formats.memory import memo
from corpora.formats.runs import fresh, namer
from corpora.formats.tables import Cells, csv_pieces, tsv_pieces, xlsx_bytes
from corpora.formats.tag_fields import one_field
from taggers.tags import NOTHING, fields

_FIELDS = {
    role: memo(lambda tag, i=i: fields(tag)[i] if tag else "")  # type: ignore[misc]
    for i, role in enumerate(TAG_ROLES)
}
_lemma = memo(lambda lemma: one_line(lemma or ""))
_escaped = memo(lambda cell: escaped(cell) or NOTHING)


def _column(passage: Passage, role: str) -> Iterable[str]:
    if role in TAG_ROLES:
        return map(_FIELDS[role], passage.tags)
    if role in ("state", "doubt"):
        cells = [remark.cells()[role == "doubt"] for remark in passage.remarks or ()]
        return cells or repeat("", len(passage.forms))
    if role == "space_after":
        return map(("no", "yes").__getitem__, passage.spaces)
    if role == "tag":
        return map(one_field, passage.tags)
    return passage.forms if role == "form" else map(_lemma, passage.lemmas)


def _rows(passage: Passage, roles: Sequence[str]) -> Iterator[Cells]:
    return map(list, zip(*(_column(passage, role) for role in roles), strict=True))


def _table(passages: Passages, name: str, *, gaps: bool = False) -> Iterator[Sequence[str]]:
    """Every row says where it belongs, so that the table can be filtered and sorted."""
    needs = Needs(passages)
    roles = ["form", *sorted(needs.roles, key=lambda role: role != "lemma")]
    roles += ["space_after"] * needs.spaces
    places = ["paragraph"] * needs.inner_paragraphs + ["document"] * needs.documents
    keys = list(needs.keys)
    yield ["sentence", *roles, *places, *(METADATA_PREFIX + one_line(key) for key in keys)]
    paragraph, name_document = 0, namer(name)
    for number, passage in enumerate(passages, 1):
        if starts := number == 1 or passage.starts_document is not None:
            document = name_document(passage)
            metadata = [one_line(passage.metadata.get(key, "")) for key in keys]
        paragraph += starts or passage.starts_paragraph
        where = [str(paragraph) if place == "paragraph" else document for place in places]
        columns = [_column(passage, role) for role in roles]
        yield from zip(repeat(str(number)), *columns, *map(repeat, where + metadata), strict=False)
        yield from [[]] * gaps


def tsv(passages: Passages, name: str) -> Iterator[bytes]:
    return tsv_pieces(_table(passages, name, gaps=True))


def csv(passages: Passages, name: str) -> Iterator[bytes]:
    return csv_pieces(_table(passages, name))


def xlsx(passages: Passages, name: str) -> list[bytes]:
    return [xlsx_bytes(_table(passages, name))]


def _sentences(passages: Iterable[Passage], unknown: dict[str, str]) -> Iterator[Cells]:
    """`unknown` has the columns, each with what stands for no value."""
    for passage in passages:
        for row in _rows(passage, list(unknown)):
            yield [cell or other for cell, other in zip(row, unknown.values(), strict=True)]
        yield []


def treetagger(passages: Passages, name: str) -> Iterator[bytes]:
    return tsv_pieces(_sentences(passages, {"form": "", "tag": NOTHING, "lemma": "<unknown>"}))


def tnt(passages: Passages, name: str) -> Iterator[bytes]:
    return tsv_pieces(_sentences(passages, {"form": "", "tag": NOTHING}))


def pyrrha(passages: Passages, name: str) -> Iterator[bytes]:
    rows = _sentences(passages, {"form": "", "lemma": "", "tag": "", "feats": NOTHING})
    return tsv_pieces(chain([["form", "lemma", "POS", "morph"]], filter(None, rows)))


def _start_tag(passage: Passage, name: str) -> str:
    """Attributes' names are limited to letters, digits and underscores."""
    keys, items = {"id"}, [("id", name)]
    for key, value in passage.metadata.items():
        word = "".join(letter if letter.isalnum() else "_" for letter in key)
        items.append((fresh(word, keys).replace("-", "_"), value))
    quoted = [(key, escaped(one_line(value)).replace('"', "&quot;")) for key, value in items]
    return "<text " + " ".join(f'{key}="{value}"' for key, value in quoted) + ">"


def _vertical(passages: Passages, name: str) -> Iterator[Cells]:
    needed = (needs := Needs(passages)).roles
    first = "upos" if "upos" in needed and "xpos" not in needed else "xpos"
    roles = ["form", first, "lemma", *(role for role in needed if role not in (first, "lemma"))]
    name_document, number = namer(name), -1
    opening, closing = [["<p>"]] * needs.paragraphs, [["</p>"]] * needs.paragraphs
    for number, passage in enumerate(passages):
        if not number or passage.starts_document is not None:
            yield from [*closing, ["</text>"]] if number else []
            yield [_start_tag(passage, name_document(passage))]
            yield from opening
        elif passage.starts_paragraph:
            yield from closing + opening
        yield ["<s>"]
        for row, space in zip(_rows(passage, roles), passage.spaces, strict=True):
            yield list(map(_escaped, row))
            yield from [] if space else [["<g/>"]]
        yield ["</s>"]
    yield from [*closing, ["</text>"]] if number >= 0 else []


def vertical(passages: Passages, name: str) -> Iterator[bytes]:
    return tsv_pieces(_vertical(passages, name))
