"""Numbers with a decimal point or a decimal comma. Standard library only."""

import math
import re
from collections.abc import Iterable

from RadiomicsAssistLib.errors import Refusal

# Either a fraction or thousands, as in 1,234 and 12.500.
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_PLAIN = re.compile(r"[+-]?(?:\d+|(?=[.,]\d))(?:([.,])\d*)?(?:[eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'\u2019\s])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")


def is_missing(text: str) -> bool:
    """As R, pandas, Excel and people write it."""
    return text.casefold() in ("", "na", "n/a", "n.a.", "nan", "#n/a", "null", "-", "?", ".")


def looks_like_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def parse_number(text: str, subject: str, decimal_mark: str | None) -> float:
    """`decimal_mark` is the one that the text's source is known to use. It settles only what is ambiguous."""
    number = text.strip().replace("\N{MINUS SIGN}", "-")
    if ambiguous := _AMBIGUOUS.fullmatch(number):
        # With a decimal point, 1,234 is as likely a slip for 1.234 as it is a thousand.
        if ambiguous[1] != decimal_mark:
            raise Refusal(
                f"{subject} is '{text}', which could mean {re.sub('[.,]', '', number)} or {number.replace(',', '.')}. "
                "Write it without a thousands separator, or with one more decimal."
            )
    elif not _PLAIN.fullmatch(number):
        if not (grouped := _GROUPED.fullmatch(number)):
            raise Refusal(f"{subject} is '{text}', which is not a number. Correct it.")
        number = number.replace(grouped[1], "")
    if not math.isfinite(value := float(number.replace(",", "."))):
        raise Refusal(f"{subject} is '{text}', which is too large. Correct it.")
    return value


def decimal_mark_of(cells: Iterable[str]) -> str | None:
    """The mark of the cells that leave no doubt, if they agree."""
    marks = {plain[1] for cell in cells if (plain := _PLAIN.fullmatch(cell)) and not _AMBIGUOUS.fullmatch(cell)} - {
        None
    }
    return marks.pop() if len(marks) == 1 else None
