"""A new TEI file."""

from collections.abc import Iterator
from functools import partial

from corpora.formats.base import Passages
from corpora.formats.memory import utf8
from corpora.formats.tei import header
from corpora.formats.tei.attributes import Writer
from corpora.formats.tei.words import UNKNOWN, inner_words, name_for
from corpora.formats.xml.alignment import NewWords, Token, new_words
from corpora.formats.xml.markup import DECLARATION, as_id, element, escape, start_tag
from corpora.formats.xml.outline import Group, documents, paragraphs, survey

_NAMESPACE = "http://www.tei-c.org/ns/1.0"


def _word(writer: Writer, token: Token, name: str) -> str:
    attributes = {
        "xml:id": name,
        **writer.changes(UNKNOWN, token),
        "join": None if token.space else "right",
    }
    content = escape(token.form) + inner_words(token, writer)
    return f"      {element(name_for(token), attributes, content)}\n"


def _document(document: Group, name: str, words: NewWords, namespace: str | None) -> Iterator[str]:
    (first, passages), number = document, 0
    attributes = {"xmlns": namespace, "xml:id": name, "n": first.starts_document or None}
    yield f"{start_tag('TEI', attributes)}\n{header.render(first.metadata)}<text>\n<body>\n"
    for _, paragraph in paragraphs(passages):
        yield "  <p>\n"
        for number, passage in enumerate(paragraph, number + 1):  # noqa: B020
            own = f"{name}.s{number}"
            yield f'    <s xml:id="{own}">\n{"".join(words(passage, f"{own}.w"))}    </s>\n'
        yield "  </p>\n"
    yield "</body>\n</text>\n</TEI>\n"


def _lines(passages: Passages, name: str) -> Iterator[str]:
    found = survey(passages)
    words = new_words(partial(_word, Writer(found.tags)))
    yield DECLARATION
    if found.documents == 1:
        yield from _document(next(documents(passages)), name, words, _NAMESPACE)
        return
    yield f'<teiCorpus xmlns="{_NAMESPACE}">\n{header.render({"title": name})}'
    for number, document in enumerate(documents(passages), 1):
        yield from _document(document, f"{name}.{number}", words, None)
    yield "</teiCorpus>\n"


def render(passages: Passages, name: str) -> Iterator[bytes]:
    return utf8(_lines(passages, as_id(name)))
