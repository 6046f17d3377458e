"""Columns of text as predictors."""

from dataclasses import dataclass, replace

import numpy as np

from RadiomicsAssistLib.cases.clinical import ClinicalField
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.tables.numbers import is_missing, looks_like_number
from RadiomicsAssistLib.tables.reading import Table
from RadiomicsAssistLib.training.outcomes import distinct_values

_MOST_CHOICES = 20


@dataclass(frozen=True)
class Variable:
    name: str
    field: ClinicalField
    values: Array  # NaN where missing; a choice is its place.


def read_variable(
    table: Table, column: str, declared: ClinicalField | None, is_training: Array, mark: str | None, findings: list[str]
) -> Variable | None:
    """None for text that is no set of choices. The choices, too, are those of the training cases alone."""
    name, cells = table.titles[column], table.cells(column)
    if declared is None and mark == "." and (values := _plain_numbers(cells)) is not None:
        return Variable(name, ClinicalField(), values)
    field = declared or ClinicalField()
    known = [cell for cell, trains in zip(cells, is_training, strict=True) if trains and not is_missing(cell)]
    is_number = field.unit or field.minimum is not None or field.maximum is not None
    if not field.choices and not is_number and 2 * sum(map(looks_like_number, known)) < len(known):
        choices = distinct_values(known)
        if len(choices) > min(_MOST_CHOICES, len(known) // 2):
            findings.append(
                f"The column {name} was left out: its {len(choices)} different texts are IDs, dates or notes."
            )
            return None
        field = replace(field, choices=choices)
    values, lenient = np.full(len(cells), np.nan), replace(field, optional=True)
    for place, ((line, _), cell) in enumerate(zip(table.rows, cells, strict=True)):
        try:
            values[place] = lenient.parse(name, cell, mark)
        except Refusal as refusal:
            if is_training[place] or not field.choices:
                remedy = (
                    "" if field.choices else " If the column holds choices, list them under 'clinical' in the protocol."
                )
                raise Refusal(f"Line {line} of {table.path}: {refusal}{remedy}") from None
            findings.append(f"No training case has {name} '{cell}', so it counts as missing on line {line}.")
    if (np.abs(values) > np.finfo(np.float32).max).any():
        raise Refusal(f"The column {name} of {table.path} has values beyond 3e38. Scale it down, or --ignore it.")
    return Variable(name, replace(field, optional=field.optional or bool(np.isnan(values[is_training]).any())), values)


def _plain_numbers(cells: list[str]) -> Array | None:
    """The quick way through a table of thousands of features."""
    try:
        values = np.array(cells, float)
    except ValueError:
        return None
    return values if (np.abs(values) < np.finfo(np.float32).max).all() and "_" not in "".join(cells) else None
