"""Refusing work that would not fit in memory, before it starts."""

from RadiomicsAssistLib.errors import Refusal

_ALWAYS_FITS = 2**28
_REMEDY = "Resample to a coarser spacing, use a smaller ROI, or ask for less."
OUT_OF_MEMORY = f"The computation ran out of memory. {_REMEDY}"


def require_memory(size: float, purpose: str) -> None:
    if size > _ALWAYS_FITS:
        import psutil

        if size > (free := psutil.virtual_memory().available):
            raise Refusal(
                f"{purpose} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {_REMEDY}"
            )
