"""The checks that word classes give."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from annotator.checks.base import LongCheck, Objection, Scan
from annotator.rules.classes import Members
from annotator.rules.words import Trusted, Words


class _ClassCheck(LongCheck):
    page = "word-classes"
    with_pattern: ClassVar[bool]
    complaint: ClassVar[str]

    def with_pauses(self, scan: Scan) -> Iterator[Objection | None]:
        in_force = scan.project.word_classes.filter(on=True)
        if not (classes := [c for c in in_force if bool(c.pattern) == self.with_pattern]):
            return
        trusted = Trusted(scan.project, scan.copy)
        for word_class in classes:
            members = Members(word_class, trusted)
            for block in scan.copy.blocks:
                text = Words.stored(scan.project, replace(scan.copy, pieces=block.pieces))
                for slot in members.outsiders(text).tolist():
                    message = self.complaint.format(text.form_at(slot), word_class.name)
                    yield Objection(int(text.ids[slot]), str(word_class.pk), message)
                yield None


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
