"""Edit rules that turn a form into its lemma, and that carry over to other forms."""

from collections.abc import Callable
from os.path import commonprefix
from typing import NamedTuple

CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "title": str.capitalize,
}
# Inflectional prefixes are short. Looking further finds stems that match by chance.
_LONGEST_PREFIX = 4
_SHORTEST_STEM_AFTER_PREFIX = 3


class Rule(NamedTuple):
    """Change the case, then replace the start and the end of the form."""

    casing: str
    old_start: str
    new_start: str
    old_end: str
    new_end: str

    def apply(self, form: str) -> str | None:
        """The lemma, or None if the rule does not fit the form."""
        casing, old_start, new_start, old_end, new_end = self
        form = CASINGS[casing](form)
        end = len(form) - len(old_end)
        if end >= len(old_start) and form.endswith(old_end) and form.startswith(old_start):
            return new_start + form[len(old_start) : end] + new_end or None
        return None


def find_rule(form: str, lemma: str) -> Rule:
    """The rule that gives this lemma and keeps the most of the form."""
    best, longest = Rule("lower", "", "", form.lower(), lemma), 0
    for casing, change in CASINGS.items():
        cased = change(form)
        if cased == lemma:
            return Rule(casing, "", "", "", "")
        kept = len(commonprefix([cased, lemma]))
        if kept > longest:
            best, longest = Rule(casing, "", "", cased[kept:], lemma[kept:]), kept
    if longest >= _SHORTEST_STEM_AFTER_PREFIX:
        return best
    lower = form.lower()
    for i in range(min(_LONGEST_PREFIX, len(lower) - _SHORTEST_STEM_AFTER_PREFIX) + 1):
        j = lemma.find(lower[i : i + _SHORTEST_STEM_AFTER_PREFIX])
        kept = len(commonprefix([lower[i:], lemma[j:]])) if 0 <= j <= _LONGEST_PREFIX else 0
        if kept > longest:
            best = Rule("lower", lower[:i], lemma[:j], lower[i + kept :], lemma[j + kept :])
            longest = kept
    return best
