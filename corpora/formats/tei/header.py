"""A document's metadata, from its `<teiHeader>` and into a new one."""

from collections.abc import Iterator, Mapping

from corpora.formats.xml.markup import element, escape
from corpora.formats.xml.tree import Tree

# Where each key is looked for, in order: a path, and the attribute to prefer to the text.
_PLACES = {
    "title": [("titleStmt title", "")],
    "author": [("titleStmt author", ""), ("sourceDesc author", "")],
    "date": [("creation date", "when"), ("sourceDesc date", "when"), ("fileDesc date", "when")],
    "language": [("langUsage language", "ident"), ("textLang", "mainLang")],
    "genre": [("textClass term", ""), ("textClass classCode", ""), ("catRef", "target")],
    "source": [("sourceDesc title", ""), ("sourceDesc p", ""), ("sourceDesc bibl", "")],
    "publisher": [("publicationStmt publisher", "")],
    "licence": [("availability licence", "target")],
}
_LONGEST_VALUE = 300


def _found(tree: Tree, header: int) -> Iterator[tuple[str, str]]:
    for note in tree.named("note", within=header).tolist():
        if tree.get(note, "type") == "metadata":
            yield tree.get(note, "n"), tree.text(note)
    for key, places in _PLACES.items():
        for path, attribute in places:
            found = tree.first(*path.split(), within=header)
            # The Dutch Language Institute's files have whole records in a `<bibl>`.
            if found is not None and tree.first("interpGrp", within=found) is None:
                yield key, (tree.get(found, attribute).lstrip("#") or tree.text(found))
    for group in tree.named("interpGrp", within=header).tolist():
        values = filter(None, map(tree.text, tree.children(group, "interp")))
        yield tree.get(group, "type"), "; ".join(values)


def read(tree: Tree, document: int) -> dict[str, str]:
    found: dict[str, str] = {}
    for header in tree.children(document, "teiHeader"):
        for key, value in _found(tree, header):
            if key and value:
                found.setdefault(key, value[:_LONGEST_VALUE])
    for holder in [*tree.children(document, "text"), document, *tree.ancestors(document)]:
        if language := tree.get(holder, "xml:lang"):
            found.setdefault("language", language)
    return found


def render(metadata: Mapping[str, str]) -> str:
    title = element("titleStmt", {}, element("title", {}, escape(metadata.get("title", ""))))
    notes = [
        element("note", {"type": "metadata", "n": key}, escape(value))
        for key, value in metadata.items()
        if key not in ("title", "source")
    ]
    parts = [
        title,
        element("publicationStmt", {}, "<p>Exported from Tagsift</p>"),
        *([element("notesStmt", {}, "".join(f"\n  {n}" for n in notes) + "\n")] if notes else []),
        element("sourceDesc", {}, element("p", {}, escape(metadata.get("source", "")))),
    ]
    lines = "".join(f"\n{part}" for part in parts).replace("\n", "\n    ")
    return f"<teiHeader>\n  <fileDesc>{lines}\n  </fileDesc>\n</teiHeader>\n"
