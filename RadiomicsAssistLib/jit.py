"""How kernels are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])

# Indexing with an unsigned integer spares numba's test for negative indices, which blocks vectorisation.
unsigned = numba.uintp


def _digest_of_kernels() -> str:
    here = Path(__file__).parent
    sources = (path.read_bytes() for folder in ("features", "images") for path in sorted((here / folder).rglob("*.py")))
    return f"{zlib.crc32(b''.join(source for source in sources if b'.jit import' in source)):08x}"


_DIGEST = _digest_of_kernels()


class _QuickCache(FunctionCache):
    """numba readies its whole compiler before it loads a kernel, for half a second. Loading needs only its runtime."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except (AttributeError, OSError, TypeError):
            # These are numba's internals, which another release may change.
            return super().load_overload(signature, context)


def _compiled(function: F, **options: Any) -> F:
    """Kernels are compiled once and kept on disk. They release the GIL, so that threads run side by side."""
    # numba checks only a kernel's own file, and after an update would keep running old code that it calls in others.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    compiled._cache = _QuickCache(function)
    return cast(F, compiled)


def kernel(function: F) -> F:
    return _compiled(function)


def fusing_kernel(function: F) -> F:
    """A kernel that may fuse a multiplication with an addition. Only Python may call it.

    A kernel that another calls is optimised twice, and which copy runs depends on whether it came from the disk. Any
    freedom in its rounding would so make a first run differ from later ones.
    """
    return _compiled(function, fastmath={"contract"})


def inline_kernel(function: F) -> F:
    """A kernel that is pasted into its callers, for the few that run too often to afford a call."""
    return _compiled(function, forceinline=True)
