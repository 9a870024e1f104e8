"""Matrix products whose result for a row does not depend on the other rows or on threads.

BLAS promises neither, and at these sizes it is no quicker.
"""

import numpy as np

from taggers.arrays import Floats, Ints
from taggers.compiling import compiled

# Rows of a product that stay in the processor's cache together.
_BLOCK = 64


@compiled
def multiply(a: Floats, b: Floats, c: Floats) -> None:
    """Add `a @ b` to `c`, eight terms at a time."""
    whole = len(b) - len(b) % 8
    for first in range(0, len(a), _BLOCK):
        for k in range(0, whole, 8):
            b0, b1, b2, b3 = b[k], b[k + 1], b[k + 2], b[k + 3]
            b4, b5, b6, b7 = b[k + 4], b[k + 5], b[k + 6], b[k + 7]
            for i in range(first, min(first + _BLOCK, len(a))):
                a0, a1, a2, a3 = a[i, k], a[i, k + 1], a[i, k + 2], a[i, k + 3]
                a4, a5, a6, a7 = a[i, k + 4], a[i, k + 5], a[i, k + 6], a[i, k + 7]
                for n in range(c.shape[1]):
                    half = c[i, n] + a0 * b0[n] + a1 * b1[n] + a2 * b2[n] + a3 * b3[n]
                    c[i, n] = half + a4 * b4[n] + a5 * b5[n] + a6 * b6[n] + a7 * b7[n]
    for k in range(whole, len(b)):
        for i in range(len(a)):
            for n in range(c.shape[1]):
                c[i, n] += a[i, k] * b[k, n]


def product(a: Floats, b: Floats, onto: Floats | None = None) -> Floats:
    """`a @ b` in float32, added to `onto` in place if that is given."""
    c = np.zeros((len(a), b.shape[1]), np.float32) if onto is None else onto
    multiply(np.ascontiguousarray(a, np.float32), np.ascontiguousarray(b, np.float32), c)
    return c


@compiled
def add_rows(table: Floats, sources: Ints, sums: Floats, targets: Ints) -> None:
    """Add `table[sources[k]]` to `sums[targets[k]]`, for every k."""
    for k in range(len(sources)):
        source, target = table[sources[k]], sums[targets[k]]
        for n in range(len(target)):
            target[n] += source[n]
