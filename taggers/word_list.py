"""A list of the analyses that words can have, which helps with words that training lacks."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Hashes, Ints, bounds_of, distinct, expand, intern, run_bounds
from taggers.hashing import Index, Pieces, combine, key_steps, short_keys, stored_keys
from taggers.model_file import Contents, Stored
from taggers.tags import complete, extends
from taggers.tagset import Tagset, is_known
from taggers.text import Spelling


def _keys(forms: list[str]) -> tuple[Hashes, Bools]:
    """Of each form in lower case, and whether it is written that way."""
    lower = list(map(str.lower, forms))
    small = np.fromiter(map(str.__eq__, forms, lower), bool, len(forms))
    return short_keys(combine(0, Pieces(lower).whole)), small


class Listed(NamedTuple):
    """R entries for V forms, by form."""

    word_list: "WordList"
    bounds: Ints  # [V + 1]
    entries: Ints  # [R]
    same_case: Bools  # [R] whether both have a capital, or neither has

    @property
    def forms(self) -> Ints:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))


class WordList:
    """E entries, in the order of their forms' keys."""

    def __init__(
        self,
        keys: Hashes,
        small: Bools,
        tags: tuple[list[str], Ints],
        lemmas: tuple[list[str], Ints],
    ) -> None:
        """`tags` and `lemmas` are each the distinct strings, and every entry's place in them."""
        self._keys, self._small = keys, small
        (self.tags, self.tag_ids), (self.lemmas, self.lemma_ids) = tags, lemmas
        bounds = run_bounds(keys.view(np.int64)) if len(keys) else np.zeros(1, np.int64)
        self._index = Index(keys[bounds[:-1]])
        self._starts, self._ends = np.append(bounds[:-1], 0), np.append(bounds[1:], 0)

    @classmethod
    def of(
        cls, entries: Iterable[tuple[str, str, str]], tagset: Iterable[str] = ()
    ) -> "WordList | None":
        """From forms with a tag and a lemma. None if there are none.

        A partial tag stands for those that extend it, in the training data or in `tagset`.
        """
        rows = [entry for entry in entries if is_known(entry[1])]
        if not rows:
            return None
        keys, small = _keys([row[0] for row in rows])
        order = np.argsort(keys, kind="stable")
        (tags, tag_ids), (lemmas, lemma_ids) = (intern([x[i] for x in rows]) for i in (1, 2))
        others = sorted(set(tagset).difference(tags))
        partial = set(tags).difference(complete(tags + others))
        tags += [tag for tag in others if any(extends(tag, part) for part in partial)]
        return cls(keys[order], small[order], (tags, tag_ids[order]), (lemmas, lemma_ids[order]))

    def find(self, spelling: Spelling, shown: Bools | bool = True) -> Listed:
        """The entries of the forms that are `shown` [V], whatever their case."""
        keys, small = _keys(spelling.forms)
        found = np.where(shown, self._index.find(keys), -1)
        starts, ends = self._starts[found], self._ends[found]
        forms, entries = expand(starts, ends)
        same_case = self._small[entries] == small[forms]
        return Listed(self, bounds_of(ends - starts), entries, same_case)

    def form_numbers(self) -> Ints:
        """[E] a number for each entry, which those of one form share, whatever its case."""
        return self._index.find(self._keys).astype(np.int64)

    def allowed_tags(self, listed: Listed, tagset: Tagset) -> tuple[Ints, Ints, Bools]:
        """The distinct pairs of a form and a full tag, by form, and whether their case agrees."""
        owners, allowed = np.nonzero(tagset.allowed_by(self.tags))
        bounds, ids = bounds_of(np.bincount(owners, minlength=len(self.tags))), self.tag_ids
        rows, places = expand(bounds[ids[listed.entries]], bounds[ids[listed.entries] + 1])
        width = len(tagset.tags)
        found = distinct(
            (listed.forms[rows] * width + allowed[places]) * 2 + ~listed.same_case[rows]
        )
        found = found[np.diff(found >> 1, prepend=-1) > 0]
        return (found >> 1) // width, (found >> 1) % width, found & 1 == 0

    def same_as(self, other: "WordList") -> bool:
        theirs = other.contents()
        return all(
            mine == theirs[name] if isinstance(mine, list) else np.array_equal(mine, theirs[name])
            for name, mine in self.contents().items()
        )

    def contents(self) -> Contents:
        return {
            "word_list.key_steps": key_steps(self._keys),
            "word_list.small": self._small.astype(np.uint8),
            "word_list.tags": self.tags,
            "word_list.tag_ids": self.tag_ids,
            "word_list.lemmas": self.lemmas,
            "word_list.lemma_ids": self.lemma_ids,
        }

    @classmethod
    def restore(cls, stored: Stored) -> "WordList | None":
        if "word_list.tags" not in stored:
            return None
        keys = stored_keys(stored, "word_list.key_steps")
        tags, lemmas = stored.strings("word_list.tags"), stored.strings("word_list.lemmas")
        return cls(
            keys,
            stored.integers("word_list.small", 2, len(keys)) > 0,
            (tags, stored.integers("word_list.tag_ids", len(tags), len(keys))),
            (lemmas, stored.integers("word_list.lemma_ids", len(lemmas), len(keys))),
        )
