"""The classes of a table of reads, its target condition, and diagnoses for a table that has only ratings."""

from dataclasses import replace

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.study.readings import Readings
from RadiomicsAssistLib.tables.numbers import is_missing
from RadiomicsAssistLib.tables.reading import Table
from RadiomicsAssistLib.training.outcomes import MAX_CLASSES, NEGATIVE, canonical, distinct_values


def classes_of(table: Table) -> list[str]:
    classes = distinct_values([cell for cell in dict.fromkeys(table.cells("truth")) if not is_missing(cell)])
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise Refusal(
            f"The truth in {table.path} has {len(classes)} different value(s): {listed(classes, 8)}. "
            f"It must give each case's class, such as 0 and 1, with 2 to {MAX_CLASSES} classes."
        )
    return classes


def target_of(table: Table, classes: list[str], asked: str | None) -> str:
    """As asked, as the column `target` says, or the other of two classes if one plainly means absence."""
    named = [asked] if asked else distinct_values([cell for cell in set(table.cells("target")) if cell])
    if named:
        return chosen(" and ".join(named), classes, "target")
    present = [name for name in classes if not NEGATIVE.fullmatch(canonical(name))]
    if len(classes) > 2 or len(present) != 1:
        raise Refusal(
            f"The truth in {table.path} has the classes {listed(classes)}, and it is unclear which one a high rating "
            "stands for. Name it with --target, or in a column target."
        )
    return present[0]


def chosen(asked: str, names: list[str], what: str) -> str:
    if not (matches := [name for name in names if canonical(name) == canonical(asked)]):
        raise Refusal(f"The {what} is given as '{asked}'. It must be one of {listed(names)}.")
    return asked if asked in matches else matches[0]


def with_threshold(readings: Readings, threshold: float) -> Readings:
    """Takes a rating of `threshold` or more as a diagnosis of the target."""
    if len(readings.classes) > 2 or any(read.diagnosis is not None for read in readings.reads):
        raise Refusal("A threshold is for ratings of two classes without diagnoses. Leave out --threshold.")
    ratings = [read.rating for read in readings.reads if read.rating is not None]
    if ratings and not min(ratings) < threshold <= max(ratings):
        raise Refusal(
            f"A threshold of {threshold:g} gives every read the same diagnosis, as the ratings run from "
            f"{min(ratings):g} to {max(ratings):g}. Choose one between them."
        )
    other = next(name for name in readings.classes if name != readings.target)
    reads = [
        read if read.rating is None else replace(read, diagnosis=readings.target if read.rating >= threshold else other)
        for read in readings.reads
    ]
    sentence = f"A rating of {threshold:g} or more was taken as a diagnosis of '{readings.target}'."
    return replace(readings, reads=reads, methods=[*readings.methods, sentence])
