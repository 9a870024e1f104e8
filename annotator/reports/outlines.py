"""The sentence ids and dependency relations of CoNLL-U uploads, which tokens do not hold.

An upload never changes and token ids are permanent, so each file is read once.
"""

import sys
from array import array
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotator import packing
from annotator.reports.models import StoredOutline
from corpora import importing, ledger
from corpora.formats.conllu import FORMAT, Conllu
from corpora.models import Project, Token, Upload
from taggers.arrays import Ints, bounds_of, intern

_NO_TOKEN = np.iinfo(np.int64).max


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


def _read(upload: Upload) -> bytes:
    sent_ids, lengths, lines = [], [], array("q")
    relations: list[str] = []
    with importing.stored_file(upload) as file:
        for parsed in Conllu(upload.name, file, upload.settings).parsed():
            sent_ids.append(parsed.sent_id)
            lengths.append(len(parsed.relations))
            lines.extend(parsed.first_line + index for index in parsed.sheet.words)
            relations.extend(map(sys.intern, parsed.relations))
    names, numbers = intern(relations)
    return packing.pack(
        sent_ids=sent_ids,
        lengths=np.array(lengths, np.uint16),
        steps=np.diff(_token_ids(upload, np.array(lines)), prepend=0),
        relations=numbers.astype(np.min_scalar_type(len(names))),
        names=names,
    )


def _stored(upload: Upload) -> bytes | memoryview:
    if stored := StoredOutline.objects.filter(upload=upload).first():
        return stored.arrays
    arrays = _read(upload)
    with ledger.writing(upload.project_id):
        if Upload.objects.filter(pk=upload.pk).exists():
            StoredOutline.objects.get_or_create(upload=upload, defaults={"arrays": arrays})
    return arrays


def outlines(project: Project) -> Iterator[tuple[Upload, Outline]]:
    for upload in importing.ready_uploads(project).filter(format=FORMAT.name):
        try:
            parts = packing.unpack(_stored(upload))
        except FileNotFoundError:
            if importing.ready_uploads(project).filter(pk=upload.pk).exists():
                raise
            continue  # It was deleted just now.
        bounds, token_ids = bounds_of(parts["lengths"]), parts["steps"].cumsum()
        yield (
            upload,
            Outline(parts["sent_ids"], bounds, token_ids, parts["relations"], parts["names"]),
        )
