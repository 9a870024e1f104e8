"""New tables from passages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from corpora.formats.base import Passage, one_line
from corpora.formats.columns.markup import escaped
from corpora.formats.columns.roles import METADATA_PREFIX, TAG_ROLES
from corpora.formats.columns.writing import needed_roles
from corpora.formats.runs import fresh
from corpora.formats.tables import Cells, csv_pieces, tsv_bytes, xlsx_bytes
from corpora.formats.tag_fields import one_field
from taggers.tags import NOTHING, fields


def _column(passage: Passage, role: str) -> Iterable[str]:
    if role in TAG_ROLES:
        return (fields(tag)[TAG_ROLES.index(role)] if tag else "" for tag in passage.tags)
    if role in ("state", "doubt"):
        cells = [remark.cells()[role == "doubt"] for remark in passage.remarks or ()]
        return cells or repeat("", len(passage.forms))
    if role == "space_after":
        return ("yes" if space else "no" for space in passage.spaces)
    if role == "tag":
        return map(one_field, passage.tags)
    return passage.forms if role == "form" else (one_line(x or "") for x in passage.lemmas)


def _rows(passage: Passage, roles: Sequence[str]) -> Iterator[Cells]:
    return map(list, zip(*(_column(passage, role) for role in roles), strict=True))


def _table(source: Iterable[Passage], name: str, *, gaps: bool = False) -> Iterator[Cells]:
    """Every row says where it belongs, so that the table can be filtered and sorted."""
    passages = list(source)
    needed = needed_roles(passages)
    roles = ["form", *sorted(needed, key=lambda role: role != "lemma")]
    roles += ["space_after"] * (not all(all(passage.spaces) for passage in passages))
    places = ["paragraph"] * any(
        p.starts_paragraph and p.starts_document is None for p in passages[1:]
    )
    places += ["document"] * any(p.starts_document is not None or p.metadata for p in passages)
    keys = list(dict.fromkeys(key for passage in passages for key in passage.metadata))
    yield ["sentence", *roles, *places, *(METADATA_PREFIX + one_line(key) for key in keys)]
    paragraph, names = 0, set[str]()
    for number, passage in enumerate(passages, 1):
        if starts := number == 1 or passage.starts_document is not None:
            document = fresh(one_line(passage.starts_document or name), names)
            metadata = [one_line(passage.metadata.get(key, "")) for key in keys]
        paragraph += starts or passage.starts_paragraph
        where = [str(paragraph) if place == "paragraph" else document for place in places]
        yield from ([str(number), *row, *where, *metadata] for row in _rows(passage, roles))
        yield from [[]] * gaps


def tsv(passages: Iterable[Passage], name: str) -> bytes:
    return tsv_bytes(_table(passages, name, gaps=True))


def csv(passages: Iterable[Passage], name: str) -> bytes:
    return b"".join(csv_pieces(_table(passages, name)))


def xlsx(passages: Iterable[Passage], name: str) -> bytes:
    return xlsx_bytes(_table(passages, name))


def _sentences(passages: Iterable[Passage], unknown: dict[str, str]) -> Iterator[Cells]:
    """`unknown` has the columns, each with what stands for no value."""
    for passage in passages:
        for row in _rows(passage, list(unknown)):
            yield [cell or other for cell, other in zip(row, unknown.values(), strict=True)]
        yield []


def treetagger(passages: Iterable[Passage], name: str) -> bytes:
    return tsv_bytes(_sentences(passages, {"form": "", "tag": NOTHING, "lemma": "<unknown>"}))


def tnt(passages: Iterable[Passage], name: str) -> bytes:
    return tsv_bytes(_sentences(passages, {"form": "", "tag": NOTHING}))


def pyrrha(passages: Iterable[Passage], name: str) -> bytes:
    rows = _sentences(passages, {"form": "", "lemma": "", "tag": "", "feats": NOTHING})
    return tsv_bytes([["form", "lemma", "POS", "morph"], *filter(None, rows)])


def _start_tag(passage: Passage, name: str) -> str:
    """Attributes' names are limited to letters, digits and underscores."""
    keys, items = {"id"}, [("id", name)]
    for key, value in passage.metadata.items():
        word = "".join(letter if letter.isalnum() else "_" for letter in key)
        items.append((fresh(word, keys).replace("-", "_"), value))
    quoted = [(key, escaped(one_line(value)).replace('"', "&quot;")) for key, value in items]
    return "<text " + " ".join(f'{key}="{value}"' for key, value in quoted) + ">"


def _vertical(passages: list[Passage], name: str) -> Iterator[Cells]:
    needed = needed_roles(passages)
    first = "upos" if "upos" in needed and "xpos" not in needed else "xpos"
    roles = ["form", first, "lemma", *(role for role in needed if role not in (first, "lemma"))]
    has_paragraphs, names = any(p.starts_paragraph for p in passages), set[str]()
    opening, closing = [["<p>"]] * has_paragraphs, [["</p>"]] * has_paragraphs
    for number, passage in enumerate(passages):
        if not number or passage.starts_document is not None:
            yield from [*closing, ["</text>"]] if number else []
            yield [_start_tag(passage, fresh(passage.starts_document or name, names))]
            yield from opening
        elif passage.starts_paragraph:
            yield from closing + opening
        yield ["<s>"]
        for row, space in zip(_rows(passage, roles), passage.spaces, strict=True):
            yield [escaped(cell) or NOTHING for cell in row]
            yield from [] if space else [["<g/>"]]
        yield ["</s>"]
    yield from [*closing, ["</text>"]] if passages else []


def vertical(passages: Iterable[Passage], name: str) -> bytes:
    return tsv_bytes(_vertical(list(passages), name))
