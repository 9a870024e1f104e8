"""The sentence ids and dependency relations of CoNLL-U uploads, which tokens do not hold.

An upload never changes and token ids are permanent, so each file is read once.
"""

import sys
from array import array
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from annotator import packing
from annotator.reports.models import StoredOutline
from corpora import importing, ledger
from corpora.formats.conllu import FORMAT, Conllu
from corpora.models import Project, Token, Upload
from taggers.arrays import Ints, bounds_of, intern

_NO_TOKEN = np.iinfo(np.int64).max
SAY_NOTHING = ("", "_", "dep")
# A shorter file's outline takes a second, and little memory.
LONG_FILE_WORDS = 200_000
# The stored files that this process has searched for a relation in vain.
_without_trees: set[str] = set()


class Outline(NamedTuple):
    """The S sentences and N words of a file, as it came."""

    sent_ids: list[str]  # [S] empty where there is none
    bounds: Ints  # [S + 1]
    token_ids: Ints  # [N] -1 in a document that had been deleted
    relations: Ints  # [N] into `names`
    names: list[str]


def _token_ids(upload: Upload, lines: Ints) -> Ints:
    tokens = Token.everything.filter(sentence__document__upload=upload)
    rows = np.fromiter(tokens.values_list("locator", "pk").iterator(), (np.int64, 2))
    # Words that were split or joined share their line with later tokens.
    first = np.full(1 + lines.max(initial=0), _NO_TOKEN)
    np.minimum.at(first, rows[:, 0], rows[:, 1])
    return np.where(first == _NO_TOKEN, -1, first)[lines]


def _has_trees(upload: Upload) -> Generator[None, None, bool]:
    if upload.file.name in _without_trees:
        return False
    with importing.stored_file(upload) as file:
        for parsed in Conllu(upload.name, file, upload.settings).parsed():
            if any(relation not in SAY_NOTHING for relation in parsed.relations):
                return True
            yield
    _without_trees.add(str(upload.file.name))
    return False


def _read(upload: Upload) -> Generator[None, None, bytes]:
    sent_ids, lengths, lines = [], [], array("q")
    relations: list[str] = []
    with importing.stored_file(upload) as file:
        for parsed in Conllu(upload.name, file, upload.settings).parsed():
            sent_ids.append(parsed.sent_id)
            lengths.append(len(parsed.relations))
            lines.extend(parsed.first_line + index for index in parsed.sheet.words)
            relations.extend(map(sys.intern, parsed.relations))
            yield
    names, numbers = intern(relations)
    return packing.pack(
        sent_ids=sent_ids,
        lengths=np.array(lengths, np.uint16),
        steps=np.diff(_token_ids(upload, np.array(lines)), prepend=0),
        relations=numbers.astype(np.min_scalar_type(len(names))),
        names=names,
    )


def _stored(upload: Upload) -> Generator[None, None, bytes | memoryview]:
    if stored := StoredOutline.objects.filter(upload=upload).first():
        return stored.arrays
    arrays = yield from _read(upload)
    with ledger.writing(upload.project_id):
        if Upload.objects.filter(pk=upload.pk).exists():
            StoredOutline.objects.get_or_create(upload=upload, defaults={"arrays": arrays})
    return arrays


def outlines(project: Project) -> Iterator[tuple[Upload, Outline]]:
    return filter(None, outlining(project))


def outlining(
    project: Project, *, for_trees: bool = False
) -> Iterator[tuple[Upload, Outline] | None]:
    """With None for a pause. `for_trees` leaves out long files that have no relations."""
    for upload in importing.ready_uploads(project).filter(format=FORMAT.name):
        try:
            is_long = for_trees and upload.words > LONG_FILE_WORDS
            if is_long and not (yield from _has_trees(upload)):
                continue
            parts = packing.unpack((yield from _stored(upload)))
        except FileNotFoundError:
            if importing.ready_uploads(project).filter(pk=upload.pk).exists():
                raise
            continue  # It was deleted just now.
        bounds, token_ids = bounds_of(parts["lengths"]), parts["steps"].cumsum()
        yield (
            upload,
            Outline(parts["sent_ids"], bounds, token_ids, parts["relations"], parts["names"]),
        )
