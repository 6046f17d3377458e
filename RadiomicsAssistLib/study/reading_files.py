"""Reads to and from a long table, which has a row for each reader, modality and case."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.study.reading_classes import chosen, classes_of, target_of
from RadiomicsAssistLib.study.reading_columns import COLUMNS, IDS, choices, numbers, one_for_each, read_columns
from RadiomicsAssistLib.study.readings import UNAIDED, ModelCall, Read, Readings
from RadiomicsAssistLib.tables.numbers import is_missing
from RadiomicsAssistLib.tables.reading import Table, column_key
from RadiomicsAssistLib.tables.writing import Row, write_csv
from RadiomicsAssistLib.training.outcomes import canonical

_STATUSES: dict[str, Literal["read", "unreadable", "missing"]]
_STATUSES = {"read": "read", "unreadable": "unreadable", "missing": "missing"}
_GROUPS: dict[str, Literal["junior", "senior"]] = {"junior": "junior", "senior": "senior"}
_ANSWERS = dict.fromkeys(["yes", "y", "true", "1"], True) | dict.fromkeys(["no", "n", "false", "0"], False)


class _Settings(BaseModel):
    """What a study knows beyond its rows. One cell of reads.csv holds it, as JSON."""

    title: str
    classes: list[str] = []
    modalities: list[str] = []
    margin: float | None = None
    methods: list[str] = []
    deviations: list[str] = []


def load_readings(path: Path, target: str | None = None, reference: str | None = None) -> Readings:
    """`reference` is the modality that the others are compared with."""
    if path.is_dir():
        from RadiomicsAssistLib.study.collected import readings_of

        if target is not None:
            raise Refusal("A study's target was fixed when it was set up. Leave --target out.")
        readings = readings_of(path)
    else:
        readings = read_readings(path, target)
    if reference is None:
        return readings
    first = chosen(reference, readings.modalities, "reference")
    return replace(readings, modalities=sorted(readings.modalities, key=lambda name: name != first))


def read_readings(path: Path, target: str | None = None) -> Readings:
    """From CSV, xlsx or iMRMC's format. `target` is the class that a high rating stands for."""
    table = read_columns(Path(path))
    settings = _settings(table)
    classes = {name: name for name in settings.classes or classes_of(table)}
    truth = one_for_each(table, "case", "truth", choices(table, "truth", classes))
    if unknown := [case for case in dict.fromkeys(table.cells("case")) if case not in truth]:
        raise Refusal(f"{path} gives no truth for case {listed(unknown, 8)}. Add it, or delete those reads.")
    groups = [_GROUPS.get(cell.casefold()) for cell in table.cells("experience")]
    if odd := sorted({c for c in table.cells("experience") if c.casefold() not in _GROUPS and not is_missing(c)}):
        settings.methods.append(f"Experience given as {listed(odd, 5)} was not taken as junior or senior.")
    # Otherwise the table's first is the reference.
    found = sorted(dict.fromkeys(table.cells("modality")), key=lambda name: canonical(name) != UNAIDED)
    if all(name.isdecimal() for name in found):
        found.sort(key=int)
    return Readings(
        title=settings.title,
        classes=list(classes),
        target=target_of(table, list(classes), target),
        truth=truth,
        modalities=list(dict.fromkeys([*settings.modalities, *found])),
        reads=_reads(table, classes),
        seniority=one_for_each(table, "reader", "experience", groups),
        model=_model(table, classes),
        margin=settings.margin,
        methods=settings.methods,
        deviations=settings.deviations,
        simulated=" ".join(
            c for c in dict.fromkeys(table.cells("simulated")) if c and _ANSWERS.get(canonical(c), True)
        ),
    )


def _settings(table: Table) -> _Settings:
    if len(cells := set(table.cells("study_settings")) - {""}) > 1:
        raise Refusal(f"{table.path} holds the settings of several studies. Keep one cell of study_settings.")
    try:
        return _Settings.model_validate_json(cells.pop()) if cells else _Settings(title="Reader study")
    except ValidationError:
        raise Refusal(f"The column study_settings of {table.path} is damaged. Delete it, or export again.") from None


def _reads(table: Table, classes: dict[str, str]) -> list[Read]:
    ratings, diagnoses = numbers(table, "rating"), choices(table, "diagnosis", classes)
    seconds, rounds = numbers(table, "seconds", least=0), table.cells("round")
    statuses, interrupted = choices(table, "status", _STATUSES), choices(table, "interrupted", _ANSWERS)
    further = {column: table.titles[column] for column in table.columns if column not in COLUMNS}
    reads: list[Read] = []
    lines: dict[tuple[str, ...], int] = {}
    for index, (line, row) in enumerate(table.rows):
        reader, modality, case = key = tuple(row[name] for name in IDS)
        if lines.setdefault(key, line) != line:
            raise Refusal(
                f"Lines {lines[key]} and {line} of {table.path} are both reader {reader}'s read of case {case} in "
                f"modality {modality}. Delete one, or give repeated reads a modality of their own."
            )
        answered = ratings[index] is not None or diagnoses[index] is not None
        status = statuses[index] or "read"
        if answered and status != "read":
            raise Refusal(
                f"Line {line} of {table.path} is {status} but has an answer. Delete the status or the answer."
            )
        reads.append(
            Read(
                reader,
                modality,
                case,
                status="missing" if status == "read" and not answered else status,
                rating=ratings[index],
                diagnosis=diagnoses[index],
                seconds=seconds[index],
                interrupted=bool(interrupted[index]),
                round=int(rounds[index]) if rounds[index].isdecimal() else None,
                details={title: row[column] for column, title in further.items() if row[column]},
            )
        )
    return reads


def _model(table: Table, classes: dict[str, str]) -> dict[str, ModelCall]:
    probabilities = one_for_each(table, "case", "model_probability", numbers(table, "model_probability", least=0))
    diagnoses = one_for_each(table, "case", "model_diagnosis", choices(table, "model_diagnosis", classes))
    if halves := sorted(probabilities.keys() ^ diagnoses.keys()):
        raise Refusal(
            f"In {table.path}, case {listed(halves, 8)} has only one of model_probability and model_diagnosis. "
            "Give both or neither."
        )
    return {case: ModelCall(probability, diagnoses[case]) for case, probability in probabilities.items()}


def write_readings(readings: Readings, path: Path) -> None:
    """As CSV that `read_readings` takes back."""
    rows = [_row(readings, read) for read in readings.reads]
    settings = _Settings.model_validate(readings, from_attributes=True)
    rows[0]["study_settings"] = settings.model_dump_json()
    write_csv(path, rows)


def _row(readings: Readings, read: Read) -> Row:
    call = readings.model.get(read.case)
    cells = {
        **{name: getattr(read, name) for name in IDS},
        "truth": readings.truth[read.case],
        **{name: getattr(read, name) for name in ("rating", "diagnosis", "status", "seconds", "round")},
        "interrupted": "yes" if read.interrupted else "no",
        "experience": readings.seniority.get(read.reader),
        "model_probability": call and call.probability,
        "model_diagnosis": call and call.diagnosis,
        "target": readings.target,
        "simulated": readings.simulated,
        # A question may have the name of one of these columns.
        **{"detail " * (column_key(name) in COLUMNS) + name: value for name, value in read.details.items()},
    }
    return {name: "" if cell is None else cell for name, cell in cells.items()}
