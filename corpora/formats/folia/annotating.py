"""Tags, lemmas and remarks as FoLiA elements: new ones, and changes to a file's own."""

from collections.abc import Iterable
from functools import cache

from corpora.formats.base import Remark
from corpora.formats.folia import declarations
from corpora.formats.folia.annotation import CHILDREN, LEMMA, Reader
from corpora.formats.folia.declarations import Declarations, Declarer
from corpora.formats.folia.features import Features, pairs
from corpora.formats.xml import tags
from corpora.formats.xml.alignment import Token, new_words
from corpora.formats.xml.layout import Word
from corpora.formats.xml.markup import Attributes, escape
from corpora.formats.xml.patches import Patches
from corpora.formats.xml.tags import FEATS, NO_PLACE, UPOS, XPOS, Spelling
from corpora.formats.xml.tree import Ids
from taggers.tags import NOTHING

# What a changed element no longer has, since it spoke of the old class.
_OF_THE_OLD_CLASS = dict.fromkeys(["confidence", "datetime", "annotator", "annotatortype"])


class Annotator:
    def __init__(
        self,
        declared: Declarations,
        reader: Reader,
        new_tags: Iterable[str | None],
        patches: Patches,
    ) -> None:
        self.patches, self.ids = patches, Ids(patches.tree)
        self.declarer = Declarer(declared, patches, self.ids)
        self._tree, self._declared, self._reader = patches.tree, declared, reader
        self._places = self._placed(tags.filled(new_tags))
        self._spelt = Spelling(reader.columns[XPOS])
        self._describe = [Features(self._tree, reader.column(column)) for column in (UPOS, XPOS)]
        self._steps, self._new_tag = cache(self._steps_between), cache(self._tag_elements)
        self._insides, self.new_words = cache(self._head_and_feats), new_words(self.word)

    def _placed(self, filled: list[bool]) -> list[str]:
        """The set of each column, with Tagsift's own for those that the file lacks."""
        places, own = self._reader.places.copy(), (*declarations.TAG_SETS, declarations.LEMMAS)
        has_upos = filled[UPOS] or places[UPOS] != NO_PLACE
        if places[FEATS] in (NO_PLACE, CHILDREN):
            places[FEATS] = CHILDREN if has_upos else NO_PLACE
        added = [c for c in range(3) if filled[c] and places[c] == NO_PLACE]
        self.declarer.plan("pos", [own[column] for column in added])
        return [own[column] if place == NO_PLACE else place for column, place in enumerate(places)]

    def _head_and_feats(self, column: int, value: str, feats: str) -> tuple[str | None, list[str]]:
        is_described = value and column != FEATS
        head, features = self._describe[column](value) if is_described else (None, [])
        if column == UPOS and self._places[FEATS] == CHILDREN:
            features = pairs(feats)
        return head, [self.patches.new("feat", {"class": c, "subset": s}) for s, c in features]

    def _pos(self, column: int, value: str, feats: str) -> str:
        head, children = self._insides(column, value, feats)
        ties = self.declarer.attributes("pos", self._places[column])
        return self.patches.nested(
            "pos", {"class": value or NOTHING, "head": head, **ties}, children
        )

    def _steps_between(self, old: str | None, new: str | None) -> list[tuple[int, str, str]]:
        """For each `<pos>` that changes: its column, its class, and the FEATS that it holds."""
        news, feats = tags.news(old, new), ""
        was = ["" if value == NOTHING else value for value in tags.three(old)]
        if self._places[FEATS] == CHILDREN and (UPOS in news or FEATS in news):
            news[UPOS], feats = news.get(UPOS, was[UPOS]), news.pop(FEATS, was[FEATS])
        return [
            (column, self._spelt(value) if column == XPOS else value, feats * (column == UPOS))
            for column, value in sorted(news.items())
        ]

    def _tag_elements(self, tag: str | None) -> list[str]:
        return [self._pos(*step) for step in self._steps(None, tag)]

    def _lemma(self, lemma: str) -> str:
        ties = self.declarer.attributes("lemma", self._places[LEMMA])
        return self.patches.new("lemma", {"class": lemma, **ties})

    def _metrics(self, remark: Remark) -> list[str]:
        ties = self.declarer.attributes("metric", declarations.REMARKS)
        return [
            self.patches.new("metric", {"class": name, "value": value, **ties})
            for name, value in zip(("state", "doubt"), remark.cells(), strict=True)
            if value
        ]

    def text(self, text: str, offset: str | None = None) -> str:
        attributes = {"offset": offset, **self.declarer.attributes("t")}
        return self.patches.new("t", attributes, escape(text))

    def _annotation(self, token: Token) -> list[str]:
        return [
            *self._new_tag(token.tag),
            *([self._lemma(token.lemma)] if token.lemma else ()),
            *(self._metrics(token.remark) if token.remark else ()),
        ]

    def word(self, token: Token, name: str, offset: str | None = None) -> str:
        """A new `<w>` with this id."""
        patches, children = self.patches, [self.text(token.form, offset), *self._annotation(token)]
        if token.parts:
            ties = self.declarer.attributes("morpheme", declarations.WORDS)
            morphemes = [
                patches.nested(
                    "morpheme",
                    {"class": "word", **ties},
                    [self.text(part.form), *self._annotation(part)],
                )
                for part in token.parts
            ]
            children.append(patches.nested("morphology", {"set": ties["set"]}, morphemes))
        attributes = {"xml:id": name, "space": None if token.space else "no"}
        return patches.nested("w", attributes | self.declarer.attributes("w"), children)

    def _reclass(self, element: int, column: int, changes: Attributes) -> None:
        name = "lemma" if column == LEMMA else "pos"
        credit = self.declarer.credit(name, self._places[column])
        self.patches.set(element, {**changes, **_OF_THE_OLD_CLASS, **credit})

    def _change_pos(self, element: int, column: int, value: str, feats: str) -> None:
        head, children = self._insides(column, value, feats)
        self._reclass(element, column, {"class": value or NOTHING, "head": head})
        for feat in self._tree.children(element, "feat"):
            self.patches.remove(feat)
        for child in children:
            self.patches.append(element, child)

    def remarks_on(self, word: int) -> list[int]:
        """Those of an earlier export."""
        if declarations.REMARKS not in self._declared.of("metric"):
            return []
        found = list(self._tree.children(word, "metric"))
        sets = zip(found, self._declared.sets("metric", found), strict=True)
        return [metric for metric, key in sets if key == declarations.REMARKS]

    def change(self, word: int, index: int, old: Word, token: Token) -> None:
        """Make the word with this index among the reader's say what the token does."""
        patches, added = self.patches, []
        for column, value, feats in self._steps(old.tag, token.tag) if token.tag != old.tag else ():
            if not (element := int(self._reader.column(column).elements[index])):
                added.append(self._pos(column, value, feats))
            elif value or feats:
                self._change_pos(element, column, value, feats)
            else:
                patches.remove(element)
        if token.lemma and token.lemma != old.lemma:
            if element := int(self._reader.column(LEMMA).elements[index]):
                self._reclass(element, LEMMA, {"class": token.lemma})
            else:
                added.append(self._lemma(token.lemma))
        if token.remark:
            for metric in self.remarks_on(word):
                patches.remove(metric)
            added += self._metrics(token.remark)
        for child in added:
            patches.append(word, child)

    def is_all_known(self, word: int, index: int) -> bool:
        """Whether a word holds nothing but what Tagsift reads from it."""
        tree = self._tree
        known = {int(self._reader.column(column).elements[index]) for column in range(4)}
        others = set(tree.children(word)).difference(known, self.remarks_on(word))
        has_own = set(tree.attributes(word)) - {"xml:id", "space", "class", "set", "processor"}
        return not has_own and all(tree.name(other) == "t" for other in others)
