"""A new FoLiA file."""

from collections.abc import Iterable, Iterator, Mapping

from corpora.formats.base import Passage, Passages
from corpora.formats.folia.annotating import Annotator
from corpora.formats.folia.annotation import Reader
from corpora.formats.folia.declarations import DOCUMENTS, Declarations
from corpora.formats.memory import spooled, utf8
from corpora.formats.xml.markup import DECLARATION, Attributes, as_id, escape
from corpora.formats.xml.outline import Group, documents, paragraphs, survey
from corpora.formats.xml.patches import Patches
from corpora.formats.xml.tree import Tree

_EMPTY = """<FoLiA xmlns="http://ilk.uvt.nl/folia" xml:id="{0}" version="2.5.3" generator="Tagsift">
  <metadata type="native">
    <annotations/>
  </metadata>
  <text xml:id="{0}.text">
  </text>
</FoLiA>
"""
_METADATA = 1  # Its element.
_IN_TEXT, _STEP = "\n    ", "  "  # A line's start, and what each level adds to it.
_END = b"\n  </text>\n</FoLiA>\n"


def _meta(patches: Patches, metadata: Mapping[str, str]) -> list[str]:
    return [patches.new("meta", {"id": key}, escape(value)) for key, value in metadata.items()]


def _around(
    patches: Patches, name: str, attributes: Attributes, indent: str, content: Iterable[str]
) -> Iterator[str]:
    """The content is indented already: doing that again at each level would be slow."""
    yield indent + patches.opening(name, attributes)
    yield from content
    yield indent + patches.closing(name)


def _sentences(
    annotator: Annotator, passages: Iterable[Passage], name: str, indent: str
) -> Iterator[str]:
    for number, passage in enumerate(passages, 1):
        own = f"{name}.s.{number}"
        words = annotator.new_words(passage, f"{own}.w.")
        attributes = {"xml:id": own, **annotator.declarer.attributes("s")}
        lines = annotator.patches.lines([annotator.text(passage.text()), *words], indent + _STEP)
        yield from _around(annotator.patches, "s", attributes, indent, [lines])


def _paragraphs(
    annotator: Annotator, passages: Iterable[Passage], name: str, indent: str
) -> Iterator[str]:
    for number, (_, paragraph) in enumerate(paragraphs(passages), 1):
        own = f"{name}.p.{number}"
        sentences = _sentences(annotator, paragraph, own, indent + _STEP)
        attributes = {"xml:id": own, **annotator.declarer.attributes("p")}
        yield from _around(annotator.patches, "p", attributes, indent, sentences)


def _division(annotator: Annotator, document: Group, name: str) -> Iterator[str]:
    """One document, in a file that has several or must keep its name."""
    patches, (first, passages) = annotator.patches, document
    attributes = {"xml:id": name, "class": "document", "n": first.starts_document or None}
    if first.metadata:
        attributes["metadata"] = f"{name}.metadata"
        own = {"xml:id": attributes["metadata"], "type": "native"}
        patches.append(
            _METADATA, patches.nested("submetadata", own, _meta(patches, first.metadata))
        )
    attributes |= annotator.declarer.attributes("div", DOCUMENTS)
    content = _paragraphs(annotator, passages, name, _IN_TEXT + _STEP)
    return _around(patches, "div", attributes, _IN_TEXT, content)


def _body(annotator: Annotator, passages: Passages, name: str, count: int) -> Iterator[str]:
    for number, (first, own) in enumerate(documents(passages), 1):
        if count > 1 or first.starts_document:
            yield from _division(annotator, (first, own), f"{name}.div.{number}")
            continue
        yield from _paragraphs(annotator, own, name, _IN_TEXT)
        for meta in _meta(annotator.patches, first.metadata):
            annotator.patches.append(_METADATA, meta)


def render(passages: Passages, name: str) -> Iterator[bytes]:
    """The head declares what the body uses, so the body is made first."""
    found, name = survey(passages), as_id(name)
    tree = Tree((DECLARATION + _EMPTY.format(name)).encode())
    declared, patches = Declarations(tree), Patches(tree)
    annotator = Annotator(declared, Reader(declared, [], {}), found.tags, patches)
    with spooled(utf8(_body(annotator, passages, name, found.documents))) as body:
        annotator.declarer.finish()
        yield patches.applied().removesuffix(_END)
        yield from body
        yield _END
