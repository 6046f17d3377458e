"""Arguments that several commands, and the batch script for Slicer, have in common."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.presets import PRESETS

# Each is given once, or as NAME=VALUE for each of a model's inputs.
PER_INPUT = ("image", "mask", "roi", "series", "unit")


def add_model_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="a bundled model, such as lung-nodule-ct, or a model file")


def choose_params_arguments(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--params", help=f"a PyRadiomics parameter file, or a preset: {', '.join(PRESETS)}")
    choice.add_argument("--protocol", type=Path, help="a YAML file that names several images, or a segmenter")


def add_json_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_execution_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, help="processes (default: one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")


def add_list_arguments(parser: ArgumentParser, *, required: bool) -> None:
    parser.add_argument("--cases", type=Path, required=required, help="a case list, CSV or xlsx: case_id, image, mask")
    parser.add_argument("--out", type=Path, required=required, help="the CSV or xlsx file to write for --cases")
    parser.add_argument("--clinical-table", type=Path, metavar="FILE", help="clinical values by case_id or patient_id")
    _add_per_input(parser, "--roi", "ROI", "a segment's name or number, or several joined by +")
    _add_per_input(parser, "--series", "SERIES", "the number or description of a series in a DICOM folder")
    _add_per_input(parser, "--unit", "UNIT", "SUV or HU for a file that tells none; stored keeps a PET unconverted")
    parser.add_argument("--register", action="store_true", help="carry the ROI to other images by rigid registration")
    add_execution_arguments(parser)
    add_json_argument(parser)


def add_case_arguments(parser: ArgumentParser) -> None:
    _add_per_input(parser, "--image", "PATH", "a DICOM folder, NIfTI, NRRD, MHA or a picture")
    _add_per_input(parser, "--mask", "PATH", "a label map, .seg.nrrd, DICOM SEG or RTSTRUCT")
    parser.add_argument("--clinical", action="append", default=[], metavar="FIELD=VALUE", help="a clinical value")
    add_list_arguments(parser, required=False)


def add_export_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a one-page report, as .pdf or .png")
    parser.add_argument("--title", default="", help="the report's heading (default: its file's name)")
    parser.add_argument("--dicom", type=Path, metavar="FOLDER", help="write a DICOM SEG and a structured report there")


def _add_per_input(parser: ArgumentParser, flag: str, metavar: str, meaning: str) -> None:
    parser.add_argument(flag, action="append", default=[], metavar=f"[INPUT=]{metavar}", help=meaning)


def check_case_arguments(arguments: Namespace) -> None:
    given = {
        name for name in ("image", "mask", "clinical", "cases", "out", "clinical_table") if getattr(arguments, name)
    }
    is_one_case = bool(given & {"image", "clinical"}) and given <= {"image", "mask", "clinical"}
    if not is_one_case and given - {"clinical_table"} != {"cases", "out"}:
        raise Refusal("Give --image, and usually --mask, for one case, or --cases and --out for a case list.")


def per_input_arguments(arguments: Namespace) -> dict[str, list[str]]:
    return {kind: getattr(arguments, kind, []) for kind in PER_INPUT}
