"""Refusing work that would not fit in memory, before it starts."""

from RadiomicsAssistLib.errors import MEMORY_REMEDY, Refusal

_ALWAYS_FITS = 2**28


def require_memory(size: float, purpose: str, remedy: str = MEMORY_REMEDY) -> None:
    if size > _ALWAYS_FITS:
        import psutil

        if size > (free := psutil.virtual_memory().available):
            raise Refusal(
                f"{purpose} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {remedy}"
            )
