"""A copy on disk: a base file, and patch files with the chunks that have changed since.

A file is a line of JSON that places its arrays, and then the arrays. It is mapped into memory,
so processes share it and a search reads only the columns that it needs. No file is ever changed.
"""

import json
import mmap
import os
from collections.abc import Iterable, Mapping
from itertools import accumulate
from pathlib import Path

import numpy as np

from corpora.search.columns import COLUMNS, VOCABULARY_OF, Copy, Piece
from corpora.search.vocabulary import Vocabulary
from taggers.arrays import Ints

ALIGNMENT = 8

# An array's type, length and parts. Parts are made one by one, so that memory stays flat.
Planned = tuple[str, int, Iterable[Ints]]


def _aligned(size: int) -> int:
    return size + -size % ALIGNMENT


def _write(path: Path, arrays: Mapping[str, Planned]) -> None:
    sizes = [_aligned(np.dtype(dtype).itemsize * length) for dtype, length, _ in arrays.values()]
    offsets = accumulate(sizes, initial=0)
    header = json.dumps({name: [*plan[:2], next(offsets)] for name, plan in arrays.items()})
    unfinished = path.with_suffix(".part")
    try:
        with unfinished.open("wb") as file:
            file.write(header.ljust(_aligned(len(header) + 1) - 1).encode() + b"\n")
            for dtype, _, parts in arrays.values():
                file.writelines(np.ascontiguousarray(part, dtype).data for part in parts)
                file.write(bytes(-file.tell() % ALIGNMENT))
            file.flush()
            os.fsync(file.fileno())
        unfinished.rename(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _read(path: Path) -> dict[str, Ints]:
    with path.open("rb") as file:
        header = file.readline()
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return {
        name: np.frombuffer(mapped, dtype, length, len(header) + offset)
        for name, (dtype, length, offset) in json.loads(header).items()
    }


def _whole(array: Ints, dtype: str) -> Planned:
    return dtype, array.size, [array.ravel()]


def _column(copy: Copy, name: str, renumbered: Ints | None = None) -> Planned:
    parts = (
        block[name] if renumbered is None else renumbered[block[name]] for block in copy.blocks
    )
    return COLUMNS[name], sum(block.size for block in copy.blocks), parts


def _chunks(copy: Copy) -> dict[str, Planned]:
    rows = [(key, p.revision, p.document, p.stop - p.start) for key, p in copy.pieces.items()]
    numbers = {"chunks": rows, "last decision": [copy.last_decision]}
    return {name: _whole(np.array(each, np.int64), "<i8") for name, each in numbers.items()}


def _words(name: str, vocabulary: Vocabulary, skipped: int = 0) -> dict[str, Planned]:
    text = np.frombuffer(vocabulary.text[skipped:].encode(), np.uint8)
    order = vocabulary.order if len(text) else vocabulary.order[:0]
    return {name: _whole(text, "u1"), f"{name} order": _whole(order, "<i4")}


def write_base(path: Path, copy: Copy) -> None:
    """Words that no token has any more are left out."""
    arrays = _chunks(copy) | {name: _column(copy, name) for name in COLUMNS}
    for name, vocabulary in (("forms", copy.forms), ("lemmas", copy.lemmas)):
        columns = [column for column, its in VOCABULARY_OF.items() if its == name]
        used = np.zeros(len(vocabulary), np.int32)
        for block in copy.blocks:
            for column in columns:
                used[block[column]] = 1
        kept, renumbered = vocabulary.only(used)
        arrays |= _words(name, kept) | {c: _column(copy, c, renumbered) for c in columns}
    _write(path, arrays)


def changes(copy: Copy, base: Copy) -> Copy:
    """The chunks that are not taken from `base`."""
    pieces = {key: p for key, p in copy.pieces.items() if p is not base.pieces.get(key)}
    return Copy(pieces, copy.forms, copy.lemmas, copy.last_decision)


def write_patch(path: Path, patch: Copy, base: Copy) -> None:
    arrays = _chunks(patch) | {name: _column(patch, name) for name in COLUMNS}
    arrays |= _words("forms", patch.forms, len(base.forms.text))
    arrays |= _words("lemmas", patch.lemmas, len(base.lemmas.text))
    _write(path, arrays)


def read(path: Path, base: Copy, known: Copy) -> Copy:
    """`base` with this file laid over it. `copying.updated` puts the chunks in order.

    A vocabulary that is the same as in `known` is taken from there, with its indexes.
    """
    arrays, pieces, start = _read(path), {}, 0
    for chunk_id, revision, document, size in arrays["chunks"].reshape(-1, 4).tolist():
        pieces[chunk_id] = Piece(revision, document, arrays, start, start + size)
        start += size

    def extended(name: str, old: Vocabulary, other: Vocabulary) -> Vocabulary:
        if not (added := arrays[name].tobytes().decode()):
            return old
        if (text := old.text + added) == other.text:
            return other
        return Vocabulary(text, arrays[f"{name} order"].astype(np.int32))

    return base.with_pieces(
        pieces,
        forms=extended("forms", base.forms, known.forms),
        lemmas=extended("lemmas", base.lemmas, known.lemmas),
        last_decision=int(arrays["last decision"][0]),
        in_order=base.in_order and (not base.pieces or pieces.keys() <= base.pieces.keys()),
    )
