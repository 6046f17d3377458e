"""What each command calls. Imports wait until a command runs, so that `--help` is quick."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from RadiomicsAssistLib.cli import printing
from RadiomicsAssistLib.cli.arguments import per_input_arguments
from RadiomicsAssistLib.cli.downloads import offer_downloads
from RadiomicsAssistLib.errors import Refusal

if TYPE_CHECKING:
    from RadiomicsAssistLib.cases.case import Case
    from RadiomicsAssistLib.cases.intake import Intake
    from RadiomicsAssistLib.cohorts.tasks import Task


def demo(arguments: Namespace) -> None:
    from RadiomicsAssistLib.demo import CAPTION, run_demo

    printing.note("The first run compiles the feature kernels, which can take a minute.")
    prediction, picture = run_demo(arguments.out)
    if arguments.json:
        printing.print_json({**asdict(prediction), "picture": str(picture), "input": CAPTION})
    else:
        print(CAPTION)
        printing.print_prediction(prediction)
        print(f"Picture: {picture}")


def extract(arguments: Namespace) -> None:
    from RadiomicsAssistLib.cases.measurement import measure

    intake = _intake(arguments)
    offer_downloads((one.source for one in intake.encoders), has_agreed=arguments.download)
    if arguments.maps:
        return _write_maps(intake, arguments)
    if arguments.cases:
        from RadiomicsAssistLib.cohorts.tasks import Extract

        return _run_cases(Extract(intake, arguments.engine), arguments)
    measurement = measure(_case(intake, arguments), intake, arguments.engine)
    if arguments.json:
        return printing.print_json(measurement.as_json())
    printing.print_warnings(measurement.warnings)
    print(*(f"{name}\t{value}" for name, value in measurement.features.items()), sep="\n")


def verify(arguments: Namespace) -> None:
    from RadiomicsAssistLib.cases.verification import compare_engines

    intake = _intake(arguments)
    if arguments.cases:
        from RadiomicsAssistLib.cohorts.tasks import Verify

        return _run_cases(Verify(intake), arguments)
    comparison = compare_engines(_case(intake, arguments), intake)
    if arguments.json:
        printing.print_json(asdict(comparison))
    else:
        printing.print_warnings(comparison.warnings)
        print(
            f"{comparison.features} features; largest relative difference {comparison.largest_relative_difference:.1e}"
        )
    if comparison.complaint:
        raise Refusal(comparison.complaint)


def predict(arguments: Namespace) -> None:
    from RadiomicsAssistLib.models import prediction
    from RadiomicsAssistLib.models.archive import find_model
    from RadiomicsAssistLib.models.model import load_model

    model = load_model(arguments.model)
    offer_downloads((one.source for one in model.intake.encoders), has_agreed=arguments.download)
    if arguments.report or arguments.dicom:
        return _export(arguments)
    if arguments.cases:
        from RadiomicsAssistLib.cohorts.tasks import Predict

        return _run_cases(Predict(find_model(arguments.model).resolve()), arguments)
    result = prediction.predict(model, _case(model.intake, arguments))
    if arguments.json:
        return printing.print_json(asdict(result))
    printing.print_prediction(result)


def list_contents(arguments: Namespace) -> None:
    from RadiomicsAssistLib.images.contents import contents_of

    contents = contents_of(arguments.path)
    if arguments.json:
        return printing.print_json(contents)
    for series in contents["series"]:
        print(f"Series {series['summary']}")
    for mask in contents["masks"]:
        print(f"Mask {mask['path']}: {', '.join(roi['summary'] for roi in mask['rois'])}")


def _intake(arguments: Namespace) -> Intake:
    from RadiomicsAssistLib.cases.intake import Intake

    if not arguments.protocol:
        return Intake.of_params(arguments.params)
    from RadiomicsAssistLib.training.protocol import load_protocol

    return load_protocol(arguments.protocol).intake


def _case(intake: Intake, arguments: Namespace) -> Case:
    from RadiomicsAssistLib.cases.columns import case_files, cells_from_arguments, clinical_from_arguments
    from RadiomicsAssistLib.cases.loading import load_case

    cells = cells_from_arguments(intake, per_input_arguments(arguments))
    clinical = clinical_from_arguments(intake, arguments.clinical)
    files = case_files(intake, cells, clinical, lambda text: Path(text).expanduser(), register=arguments.register)
    return load_case(files, intake)


def _export(arguments: Namespace) -> None:
    from RadiomicsAssistLib.files import write_together
    from RadiomicsAssistLib.models.model import load_model
    from RadiomicsAssistLib.reports.case import export
    from RadiomicsAssistLib.reports.case.analysis import analyse

    if arguments.cases:
        raise Refusal("--report and --dicom are for one case. Give --image in place of --cases.")
    if arguments.report:
        export.check_page_path(arguments.report)
    model = load_model(arguments.model)
    analysis = analyse(model, _case(model.intake, arguments))
    label = arguments.roi[0] if len(arguments.roi) == 1 else ""
    dicom = export.dicom_files(analysis, arguments.dicom, label) if arguments.dicom else {}
    page = export.page_file(analysis, arguments.report, arguments.title) if arguments.report else {}
    written = list(map(str, write_together(page | dicom)))
    if arguments.json:
        return printing.print_json({**asdict(analysis.prediction), "written": written})
    printing.print_prediction(analysis.prediction)
    print(*(f"Wrote {path}" for path in written), sep="\n")


def _write_maps(intake: Intake, arguments: Namespace) -> None:
    from RadiomicsAssistLib.cases.maps import measure_maps
    from RadiomicsAssistLib.images.itk import write_volume

    if arguments.cases or arguments.engine != "numba":
        raise Refusal("--maps is for one case and the default engine. Give --image, and leave out --engine.")
    result = measure_maps(_case(intake, arguments), intake)
    paths = {name: arguments.maps / f"{name}.nrrd" for name in result.maps}
    for name, path in paths.items():
        write_volume(result.maps[name], path)
    if arguments.json:
        return printing.print_json(
            {"maps": {name: str(path) for name, path in paths.items()}, "warnings": result.warnings}
        )
    printing.print_warnings(result.warnings)
    print(f"Wrote {len(paths)} maps to {arguments.maps}")


def _run_cases(task: Task, arguments: Namespace) -> None:
    from RadiomicsAssistLib.cohorts.case_list import ListOptions
    from RadiomicsAssistLib.cohorts.runs import run_cases

    options = ListOptions(per_input_arguments(arguments), arguments.clinical_table, arguments.register)
    with printing.progress_bar() as report:
        summary = run_cases(task, arguments.cases, arguments.out, report, options, arguments.jobs, arguments.scheduler)
    printing.print_summary(summary, arguments.out, as_json=arguments.json)
