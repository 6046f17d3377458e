"""The baseline tables: clinical variables by outcome within each cohort, and across the cohorts."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.blocks import DASH, Blocks, Cells, PValue, Quantity, Table, shown
from RadiomicsAssistLib.reports.cohort.results import TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures
from RadiomicsAssistLib.reports.cohort.variables import MOST_LEVELS, is_known, level_name, levels_of
from RadiomicsAssistLib.stats.baseline import Comparison, compare_counts, compare_numbers


def characteristics(result: TrainingResult, summary: Measures) -> Blocks:
    cohorts = result.cohorts
    labels = list(dict.fromkeys(label for cohort in cohorts.values() for label in cohort.clinical))
    if not labels:
        yield "Left out: there are no clinical variables."
        return
    yield (
        "Numbers are mean ± SD where every group passes the Shapiro-Wilk test, and otherwise median [quartiles]. "
        "Categories are n (% of those known). The tests take cases to be independent, and are not adjusted for their "
        "number."
    )
    for place, (name, cohort) in enumerate(cohorts.items(), start=1):
        groups = {label: cohort.outcomes == index for index, label in enumerate(result.classes)}
        rows = [
            row
            for label, values in cohort.clinical.items()
            for row in _rows(label, _split(values, groups), result.seed)
        ]
        if rows:
            yield Table(f"baseline-{place}", f"Cohort “{name}”, by outcome.", rows)
    if len(cohorts) > 1:
        outcomes = {name: np.array(result.classes, dtype=object)[own.outcomes] for name, own in cohorts.items()}
        rows = _rows(result.outcome, outcomes, result.seed)
        for label in labels:
            values = {
                name: own.clinical.get(label, np.full(len(own.case_ids), np.nan)) for name, own in cohorts.items()
            }
            rows += _rows(label, values, result.seed)
        yield Table("baseline-cohorts", "Across the cohorts.", rows)


def _split(values: Array, groups: dict[str, Array]) -> dict[str, Array]:
    return {name: values[kept] for name, kept in groups.items() if kept.any()}


def _rows(label: str, groups: dict[str, Array], seed: int) -> list[Cells]:
    columns = [f"{name} (n\xa0=\xa0{len(values)})" for name, values in groups.items()]
    known = [values[is_known(values)] for values in groups.values()]
    if any(values.dtype.kind in "OU" and len(values) for values in known):
        known = [np.array([level_name(value) for value in values], dtype=object) for values in known]
    levels = levels_of(np.concatenate([values for values in known if len(values)] or [np.empty(0)]))
    lines: list[tuple[str, list[str]]]
    if levels is None:
        comparison = compare_numbers(known)
        lines = [(label, [_centre_and_spread(values, comparison.normal) for values in known])]
    elif not 0 < len(levels) <= MOST_LEVELS:
        comparison, lines = Comparison(), [(f"{label} ({len(levels)} distinct values)", [DASH] * len(known))]
    else:
        counts = np.array([[np.sum(values == level) if len(values) else 0 for values in known] for level in levels])
        comparison = compare_counts(counts, seed)
        lines = [
            (f"{label}: {level_name(level)}", [_share(count, len(own)) for count, own in zip(row, known, strict=True)])
            for level, row in zip(levels, counts, strict=True)
        ]
    missing = [len(values) - len(own) for values, own in zip(groups.values(), known, strict=True)]
    if any(missing):
        lines.append((f"{label} (missing)", list(map(str, missing))))
    rows: list[Cells] = [{"Variable": name, **dict(zip(columns, cells, strict=True))} for name, cells in lines]
    rows[0] |= {"p": PValue(comparison.p), "Test": comparison.test or DASH}
    return rows


def _share(count: int, total: int) -> str:
    return f"{count} ({count / total:.1%})" if total else DASH


def _centre_and_spread(values: Array, normal: bool) -> str:
    if not len(values):
        return DASH
    if normal:
        return f"{shown(Quantity(values.mean()))} ± {shown(Quantity(values.std(ddof=1)))}"
    median, low, high = (shown(Quantity(value)) for value in np.quantile(values, [0.5, 0.25, 0.75]))
    return f"{median} [{low}; {high}]"
