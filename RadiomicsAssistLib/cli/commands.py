"""What each command calls. Imports wait until a command runs, so that `--help` is quick."""

from argparse import Namespace
from dataclasses import asdict

from RadiomicsAssistLib.cli import printing
from RadiomicsAssistLib.cohorts.runs import extract_cases, predict_cases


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
    if arguments.cases:
        summary = extract_cases(arguments.cases, arguments.params, arguments.roi, arguments.out, printing.progress)
        return printing.print_summary(summary, arguments.out, as_json=arguments.json)
    from RadiomicsAssistLib.features.extraction import extract_case

    extraction = extract_case(arguments.image, arguments.mask, arguments.params, arguments.roi)
    if arguments.json:
        return printing.print_json(extraction.as_json())
    printing.print_warnings(extraction.warnings)
    print(*(f"{name}\t{value}" for name, value in extraction.features.items()), sep="\n")


def predict(arguments: Namespace) -> None:
    if arguments.cases:
        summary = predict_cases(arguments.cases, arguments.model, arguments.roi, arguments.out, printing.progress)
        return printing.print_summary(summary, arguments.out, as_json=arguments.json)
    from RadiomicsAssistLib.images.reading import read_image
    from RadiomicsAssistLib.images.roi import read_roi
    from RadiomicsAssistLib.models import prediction
    from RadiomicsAssistLib.models.model import load_model

    model = load_model(arguments.model)
    result = prediction.predict(model, read_image(arguments.image), read_roi(arguments.mask, arguments.roi))
    if arguments.json:
        return printing.print_json(asdict(result))
    printing.print_prediction(result)
