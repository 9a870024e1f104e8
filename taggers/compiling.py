"""The one way in which inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": False}


def compiled(function: _Function) -> _Function:
    """Compile on first use, and keep the machine code on disk.

    Reference counting is off, since it costs more than the arithmetic in these small functions.
    They therefore cannot allocate: callers pass scratch space. Indices are not checked. numba
    notices edits only to a function's own file: after editing one that another file calls, delete
    that file's `__pycache__`.
    """
    jit: Any = numba.njit
    return cast(_Function, jit(fastmath={"contract"}, forceinline=True, **_OPTIONS)(function))


def vectorised(function: _Function) -> _Function:
    """Compiled for finite numbers only, and with leave to add up a sum in any order."""
    jit: Any = numba.njit
    return cast(_Function, jit(fastmath=True, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """Paste into compiled callers. Unlike a compiled function, this one may return a slice."""
    jit: Any = numba.njit
    return cast(_Function, jit(inline="always")(function))
