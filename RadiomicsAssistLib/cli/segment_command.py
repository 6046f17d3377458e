"""`radiomics-assist segment`."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from itertools import zip_longest
from math import isfinite
from pathlib import Path

from RadiomicsAssistLib.cli import printing
from RadiomicsAssistLib.cli.arguments import add_json_argument
from RadiomicsAssistLib.errors import Refusal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="lung-nodule-outline, a published model's ID, or a folder")
    parser.add_argument("--image", type=Path, action="append", required=True, help="once for each of its inputs")
    parser.add_argument("--series", action="append", default=[], help="for each DICOM folder that holds several")
    parser.add_argument("--unit", help="HU, for a cut-out of a CT that shows no air or fat")
    parser.add_argument("--out", type=Path, required=True, help="the label image to write: NRRD, NIfTI or MHA")
    # Before Python 3.14, argparse takes a value such as -5,2,1 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    prompt = parser.add_mutually_exclusive_group()
    prompt.add_argument("--point", type=_numbers(3), dest="prompt", metavar="X,Y,Z", help="in the lesion; LPS, mm")
    prompt.add_argument("--box", type=_numbers(6), dest="prompt", metavar="X,Y,Z,X,Y,Z", help="two opposite corners")
    parser.add_argument("--roi", action="append", default=[], help="write only these segments, joined by +, as label 1")
    parser.add_argument("--download", action="store_true", help="fetch a published model that is not here yet")
    add_json_argument(parser)


def _numbers(count: int) -> Callable[[str], list[float]]:
    def coordinates(text: str) -> list[float]:
        if len(values := list(map(float, text.split(",")))) != count or not all(map(isfinite, values)):
            raise ArgumentTypeError(f"give {count} numbers, separated by commas")
        return values

    return coordinates


def run(arguments: Namespace) -> None:
    import numpy as np

    from RadiomicsAssistLib.cases.segmenting import merged, segment_scans, separate
    from RadiomicsAssistLib.files import check_output
    from RadiomicsAssistLib.images.label_files import check_label_path, write_labels
    from RadiomicsAssistLib.images.reading import read_scan
    from RadiomicsAssistLib.segmentation.download import download
    from RadiomicsAssistLib.segmentation.library import find_segmenter

    check_label_path(arguments.out)
    check_output(arguments.out, arguments.image)
    if len(arguments.series) > len(arguments.image):
        raise Refusal("--series is given more often than --image. Give one for each image, in the same order.")
    if arguments.download and not Path(arguments.model).exists():
        with printing.progress_bar("B") as report:
            download(arguments.model, report)
    segmenter = find_segmenter(arguments.model)
    names = [name for union in arguments.roi for name in union.split("+")]
    segmenter.labels_named(names)
    scans = [
        read_scan(image, series, arguments.unit, segmenter.modality)
        for image, series in zip_longest(arguments.image, arguments.series)
    ]
    prompt = np.reshape(arguments.prompt, (-1, 3)) if arguments.prompt else None
    with printing.status_line() as show:
        labels = segment_scans(segmenter, scans, prompt, show)
    if names:
        labels = merged(labels, segmenter, names)
    found = {1: (" + ".join(names), labels)} if names else separate(labels, segmenter)
    write_labels(labels, {label: name for label, (name, _) in found.items()}, arguments.out)

    millilitres = np.prod(labels.grid.spacing) / 1000
    segments = [
        {"label": label, "name": name, "millilitres": float(np.count_nonzero(roi.voxels) * millilitres)}
        for label, (name, roi) in found.items()
    ]
    warnings = ["The segmenter found nothing. Check that the image is of the kind that it is for."] * (not segments)
    if arguments.json:
        return printing.print_json({"out": str(arguments.out), "segments": segments, "warnings": warnings})
    printing.print_warnings(warnings)
    for segment in segments:
        print(f"{segment['label']}\t{segment['name']}\t{segment['millilitres']:.3f} ml")
    print(f"Wrote {arguments.out}")
