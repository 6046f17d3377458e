"""`train`: from a protocol and a cohort to models, their metrics and their report."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.cohorts.runs import outcomes_of
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.models.copying import bring_segmenter
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.models.fingerprints import packed
from RadiomicsAssistLib.reports.cohort.report import write_report
from RadiomicsAssistLib.reports.cohort.results import APPARENT, CROSS_VALIDATION, ModelResult, TrainingResult
from RadiomicsAssistLib.training import methods
from RadiomicsAssistLib.training.attributions import attribute
from RadiomicsAssistLib.training.card import HOLDS_CASES
from RadiomicsAssistLib.training.comparisons import column_sets
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.design import OTHER_CENTRE, Design, design_study
from RadiomicsAssistLib.training.domain_fitting import fit_and_validate
from RadiomicsAssistLib.training.fitting import Method, steady
from RadiomicsAssistLib.training.fold_jobs import run_jobs
from RadiomicsAssistLib.training.gathering import gather
from RadiomicsAssistLib.training.model_building import Built, Combination, Trials, build_model
from RadiomicsAssistLib.training.model_files import save_model
from RadiomicsAssistLib.training.networks.folds import learn_features
from RadiomicsAssistLib.training.pipelines import Pipeline, expand
from RadiomicsAssistLib.training.protocol import Protocol
from RadiomicsAssistLib.training.roster import TRAINING
from RadiomicsAssistLib.training.saving import check_folder, filling
from RadiomicsAssistLib.training.search import left_out_sets, try_pipelines
from RadiomicsAssistLib.training.sources import Source
from RadiomicsAssistLib.training.steps.filters import Icc

# Told the stage, and how many of its parts are done and there are.
Report = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Execution:
    report: Report = lambda *_: None
    jobs: int | None = None
    scheduler: str | None = None


def pipelines_of(protocol: Protocol) -> list[Pipeline]:
    try:
        if not protocol.classifiers:
            raise Refusal("it names no classifiers. Add some, or 'extends: default'.")
        return expand(protocol.steps, protocol.classifiers)
    except Refusal as refusal:
        raise Refusal(f"Correct the protocol {protocol.title}: {refusal}") from None


def train(protocol: Protocol, source: Source, out: Path, execution: Execution) -> dict[str, Any]:
    """Returns the content of metrics.json."""
    out = out.resolve()
    check_folder(out)
    pipelines = pipelines_of(protocol)
    needs_repeats = any(isinstance(step, Icc) for pipeline in pipelines for step in pipeline.steps)
    # Shared by the runs in one folder, so that a second try or another search measures nothing again.
    journal, count = out.parent / "features.resume", partial(execution.report, "Measuring the cases")
    study = gather(
        protocol,
        source,
        needs_repeats,
        lambda task, cases: outcomes_of(task, cases, journal, count, execution.jobs, execution.scheduler)[0],
    )
    if unknown := set(protocol.roi_intensities) - {*protocol.inputs, *study.intake.inputs}:
        raise Refusal(
            f"Correct the protocol {protocol.title}: roi_intensities names {min(unknown)}, which is no input."
        )
    design = design_study(study, protocol)
    validation = protocol.validation.model_copy(update={"folds": int(design.folds.max()) + 1})
    protocol = protocol.model_copy(update={"validation": validation})
    if needs_repeats and design.datasets[TRAINING].repeats is None:
        study.findings.append("The ICC filter was skipped: a feature table has no outlines to repeat.")
    intake = study.intake
    if design.centre_field:
        intake = intake.model_copy(
            update={"clinical": intake.clinical | {protocol.validation.centre_column: design.centre_field}}
        )

    learnt = learn_features(design, intake, protocol.seed, out.parent / "networks.resume", execution.report)
    design = replace(design, datasets=learnt.datasets)
    built = build_models(protocol, design, pipelines, execution, learnt.without)
    execution.report("Writing the report", 0, 0)
    results = _results(built, design)
    domains = [
        fit_and_validate(Ensemble(model.vote, model.graphs), design, study.traits, intake, protocol.roi_intensities)
        for model in built
    ]
    study.findings += [
        f"The model would give no probability for {len(ids)} case(s) of the {cohort}, as too unlike its training "
        f"cases: {listed(ids, most=10)}. The figures include them."
        for cohort, ids in domains[0].refused.items()
        if ids
    ]
    if any(model.vote.embeds_training_rows for model in built):
        study.findings.append(HOLDS_CASES)
    result = TrainingResult(
        title=protocol.title,
        outcome=source.outcome,
        classes=study.classes,
        cohorts=design.cohorts,
        listed_cases=study.listed_cases,
        exclusions=study.exclusions,
        models=results,
        findings=study.findings
        + [f"{len(ids)} case(s) were left out: {reason}" for reason, ids in study.exclusions.items()],
        methods=methods.method_sentences(
            protocol, intake, design.datasets[TRAINING], len(pipelines), results[0].pipeline
        ),
        protocol=methods.as_yaml(protocol, intake),
        seed=protocol.seed,
        versions=methods.versions(intake),
    )
    fingerprints = packed(one for case in design.cohorts[TRAINING].case_ids for one in study.fingerprints.get(case, []))
    with filling(out) as folder:
        if intake.outline and intake.limited_to(built[0].vote.needs).needs_roi:
            bring_segmenter(intake.outline.segmenter, out if out.is_dir() else folder)
        with steady():
            summary = write_report(result, folder) | {"exclusions": study.exclusions}
        (folder / "metrics.json").write_text(json.dumps(summary, indent=1, allow_nan=False), encoding="utf-8")
        (folder / "protocol.yaml").write_text(result.protocol, encoding="utf-8")
        for model, domain in zip(built, domains, strict=True):
            save_model(
                folder,
                model,
                protocol,
                result,
                summary,
                intake,
                domain,
                fingerprints,
                learnt.weights,
                is_main=model is built[0],
            )
    return summary


def build_models(
    protocol: Protocol,
    design: Design,
    pipelines: list[Pipeline],
    execution: Execution,
    without: dict[tuple[int, ...], Dataset] | None = None,
) -> list[Built]:
    """`without` has the training cohort anew for each set of left-out folds, if networks give some of its features."""
    centres = [name for name in design.centre_field.choices if name != OTHER_CENTRE] if design.centre_field else []
    method = Method(pipelines, protocol.impute, len(centres), protocol.seed)
    sets = column_sets(design.datasets[TRAINING], protocol)
    cohorts = {
        name: {cohort: data.columns(columns) for cohort, data in design.datasets.items()}
        for name, columns in sets.items()
    }
    jobs = {
        (name, left_out): partial(
            try_pipelines,
            without[left_out].columns(sets[name]) if without else own[TRAINING],
            method,
            design.folds,
            left_out,
        )
        for name, own in cohorts.items()
        for left_out in left_out_sets(design.folds.max() + 1)
    }
    trials: dict[str, Trials] = {name: {} for name in sets}
    execution.report(stage := f"Cross-validating {len(pipelines):,} pipeline(s)", 0, len(jobs))
    for done, ((name, left_out), found) in enumerate(run_jobs(jobs, execution.jobs, execution.scheduler), 1):
        trials[name][left_out] = found
        execution.report(stage, done, len(jobs))
    built: list[Built] = []
    combination = Combination(protocol.combine, protocol.vote_size)
    for name, own in cohorts.items():
        execution.report("Fitting the models", len(built), len(sets))
        centre_field = protocol.validation.centre_column if centres else None
        built.append(
            build_model(name, own.pop(TRAINING), own, method, combination, design.folds, trials[name], centre_field)
        )
    return built


def _results(built: list[Built], design: Design) -> list[ModelResult]:
    """The main model is explained on the last test cohort, or else on its training cases."""
    main, cohort = built[0], list(design.datasets)[-1]
    shown = APPARENT if cohort == TRAINING else cohort
    attributions = attribute(
        Ensemble(main.vote, main.graphs), shown, design.datasets[cohort], design.cohorts[cohort].case_ids
    )
    results = [replace(main.result, attributions=attributions), *(model.result for model in built[1:])]
    if design.centre_field and design.centre_field.last_is_other:
        name, scores = f"{main.result.name}, unharmonised", {CROSS_VALIDATION: main.unharmonised}
        results.append(
            ModelResult(
                name, "The main model, for cases from an unseen centre", main.vote.features, main.vote.threshold, scores
            )
        )
    return results
