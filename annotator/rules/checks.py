"""The checks that word classes give."""

from collections.abc import Iterator
from typing import ClassVar

from annotator.checks.base import Check, Objection, Scan
from annotator.rules.classes import Members
from annotator.rules.words import Words


class _ClassCheck(Check):
    page = "word-classes"
    with_pattern: ClassVar[bool]
    complaint: ClassVar[str]

    def objections(self, scan: Scan) -> Iterator[Objection]:
        in_force = scan.project.word_classes.filter(on=True)
        if not (classes := [c for c in in_force if bool(c.pattern) == self.with_pattern]):
            return
        text = Words.stored(scan.project, scan.copy)
        for word_class in classes:
            slots = Members(word_class, text).outsiders(text)
            for token_id, form in zip(text.ids[slots].tolist(), text.forms[slots], strict=True):
                message = self.complaint.format(text.spellings.words[form], word_class.name)
                yield Objection(token_id, str(word_class.pk), message)


class ClosedClasses(_ClassCheck):
    id = "closed-classes"
    label = "Closed classes"
    about = "Words with the tag of a closed class that are not among its members."
    with_pattern = False
    complaint = "“{}” is not in the closed class {}."


class Numerals(_ClassCheck):
    id = "numerals"
    label = "Numerals"
    about = "Words tagged as numerals that neither match the pattern nor are listed."
    with_pattern = True
    complaint = "“{}” neither looks like a numeral ({}) nor is listed as one."
