"""A FoLiA file: its choices, its words, and the edits that its markup can follow."""

from functools import cached_property

import numpy as np

from corpora.formats.base import Choice, Cut, Passage
from corpora.formats.folia.annotating import Annotator
from corpora.formats.folia.annotation import Reader
from corpora.formats.folia.declarations import Declarations
from corpora.formats.folia.walking import Walk
from corpora.formats.folia.writing import INHERITED, Patcher
from corpora.formats.xml import scanning
from corpora.formats.xml.file import XmlFile, listed
from corpora.formats.xml.layout import NONE, Layout, Marked
from corpora.formats.xml.patches import Patches

_LAYERS = frozenset(
    """chunking coreferences dependencies entities modalities observations semroles sentiments
    spanrelations statements syntax timing""".split()  # noqa: SIM905
)
# What a sentence may hold if its `<t>` is to be made anew from its words.
_BESIDE_TEXT = _LAYERS | {"t", "w", "correction", "comment"}
# What has a place among the words, and so goes with the sentence that it stands in.
_AMONG_WORDS = frozenset(
    [
        "w",
        "correction",
        "comment",
        "br",
        "whitespace",
        "gap",
        "hiddenw",
        "note",
        "part",
        "quote",
        "ref",
    ]
)
# A sentence that is joined to the one before it may lose these.
_DISPENSABLE = ("xml:id", "n", "processor", "annotator", "annotatortype", "datetime", "confidence")
_CONVERTED = ("text", "p", "s", "w", "t", "pos", "lemma", "feat")
# Old files have these on `<metadata>` itself.
_OLD_METADATA = ("title", "date", "language", "license", "publisher")


class Folia(XmlFile):
    roots, label = ("FoLiA",), "FoLiA"

    @cached_property
    def _declared(self) -> Declarations:
        return Declarations(self.tree)

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self._declared)

    @property
    def layout(self) -> Layout:
        return self._walk.layout

    @cached_property
    def _inner_words(self) -> list[int]:
        return [part for parts in self._walk.parts.values() for part in parts]

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._declared, [*self.layout.words, *self._inner_words], self.settings)

    def choices(self) -> list[Choice]:
        return [*super().choices(), *self._reader.choices()]

    def _spaces(self) -> list[bool]:
        tree, layout = self.tree, self.layout
        spaces = [value != "no" for value in tree.values(layout.elements, "space")]
        for stop, value in zip(
            layout.firsts[1:], tree.values(self._walk.holders, "space"), strict=True
        ):
            spaces[stop - 1] &= value != "no"
        return spaces

    @cached_property
    def marked(self) -> Marked:
        walk, layout = self._walk, self.layout
        inner = walk.texts_of(self._inner_words)
        tags, lemmas = self._reader.annotation([*filter(None, walk.forms), *inner])
        marked = layout.marked(walk.forms, self._spaces(), tags, lemmas, walk.parts, inner)
        if candidates := self._reader.candidates(tags, lemmas):
            marked.candidates = layout.by_unit(candidates, [])
        return marked

    def describe(self, document: int) -> tuple[str, dict[str, str]]:
        tree, metadata = self.tree, self._declared.metadata
        if metadata is None:
            return "", {}
        own = tree.get(document, "metadata")
        holders = [e for e in tree.children(metadata, "submetadata") if tree.id_of(e)[1] == own]
        found = {key: tree.get(metadata, key) for key in _OLD_METADATA}
        for meta in (e for holder in [metadata, *holders] for e in tree.children(holder, "meta")):
            found[tree.get(meta, "id")] = tree.text(meta)
        return tree.get(document, "n"), {
            key: value for key, value in found.items() if key and value
        }

    def patched(self, passages: list[Passage]) -> bytes:
        tags = (tag for passage in passages for tag in passage.tags)
        annotator = Annotator(self._declared, self._reader, tags, Patches(self.tree))
        return Patcher(self._walk, self.aligned(passages), annotator).patched()

    def extras(self) -> list[str]:
        tree, found = self.tree, ["ids, and who or what made each annotation"]
        if sets := self._reader.unread_sets():
            found.append(f"the tags and lemmas of other sets: {', '.join(sets)}")
        if self.marked.candidates:
            found.append("the tagger's confidences and alternatives")
        body = next(tree.children(0, "text", "speech"), len(tree))
        counts = np.bincount(tree.table[scanning.NAME, body:], minlength=len(tree.names)).tolist()
        names = {
            f"<{n}>": c
            for n, c in zip(tree.names, counts, strict=True)
            if c and n not in _CONVERTED
        }
        return [*found, *([f"other markup: {listed(names)}"] if names else [])]

    def _has_plain_text(self, element: int) -> bool:
        texts = list(self.tree.children(element, "t"))
        return texts == [self._walk.text[element]] and self.tree.is_plain(texts[0])

    def word_objection(self, unit: int) -> str | None:
        tree, word, form = self.tree, self.layout.elements[unit], f"“{self._walk.forms[unit]}”"
        if unit in self._walk.parts:
            return f"In the file, {form} has words inside it."
        if not self._has_plain_text(word):
            return f"In the file, the text of {form} has markup, a correction or other versions."
        inside = [word, *tree.named("morpheme", "phoneme", within=word).tolist()]
        return next(filter(None, (self.pointed_at(element, form) for element in inside)), None)

    def gap_objection(self, unit: int) -> str | None:
        tree, (left, right) = self.tree, self.layout.elements[unit - 1 : unit + 1]
        if tree.parent[left] != tree.parent[right]:
            outer = tree.name(max(tree.parent[left], tree.parent[right]))
            return f"In the file, only one of these words is inside <{outer}>."
        if tree.after[left] != right:
            return f"In the file, there is a <{tree.name(tree.after[left])}> between these words."
        return None

    def _sentence_objection(self, sentence: int) -> str | None:
        tree = self.tree
        if tree.name(sentence) != "s":
            return f"In FoLiA, a <{tree.name(sentence)}> cannot hold sentences."
        has_text = self._walk.text[sentence] or any(tree.children(sentence, "t"))
        if has_text and not self._has_plain_text(sentence):
            return "In the file, the sentence's text has markup, a correction or other versions."
        allowed = _BESIDE_TEXT if has_text else _AMONG_WORDS | _LAYERS
        if name := next(
            (n for n in map(tree.name, tree.children(sentence)) if n not in allowed), None
        ):
            return f"In the file, the sentence has a <{name}>, which cannot be divided or merged."
        if name := next((n for n in ("space", "begintime") if tree.get(sentence, n)), None):
            return f"In the file, the sentence has @{name}, which is about it as a whole."
        return self.pointed_at(sentence, "this sentence")

    def _crossing(self, sentence: int, first: int) -> str | None:
        """The layer that would be parted from words it refers to, by a cut before `first`."""
        tree = self.tree
        inside, references = (
            range(sentence, tree.after[sentence]),
            tree.named("wref", within=sentence),
        )
        targets = dict(zip(tree.values(inside, "xml:id"), inside, strict=True))
        for reference, name in zip(references.tolist(), tree.values(references, "id"), strict=True):
            if (reference < first) != (targets.get(name, reference) < first):
                layer = tree.name(tree.branch(sentence, reference))
                return f"In the file, the sentence's <{layer}> would be parted from its words."
        return None

    def _loose_objection(self, index: int) -> str | None:
        """Why the words of a stretch cannot be put in sentences."""
        tree, layout, holder = self.tree, self.layout, self._walk.holders[index]
        first, stop = layout.firsts[index : index + 2]
        between = range(layout.elements[first], layout.elements[stop - 1])
        names = (tree.name(child) for child in tree.children(holder) if child in between)
        if name := next((name for name in names if name not in _AMONG_WORDS), None):
            return f"In the file, there is a <{name}> among the words of this paragraph."
        return None

    def cut_objection(self, cut: Cut) -> str | None:
        tree, layout = self.tree, self.layout
        unit = layout.unit_at(cut.right)
        index = layout.stretch_at(unit)
        holder, right = self._walk.holders[index], layout.elements[unit]
        is_marked = layout.stretches[index].sentence != NONE
        if (
            reason := self._sentence_objection(holder)
            if is_marked
            else self._loose_objection(index)
        ):
            return reason
        if right == holder:
            return None
        is_inside = cut.right > layout.locators[unit] or cut.left == cut.right
        first = tree.branch(holder, right)
        is_shared = (
            first != right if is_inside else first == tree.branch(holder, layout.elements[unit - 1])
        )
        if is_shared or unit in layout.runs:
            return f"In the file, the sentence would end inside <{tree.name(first)}>."
        before = tree.name(tree.branch(holder, first - 1))
        if not (is_inside or self.marked.spaces[unit - 1] or before == "w" or before in _LAYERS):
            return f"In FoLiA, a space must follow a sentence that ends with a <{before}>."
        return self._crossing(holder, first) if is_marked else None

    def merge_objection(self, left: int, right: int) -> str | None:
        tree = self.tree
        if reason := self._sentence_objection(left) or self._sentence_objection(right):
            return reason
        if tree.after[left] != right:
            return (
                f"In the file, there is a <{tree.name(tree.after[left])}> between these sentences."
            )
        if bool(self._walk.text[left]) != bool(self._walk.text[right]):
            return "In the file, only one of these sentences has a text of its own."
        if name := self.differing(left, right, INHERITED, _DISPENSABLE):
            return f"In the file, these sentences differ in @{name}."
        return None
