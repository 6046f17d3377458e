"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Indexing with an unsigned integer spares numba's test for negative indices, which blocks vectorisation.
unsigned = numba.uintp


def _compiler(**options: Any) -> Callable[[F], F]:
    """Kernels are compiled once and kept on disk. They release the GIL, so that threads run side by side."""
    return lambda function: cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))


def kernel(function: F) -> F:
    return _compiler()(function)


def summing_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, and so vectorised."""
    return _compiler(fastmath={"reassoc", "nsz", "contract"})(function)


def inline_kernel(function: F) -> F:
    """A kernel that is pasted into its callers, for the few that run too often to afford a call."""
    return _compiler(forceinline=True)(function)
