"""Odds ratios of the clinical variables in the training cohort."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.blocks import Blocks, Cells, Estimate, Picture, PValue, Table
from RadiomicsAssistLib.reports.cohort.results import TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures, training_cohort
from RadiomicsAssistLib.reports.cohort.variables import MOST_LEVELS, is_known, level_name, levels_of
from RadiomicsAssistLib.reports.forest import forest
from RadiomicsAssistLib.stats.arithmetic import SIGNIFICANCE
from RadiomicsAssistLib.stats.logistic import SEPARATION, fit_logistic
from RadiomicsAssistLib.stats.roc import scored_classes

# A variable's columns of the design, by the name of the term. They are NaN where it is missing.
Terms = dict[str, Array]


def odds_ratios(result: TrainingResult, summary: Measures) -> Blocks:
    cohort, binary = training_cohort(result), len(result.classes) == 2
    variables = {label: terms for label, values in cohort.clinical.items() if (terms := _terms(values))}
    if unusable := [label for label in cohort.clinical if label not in variables]:
        yield f"Left out as constant, empty or with over {MOST_LEVELS} categories: {', '.join(unusable)}."
    if not variables:
        yield "Left out: the training cohort has no clinical variable to fit."
        return
    rows: list[Cells] = []
    for index in scored_classes(len(result.classes)):
        positive = cohort.outcomes == index
        alone = [row for label, terms in variables.items() for row in _fit("univariate", {label: terms}, positive)]
        chosen = {row["Variable"]: variables[row["Variable"]] for row in alone if row["p"] < SIGNIFICANCE}
        together = _fit("multivariate", chosen, positive) if chosen else []
        rows += [({} if binary else {"Class": result.classes[index]}) | row for row in alone + together]
    target = result.classes[1] if binary else "each class against the rest"
    yield (
        f"Logistic regression for {target}, in the training cohort, on cases with the values known. The multivariate "
        f"fit holds the variables that have a term with a univariate p below {SIGNIFICANCE}. That choice makes its "
        "p-values too small. These fits describe the cohort and are no part of the models."
    )
    yield Table("odds-ratios", "All odds ratios, with 95% Wald intervals.", rows, shown=binary)
    multivariate = [row for row in rows if row["Analysis"] == "multivariate"]
    if not multivariate:
        yield f"No variable has a univariate p below {SIGNIFICANCE}, so there is no multivariate fit."
    elif not binary:
        yield Table("odds-ratios-multivariate", "The multivariate fits.", multivariate)
    drawn = [
        (f"{row['Variable']}, {row['Term']} ({row['Analysis']})", row["Odds ratio"]) for row in rows if not row["Note"]
    ]
    if binary and drawn:
        yield Picture("odds-ratios", "Odds ratios with 95% intervals.", forest(drawn, "Odds ratio", ratios=True))


def _terms(values: Array) -> Terms:
    """Text is set against its commonest category, and a number with two values against the lower."""
    known = is_known(values)
    if (levels := levels_of(values[known])) is None:
        # Per unit, the ratio of a volume in cubic millimetres would read 1.000.
        spread = values[known].std()
        step = 1 if 0.1 <= spread < 100 else 10 ** np.floor(np.log10(spread))
        return {"per unit" if step == 1 else f"per {step:g} units": values / step}
    if not 1 < len(levels) <= MOST_LEVELS:
        return {}
    reference = max(levels, key=lambda level: np.sum(values == level)) if isinstance(levels[0], str) else levels[0]
    return {
        f"{level_name(level)} vs {level_name(reference)}": np.where(known, values == level, np.nan)
        for level in levels
        if level != reference
    }


def _fit(analysis: str, variables: dict[str, Terms], positive: Array) -> list[Cells]:
    names = [(label, term) for label, terms in variables.items() for term in terms]
    design = np.column_stack([variables[label][term] for label, term in names])
    complete = np.isfinite(design).all(axis=1)
    design, positive = design[complete], positive[complete]
    # A category with one outcome has no finite ratio. In the limit, its cases say nothing about the other terms.
    members, is_category = design == 1, np.isin(design, [0, 1]).all(axis=0)
    pure = is_category & ~(members[positive].any(axis=0) & members[~positive].any(axis=0))
    kept = ~members[:, pure].any(axis=1)
    fit = fit_logistic(design[np.ix_(kept, ~pure)], positive[kept])
    numbers = np.full((len(names), 4), np.nan)
    numbers[~pure] = np.column_stack([fit.odds_ratios, fit.intervals, fit.p_values])
    return [
        {
            "Analysis": analysis,
            "Variable": label,
            "Term": term,
            "Cases": len(design),
            "Odds ratio": Estimate(*numbers[place, :3]),
            "p": PValue(numbers[place, 3]),
            "Note": (SEPARATION if members[:, place].any() else "no cases") if pure[place] else fit.problem or "",
        }
        for place, (label, term) in enumerate(names)
    ]
