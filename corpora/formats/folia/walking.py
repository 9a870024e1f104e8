"""Finding the running text of a FoLiA file."""

import numpy as np

from corpora.formats.base import clean
from corpora.formats.folia.declarations import DOCUMENTS, WORDS, Declarations
from corpora.formats.xml import scanning
from corpora.formats.xml.layout import NONE, Layout, Stretch
from corpora.formats.xml.runs import Run
from corpora.formats.xml.tree import Elements, Tree, squeeze
from taggers.arrays import Ints

# What holds a correction's outcome. `<original>` and `<suggestion>` hold what is not the text.
CORRECTED = ("correction", "new", "current")
_INSIDE_SENTENCES = frozenset(["quote", "part", "ref"])
# A label can hold words and no sentences.
_SENTENCES = frozenset(["s", "label"])
_WITHOUT_WORDS = frozenset(["entry", "figure", "list", "row", "table", "tablehead"])
_BLOCKS = _WITHOUT_WORDS | {
    *("caption", "cell", "def", "div", "event", "ex", "head", "item", "listitem", "note", "p"),
    *("speech", "term", "text", "utt"),
}
_STRUCTURE = _BLOCKS | _SENTENCES | _INSIDE_SENTENCES | {*CORRECTED}
_SPACES = ("br", "t-hspace", "t-whitespace")
_NO_TEXT = ("comment", "desc", "feat", "t-hbr")


def owners(tree: Tree, elements: Ints, through: tuple[str, ...] = CORRECTED) -> Ints:
    """The nearest ancestor of each element that has none of these names."""
    parents, kinds = tree.table[scanning.PARENT], tree.table[scanning.NAME]
    is_passed = np.array([name in through for name in tree.names])
    found: Ints = parents[elements]
    while len(rising := np.flatnonzero(is_passed[kinds[found]])):
        found[rising] = parents[found[rising]]
    return found


def _add_text(tree: Tree, element: int, run: Run) -> None:
    at = tree.body[element]
    for child in tree.children(element):
        run.add(tree, at, tree.start[child], element)
        at = tree.end[child]
        if tree.name(child) in _SPACES:
            run.add_space(at, element)
        elif tree.name(child) not in _NO_TEXT:
            _add_text(tree, child, run)
    run.add(tree, at, tree.close[element], element)


def run_of(tree: Tree, text: int) -> Run:
    _add_text(tree, text, run := Run())
    return run


class Walk:
    """One pass over the text, which fills `layout` and the lists beside it."""

    def __init__(self, declarations: Declarations) -> None:
        tree = self.tree = declarations.tree
        self.layout, self.forms = Layout(tree), list[str]()
        # For each stretch, the element that its words stand in, leaving corrections aside.
        self.holders: list[int] = []
        self._find_texts()
        words = tree.named("w")
        self._forms = dict(zip(words.tolist(), self.texts_of(words), strict=True))
        self._documents = set(self._in_set(declarations, "div", DOCUMENTS))
        for body in tree.children(0, "text", "speech"):
            self._visit(body, Stretch(0, NONE, body, 0), body)
        self.parts = self._parts(self._in_set(declarations, "morpheme", WORDS))

    def _find_texts(self) -> None:
        tree, found = self.tree, self.tree.named("t")
        is_current = np.array(tree.values(found, "class") or [""], object) == ""
        for index in np.flatnonzero(~is_current).tolist():
            is_current[index] = tree.get(found[index], "class") == "current"
        found = found[is_current[: len(found)]][::-1]
        # Each element's `<t>`, or 0.
        self.text = np.zeros(len(tree), np.int32)
        self.text[owners(tree, found)] = found

    def texts_of(self, elements: Elements) -> list[str]:
        found = self.text[np.asarray(elements, np.int64)]
        texts, present = [""] * len(found), np.flatnonzero(found)
        for index, text in zip(
            present.tolist(), self.tree.plain_texts(found[present]), strict=True
        ):
            texts[index] = text or clean(squeeze(run_of(self.tree, found[index]).text))
        return texts

    def _in_set(self, declarations: Declarations, name: str, key: str) -> list[int]:
        if key not in declarations.of(name):
            return []
        found = self.tree.named(name).tolist()
        return [e for e, s in zip(found, declarations.sets(name, found), strict=True) if s == key]

    def _parts(self, morphemes: list[int]) -> dict[int, list[int]]:
        """The words inside each unit that is a multiword token."""
        units = {word: unit for unit, word in enumerate(self.layout.elements)} if morphemes else {}
        parts: dict[int, list[int]] = {}
        for morpheme in morphemes:
            unit = units.get(self.tree.parent[self.tree.parent[morpheme]])
            if unit is not None and self.text[morpheme]:
                parts.setdefault(unit, []).append(morpheme)
        return {unit: found for unit, found in parts.items() if len(found) > 1}

    def _inside(self, element: int, name: str, outer: Stretch) -> Stretch:
        if name in _SENTENCES:
            return outer._replace(sentence=element, block=outer.block if name == "s" else element)
        if name in _BLOCKS:
            return Stretch(
                0, NONE, element, element if element in self._documents else outer.document
            )
        return outer

    def _visit(self, element: int, context: Stretch, holder: int) -> None:
        tree, forms, units = self.tree, self.forms, len(self.forms)
        child, stop, is_open = element + 1, tree.after[element], False
        while child < stop:
            if form := self._forms.get(child):
                if not is_open:
                    self._open(context, holder)
                    is_open = True
                self.layout.elements.append(child)
                forms.append(form)
            elif (name := tree.name(child)) in _STRUCTURE:
                inner = self._inside(child, name, context)
                self._visit(child, inner, holder if name in CORRECTED else child)
                is_open = False
            child = tree.after[child]
        if units == len(forms) and self.text[element] and tree.name(element) not in _WITHOUT_WORDS:
            run = run_of(tree, int(self.text[element]))
            if run.text.strip():
                self._open(context, holder)
                self.layout.runs[units] = run
                self.layout.elements.append(element)
                forms.append("")

    def _open(self, context: Stretch, holder: int) -> None:
        """Start a stretch, unless the last one goes on."""
        holder = holder if context.sentence == NONE else context.sentence
        if not self.holders or self.holders[-1] != holder:
            self.layout.stretches.append(context._replace(first=len(self.forms)))
            self.holders.append(holder)
