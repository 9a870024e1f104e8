"""The one way in which inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Compile on first use, and keep the machine code on disk.

    Reference counting is off, since it costs more than the arithmetic in these small functions.
    They therefore cannot allocate: callers pass scratch space. Indices are not checked. numba
    notices edits only to a function's own file, so functions that call each other share a file.
    """
    jit: Any = numba.njit
    options = {"nogil": True, "error_model": "numpy", "forceinline": True, "_nrt": False}
    return cast(_Function, jit(cache=True, **options)(function))


def inlined(function: _Function) -> _Function:
    """Paste into compiled callers. Unlike a compiled function, this one may return a slice."""
    jit: Any = numba.njit
    return cast(_Function, jit(inline="always")(function))
