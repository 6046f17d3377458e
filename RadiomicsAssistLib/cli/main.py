"""`radiomics-assist`: parses the arguments, runs a command and turns refusals into exit statuses."""

import argparse
import atexit
import gc
import sys
from pathlib import Path

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.cli import commands, doctor_command, segment_command, study_command, train_command
from RadiomicsAssistLib.cli.arguments import (
    add_case_arguments,
    add_export_arguments,
    add_json_argument,
    add_model_argument,
    check_case_arguments,
    choose_params_arguments,
)
from RadiomicsAssistLib.cli.downloads import add_download_argument
from RadiomicsAssistLib.errors import Refusal, message_for
from RadiomicsAssistLib.reports.wording import RESEARCH_USE


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="radiomics-assist", description="Radiomics features and explained predictions.", epilog=RESEARCH_USE
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = subparsers.add_parser("demo", help="analyse a nodule in a synthetic CT and draw the result")
    demo.add_argument("--out", type=Path, default=Path("radiomics-assist-demo"), help="folder (default: %(default)s)")
    add_json_argument(demo)
    demo.set_defaults(run=commands.demo)

    extract = subparsers.add_parser("extract", help="compute features for one case or a case list")
    choose_params_arguments(extract)
    add_case_arguments(extract)
    extract.add_argument("--maps", type=Path, metavar="FOLDER", help="write voxel-wise maps there, as NRRD files")
    extract.add_argument("--engine", choices=["numba", "pyradiomics"], default="numba", help="(default: %(default)s)")
    add_download_argument(extract)
    extract.set_defaults(run=commands.extract)

    verify = subparsers.add_parser("verify", help="compare the features of your cases with PyRadiomics'")
    choose_params_arguments(verify)
    add_case_arguments(verify)
    verify.set_defaults(run=commands.verify)

    predict = subparsers.add_parser("predict", help="apply a model to one case or a case list")
    add_model_argument(predict)
    add_case_arguments(predict)
    add_export_arguments(predict)
    add_download_argument(predict)
    predict.set_defaults(run=commands.predict)

    segment = subparsers.add_parser("segment", help="outline an image with an Auto3DSeg model")
    segment_command.add_arguments(segment)
    segment.set_defaults(run=segment_command.run)

    train = subparsers.add_parser("train", help="build and validate a model from a cohort")
    train_command.add_arguments(train)
    train.set_defaults(run=train_command.run)

    study_command.add_arguments(subparsers.add_parser("study", help="run and analyse a reader study"))

    contents = subparsers.add_parser("list", help="show the series of a DICOM folder, or the ROIs of a mask")
    contents.add_argument("path", type=Path)
    add_json_argument(contents)
    contents.set_defaults(run=commands.list_contents)

    doctor = subparsers.add_parser("doctor", help="check this installation, and Slicer's set-up of the engine")
    add_json_argument(doctor)
    doctor.set_defaults(run=doctor_command.run)
    return parser


def main(argv: list[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    # Importing numba makes many objects and no garbage, which the default threshold would sift again and again.
    gc.set_threshold(100_000)
    # Nor is there any point in sifting them on the way out.
    atexit.register(gc.freeze)
    # Redirected output on Windows would otherwise be in a code page that lacks some names and units.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        if "mask" in arguments:
            check_case_arguments(arguments)
        arguments.run(arguments)
    except (Refusal, MemoryError) as error:
        print(f"radiomics-assist: {message_for(error)}", file=sys.stderr)
        return 1
    except ImportError as error:
        print(f"radiomics-assist: A package does not load ({error}). Run radiomics-assist doctor.", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # The reader, such as `head`, has had enough.
        sys.stdout = None
        return 141
    except KeyboardInterrupt:
        return 130
    return 0
