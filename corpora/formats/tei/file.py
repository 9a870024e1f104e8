"""A TEI file: its choices, its words, and the edits that its markup can follow."""

import re
from collections.abc import Iterator
from functools import cached_property

from corpora.formats.base import Choice, Cut, Passage, chosen
from corpora.formats.tei import ROOTS, header
from corpora.formats.tei.attributes import Reader
from corpora.formats.tei.walking import BLOCKS, BREAKS, Walk
from corpora.formats.tei.writing import INHERITED, Patcher
from corpora.formats.xml.file import XmlFile, listed
from corpora.formats.xml.layout import NONE, Layout, Marked
from corpora.formats.xml.runs import InsideEntity, Run, phrases_written_out

_OPTIONS = {
    "reading": (
        "Of two readings, take",
        [
            ("edited", "The edited one (corr, reg, expan)"),
            ("original", "The source's (sic, orig, abbr)"),
        ],
    ),
    "notes": ("Notes in the text", [("skip", "Leave them out"), ("read", "Read them as text")]),
    "unmarked": (
        "Text between the marked words",
        [("read", "Split it into words"), ("skip", "Leave it out")],
    ),
}
# These speak of the word as it is cut now.
_OF_THE_WHOLE = ("norm", "orig", "part", "next", "prev", "corresp", "sameAs", "copyOf", "synch")
# A word or sentence that is joined to the one before it may lose these.
_DISPENSABLE = ("xml:id", "id", "n", "lemma", "lemmaRef", "join")
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese.
_UNSPACED_SCRIPTS = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff]")
_CONVERTED = ("w", "pc", "s", "p", "body", "text", "TEI")


class Tei(XmlFile):
    roots, label = ROOTS, "TEI"

    @cached_property
    def _notes(self) -> list[int]:
        """Those in the text."""
        tree = self.tree
        notes = tree.named("note").tolist()
        return [note for note in notes if "text" in map(tree.name, tree.ancestors(note))]

    def _guess(self, key: str) -> str:
        if key == "notes" and any(self.tree.first("w", within=note) for note in self._notes):
            return "read"
        return _OPTIONS[key][1][0][0]

    def _option(self, key: str) -> str:
        return chosen(self.settings, key, _OPTIONS[key][1], lambda: self._guess(key))

    @cached_property
    def _walk(self) -> Walk:
        notes, unmarked = (self._option(key) == "read" for key in ("notes", "unmarked"))
        return Walk(self.tree, self._option("reading"), notes=notes, unmarked=unmarked)

    @property
    def layout(self) -> Layout:
        return self._walk.layout

    @cached_property
    def _reader(self) -> Reader:
        parts = [part for parts in self._walk.parts.values() for part in parts]
        return Reader(self.tree, [*self.layout.words, *parts], self.settings)

    def _in_text(self) -> list[int]:
        """The elements of the text, in the outermost `<text>`s."""
        tree = self.tree
        texts = [t for t in tree.named("text").tolist() if tree.name(tree.parent[t]) in ROOTS]
        return [element for text in texts for element in range(text, tree.after[text])]

    def choices(self) -> list[Choice]:
        applies = {
            "reading": "choice" in self.tree.names,
            "notes": bool(self._notes),
            "unmarked": self._walk.has_unmarked and bool(self.layout.words),
        }
        own = [
            Choice(key, label, self._option(key), options)
            for key, (label, options) in _OPTIONS.items()
            if applies[key] or self._option(key) != options[0][0]
        ]
        return [*super().choices(), *own, *(self._reader.choices() if self.layout.words else [])]

    @cached_property
    def _is_compact(self) -> bool:
        """Whether the file has no whitespace between its words, and so tells nothing by that."""
        layout, spaces, forms = self.layout, self._walk.spaces, self._walk.forms
        lasts = {first - 1 for first in layout.firsts[1:]}
        if layout.runs or sum(spaces) > sum(spaces[unit] for unit in lasts):
            return False
        text = "".join(forms)
        is_unspaced = 2 * len(_UNSPACED_SCRIPTS.findall(text)) > len(text)
        meetings = (forms[n][-1] + forms[n + 1][0] for n in range(len(forms)) if n not in lasts)
        return any(map(str.isalpha, meetings)) and not is_unspaced

    def _spaces(self) -> list[bool]:
        walk, layout = self._walk, self.layout
        spaces = [True] * len(walk.spaces) if self._is_compact else walk.spaces.copy()
        for unit, join in enumerate(layout.by_unit(self._reader.values("join"), "")):
            if join in ("right", "both", "overlap"):
                spaces[unit] = False
            if join in ("left", "both") and unit:
                spaces[unit - 1] = False
        return spaces

    @cached_property
    def marked(self) -> Marked:
        walk, layout = self._walk, self.layout
        inner = [part for parts in walk.parts.values() for part in parts]
        norms = self.tree.values(inner, "norm")
        tags, lemmas = self._reader.annotation([*filter(None, walk.forms), *norms])
        return layout.marked(walk.forms, self._spaces(), tags, lemmas, walk.parts, norms)

    def describe(self, document: int) -> tuple[str, dict[str, str]]:
        tree, metadata = self.tree, header.read(self.tree, document)
        name = tree.get(document, "n")
        if document and not name:  # One of several.
            name = metadata.get("title") or tree.id_of(document)[1]
        return name, metadata

    def patched(self, passages: list[Passage]) -> bytes:
        writer = self._reader.writer(tag for passage in passages for tag in passage.tags)
        try:
            return Patcher(self._walk, self.aligned(passages), writer).patched()
        except InsideEntity:
            # Locators count the characters of the text, so they stay what they were.
            data = phrases_written_out(self.tree, self._cuttable(passages))
            settings = {choice.key: choice.value for choice in self.choices()}
            return Tei(self.name, data, settings | {"encoding": "utf-8"}).patched(passages)

    def _cuttable(self, passages: list[Passage]) -> Iterator[Run]:
        """All text in which a word may have to start or end."""
        tree, layout = self.tree, self.layout
        yield from layout.runs.values()
        for _, groups in self.aligned(passages).stretches():
            for unit in (unit for group in groups if group.is_recut for unit in group.units):
                if unit not in layout.runs:
                    run, word = Run(), layout.elements[unit]
                    run.add(tree, tree.body[word], tree.close[word], word)
                    yield run

    def extras(self) -> list[str]:
        tree, found = self.tree, []
        if len(tree.named("teiHeader")):
            found.append("the TEI header, but for its metadata")
        names = (tree.name(element) for element in self._in_text())
        if markup := listed(f"<{name}>" for name in names if name not in _CONVERTED):
            found.append(f"markup in the text: {markup}")
        if {"note", "del", "choice", "app", "fw"} & set(map(tree.name, self._in_text())):
            found.append("text that is not read: notes, deletions, page furniture, other readings")
        read = {*self._reader.places, "lemma", "join", "part"}
        names = (name for name in ("xml:id", "id", *self._reader.names) if name not in read)
        if attributes := listed(f"@{name}" for name in names if any(self._reader.values(name))):
            found.append(f"attributes of words: {attributes}")
        return found

    def word_objection(self, unit: int) -> str | None:
        word, form = self.layout.elements[unit], f"“{self._walk.forms[unit]}”"
        if not self.tree.is_plain(word):
            return f"In the file, {form} has markup inside it."
        if name := next((n for n in _OF_THE_WHOLE if n in self.tree.attributes(word)), None):
            return f"In the file, {form} has @{name}, which is about the word as a whole."
        return self.pointed_at(word, form)

    def gap_objection(self, unit: int) -> str | None:
        tree, (left, right) = self.tree, self.layout.elements[unit - 1 : unit + 1]
        if tree.parent[left] != tree.parent[right]:
            outer = max(tree.parent[left], tree.parent[right])
            return f"In the file, only one of these words is inside <{tree.name(outer)}>."
        for between in range(left + 1, right):
            if tree.name(between) not in BREAKS or tree.body[between] < tree.end[between]:
                return f"In the file, there is a <{tree.name(between)}> between these words."
        if tree.text_between(tree.end[left], tree.start[right]):
            return "In the file, there is text between these words that is left out."
        if name := self.differing(left, right, INHERITED, [*_DISPENSABLE, *self._reader.places]):
            return f"In the file, these words differ in @{name}."
        return None

    def _sentence_objection(self, sentence: int) -> str | None:
        if name := next((n for n in _OF_THE_WHOLE if n in self.tree.attributes(sentence)), None):
            return f"In the file, the sentence has @{name}, which is about it as a whole."
        return self.pointed_at(sentence, "this sentence")

    def _owners(self, cut: Cut) -> tuple[int, int]:
        """The elements that hold the text on either side of the cut."""
        layout, tree = self.layout, self.tree
        unit = layout.unit_at(cut.right)
        run, offset = layout.runs.get(unit), cut.right - layout.locators[unit]
        right = run.owner_at(offset) if run else tree.parent[layout.elements[unit]]
        if cut.left == cut.right:
            return right, right
        if run and (before := run.text[:offset].rstrip()):
            return run.owner_at(len(before) - 1), right
        if run := layout.runs.get(unit - 1):
            return run.owner_at(len(run.text.rstrip()) - 1), right
        return tree.parent[self._walk.last_element(unit - 1)], right

    def cut_objection(self, cut: Cut) -> str | None:
        layout, tree = self.layout, self.tree
        sentence = layout.stretches[layout.stretch_at(layout.unit_at(cut.right))].sentence
        if sentence == NONE:
            return None
        if reason := self._sentence_objection(sentence):
            return reason
        left, right = (tree.branch(sentence, owner) for owner in self._owners(cut))
        if left == right != sentence:
            return f"In the file, the sentence would end inside <{tree.name(left)}>."
        return None

    def merge_objection(self, left: int, right: int) -> str | None:
        tree = self.tree
        for between in range(tree.after[left], right):
            if tree.name(between) in BLOCKS - {"note"} or tree.name(between) == "s":
                return f"In the file, there is a <{tree.name(between)}> between these sentences."
        if name := self.differing(left, right, INHERITED, _DISPENSABLE):
            return f"In the file, these sentences differ in @{name}."
        return self._sentence_objection(left) or self._sentence_objection(right)
