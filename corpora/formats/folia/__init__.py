"""FoLiA. Its modules load libraries that other formats do not need, so they are loaded on use."""

from corpora.formats.base import Format, later
from corpora.formats.xml.recognising import root_of

FORMAT = Format(
    name="folia",
    label="FoLiA",
    suffixes=(".folia.xml", ".folia"),
    open=later("corpora.formats.folia.file", "Folia"),
    recognises=lambda text: root_of(text) == "FoLiA",
    renderer=later("corpora.formats.folia.rendering", "render"),
)
