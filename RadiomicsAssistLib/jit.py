"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Indexing with an unsigned integer spares numba's test for negative indices, which blocks vectorisation.
unsigned = numba.uintp


def _compiled(function: F, **options: Any) -> F:
    """Kernels are compiled once and kept on disk. They release the GIL, so that threads run side by side."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))


def kernel(function: F) -> F:
    return _compiled(function)


def summing_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, and so vectorised."""
    return _compiled(function, fastmath={"reassoc", "nsz", "contract"})


def inline_kernel(function: F) -> F:
    """A kernel that is pasted into its callers, for the few that run too often to afford a call."""
    return _compiled(function, forceinline=True)
