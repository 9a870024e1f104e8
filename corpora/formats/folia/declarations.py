"""The `<annotations>` of a FoLiA file: the sets that it has, and those that writing adds."""

from functools import cached_property

from corpora.formats.xml.patches import Patches
from corpora.formats.xml.tree import Elements, Ids, Tree

UNDEFINED = "undefined"  # What FoLiA calls a set that has no name.
# The sets that Tagsift declares.
TAG_SETS = ("tagsift-upos", "tagsift-xpos", "tagsift-feats")
LEMMAS, REMARKS = "tagsift-lemmas", "tagsift-remarks"
WORDS = "tagsift-words"  # Morphemes that are the words of a multiword token.
DOCUMENTS = "tagsift-documents"  # Divisions that are documents.

_KINDS = {
    "w": "token",
    "s": "sentence",
    "p": "paragraph",
    "t": "text",
    "div": "division",
    "morpheme": "morphological",
}
_SINCE_VERSION_2 = ("s", "p", "t")
_NAME = "Tagsift"


def _kind(name: str) -> str:
    return f"{_KINDS.get(name, name)}-annotation"


class Declarations:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.metadata = next(tree.children(0, "metadata"), None)
        self.holder = self.metadata and tree.first("annotations", within=self.metadata)
        self.is_old = tree.get(0, "version").partition(".")[0] in ("", "0", "1")

    @cached_property
    def _by_kind(self) -> dict[str, dict[str, int]]:
        tree, found = self.tree, dict[str, dict[str, int]]()
        for element in tree.children(self.holder) if self.holder else ():
            found.setdefault(tree.name(element), {})[tree.get(element, "set") or UNDEFINED] = (
                element
            )
        return found

    def of(self, name: str) -> dict[str, int]:
        """The declarations for elements of this name, by their set."""
        return self._by_kind.get(_kind(name), {})

    def sets(self, name: str, elements: Elements) -> list[str]:
        """The set of each of these elements."""
        declared = self.of(name)
        aliases = {self.tree.get(element, "alias"): key for key, element in declared.items()}
        aliases[""] = next(iter(declared)) if len(declared) == 1 else UNDEFINED
        return [aliases.get(value, value) for value in self.tree.values(elements, "set")]


class Declarer:
    """Gives the attributes that tie an element to a declaration, and adds what that needs."""

    def __init__(self, declarations: Declarations, patches: Patches, ids: Ids) -> None:
        self._declared, self._tree = declarations, declarations.tree
        self._patches, self._ids = patches, ids
        self._known: dict[tuple[str, str | None], dict[str, str | None]] = {}
        self._added: dict[str, list[str | None]] = {}
        self._credits: dict[int, dict[str, str | None]] = {}

    def plan(self, name: str, keys: list[str]) -> None:
        """Declare sets ahead of their use, since each element must name its set if several are."""
        self._added[name] = [key for key in keys if key not in self._declared.of(name)]

    def attributes(self, name: str, key: str | None = None) -> dict[str, str | None]:
        """For a new element in this set. Without a set, any declaration will do."""
        if (name, key) not in self._known:
            self._known[name, key] = self._attributes(name, key)
        return self._known[name, key]

    def _attributes(self, name: str, key: str | None) -> dict[str, str | None]:
        declared, added = self._declared.of(name), self._added.setdefault(name, [])
        key = key or next(iter(declared), None)
        is_needed = not (self._declared.is_old and name in _SINCE_VERSION_2)
        if is_needed and key not in declared and key not in added:
            added.append(key)
        credit = self.credit(name, key) if key else {}
        return {"set": key if len(declared) + len(added) > 1 else None, **credit}

    def credit(self, name: str, key: str) -> dict[str, str | None]:
        """What says that an element is Tagsift's, and not the work of the set's annotator."""
        if (declaration := self._declared.of(name).get(key)) is None:
            return {}
        if declaration not in self._credits:
            self._credits[declaration] = self._credit(name, key, declaration)
        return self._credits[declaration]

    def _credit(self, name: str, key: str, declaration: int) -> dict[str, str | None]:
        tree = self._tree
        annotators = [tree.get(e, "processor") for e in tree.children(declaration, "annotator")]
        if not annotators:
            is_named = self._declared.is_old and tree.get(declaration, "annotator")
            return {"annotator": _NAME} if is_named else {}
        found = tree.named(name)
        named = zip(self._declared.sets(name, found), tree.values(found, "processor"), strict=True)
        # A second annotator would leave the elements that name none without their default.
        if len(annotators) == 1 and not all(who for its_set, who in named if its_set == key):
            return {}
        if self._processor not in annotators:
            annotator = self._patches.new("annotator", {"processor": self._processor})
            self._patches.append(declaration, annotator)
        return {"processor": self._processor}

    @cached_property
    def _processor(self) -> str:
        tree, patches = self._tree, self._patches
        metadata = self._declared.metadata or 0
        for processor in tree.named("processor", within=metadata).tolist():
            if tree.get(processor, "name") == _NAME:
                return tree.id_of(processor)[1]
        name = self._ids.new("tagsift.")
        if provenance := tree.first("provenance", within=metadata):
            patches.append(provenance, patches.new("processor", {"xml:id": name, "name": _NAME}))
        return name

    def _name_default(self, name: str) -> None:
        """Elements may leave out their set only while there is no other."""
        tree, patches = self._tree, self._patches
        declared = self._declared.of(name)
        if len(declared) == 1:
            ((key, declaration),) = declared.items()
            found = tree.named(name, *["morphology"] * (name == "morpheme")).tolist()
            lacking = zip(
                [*found, declaration], tree.values([*found, declaration], "set"), strict=True
            )
            for element in (element for element, its_set in lacking if not its_set):
                patches.set(element, {"set": key})

    def finish(self) -> None:
        patches, lines = self._patches, []
        for name, keys in self._added.items():
            kind = _kind(name)
            lines += [patches.new(kind, {"set": None if k == UNDEFINED else k}) for k in keys]
            if keys:
                self._name_default(name)
        if not lines:
            return
        if holder := self._declared.holder:
            for line in lines:
                patches.append(holder, line)
        elif metadata := self._declared.metadata:
            patches.prepend(metadata, patches.nested("annotations", {}, lines))
        else:
            annotations = patches.nested("annotations", {}, lines)
            patches.prepend(0, patches.nested("metadata", {}, [annotations]))
