"""What a table leaves to choose from, for the panel's forms."""

from pathlib import Path
from typing import Any

from RadiomicsAssistLib.cohorts.case_list import located
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.study.enrolment import has_masks, suggested_classes
from RadiomicsAssistLib.tables.numbers import looks_like_number
from RadiomicsAssistLib.tables.reading import ID_COLUMNS, Table, read_table
from RadiomicsAssistLib.training.outcomes import MAX_CLASSES, distinct_values


def for_training(path: Path) -> dict[str, Any]:
    """The columns that could be an outcome, a cohort or a centre, with their values; and whether it lists images."""
    table = read_table(path, None)
    has_images = any("mask" in column for column in table.columns) or bool(_path_columns(table))
    return {"values": _class_columns(table), "has_images": has_images}


def for_study(path: Path, model: str) -> dict[str, Any]:
    table, classes = read_table(path, ID_COLUMNS), load_model(model).manifest.classes
    paths = [column for column in _path_columns(table) if column not in ID_COLUMNS]
    return {
        "classes": classes,
        # Each column that could be the truth, with what its values seem to mean.
        "truths": {
            title: dict.fromkeys(values, "") | suggested_classes(title, values, classes)
            for title, values in _class_columns(table).items()
            if table.column(title) not in (*paths, *ID_COLUMNS)
        },
        "columns": [table.titles[column] for column in table.columns if column not in (*paths, *ID_COLUMNS)],
        "images": [table.titles[column] for column in paths if "mask" not in column],
        "has_masks": has_masks(table),
    }


def _class_columns(table: Table) -> dict[str, list[str]]:
    few = (column for column in table.columns if 1 < len(set(table.cells(column))) <= 2 * MAX_CLASSES)
    values = {table.titles[column]: distinct_values(list(filter(None, table.cells(column)))) for column in few}
    return {name: found for name, found in values.items() if len(found) <= MAX_CLASSES}


def _path_columns(table: Table) -> list[str]:
    return [
        column
        for column in table.columns[:50]
        for cell in table.cells(column)[:1]
        if cell and not looks_like_number(cell) and located(table.path.parent, cell).exists()
    ]
