"""The outcome column as classes."""

import re

import numpy as np

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.tables.numbers import is_missing
from RadiomicsAssistLib.tables.reading import Table

MAX_CLASSES = 30
# Of two classes, the other one is then the positive.
NEGATIVE = re.compile(r"(0|-1|n|no|false|neg|negative|benign|normal|control|healthy|absent|low|alive|none|non?[ _-].*)")


def canonical(text: str) -> str:
    """1, 1.0 and 1,0 are one value, and so are Yes and yes."""
    return re.sub(r"^(-?\d+)[.,]0*$", r"\1", " ".join(text.casefold().split()))


def distinct_values(cells: list[str]) -> list[str]:
    """In natural order, each as it is first spelt."""
    spellings = {canonical(cell): cell for cell in reversed(cells)}
    in_order = sorted(spellings, key=lambda key: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key))
    return [key if re.fullmatch(r"-?\d+", key) else spellings[key] for key in in_order]


def read_outcomes(table: Table, column: str, names: dict[str, str], positive: str | None) -> tuple[list[str], Array]:
    """The classes' names, and each row's class. `names` maps values to names, in order."""
    title, cells = table.titles[column], table.cells(column)
    given = {canonical(value): name for value, name in names.items()}
    missing = [
        line
        for (line, _), cell in zip(table.rows, cells, strict=True)
        if is_missing(cell) and canonical(cell) not in given
    ]
    if missing:
        raise Refusal(
            f"The outcome {title} is missing on line {listed(missing)} of {table.path}. Fill it in or delete those."
        )
    found = distinct_values(cells)
    if len(found) < 2:
        raise Refusal(f"The outcome {title} has only one class, '{found[0]}'. A model needs cases of at least two.")
    if len(found) > MAX_CLASSES:
        raise Refusal(
            f"The outcome {title} has {len(found)} values, more than {MAX_CLASSES} classes. Group them first."
        )
    if given and (unknown := [value for value in found if canonical(value) not in given]):
        raise Refusal(f"The outcome {title} has the value {listed(unknown)}, which the protocol's classes lack.")
    given = given or {canonical(value): value for value in found}
    classes = list(dict.fromkeys(given.values()))
    if positive is not None:
        chosen = next((name for value, name in given.items() if canonical(positive) in (value, canonical(name))), None)
        if chosen is None or len(classes) > 2:
            raise Refusal(f"--positive must be one of two classes, and the classes are {listed(classes)}.")
        classes.sort(key=lambda name: name == chosen)
    elif not names and len(classes) == 2:
        classes.sort(key=lambda name: not NEGATIVE.fullmatch(canonical(name)))
    return classes, np.array([classes.index(given[canonical(cell)]) for cell in cells])
