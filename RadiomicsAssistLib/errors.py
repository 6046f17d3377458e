"""The one error that is shown to users as it stands."""

from collections.abc import Iterable

MEMORY_REMEDY = "Resample to a coarser spacing, use a smaller ROI, or ask for less."


class Refusal(ValueError):
    """Input that cannot give a trustworthy result. The message names the cause and the remedy."""


def message_for(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"The computation ran out of memory. {MEMORY_REMEDY}"
    return str(error) if isinstance(error, Refusal) else f"It failed unexpectedly ({type(error).__name__}: {error})."


def listed(items: Iterable[object], most: int = 30) -> str:
    """For a message that names what there is."""
    names = list(map(str, items))
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
