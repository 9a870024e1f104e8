"""TEI. Its modules load libraries that other formats do not need, so they are loaded on use."""

from corpora.formats.base import Format, later
from corpora.formats.xml.recognising import root_of

DOCUMENTS = ("TEI", "TEI.2")
ROOTS = (*DOCUMENTS, "teiCorpus", "teiCorpus.2")

FORMAT = Format(
    name="tei",
    label="TEI",
    suffixes=(".tei.xml", ".xml", ".tei"),
    open=later("corpora.formats.tei.file", "Tei"),
    recognises=lambda text: root_of(text) in ROOTS,
    renderer=later("corpora.formats.tei.rendering", "render"),
)
