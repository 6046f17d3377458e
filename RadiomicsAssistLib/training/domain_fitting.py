"""A model's domain from its training cases, and how many held-out cases it would refuse."""

import math
from dataclasses import dataclass, field

import numpy as np

from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.domain import PERCENTILES, Domain, Span
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.models.resemblance import departures
from RadiomicsAssistLib.models.traits import TRAITS, Traits
from RadiomicsAssistLib.reports.cohort.results import CROSS_VALIDATION
from RadiomicsAssistLib.training.design import Design
from RadiomicsAssistLib.training.model_building import stored_rows
from RadiomicsAssistLib.training.roster import TRAINING

_QUANTILES = (0.01, 0.5, 0.99)
# The leeway, as a share of the way from the median to the span's end. Few cases show less of the tails, and get more.
_LEEWAY, _LEEWAY_OF_ONE_CASE = 0.5, 40
# In many dimensions all distances are much alike, and would leave next to no leeway. A share of the median one.
_LEAST_DISTANCE_LEEWAY = 0.2
_STORED_DIGITS = 3
# Percentiles of fewer cases would be little more than those cases' own values.
_LEAST_CASES_OF_A_CLASS = 10

# A protocol's `roi_intensities` for one input.
Limits = tuple[float | None, float | None]


@dataclass(frozen=True)
class Example:
    traits: Traits
    features: dict[str, float]
    distances: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class FittedDomain:
    domain: Domain
    # The IDs of the held-out cases that get no probability, by cohort.
    refused: dict[str, list[str]]


def fit_and_validate(
    ensemble: Ensemble, design: Design, traits: dict[str, Traits], intake: Intake, limits: dict[str, Limits]
) -> FittedDomain:
    """`traits` are by case ID."""
    inputs = [name for name, one in intake.limited_to(ensemble.vote.needs).inputs.items() if one.region != "none"]
    numbers = np.flatnonzero((ensemble.levels == 0) & [name in ensemble.bars for name in ensemble.vote.features])
    names = [ensemble.vote.features[column] for column in numbers]

    def example(case: str, row: Array) -> Example:
        measured = {name: own for name, own in traits.get(case, {}).items() if name in inputs}
        return Example(measured, dict(zip(names, row[numbers].tolist(), strict=True)), ensemble.deep_distances(row))

    cohorts = {}
    for cohort, dataset in design.datasets.items():
        cases, rows = design.cohorts[cohort].case_ids, stored_rows(ensemble, dataset)[1]
        cohorts[cohort] = {case: example(case, row) for case, row in zip(cases, rows, strict=True)}
    training = cohorts.pop(TRAINING)
    fold_of, refused = dict(zip(training, design.folds, strict=True)), list[str]()
    for fold in np.unique(design.folds):
        others = fit_domain([one for case, one in training.items() if fold_of[case] != fold], limits)
        refused += _refused(others, {case: one for case, one in training.items() if fold_of[case] == fold})
    domain = fit_domain(list(training.values()), limits)
    measured, outcomes = stored_rows(ensemble, design.datasets[TRAINING])[0], design.datasets[TRAINING].outcomes
    by_class = {name: _by_class(measured[:, column], outcomes) for name, column in zip(names, numbers, strict=True)}
    domain = domain.model_copy(update={"by_class": by_class})
    return FittedDomain(
        domain, {CROSS_VALIDATION: refused} | {name: _refused(domain, cases) for name, cases in cohorts.items()}
    )


def fit_domain(examples: list[Example], limits: dict[str, Limits]) -> Domain:
    return Domain(
        traits={
            source: _trait_spans([one.traits[source] for one in examples], limits.get(source, (None, None)))
            for source in examples[0].traits
        },
        features={name: _span(np.array([one.features[name] for one in examples])) for name in examples[0].features},
        deep={bar: _distance_span(np.array([one.distances[bar] for one in examples])) for bar in examples[0].distances},
    )


def _by_class(values: Array, outcomes: Array) -> list[tuple[float, ...] | None]:
    known = np.isfinite(values)
    low, high = np.percentile(values[known], PERCENTILES).tolist()[::4] if known.any() else (0, 0)
    # One more digit, since a class can lie within a sliver of a skewed feature's span.
    digits = _digits(high - low, high) + 1
    return [
        tuple(round(one, digits) for one in np.percentile(own, PERCENTILES).tolist())
        if len(own) >= _LEAST_CASES_OF_A_CLASS
        else None
        for own in (values[known & (outcomes == outcome)] for outcome in range(outcomes.max() + 1))
    ]


def _refused(domain: Domain, examples: dict[str, Example]) -> list[str]:
    return [
        case
        for case, example in examples.items()
        if any(
            departure.is_far for departure in departures(domain, example.traits, example.features, example.distances)
        )
    ]


def _trait_spans(cases: list[dict[str, float]], limits: Limits) -> dict[str, Span]:
    values = {name: np.array([case[name] for case in cases]) for name in TRAITS if all(name in case for case in cases)}
    # However alike the training cases are, a shift that is small beside the contrast within an ROI is tolerated.
    contrast = float(np.median(values["bright"] - values["dark"]))
    spans = {
        name: _span(own, math.log(factor) if (factor := TRAITS[name].tolerated_factor) else contrast / 4)
        for name, own in values.items()
    }
    return spans | {
        "bright": spans["bright"].model_copy(update={"minimum": limits[0]}),
        "dark": spans["dark"].model_copy(update={"maximum": limits[1]}),
    }


def _distance_span(distances: Array) -> Span:
    """No case is too near the mean."""
    return _span(distances, _LEAST_DISTANCE_LEEWAY * float(np.median(distances))).model_copy(update={"low": 0.0})


def _span(values: Array, least_leeway: float = 0) -> Span:
    low, median, high = np.quantile(values, _QUANTILES).tolist()
    share = _LEEWAY + _LEEWAY_OF_ONE_CASE / len(values)
    below, above = (max(share * max(side, (high - low) / 4), least_leeway) for side in (median - low, high - median))
    digits = _digits(max(high - low, least_leeway), high)
    return Span(
        low=round(low, digits), high=round(high, digits), below=round(below, digits), above=round(above, digits)
    )


def _digits(width: float, high: float) -> int:
    """Values are rounded relative to their span, so that no case's own value is stored."""
    return _STORED_DIGITS - math.ceil(math.log10(width or abs(high) or 1))
