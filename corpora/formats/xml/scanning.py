"""Compiled loops over well-formed XML in UTF-8. They do not check it."""

import numpy as np

from taggers.arrays import Ints
from taggers.compiling import compiled

_LESS, _MORE, _SLASH, _BANG, _QUERY, _DASH, _SHUT, _QUOTE, _APOSTROPHE, _EQUALS, _SPACE = (
    b"<>/!?-]\"'= "
)
# The rows of the table of elements. An element's content is the bytes BODY:CLOSE, and its
# descendants are the elements after it, up to AFTER.
START, BODY, CLOSE, END, PARENT, AFTER, NAME = range(7)
# Far more than any schema has. Further names all count as the last one.
MAX_NAMES = 2**13
_SLOTS = 2 * MAX_NAMES


@compiled
def _past(data: Ints, at: int, mark: int, times: int) -> int:
    """The offset after the next `>` that follows so many marks."""
    at += times
    while data[at] != _MORE or data[at - 1] != mark or data[at - times] != mark:
        at += 1
    return at + 1


@compiled
def _elements(
    data: Ints, root: int, table: Ints, examples: Ints, hashes: Ints, numbers: Ints
) -> tuple[int, int]:
    at, count, names, parent = root, 0, 0, -1
    while parent >= 0 or count == 0:
        while data[at] != _LESS:
            at += 1
        start, kind = at, data[at + 1]
        if kind == _QUERY:
            at = _past(data, at + 2, _QUERY, 1)
        elif kind == _BANG:
            at = _past(data, at + 4, _DASH if data[at + 2] == _DASH else _SHUT, 2)
        elif kind == _SLASH:
            while data[at] != _MORE:
                at += 1
            at += 1
            table[CLOSE, parent], table[END, parent], table[AFTER, parent] = start, at, count
            parent = table[PARENT, parent]
        else:
            code, at = 0, at + 1
            while data[at] > _SPACE and data[at] != _MORE and data[at] != _SLASH:
                code, at = (code ^ data[at]) * 1099511628211, at + 1
            slot = (code >> 20) & (_SLOTS - 1)
            while numbers[slot] >= 0 and hashes[slot] != code:
                slot = (slot + 1) & (_SLOTS - 1)
            if numbers[slot] < 0 and names < MAX_NAMES:
                hashes[slot], numbers[slot], examples[names] = code, names, count
                names += 1
            while data[at] != _MORE:
                quote, at = data[at], at + 1
                if quote == _QUOTE or quote == _APOSTROPHE:  # noqa: SIM109
                    while data[at] != quote:
                        at += 1
                    at += 1
            at += 1
            table[START, count], table[BODY, count], table[PARENT, count] = start, at, parent
            table[NAME, count] = numbers[slot] if numbers[slot] >= 0 else names - 1
            if data[at - 2] == _SLASH:
                table[CLOSE, count], table[END, count], table[AFTER, count] = at, at, count + 1
            else:
                parent = count
            count += 1
    return count, names


def elements(data: bytes, root: int) -> tuple[Ints, Ints]:
    """The table [7, E] of elements from the root's offset on, and an element with each name."""
    table, examples = np.empty((7, data.count(b"<")), np.int32), np.empty(MAX_NAMES, np.int32)
    slots = np.zeros(_SLOTS, np.int64), np.full(_SLOTS, -1, np.int32)
    count, names = _elements(np.frombuffer(data, np.uint8), root, table, examples, *slots)
    return table[:, :count], examples[:names]


@compiled
def attribute(data: Ints, tags: Ints, name: Ints, found: Ints) -> None:
    """Fill `found` [2, T] with the bounds of this attribute's value in the tags at offsets [T]."""
    for index in range(len(tags)):
        at = tags[index]
        while data[at] != _MORE:
            if data[at] != _EQUALS:
                at += 1
                continue
            end = at
            while data[end - 1] <= _SPACE:
                end -= 1
            first, same = end - len(name), 0
            while first > 0 and same < len(name) and data[first + same] == name[same]:
                same += 1
            while data[at] != _QUOTE and data[at] != _APOSTROPHE:
                at += 1
            opening, at = at, at + 1
            while data[at] != data[opening]:
                at += 1
            if same == len(name) and data[first - 1] <= _SPACE:
                found[0, index], found[1, index] = opening + 1, at
                break
            at += 1


@compiled
def _gather(data: Ints, starts: Ints, ends: Ints, joined: Ints) -> None:
    to = 0
    for index in range(len(starts)):
        for at in range(starts[index], ends[index]):
            joined[to] = data[at]
            to += 1
        to += 1


def gather(data: Ints, starts: Ints, ends: Ints) -> str:
    """The text of the ranges, with a NUL after each."""
    joined = np.zeros(int((ends - starts).sum()) + len(starts), np.uint8)
    _gather(data, starts, ends, joined)
    return joined.tobytes().decode()
