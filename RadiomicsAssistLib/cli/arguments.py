"""Arguments that several commands, and the batch script for Slicer, have in common."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.presets import PRESETS


def add_model_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="a bundled model, such as lung-nodule-ct, or a model file")


def add_params_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--params", help=f"a PyRadiomics parameter file, or a preset: {', '.join(PRESETS)}")


def add_list_arguments(parser: ArgumentParser, *, required: bool) -> None:
    parser.add_argument("--cases", type=Path, required=required, help="a CSV case list: case_id, image, mask")
    parser.add_argument("--out", type=Path, required=required, help="the CSV file to write for --cases")
    parser.add_argument("--roi", help="the label number or segment name, if a mask has several")
    parser.add_argument("--jobs", type=int, help="cases at a time (default: one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run the cases on this Dask cluster")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_case_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--image", type=Path, help="NIfTI, NRRD, MHA or a picture")
    parser.add_argument("--mask", type=Path, help="its label map or .seg.nrrd (default: the whole image)")
    add_list_arguments(parser, required=False)


def check_case_arguments(arguments: Namespace) -> None:
    given = {name for name in ("image", "mask", "cases", "out") if getattr(arguments, name)}
    if given not in ({"image"}, {"image", "mask"}, {"cases", "out"}):
        raise Refusal("Give --image, and usually --mask, for one case, or --cases and --out for a case list.")
