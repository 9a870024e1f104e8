"""The `head` and the `<feat>`s that go with a tag."""

from functools import cached_property
from typing import NamedTuple

from corpora.formats.folia.annotation import ANY_SUBSET, Layer, features
from corpora.formats.xml.tree import Tree
from taggers.tags import field_parts

# The subsets of the CGN and D-Coi tagset, as Frog names them, for values that a file has nowhere.
_CGN_HEADS = ("ADJ", "BW", "LET", "LID", "N", "SPEC", "TSW", "TW", "VG", "VNW", "VZ", "WW")
_CGN_SUBSETS = {
    "buiging": "zonder met-e met-s",
    "conjtype": "neven onder",
    "genus": "zijd onz masc fem genus",
    "getal": "ev mv getal",
    "getal-n": "zonder-n mv-n",
    "graad": "basis comp sup dim",
    "lwtype": "bep onbep",
    "naamval": "stan bijz gen dat nomin obl",
    "npagr": "agr agr3 evon rest rest3 evz evmo evf",
    "ntype": "soort eigen",
    "numtype": "hoofd rang",
    "pdtype": "pron adv-pron det grad",
    "persoon": "1 2 2v 2b 3 3p 3m 3v 3o persoon",
    "positie": "prenom nom postnom vrij",
    "pvagr": "met-t",
    "pvtijd": "tgw verl conj",
    "spectype": "afgebr afk deeleigen vreemd meta onverst symb enof achter comment",
    "status": "vol red nadr",
    "vwtype": "pers refl pr recip bez vrag betr vb excl aanw",
    "vztype": "init fin versm",
    "wvorm": "pv inf od vd",
}
_CGN = {value: subset for subset, values in _CGN_SUBSETS.items() for value in values.split()}
_CGN_BY_HEAD = {("WW", "ev"): "pvagr", ("WW", "mv"): "pvagr"}


class Described(NamedTuple):
    head: str | None
    features: list[tuple[str, str]]


def pairs(feats: str) -> list[tuple[str, str]]:
    """FEATS as subsets with their values."""
    split = (part.partition("=") for part in feats.split("|") if part)
    return [
        (name, value) if name and value else (ANY_SUBSET, name + mark + value)
        for name, mark, value in split
    ]


class Features:
    """Describes a tag as the file does: like another word with that tag, or else by its parts."""

    def __init__(self, tree: Tree, layer: Layer) -> None:
        self._tree, self._layer = tree, layer

    @cached_property
    def _examples(self) -> dict[str, Described]:
        tree, (elements, values) = self._tree, self._layer
        return {
            value: Described(tree.get(element, "head") or None, features(tree, element))
            for value, element in dict(zip(values, elements.tolist(), strict=True)).items()
            if field_parts(value)
        }

    @cached_property
    def _subsets(self) -> dict[tuple[str, str], str]:
        """By a tag's first part and a value. With no first part: in any tag."""
        return {
            (head, value): subset
            for tag, described in self._examples.items()
            for subset, value in described.features
            for head in (field_parts(tag)[0], "")
        }

    def _feature(self, head: str, part: str) -> tuple[str, str]:
        if "=" in part:
            return pairs(part)[0]
        usual = _CGN_BY_HEAD.get((head, part), _CGN.get(part)) if head in _CGN_HEADS else None
        subset = self._subsets.get((head, part)) or usual or self._subsets.get(("", part))
        return subset or ANY_SUBSET, part

    def _by_parts(self, value: str) -> Described:
        first, *rest = field_parts(value)
        found = [self._feature(first, part) for part in rest]
        if not self._examples:
            named = [feature for feature in found if feature[0] != ANY_SUBSET]
            return Described(first if first != value else None, named)
        examples = self._examples.values()
        heads = {field_parts(tag)[0]: example.head for tag, example in self._examples.items()}
        head = heads.get(first) or first
        if "head" in self._subsets.values():
            found.insert(0, ("head", head))
        return Described(
            head if any(example.head for example in examples) else None,
            found if any(example.features for example in examples) else [],
        )

    def __call__(self, value: str) -> Described:
        return self._examples.get(value) or self._by_parts(value)
