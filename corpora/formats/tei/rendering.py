"""A new TEI file."""

from collections.abc import Iterator

from corpora.formats.base import Passage, Passages
from corpora.formats.memory import utf8
from corpora.formats.tei import header
from corpora.formats.tei.attributes import Writer
from corpora.formats.tei.words import UNKNOWN, inner_words, name_for
from corpora.formats.xml.alignment import tokens_of
from corpora.formats.xml.markup import DECLARATION, as_id, element, escape, start_tag
from corpora.formats.xml.outline import Group, documents, paragraphs, survey

_NAMESPACE = "http://www.tei-c.org/ns/1.0"


def _sentence(passage: Passage, name: str, writer: Writer) -> Iterator[str]:
    yield f'    <s xml:id="{name}">\n'
    for number, token in enumerate(tokens_of(passage), 1):
        attributes = {
            "xml:id": f"{name}.w{number}",
            **writer.changes(UNKNOWN, token),
            "join": None if token.space else "right",
        }
        content = escape(token.form) + inner_words(token, writer)
        yield f"      {element(name_for(token), attributes, content)}\n"
    yield "    </s>\n"


def _document(document: Group, name: str, writer: Writer, namespace: str | None) -> Iterator[str]:
    (first, passages), number = document, 0
    attributes = {"xmlns": namespace, "xml:id": name, "n": first.starts_document or None}
    yield f"{start_tag('TEI', attributes)}\n{header.render(first.metadata)}<text>\n<body>\n"
    for _, paragraph in paragraphs(passages):
        yield "  <p>\n"
        for number, passage in enumerate(paragraph, number + 1):  # noqa: B020
            yield from _sentence(passage, f"{name}.s{number}", writer)
        yield "  </p>\n"
    yield "</body>\n</text>\n</TEI>\n"


def _lines(passages: Passages, name: str) -> Iterator[str]:
    found = survey(passages)
    writer = Writer(found.tags)
    yield DECLARATION
    if found.documents == 1:
        yield from _document(next(documents(passages)), name, writer, _NAMESPACE)
        return
    yield f'<teiCorpus xmlns="{_NAMESPACE}">\n{header.render({"title": name})}'
    for number, document in enumerate(documents(passages), 1):
        yield from _document(document, f"{name}.{number}", writer, None)
    yield "</teiCorpus>\n"


def render(passages: Passages, name: str) -> Iterator[bytes]:
    return utf8(_lines(passages, as_id(name)))
