"""Which words may have the tags of a closed class, or of the numerals."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from annotator.checks.blacklist import tags_with
from annotator.rules.models import WordClass
from annotator.rules.words import Trusted, Words
from corpora.models import Tag
from corpora.search.patterns import QueryError, Value
from corpora.search.values import Allowance, Comparison
from taggers.arrays import Bools, Ints

# A word with a digit or number sign of any script (7, ٧, ½, 七), or a Roman numeral.
NUMERAL = r".*\P{Numeric_Type=None}.*|[IVXLCDM]+\.?|[ivxlcdm]+\.?"


def folded(word: str) -> str:
    return word.casefold().replace("’", "'")


def matching(pattern: str, forms: Sequence[str]) -> Bools:
    """Raises QueryError for a pattern that is none, or is too slow."""
    return Comparison(Value(pattern), Allowance()).among(forms)


class Members:
    """A class's words at one moment."""

    def __init__(self, word_class: WordClass, trusted: Trusted) -> None:
        self.word_class, self._trusted = word_class, trusted
        tagset = trusted.project.tags.filter(status=Tag.Status.ACCEPTED)
        fitting = tags_with(tagset, set(word_class.tags.splitlines()))
        self.tag_ids = sorted({tag_id for ids in fitting.values() for tag_id in ids})
        self.struck, self.problem = set(word_class.struck), ""

    @cached_property
    def checked(self) -> Counter[str]:
        """How often checked tokens give each word this class."""
        tags, forms, counts = self._trusted.analyses
        own, found = np.isin(tags, self.tag_ids), Counter[str]()
        for form, count in zip(forms[own].tolist(), counts[own].tolist(), strict=True):
            found[folded(self._trusted.spellings.words[form])] += count
        return found

    @cached_property
    def in_lexicon(self) -> set[str]:
        entries = self._trusted.project.lexicon.filter(tag__in=self.tag_ids)
        return set(map(folded, entries.values_list("form", flat=True)))

    @cached_property
    def listed(self) -> set[str]:
        """With those that were struck."""
        return {*self.checked, *self.in_lexicon, *self.word_class.added, *self.struck}

    def _match(self, forms: Sequence[str]) -> Bools:
        """A pattern that proves too slow on new text must not keep that text from being tagged."""
        if not self.problem:
            try:
                return matching(self.word_class.pattern, forms)
            except QueryError as error:
                self.problem = str(error)
        return np.ones(len(forms), bool)

    @cached_property
    def seen_once(self) -> set[str]:
        """The members that rest on a single checked token."""
        once = {word for word, count in self.checked.items() if count == 1}
        return once - self.in_lexicon - set(self.word_class.added)

    def refuses(self, forms: Sequence[str], *, unseen: bool = False) -> Bools:
        """With `unseen`, as it would if each word had been checked one time less."""
        words, listed = list(map(folded, forms)), self.listed
        listed = listed - self.seen_once if unseen else listed
        refused: Bools = np.array([word not in listed for word in words], bool)
        if self.word_class.pattern:
            unlisted = np.flatnonzero(refused)
            refused[unlisted] = ~self._match([forms[place] for place in unlisted.tolist()])
        refused |= np.array([word in self.struck for word in words], bool)
        return refused

    def blocks(self, text: Words, slots: Ints, tags: Ints) -> Bools:
        """Whether the words in these slots must not have these tags."""
        blocked = np.isin(tags, self.tag_ids)
        forms, places = np.unique(text.forms[slots[blocked]], return_inverse=True)
        blocked[blocked] = self.refuses([text.spellings.words[form] for form in forms])[places]
        return blocked

    def take(self, text: Words, free: Bools) -> Ints:
        """The `free` slots whose tags it blocks. They are free no longer."""
        slots = np.flatnonzero(free)
        taken: Ints = slots[self.blocks(text, slots, text.tags[slots])]
        free[taken] = False
        return taken

    def outsiders(self, text: Words) -> Ints:
        """The slots that it objects to. A person's choice stands, unless the word was struck."""
        slots = np.flatnonzero(self.blocks(text, np.arange(len(text.ids)), text.tags))
        stands = text.checked[slots]
        stands[stands] = [folded(text.form_at(slot)) not in self.struck for slot in slots[stands]]
        return slots[~stands]
