"""Finding the running text of a TEI file."""

from collections.abc import Callable
from enum import Enum, auto

from corpora.formats.base import clean
from corpora.formats.tei import DOCUMENTS
from corpora.formats.xml.layout import NONE, Layout, Stretch
from corpora.formats.xml.runs import Run
from corpora.formats.xml.tree import Tree, squeeze


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLOCKS = _names(
    """ab addrLine argument back body byline castItem cell closer dateline div div0 div1 div2 div3
    div4 div5 div6 div7 docAuthor docDate docEdition docImprint entry epigraph figure floatingText
    front group head imprimatur item l label lg list note opener p postscript row salute signed sp
    speaker stage table text titlePage titlePart trailer u"""
)
BREAKS = _names("lb pb cb gb br space")
NO_TEXT = _names(
    """altGrp binaryObject certainty del desc egXML figDesc formula fs fvLib fw gap incident index
    interp interpGrp joinGrp kinesic linkGrp listBibl math metamark precision respons span spanGrp
    surplus svg teiHeader timeline vocal witDetail"""
)
READINGS = {
    "edited": _names("corr reg expan lem"),
    "original": _names("sic orig abbr am lem"),
}
_SPACE = ord(" ")
_ANNOTATION = _names("lemma pos msd")


class _Kind(Enum):
    WORD = auto()
    SENTENCE = auto()
    BLOCK = auto()
    BREAK = auto()
    CHOICE = auto()
    SKIPPED = auto()
    INLINE = auto()


# What stands between two words: a range of the file with the element that it is in. An empty
# range is a break, and None is a break inside a word.
_Gap = tuple[int, int, int] | None


class Walk:
    """One pass over the text, which fills `layout` and the lists beside it."""

    def __init__(self, tree: Tree, reading: str, *, notes: bool, unmarked: bool) -> None:
        self.tree, self.layout = tree, Layout(tree)
        self.forms: list[str] = []
        self.spaces: list[bool] = []  # Whether whitespace or a break follows each unit.
        self.fragments: dict[int, list[int]] = {}  # The later elements of words in `@part`s.
        self.parts: dict[int, list[int]] = {}  # The words inside multiword tokens.
        self.has_unmarked = False
        self._reading, self._unmarked = READINGS[reading], unmarked
        self._skipped = NO_TEXT if notes else NO_TEXT | {"note"}
        # In a text without words, `<c>` is a letter of note, such as an initial.
        self._words = ("w", "pc", "c") if "w" in tree.names else ("pc",)
        self._kinds = [self._kind(name) for name in tree.names]
        visitors: dict[_Kind, Callable[[int], None]] = {
            _Kind.WORD: self._visit_word,
            _Kind.SENTENCE: self._visit_sentence,
            _Kind.BLOCK: self._visit_block,
            _Kind.BREAK: self._break,
            _Kind.CHOICE: self._visit_choice,
            _Kind.SKIPPED: lambda element: None,
            _Kind.INLINE: self._visit_content,
        }
        self._visitors = [visitors[kind] for kind in self._kinds]
        self._read_words()
        self._gaps: list[_Gap] = []
        self._sentence = self._unfinished_sentence = NONE
        self._block, self._unfinished_word, self._is_new_context = 0, "", True
        for document in [0, *tree.named(*DOCUMENTS).tolist()]:
            self._document = document
            for text in tree.children(document, "text"):
                self._visit_block(text)

    def last_element(self, unit: int) -> int:
        return self.fragments.get(unit, [self.layout.elements[unit]])[-1]

    def _kind(self, name: str) -> _Kind:
        kinds = [
            (self._skipped, _Kind.SKIPPED),
            (self._words, _Kind.WORD),
            (("s",), _Kind.SENTENCE),
            (BLOCKS, _Kind.BLOCK),
            (BREAKS, _Kind.BREAK),
            (("choice", "app"), _Kind.CHOICE),
        ]
        foreign = _Kind.SKIPPED if ":" in name else _Kind.INLINE
        return next((kind for names, kind in kinds if name in names), foreign)

    def _read_words(self) -> None:
        found = self.tree.named(*self._words)
        texts = self.tree.plain_texts(found)
        rows = zip(found.tolist(), texts, self.tree.values(found, "part"), strict=True)
        # The form of each word that is whole and holds only text.
        self._plain = {word: "" if part else text for word, text, part in rows}

    def _chosen(self, element: int) -> int:
        """The one child of a `<choice>` or `<app>` that is read."""
        tree = self.tree

        def merit(child: int) -> tuple[bool, bool]:
            inside = range(child, tree.after[child])
            return any(e in self._plain for e in inside), tree.name(child) in self._reading

        return max(tree.children(element), key=merit, default=NONE)

    def _visit_content(self, element: int) -> None:
        tree, gaps, visitors, plain = self.tree, self._gaps, self._visitors, self._plain
        starts, ends, after = tree.start, tree.end, tree.after
        at, child, stop = tree.body[element], element + 1, after[element]
        while child < stop:
            if at < starts[child]:
                gaps.append((at, starts[child], element))
            if form := plain.get(child):
                self._add_word(child, form)
            else:
                visitors[tree.kind[child]](child)
            at, child = ends[child], after[child]
        if at < tree.close[element]:
            gaps.append((at, tree.close[element], element))

    def _visit_choice(self, element: int) -> None:
        if (child := self._chosen(element)) != NONE:
            self._visitors[self.tree.kind[child]](child)

    def _break(self, element: int) -> None:
        at = self.tree.start[element]
        is_inside_word = self.tree.get(element, "break") == "no"
        self._gaps.append(None if is_inside_word else (at, at, self.tree.parent[element]))

    def _visit_block(self, element: int) -> None:
        self._end_block()
        self._visit_content(element)
        self._end_block()

    def _end_block(self) -> None:
        self._flush()
        self._add_space()
        if self._sentence == NONE:
            self._block, self._is_new_context = self._block + 1, True

    def _visit_sentence(self, element: int) -> None:
        self._flush()
        outer, part = self._sentence, self.tree.get(element, "part")
        goes_on = part in ("M", "F") and self._unfinished_sentence != NONE
        self._sentence = self._unfinished_sentence if goes_on else element
        self._unfinished_sentence = self._sentence if part in ("I", "M") else NONE
        self._is_new_context = True
        self._visit_content(element)
        self._flush()
        self._sentence, self._is_new_context = outer, True

    def _inner_text(self, element: int, run: Run) -> None:
        tree, at = self.tree, self.tree.body[element]
        is_choice = self._kinds[tree.kind[element]] is _Kind.CHOICE
        for child in tree.children(element):
            if not is_choice:
                run.add(tree, at, tree.start[child], element)
            kind, at = self._kinds[tree.kind[child]], tree.end[child]
            is_skipped = kind is _Kind.SKIPPED or tree.name(child) == "note"
            if kind is _Kind.BREAK and tree.get(child, "break") == "no":
                run.glue()
            elif not is_skipped and (not is_choice or child == self._chosen(element)):
                self._inner_text(child, run)
        if not is_choice:
            run.add(tree, at, tree.close[element], element)

    def _visit_word(self, element: int) -> None:
        """One that is empty, is a fragment, or has markup inside."""
        tree, run = self.tree, Run()
        inner = list(tree.children(element, "w"))
        parts = [word for word in inner if tree.body[word] == tree.close[word]]
        if len(parts) < len(inner) and _ANNOTATION.isdisjoint(tree.attributes(element)):
            self._visit_content(element)
            return
        self._inner_text(element, run)
        self._flush()
        part, form = tree.get(element, "part"), clean(squeeze(run.text))
        text = run.text
        if part in ("M", "F") and self._unfinished_word and self._goes_on():
            text = self._unfinished_word + text
            self.fragments.setdefault(len(self.forms) - 1, []).append(element)
            self.forms[-1], self.spaces[-1] = clean(squeeze(text)), False
        elif form:
            self._add_unit(element, form)
            if len(parts) > 1 and all(tree.get(word, "norm") for word in parts):
                self.parts[len(self.forms) - 1] = parts
        self._unfinished_word = text if part in ("I", "M") and text.strip() else ""
        if text[-1:].isspace():
            self._add_space()

    def _add_word(self, element: int, form: str) -> None:
        if self._gaps:
            self._flush()
        self._add_unit(element, form)
        # Some corpora keep the space after a word inside it.
        if self.tree.data[self.tree.close[element] - 1] <= _SPACE:
            self.spaces[-1] = True

    def _goes_on(self) -> bool:
        """Whether the last stretch does."""
        last = self.layout.stretches[-1]
        return last.sentence == self._sentence and (
            self._sentence != NONE or last.block == self._block
        )

    def _add_unit(self, element: int, form: str) -> None:
        layout = self.layout
        if self._is_new_context and not (layout.stretches and self._goes_on()):
            stretch = Stretch(len(self.forms), self._sentence, self._block, self._document)
            layout.stretches.append(stretch)
        self._is_new_context, self._unfinished_word = False, ""
        layout.elements.append(element)
        self.forms.append(form)
        self.spaces.append(False)

    def _add_space(self) -> None:
        if self.spaces:
            self.spaces[-1] = True

    def _flush(self) -> None:
        """Deal with what has been passed since the last word or boundary."""
        gaps, data = self._gaps, self.tree.data
        if len(gaps) == 1 and gaps[0] and data[gaps[0][0] : gaps[0][1]].isspace():
            self._add_space()
        elif gaps:
            self._add_run(self._run())
        gaps.clear()

    def _run(self) -> Run:
        run = Run()
        for gap in self._gaps:
            if gap is None:
                run.glue()
            elif gap[0] == gap[1]:
                run.add_space(gap[0], gap[2])
            else:
                run.add(self.tree, *gap)
        return run

    def _add_run(self, run: Run) -> None:
        has_text = bool(run.text.strip())
        self.has_unmarked |= has_text
        if run.text[:1].isspace() or (has_text and not self._unmarked):
            self._add_space()
        if has_text and self._unmarked:
            self.layout.runs[len(self.forms)] = run
            self._add_unit(run.pieces[0].owner, "")
            self.spaces[-1] = run.text[-1].isspace()
