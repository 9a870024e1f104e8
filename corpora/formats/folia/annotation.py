"""The tags and lemmas of a FoLiA file, and which of its sets they are taken from."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpora.formats.base import Candidate, Choice, Settings
from corpora.formats.folia.declarations import TAG_SETS, Declarations
from corpora.formats.folia.walking import CORRECTED, owners
from corpora.formats.tag_fields import column_for
from corpora.formats.xml import tags
from corpora.formats.xml.tags import FEATS, NO_PLACE, UPOS, XPOS
from corpora.formats.xml.tree import Tree
from taggers.arrays import Ints

# FEATS as FoLiA's own tools write them: in the `<feat>`s of the universal tag.
CHILDREN = "feat"
ANY_SUBSET = "feature"  # For a feature that is only a value.
_ALTERNATIVE = ("alt", "suggestion")
_KEYS = ("upos_set", "xpos_set", "feats_set", "lemma_set")
_LABELS = ("Universal tags (UPOS)", "The corpus's own tags (XPOS)", "Features", "Lemmas")
LEMMA = 3  # A fourth column, beside the tag's.


class Layer(NamedTuple):
    """What one set says of each word. Where it says nothing, the element is 0."""

    elements: Ints
    values: list[str]


def features(tree: Tree, element: int) -> list[tuple[str, str]]:
    found = map(tree.attributes, tree.children(element, "feat"))
    return [(feat.get("subset", ""), feat.get("class", "")) for feat in found]


def _score(value: str) -> float | None:
    try:
        score = float(value)
    except ValueError:
        return None
    return score if 0 <= score <= 1 else None


class Reader:
    def __init__(self, declared: Declarations, words: Sequence[int], settings: Settings) -> None:
        self.tree, self._declared, self._settings = declared.tree, declared, settings
        self._size = len(words)
        self._index = np.full(len(self.tree), -1, np.int32)  # Of each element among the words.
        self._index[np.asarray(words, np.int64)] = np.arange(len(words))
        self._found = {name: self._by_set(name) for name in ("pos", "lemma")}
        self._layers: dict[tuple[str, str], Layer] = {}

    def _by_set(self, name: str) -> dict[str, Ints]:
        """The elements that belong to words, alternatives included, in the order of declaration."""
        found = self.tree.named(name)
        found = found[self._index[owners(self.tree, found, CORRECTED + _ALTERNATIVE)] >= 0]
        sets = self._declared.sets(name, found)
        array = np.array(sets, object)
        keys = dict.fromkeys([*self._declared.of(name), *sorted(set(sets))])
        return {key: found[array == key] for key in keys}

    def layer(self, name: str, key: str) -> Layer:
        if (name, key) not in self._layers:
            found = self._found[name].get(key, np.zeros(0, np.int64))[::-1]
            index = self._index[owners(self.tree, found)]
            elements = np.zeros(self._size, np.int64)
            elements[index[index >= 0]] = found[index >= 0]
            self._layers[name, key] = Layer(elements, self._values(elements, "class"))
        return self._layers[name, key]

    def _values(self, elements: Ints, name: str) -> list[str]:
        if elements.all():
            return self.tree.values(elements, name)
        values = np.full(len(elements), "", object)
        values[elements > 0] = self.tree.values(elements[elements > 0], name)
        return list(values)

    def _fullest(self, name: str, keys: list[str]) -> str:
        return max(keys, key=lambda key: len(self._found[name][key]), default=NO_PLACE)

    def _guess(self, column: int, earlier: list[str]) -> str:
        sets = list(self._found["pos"])
        if column == LEMMA:
            lemmas = list(self._found["lemma"])
            # Taggers declare a set of lemmas for each of their tagsets.
            if len(lemmas) == len(sets) and earlier[XPOS] in sets:
                return lemmas[sets.index(earlier[XPOS])]
            return self._fullest("lemma", lemmas)
        if TAG_SETS[column] in sets:
            return TAG_SETS[column]
        if column == FEATS:
            return NO_PLACE if earlier[UPOS] == NO_PLACE else CHILDREN
        kind = "UPOS" if column == UPOS else "XPOS"
        others = [key for key in sets if key not in TAG_SETS and key not in earlier]
        alike = [key for key in others if column_for(self.layer("pos", key).values) == kind]
        return self._fullest("pos", alike)

    def _options(self, column: int) -> list[tuple[str, str]]:
        sets = self._found["lemma" if column == LEMMA else "pos"]
        children = [(CHILDREN, "The features of the universal tags")] * (column == FEATS)
        return [(NO_PLACE, "None"), *children, *((key, key) for key in sets)]

    @cached_property
    def places(self) -> list[str]:
        """The set of each column."""
        return tags.places(self._settings, _KEYS, self._options, self._guess)

    def choices(self) -> list[Choice]:
        return [
            Choice(key, label, place, self._options(n), tags.sample(self.columns[n]), n < FEATS)
            for n, (key, label, place) in enumerate(zip(_KEYS, _LABELS, self.places, strict=True))
            if self._found["lemma" if n == LEMMA else "pos"]
        ]

    def column(self, column: int) -> Layer:
        return self.layer("lemma" if column == LEMMA else "pos", self.places[column])

    def unread_sets(self) -> list[str]:
        found = (item for sets in self._found.values() for item in sets.items())
        return [key for key, elements in found if len(elements) and key not in self.places]

    def _children(self, elements: Ints) -> list[str]:
        """The features of these `<pos>` elements, as CoNLL-U writes them."""
        tree, written = self.tree, defaultdict(list)
        feats = tree.named("feat") if elements.any() else np.zeros(0, np.int64)
        parents = owners(tree, feats, ())
        is_wanted = np.isin(parents, elements)
        names, values = (tree.values(feats[is_wanted], name) for name in ("subset", "class"))
        for parent, name, value in zip(parents[is_wanted].tolist(), names, values, strict=True):
            if name != "head":
                written[parent].append(value if name == ANY_SUBSET else f"{name}={value}")
        return ["|".join(written.get(element, ())) for element in elements.tolist()]

    @cached_property
    def columns(self) -> list[list[str]]:
        columns = [self.column(column).values for column in range(4)]
        if self.places[FEATS] == CHILDREN:
            columns[FEATS] = self._children(self.column(UPOS).elements)
        return columns

    def annotation(self, forms: Sequence[str]) -> tuple[list[str | None], list[str | None]]:
        return tags.joined(self.columns[:LEMMA]), tags.lemmas(self.columns[LEMMA], forms)

    def _alternatives(self, column: int) -> dict[int, tuple[int, str, str]]:
        """For each `<alt>` with something for this column: its word, class and confidence."""
        tree, name = self.tree, "lemma" if column == LEMMA else "pos"
        found = self._found[name].get(self.places[column], np.zeros(0, np.int64))
        holders = owners(tree, found)
        found, holders = found[self._index[holders] < 0], holders[self._index[holders] < 0]
        words = self._index[owners(tree, found, CORRECTED + _ALTERNATIVE)].tolist()
        scores = zip(
            tree.values(found, "confidence"), tree.values(holders, "confidence"), strict=True
        )
        rows = zip(words, tree.values(found, "class"), (a or b for a, b in scores), strict=True)
        return dict(zip(holders.tolist(), rows, strict=True))

    def candidates(
        self, own_tags: list[str | None], lemmas: list[str | None]
    ) -> list[list[Candidate]] | None:
        """The word's own analysis first. The scores are those of XPOS, or else of UPOS."""
        scored = XPOS if self.places[XPOS] != NO_PLACE else UPOS
        confidences = self._values(self.column(scored).elements, "confidence")
        others = [self._alternatives(column) for column in range(4)]
        if not any(confidences) and not any(others):
            return None
        own = list(zip(own_tags, lemmas, confidences, strict=True))
        made = {row: Candidate(row[0], row[1], _score(row[2])) for row in set(own)}
        found = [[made[row]] if row[0] else [] for row in own]
        for holder in sorted({holder for column in others for holder in column}):
            given = [column.get(holder) for column in others]
            word = next(row[0] for row in given if row)
            values = [row[1] if row else "" for row in given]
            if not any(values[:LEMMA]):
                tag = own_tags[word]
            else:
                tag = tags.joined([[value] for value in values[:LEMMA]])[0]
            row = given[scored]
            if tag:
                found[word].append(
                    Candidate(tag, values[LEMMA] or lemmas[word], row and _score(row[2]))
                )
                first = int(own_tags[word] is not None)
                found[word][first:] = sorted(found[word][first:], key=lambda c: -(c.score or 0))
        return found
