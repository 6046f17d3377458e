"""The one way to run a segmenter, for the panel, the command line and batches. Importing it needs no PyTorch."""

import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.segmentation.library import CHECKPOINT, NEEDS_DEEP, Segmenter
from RadiomicsAssistLib.segmentation.prompt import Prompt
from RadiomicsAssistLib.segmentation.published import published
from RadiomicsAssistLib.segmentation.view import world_bounds

LARGEST_UNPROMPTED_MM = 100.0
# Of a lesion that needs more, the nodule network outlines only a piece.
LARGEST_BOX_MM = 90.0


def segment(
    segmenter: Segmenter,
    images: Sequence[Volume],
    prompt: Array | None = None,
    report: Callable[[str], None] = lambda _: None,
) -> Volume:
    """Labels on the first image's grid, possibly as a crop. Further images are placed by their world coordinates.

    `prompt` holds rows of x, y, z in millimetres, LPS: one point is a click, and several span a box.
    """
    if not (find_spec("torch") and find_spec("monai")):
        raise Refusal(NEEDS_DEEP)
    if not images or any(image.grid.dimensions < 3 or min(image.grid.shape) < 2 for image in images):
        raise Refusal(f"{segmenter.name} needs a 3D image. Give a volume of several slices.")
    where = _where(segmenter, images[0], prompt)
    if where:
        images = [image.cropped(where.reach(image.grid)) for image in images]
    if not all(image.voxels.dtype.kind != "f" or np.isfinite(image.voxels).all() for image in images):
        raise Refusal("The image holds NaN or infinite values. Replace them, for instance with the value of air.")

    report(f"Loading {segmenter.name}")
    # On Linux, PyTorch then asks for large memory pages, as numpy does. It reads this once, when it first allocates.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    from RadiomicsAssistLib.segmentation.checkpoint import load_checkpoint
    from RadiomicsAssistLib.segmentation.devices import Predictor
    from RadiomicsAssistLib.segmentation.nodule import outline_nodule
    from RadiomicsAssistLib.segmentation.whole_scan import label_scan

    checkpoint = load_checkpoint(segmenter.folder / CHECKPOINT)
    if len(images) != (wanted := checkpoint.config.network.in_channels):
        order = f" ({', '.join(entry.inputs)})" if (entry := published(segmenter.name)) else ""
        raise Refusal(
            f"{segmenter.name} takes {wanted} image(s){order}, not {len(images)}. Give --image once for each."
        )
    network = Predictor(checkpoint.network, report)
    if where and segmenter.needs_prompt:
        report("Outlining the nodule")
        return outline_nodule(images[0], where, checkpoint.config, network)
    labels = label_scan(images, checkpoint.config, network, segmenter.folder, report)
    return labels.cropped(where.region(labels.grid)) if where else labels


def _where(segmenter: Segmenter, image: Volume, points: Array | None) -> Prompt | None:
    if points is not None:
        prompt = Prompt.on(image, points)
        if prompt.is_click and not segmenter.needs_prompt:
            raise Refusal(f"{segmenter.name} outlines whole scans and has no use for a point. Give a box, or neither.")
        if segmenter.needs_prompt and (width := np.max(prompt.high - prompt.low)) > LARGEST_BOX_MM:
            raise Refusal(
                f"The box is {width:.0f} mm wide, and {segmenter.name} takes up to {LARGEST_BOX_MM:.0f} mm. Draw it "
                "tighter, or paint a larger lesion by hand."
            )
        return prompt
    if not segmenter.needs_prompt:
        return None
    if np.max(np.multiply(image.voxels.shape, image.grid.spacing)) > LARGEST_UNPROMPTED_MM:
        raise Refusal(f"{segmenter.name} outlines one nodule and must be told which. Give --point or --box.")
    return Prompt(np.array(world_bounds(image)))
