"""The figures of a reader study, as `study analyze --json` prints them and the report shows them."""

from collections import Counter

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.reports.json_values import json_safe
from RadiomicsAssistLib.reports.study.analysis import across_readers, behaviour, single_readers
from RadiomicsAssistLib.reports.study.analysis.agreement import agreement
from RadiomicsAssistLib.reports.study.analysis.caveats import caveats, read_counts
from RadiomicsAssistLib.reports.study.analysis.grid import Grid, Summary, grid_of
from RadiomicsAssistLib.stats.performance import JACKKNIFE
from RadiomicsAssistLib.study.readings import Readings


def summarize_study(readings: Readings, *, covariance: str = JACKKNIFE, margin: float | None = None) -> Summary:
    """Plain JSON values, with None for what is undefined or infinite. `margin` takes the place of the study's own."""
    return json_safe(analyze(readings, grid_of(readings, covariance), margin))  # type: ignore[no-any-return]


def analyze(readings: Readings, grid: Grid, margin: float | None) -> Summary:
    """The summary while it still has NaN."""
    margin = readings.margin if margin is None else margin
    if margin is not None and not 0 < margin < 1:
        raise Refusal(f"The margin is {margin:g}. Give it as a fraction between 0 and 1, such as 0.05.")
    tables = {measure: grid.answers.performance(measure, grid.covariance) for measure in grid.measures}
    comparisons = {measure: across_readers.across_modalities(grid, table, margin) for measure, table in tables.items()}
    main = comparisons["auc"][kind := comparisons["auc"]["readers_taken_as"]]
    class_counts = Counter(readings.truth[case] for case in grid.cases)
    summary = {
        "title": readings.title,
        "simulated": readings.simulated,
        "mrmc": {
            "auc": {modality: mean["estimate"] for modality, mean in main["means"].items()},
            **{key: main[key] for key in ("f", "df1", "df2", "p")},
            "readers_taken_as": kind,
        },
        "covariance": grid.covariance,
        "margin": margin,
        "target": readings.target,
        "cases": {name: class_counts[name] for name in readings.classes},
        "modalities": grid.modalities,
        "readers": grid.readers,
        "deviations": [*readings.deviations, *_margin_deviation(readings.margin, margin)],
        "reads": read_counts(readings, grid),
        "comparisons": comparisons,
        "per_reader": single_readers.per_reader(grid),
        "paired_tests": single_readers.paired_tests(grid),
        "model": grid.model and single_readers.measures_of(grid.model),
        "model_against_readers": across_readers.model_against_readers(grid, margin),
        "senior_against_junior": across_readers.senior_against_junior(grid, tables, readings.seniority),
        "agreement": agreement(grid),
        "time": behaviour.reading_time(grid),
        "automation_bias": behaviour.automation_bias(grid),
    }
    return summary | {"warnings": caveats(readings, grid, summary)}


def _margin_deviation(planned: float | None, used: float | None) -> list[str]:
    if used == planned:
        return []
    before = "none is on record from before reading" if planned is None else f"the protocol's is {planned:g}"
    return [f"The margin of non-inferiority, {used:g}, was given at analysis; {before}."]
