"""Which attributes of a word hold its tag, its lemma and remarks on it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from urllib.parse import quote, unquote

from corpora.formats.base import TAG_COLUMNS, Choice, Remark, Settings
from corpora.formats.tag_fields import column_for
from corpora.formats.xml import tags
from corpora.formats.xml.alignment import Token
from corpora.formats.xml.layout import Word
from corpora.formats.xml.tags import FEATS, NO_PLACE, UPOS, XPOS, Spelling
from corpora.formats.xml.tree import Tree
from taggers.tags import NOTHING

_KEYS = ("upos_attribute", "xpos_attribute", "feats_attribute")
_LABELS = ("Universal tags (UPOS) are in", "The corpus's own tags (XPOS) are in", "Features are in")
_USUAL = ("pos", "type", "msd")
_NEVER = ("xml:id", "id", "lemma", "join", "part")
_WORDS_SEARCHED = 2000  # For attributes other than the usual ones.
# As ParlaMint has it: msd="UPosTag=NOUN|Number=Sing".
_PACKED = re.compile(r"UPosTag=([^|]*)\|?")
# What has no attribute of its own is a private URI among the pointers of `@ana`.
_SCHEME = "tagsift:"


def _unpacked(value: str) -> tuple[str, str]:
    match = _PACKED.match(value)
    return (match[1], value[match.end() :]) if match else ("", value)


def _private(ana: str) -> dict[str, str]:
    pairs = (p.removeprefix(_SCHEME).partition(":") for p in ana.split() if p.startswith(_SCHEME))
    return {key: unquote(value) for key, _, value in pairs}


def _public(ana: str) -> str:
    return " ".join(pointer for pointer in ana.split() if not pointer.startswith(_SCHEME))


class Reader:
    def __init__(self, tree: Tree, words: Sequence[int], settings: Settings) -> None:
        self._tree, self._words, self._settings = tree, words, settings
        self._values: dict[str, list[str]] = {}

    def values(self, name: str) -> list[str]:
        if name not in self._values:
            self._values[name] = self._tree.values(self._words, name)
        return self._values[name]

    @cached_property
    def names(self) -> list[str]:
        """The attributes that may hold tags."""
        searched = self._words[:: len(self._words) // _WORDS_SEARCHED + 1]
        found = {name for word in searched for name in self._tree.attributes(word)}
        return [*_USUAL, *sorted(found.difference(_USUAL, _NEVER))]

    def _is_on_most(self, name: str) -> bool:
        tree = self._tree
        pairs = zip(self._words, self.values(name), strict=True)
        has = [bool(value) for word, value in pairs if tree.name(word) == "w"]
        return 2 * sum(has) >= len(has) > 0

    @cached_property
    def _guess(self) -> list[str]:
        places, msd = [NO_PLACE] * 3, set(self.values("msd")) - {"", NOTHING}
        # On a few words, `@type` says such things as "abbreviation".
        has_type = any(self.values("type")) and self._is_on_most("type")
        found = ["pos"] * any(self.values("pos")) + ["type"] * has_type
        if msd and all("=" in value for value in msd):
            places[FEATS] = "msd"
        elif msd:
            found.append("msd")
        has_upos = any(map(_PACKED.match, msd))
        for name in found:
            is_universal = column_for(self.values(name)) == "UPOS" and not has_upos
            if is_universal and places[UPOS] == NO_PLACE:
                places[UPOS] = name
            elif places[XPOS] == NO_PLACE:
                places[XPOS] = name
            elif name == "msd":
                places[FEATS] = name
        return places

    @property
    def _options(self) -> list[tuple[str, str]]:
        return [(NO_PLACE, "No attribute"), *((name, f"@{name}") for name in self.names)]

    @cached_property
    def places(self) -> list[str]:
        """The attribute of each column."""
        return tags.places(
            self._settings, _KEYS, lambda _: self._options, lambda column, _: self._guess[column]
        )

    def choices(self) -> list[Choice]:
        return [
            Choice(key, label, place, self._options, tags.sample(column), key != _KEYS[FEATS])
            for key, label, place, column in zip(
                _KEYS, _LABELS, self.places, self.columns, strict=True
            )
        ]

    @cached_property
    def columns(self) -> list[list[str]]:
        blank = [""] * len(self._words)
        columns = [blank if name == NO_PLACE else self.values(name) for name in self.places]
        if self.places[UPOS] == NO_PLACE and any(map(_PACKED.match, set(columns[FEATS]))):
            unpacked = {value: _unpacked(value) for value in set(columns[FEATS])}
            columns[UPOS] = [unpacked[value][0] for value in columns[FEATS]]
            columns[FEATS] = [unpacked[value][1] for value in columns[FEATS]]
        if _SCHEME in "".join(set(self.values("ana"))):
            private = {value: _private(value) for value in set(self.values("ana"))}
            for column, name in enumerate(TAG_COLUMNS):
                pairs = zip(columns[column], self.values("ana"), strict=True)
                columns[column] = [
                    _public(value) or private[ana].get(name.lower(), "") for value, ana in pairs
                ]
        return columns

    def annotation(self, forms: Sequence[str]) -> tuple[list[str | None], list[str | None]]:
        return tags.joined(self.columns), tags.lemmas(self.values("lemma"), forms)

    def writer(self, new_tags: Iterable[str | None]) -> "Writer":
        taken = {name for name in _USUAL if any(self.values(name))}
        return Writer(new_tags, self.places, taken, Spelling(self.columns[XPOS]))


class Writer:
    """Finds a place for each column that the file lacks, where reading will find it again."""

    def __init__(
        self,
        new_tags: Iterable[str | None],
        places: Sequence[str] = (NO_PLACE,) * 3,
        taken: Iterable[str] = (),
        spelling: Spelling | None = None,
    ) -> None:
        self.places, self._spelt = list(places), spelling or Spelling([])
        filled, free = tags.filled(new_tags), set(_USUAL).difference(taken, places)
        if places[UPOS] == places[XPOS] == NO_PLACE and "pos" in free:
            self.places[XPOS if filled[XPOS] else UPOS] = "pos"
        elif places[XPOS] == NO_PLACE and "type" in free:
            self.places[XPOS] = "type"
        if places[FEATS] == NO_PLACE and "msd" in free:
            self.places[FEATS] = "msd"
        self._is_packed = self.places[UPOS] == NO_PLACE and self.places[FEATS] == "msd"
        self._changes: dict[tuple[str | None, str | None], tuple[dict[str, str], ...]] = {}

    def _tag_changes(self, old: str | None, new: str | None) -> tuple[dict[str, str], ...]:
        """New values of attributes, and of private pointers."""
        news, attributes, private = tags.news(old, new), {}, {}
        if XPOS in news:
            news[XPOS] = self._spelt(news[XPOS])
        if self._is_packed and (UPOS in news or FEATS in news):
            was = ["" if value == NOTHING else value for value in tags.three(old)]
            upos, feats = news.pop(UPOS, was[UPOS]), news.get(FEATS, was[FEATS])
            news[FEATS] = "|".join(filter(None, [upos and f"UPosTag={upos}", feats]))
        for column, value in news.items():
            if self.places[column] == NO_PLACE:
                private[TAG_COLUMNS[column].lower()] = value
            else:
                attributes[self.places[column]] = value
        return attributes, private

    def changes(self, old: Word, token: Token, ana: str = "") -> dict[str, str | None]:
        """What makes a word with this annotation and this `@ana` say what the token does."""
        key = old.tag, token.tag
        if key not in self._changes:
            self._changes[key] = self._tag_changes(*key)
        attributes, private = self._changes[key]
        changes = {name: value or None for name, value in attributes.items()}
        if token.lemma and token.lemma != old.lemma:
            changes["lemma"] = token.lemma
        if private or token.remark or "ana" in changes:
            kept = attributes.get("ana", _public(ana))
            changes["ana"] = _ana(kept, _private(ana) | private, token.remark)
        return changes

    def stale(self, attributes: Mapping[str, str]) -> dict[str, str | None]:
        """What takes a word's annotation off it."""
        ana = "" if "ana" in self.places else _public(attributes.get("ana", ""))
        return {**dict.fromkeys([*self.places, "lemma", "lemmaRef", "join"]), "ana": ana or None}


def _ana(public: str, private: dict[str, str], remark: Remark | None) -> str | None:
    if remark:
        private["state"], private["doubt"] = remark.cells()
    pointers = [
        f"{_SCHEME}{key}:{quote(value, safe='')}" for key, value in private.items() if value
    ]
    return " ".join(filter(None, [public, *pointers])) or None
