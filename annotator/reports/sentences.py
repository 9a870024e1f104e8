"""The sentences that an id, a number or some words may stand for, as an export gives them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.checks.base import Scan
from annotator.reports.outlines import outlines
from corpora import importing
from corpora.formats import id_prefix
from corpora.formats.conllu import FORMAT
from corpora.models import Edit, EditedToken
from corpora.projects import visible_documents
from taggers.arrays import Ints

_NUMBERED = re.compile(r"(.+)-([1-9]\d{0,8})")
_OF_WORDS = (Edit.Kind.SPLIT_WORD, Edit.Kind.JOIN_WORDS)


class Reading(NamedTuple):
    """One sentence that could be meant."""

    slots: Ints  # of its words; -1 for one that has been split or joined
    edited: bool = False  # An earlier export may have numbered its words otherwise.
    moved: int | None = None  # The upload, if an earlier export gave its number to another.


class Sentences:
    """Those of a scan, numbered from 0 in the order of the text."""

    def __init__(self, scan: Scan) -> None:
        self._scan, project = scan, scan.project
        self._ends = np.flatnonzero(scan.column("bond") == 0)
        self._starts = np.append(0, self._ends[:-1] + 1)
        pieces = scan.copy.pieces.values()
        sizes = [piece.stop - piece.start for piece in pieces]
        self._documents = np.repeat([piece.document for piece in pieces], sizes)[self._ends]
        self._uploads = importing.ready_uploads(project).in_bulk()
        in_document = defaultdict(list)
        for number, pk in enumerate(self._documents.tolist()):
            in_document[pk].append(number)
        self._upload_of: dict[int, int] = {}
        self._in_upload: dict[int, list[int]] = defaultdict(list)
        # The sentences of each document and each file, by its name.
        self._named: dict[str, list[list[int]]] = defaultdict(list)
        documents = visible_documents(project.pk).order_by("pk")
        for pk, name, upload in documents.values_list("pk", "name", "upload"):
            if upload in self._uploads and pk in in_document:
                self._upload_of[pk] = upload
                self._in_upload[upload] += in_document[pk]
                if name != self._uploads[upload].name:
                    self._named[name].append(in_document[pk])
        for upload, numbers in self._in_upload.items():
            for name in {self._uploads[upload].name, id_prefix(self._uploads[upload].name)}:
                self._named[name].append(numbers)
        if len(in_document) == 1:
            self._named[""] = list(in_document.values())

    def _numbers(self, slots: Ints) -> list[int]:
        return sorted(set(np.searchsorted(self._ends, slots[slots >= 0]).tolist()))

    def _slots(self, number: int) -> Ints:
        return np.arange(self._starts[number], self._ends[number])

    def has(self, name: str) -> bool:
        """Whether a document or a file is called so."""
        return name in self._named

    def is_in(self, name: str, reading: Reading) -> bool:
        number = int(np.searchsorted(self._ends, reading.slots.max()))
        return any(numbers[0] <= number <= numbers[-1] for numbers in self._named[name])

    @cached_property
    def _edits(self) -> tuple[set[int], dict[int, int]]:
        """Sentences with split or joined words, and by upload the first that may have moved."""
        tokens = EditedToken.objects.filter(edit__document__project=self._scan.project)
        rows = list(tokens.values_list("token", "edit__kind", "edit__document__upload"))
        slots = self._scan.slots([row[0] for row in rows])
        moved = {pk: 0 for pk, upload in self._uploads.items() if upload.deleted}
        for (_, kind, upload), slot in zip(rows, slots.tolist(), strict=True):
            if kind not in _OF_WORDS:
                number = int(np.searchsorted(self._ends, slot)) - 1
                moved[upload] = min(number, moved.get(upload, number))
        return set(self._numbers(slots)), moved

    def _counted(self, numbers: list[int], place: int) -> Iterator[Reading]:
        edited, moved = self._edits
        for number in numbers[place - 1 : place] if place else ():
            upload = self._upload_of.get(int(self._documents[number]), 0)
            has_moved = number >= moved.get(upload, number + 1)
            yield Reading(self._slots(number), number in edited, upload if has_moved else None)

    def by_number(self, place: int, name: str) -> Iterator[Reading]:
        """Counted from 1 in the named document or file, or else in the project's only one."""
        for numbers in self._named.get(name, ()):
            yield from self._counted(numbers, place)

    @cached_property
    def _by_prefix(self) -> dict[str, list[int]]:
        """Files that get their sentence ids on export. Joining repeats a prefix that is taken."""
        uploads = defaultdict(list)
        for pk, upload in self._uploads.items():
            if upload.format != FORMAT.name:
                prefix = id_prefix(upload.name)
                uploads[prefix].append(pk)
                uploads[f"{prefix}-{prefix}"].append(pk)
        return uploads

    @cached_property
    def _originals(self) -> dict[str, list[Ints]]:
        """The slots of the sentences that CoNLL-U files gave each id."""
        originals: dict[str, list[Ints]] = defaultdict(list)
        for upload, outline in outlines(self._scan.project):
            slots, prefix = self._scan.slots(outline.token_ids), id_prefix(upload.name)
            for sent_id, words in zip(
                outline.sent_ids, np.split(slots, outline.bounds[1:-1]), strict=True
            ):
                if sent_id:
                    originals[sent_id].append(words)
                    originals[f"{prefix}-{sent_id}"].append(words)
        return originals

    def _became(self, slots: Ints) -> list[Reading]:
        """An uploaded sentence, and if it has been edited, also each that has words of it now."""
        now = [self._slots(number) for number in self._numbers(slots)]
        if len(now) == 1 and np.array_equal(now[0], slots):
            return [Reading(slots)]
        return [Reading(words, edited=True) for words in [slots, *now] if now]

    def by_id(self, sent_id: str) -> Iterator[Reading]:
        for slots in self._originals.get(sent_id, ()):
            yield from self._became(slots)
        if numbered := _NUMBERED.fullmatch(sent_id):
            for upload in self._by_prefix.get(numbered[1], ()):
                yield from self._counted(self._in_upload.get(upload, []), int(numbered[2]))
            if sent_id not in self._originals:  # A sentence that was split off gets such an id.
                for slots in self._originals.get(numbered[1], ()):
                    yield from self._became(slots)[2:]

    @cached_property
    def _by_words(self) -> dict[int, list[int]]:
        numbers, spelling = defaultdict(list), list(self._scan.copy.forms.words)
        forms = [spelling[form] for form in self._scan.column("form").tolist()]
        for number, (start, end) in enumerate(zip(self._starts, self._ends, strict=False)):
            numbers[hash(tuple(forms[start:end]))].append(number)
        return numbers

    def by_words(self, forms: Sequence[str]) -> list[Reading]:
        return [Reading(self._slots(n)) for n in self._by_words.get(hash(tuple(forms)), ())]
