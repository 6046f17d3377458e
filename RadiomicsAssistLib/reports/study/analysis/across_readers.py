"""Modalities against each other, the model against the readers, and seniors against juniors."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from RadiomicsAssistLib.reports.study.analysis.estimates import (
    FIXED,
    RANDOM,
    SHARE,
    difference,
    level,
    readers_taken_as,
)
from RadiomicsAssistLib.reports.study.analysis.grid import Grid, Summary
from RadiomicsAssistLib.stats import mrmc
from RadiomicsAssistLib.stats.performance import Performance


def across_modalities(
    grid: Grid, table: Performance, margin: float | None = None, bounds: tuple[float, float] = SHARE
) -> Summary:
    """Of the readers who have a value in every modality. If there are none, each modality stands by itself."""
    known, complete = ~np.isnan(table.values), table.defined
    included = known.all(axis=0) if known.all(axis=0).any() else known.any(axis=0)
    comparable = len(grid.modalities) > 1 and complete.values.size > 0
    groups = {name: (complete if comparable else table)[index].defined for index, name in enumerate(grid.modalities)}

    def analysis(random_readers: bool) -> Summary:
        means = {name: level(mrmc.reader_mean(own, random_readers), bounds) for name, own in groups.items()}
        if not comparable:
            return {"means": means, "differences": []} | dict.fromkeys(["f", "df1", "df2", "p"], np.nan)
        test = mrmc.compare_modalities(complete, random_readers)
        differences = [
            {"modality": grid.modalities[later], "against": grid.modalities[earlier], **difference(found, margin)}
            for (later, earlier), found in test.differences.items()
        ]
        return {"means": means, "differences": differences, "f": test.f, "df1": test.df1, "df2": test.df2, "p": test.p}

    return {
        "readers_taken_as": readers_taken_as(max(len(own.values) for own in groups.values())),
        "readers": int(included.sum()),
        "left_out": [grid.readers[index] for index in np.flatnonzero(~included)],
        RANDOM: analysis(random_readers=True),
        FIXED: analysis(random_readers=False),
        "components": asdict(mrmc.components(complete)) if comparable else None,
    }


def model_against_readers(grid: Grid, margin: float | None) -> list[Summary]:
    """The model minus the readers' mean. It is set against each reader on that reader's own cases."""
    if grid.model is None:
        return []
    rows = []
    for measure in grid.measures:
        of_readers = grid.answers.shared_with(grid.model).performance(measure, grid.covariance)
        of_model = grid.model.shared_with(grid.answers).performance(measure, grid.covariance)
        for index, modality in enumerate(grid.modalities):
            if count := len((leads := (of_model - of_readers)[index].defined).values):
                kind = readers_taken_as(count)
                row = {"measure": measure, "modality": modality, "readers": count, "readers_taken_as": kind}
                row |= {"model": np.nanmean(of_model.values[index]), "mean": np.nanmean(of_readers.values[index])}
                rows.append(row | difference(mrmc.reader_mean(leads, kind == RANDOM), margin))
    return rows


def senior_against_junior(grid: Grid, tables: dict[str, Performance], seniority: Mapping[str, str]) -> list[Summary]:
    """In each modality, and then in each one's gain over the first, for which `against` names that."""
    groups, rows = np.array([seniority.get(reader, "") for reader in grid.readers]), []
    for measure, table in tables.items():
        subjects: list[tuple[str, str | None, Performance]]
        subjects = [(name, None, table[index]) for index, name in enumerate(grid.modalities)]
        subjects += [(name, grid.modalities[0], own - table[0]) for name, _, own in subjects[1:]]
        for modality, against, values in subjects:
            seniors, juniors = values[groups == "senior"].defined, values[groups == "junior"].defined
            if fewest := min(len(seniors.values), len(juniors.values)):
                kind = readers_taken_as(fewest)
                row: Summary = {"measure": measure, "modality": modality, "against": against, "readers_taken_as": kind}
                row |= {"seniors": len(seniors.values), "senior": seniors.values.mean()}
                row |= {"juniors": len(juniors.values), "junior": juniors.values.mean()}
                rows.append(row | difference(mrmc.compare_groups(seniors, juniors, kind == RANDOM)))
    return rows
