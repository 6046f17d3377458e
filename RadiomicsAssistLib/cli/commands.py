"""What each command calls. Imports wait until a command runs, so that `--help` is quick."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from RadiomicsAssistLib.cli import printing
from RadiomicsAssistLib.errors import Refusal

if TYPE_CHECKING:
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
    from RadiomicsAssistLib.features.cases import extract_case
    from RadiomicsAssistLib.features.parameter_files import load_params

    if arguments.maps:
        return _write_maps(arguments)
    if arguments.cases:
        from RadiomicsAssistLib.cohorts.tasks import Extract

        return _run_cases(Extract(load_params(arguments.params), arguments.engine), arguments)
    extraction = extract_case(arguments.image, arguments.mask, arguments.params, arguments.roi, arguments.engine)
    if arguments.json:
        return printing.print_json(extraction.as_json())
    printing.print_warnings(extraction.warnings)
    print(*(f"{name}\t{value}" for name, value in extraction.features.items()), sep="\n")


def verify(arguments: Namespace) -> None:
    from RadiomicsAssistLib.features.parameter_files import load_params
    from RadiomicsAssistLib.features.verification import compare_engines

    if arguments.cases:
        from RadiomicsAssistLib.cohorts.tasks import Verify

        return _run_cases(Verify(load_params(arguments.params)), arguments)
    comparison = compare_engines(arguments.image, arguments.mask, arguments.params, arguments.roi)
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
    if arguments.cases:
        from RadiomicsAssistLib.cohorts.runs import prediction_task

        return _run_cases(prediction_task(arguments.model), arguments)
    if not arguments.mask:
        raise Refusal("The model needs an outline. Give --mask.")
    from RadiomicsAssistLib.images.reading import read_image
    from RadiomicsAssistLib.images.roi import read_roi
    from RadiomicsAssistLib.models import prediction
    from RadiomicsAssistLib.models.model import load_model

    model = load_model(arguments.model)
    result = prediction.predict(model, read_image(arguments.image), read_roi(arguments.mask, arguments.roi))
    if arguments.json:
        return printing.print_json(asdict(result))
    printing.print_prediction(result)


def _write_maps(arguments: Namespace) -> None:
    from RadiomicsAssistLib.features.cases import read_case
    from RadiomicsAssistLib.features.voxel_maps import extract_maps
    from RadiomicsAssistLib.images.itk import write_volume

    if arguments.cases or arguments.engine != "numba":
        raise Refusal("--maps is for one case and the default engine. Give --image, and leave out --engine.")
    result = extract_maps(*read_case(arguments.image, arguments.mask, arguments.params, arguments.roi))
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
    from RadiomicsAssistLib.cohorts.runs import run_cases

    with printing.progress_bar() as report:
        summary = run_cases(
            task, arguments.cases, arguments.out, report, arguments.roi, arguments.jobs, arguments.scheduler
        )
    printing.print_summary(summary, arguments.out, as_json=arguments.json)
