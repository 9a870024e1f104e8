"""A new FoLiA file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from corpora.formats.base import Passage
from corpora.formats.folia.annotating import Annotator
from corpora.formats.folia.annotation import Reader
from corpora.formats.folia.declarations import DOCUMENTS, Declarations
from corpora.formats.xml.alignment import Token, tokens_of
from corpora.formats.xml.markup import DECLARATION, as_id, escape
from corpora.formats.xml.outline import documents, paragraphs
from corpora.formats.xml.patches import Patches
from corpora.formats.xml.tree import Tree

_EMPTY = """<FoLiA xmlns="http://ilk.uvt.nl/folia" xml:id="{0}" version="2.5.3" generator="Tagsift">
  <metadata type="native">
    <annotations/>
  </metadata>
  <text xml:id="{0}.text"/>
</FoLiA>
"""
_METADATA, _TEXT = 1, 3  # Its elements.


def _meta(patches: Patches, metadata: Mapping[str, str]) -> list[str]:
    return [patches.new("meta", {"id": key}, escape(value)) for key, value in metadata.items()]


def _sentence(annotator: Annotator, passage: Passage, name: str) -> str:
    tokens: list[Token] = tokens_of(passage)
    words = [annotator.word(token, f"{name}.w.{n}") for n, token in enumerate(tokens, 1)]
    attributes = {"xml:id": name, **annotator.declarer.attributes("s")}
    return annotator.patches.nested("s", attributes, [annotator.text(passage.text()), *words])


def _paragraphs(annotator: Annotator, passages: Sequence[Passage], name: str) -> Iterator[str]:
    for number, paragraph in enumerate(paragraphs(passages), 1):
        own, numbers = f"{name}.p.{number}", count(1)
        sentences = [_sentence(annotator, p, f"{own}.s.{next(numbers)}") for p in paragraph]
        attributes = {"xml:id": own, **annotator.declarer.attributes("p")}
        yield annotator.patches.nested("p", attributes, sentences)


def _division(annotator: Annotator, passages: Sequence[Passage], name: str) -> str:
    """One document, in a file that has several or must keep its name."""
    patches, first = annotator.patches, passages[0]
    attributes = {"xml:id": name, "class": "document", "n": first.starts_document or None}
    if first.metadata:
        attributes["metadata"] = f"{name}.metadata"
        own = {"xml:id": attributes["metadata"], "type": "native"}
        patches.append(
            _METADATA, patches.nested("submetadata", own, _meta(patches, first.metadata))
        )
    attributes |= annotator.declarer.attributes("div", DOCUMENTS)
    return patches.nested("div", attributes, list(_paragraphs(annotator, passages, name)))


def render(passages: Iterable[Passage], name: str) -> bytes:
    found, name = documents(passages), as_id(name)
    tree = Tree((DECLARATION + _EMPTY.format(name)).encode())
    declared, patches = Declarations(tree), Patches(tree)
    tags = (tag for document in found for passage in document for tag in passage.tags)
    annotator = Annotator(declared, Reader(declared, [], {}), tags, patches)
    if len(found) == 1 and not found[0][0].starts_document:
        children = list(_paragraphs(annotator, found[0], name))
        for meta in _meta(patches, found[0][0].metadata):
            patches.append(_METADATA, meta)
    else:
        children = [_division(annotator, d, f"{name}.div.{n}") for n, d in enumerate(found, 1)]
    for child in children:
        patches.append(_TEXT, child)
    annotator.declarer.finish()
    return patches.applied()
