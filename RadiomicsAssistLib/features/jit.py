"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Indexing with an unsigned integer spares numba's test for negative indices, which blocks vectorisation.
unsigned = numba.uintp


def kernel(function: F) -> F:
    """Compiled once and kept on disk. The GIL is released, so that a busy worker still sees its pipe close."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def summing_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, and so vectorised."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz"})(function))
