"""Which column of a case list, or which command-line argument, belongs to which input."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from RadiomicsAssistLib.cases.case import CaseFiles, ImageFiles
from RadiomicsAssistLib.cases.intake import IMAGE, Intake
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.tables.reading import column_key


def columns_for(intake: Intake, name: str, kind: str) -> list[str]:
    """The columns that may hold an input's `image`, `mask`, `roi`, `series` or `unit`, the most particular first."""
    key, is_first = column_key(name), name == next(iter(intake.inputs))
    columns = [] if key == IMAGE else [f"{key}_{kind}", f"{kind}_{key}", *([key] if kind == "image" else [])]
    if kind == "unit":
        # A bare unit is meant for the input that has to be told it: a PET, whatever its place.
        needy = [other for other, wanted in intake.inputs.items() if wanted.unit == "SUV"]
        return columns + [kind] * (name in needy if needy else is_first)
    return columns + [kind] * (is_first and kind in ("image", "series"))


def case_files(
    intake: Intake,
    cells: Mapping[str, str],
    clinical: dict[str, tuple[str, str | None]],
    locate: Callable[[str], Path],
    *,
    register: bool,
) -> CaseFiles:
    """`cells` are under their `column_key`. An empty one is as good as none."""

    def text(name: str, kind: str) -> str | None:
        return next(filter(None, map(cells.get, columns_for(intake, name, kind))), None)

    def path(cell: str | None) -> Path | None:
        return locate(cell) if cell else None

    inputs = {
        name: ImageFiles(
            path(text(name, "image")),
            text(name, "series"),
            text(name, "unit"),
            path(text(name, "mask")),
            text(name, "roi"),
        )
        for name in intake.inputs
    }
    return CaseFiles(inputs, path(cells.get("mask")) if inputs else None, cells.get("roi") or None, clinical, register)


def cells_from_arguments(intake: Intake, arguments: Mapping[str, list[str]]) -> dict[str, str]:
    """Arguments such as `--image T1=a.nrrd`, as the cells of a case list's row."""
    cells: dict[str, str] = {}
    keys = set(map(column_key, intake.inputs))
    for kind, values in arguments.items():
        for text in values:
            prefix, equals, value = text.partition("=")
            key = column_key(prefix)
            # A path or a segment's name may hold an equals sign too.
            if not equals or key not in keys:
                if equals and len(keys) > 1 and prefix.isidentifier() and not os.path.lexists(text):
                    raise Refusal(f"There is no input '{prefix}'. The inputs are {listed(intake.inputs)}.")
                key, value = IMAGE, text
            column = kind if key == IMAGE else f"{key}_{kind}"
            if column in cells and kind != "roi":
                raise Refusal(f"--{kind} is given twice. With several inputs, write --{kind} INPUT=... for each.")
            cells[column] = f"{cells[column]}+{value}" if column in cells else value
    return cells


def clinical_from_arguments(intake: Intake, pairs: list[str]) -> dict[str, tuple[str, str | None]]:
    names, values = {column_key(name): name for name in intake.clinical}, {}
    for pair in pairs:
        field, equals, value = pair.partition("=")
        if not equals or column_key(field) not in names:
            fields = listed(intake.clinical) or "none"
            raise Refusal(f"'{pair}' sets no clinical field. Write FIELD=VALUE; the fields are: {fields}.")
        values[field if field in intake.clinical else names[column_key(field)]] = value, "."
    return dict(values)
