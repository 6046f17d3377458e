"""Getting a case ready in the scene: opening files, registering images and outlining, all through the engine."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.segmentation.library import PROMPT_REACH_MM, find_segmenter
from RadiomicsAssistSlicer.jobs import Jobs
from RadiomicsAssistSlicer.scene import nodes
from RadiomicsAssistSlicer.scene.voxels import SceneVoxels

# Gets the segmentation node and the IDs of its new segments.
OnSegments = Callable[[Any, list[str]], None]


class Preparation:
    def __init__(self, jobs: Jobs, scene: SceneVoxels) -> None:
        self._jobs, self._scene = jobs, scene

    def list_contents(self, path: Path, then: Callable[[dict[str, Any]], None]) -> None:
        self._jobs.start(_("Looking through the folder"), "contents", lambda: {"path": str(path)}, then)

    def open_image(self, path: Path, series: str | None, name: str, then: Callable[[Any], None]) -> None:
        def add(result: dict[str, Any]) -> None:
            unit = " (SUV)" * (result["facts"]["unit"] == "SUV")
            then(nodes.add_image(name + unit, result["volume"], result["facts"]))

        self._jobs.start(_("Reading the image"), "open_image", lambda: {"path": str(path), "series": series}, add)

    def open_mask(self, path: Path, images: dict[str, Any], then: OnSegments) -> None:
        """The outlines are made for whichever of the images the file belongs to."""
        adders = {}

        def arguments() -> dict[str, Any]:
            adders.update({name: self._adding(image, None, then) for name, image in images.items()})
            # Their grids and facts are all that is needed.
            sent = {name: self._scene.image_near(image.GetID(), None, 0) for name, image in images.items()}
            return {"path": str(path), "images": sent}

        self._jobs.start(_("Reading the outlines"), "open_mask", arguments, lambda found: adders[found[0]](found[1]))

    def register(self, images: dict[str, Any], owner: str) -> None:
        def arguments() -> dict[str, Any]:
            sent = {name: self._scene.image_around(node.GetID(), None, None) for name, node in images.items()}
            return {"images": sent, "owner": owner}

        def place(matrices: dict[str, list[list[float]]]) -> str:
            if not all(map(slicer.mrmlScene.IsNodePresent, images.values())):
                raise Refusal(_("An image was deleted meanwhile. Choose the images and register again."))
            for name, matrix in matrices.items():
                nodes.move(images[name], np.array(matrix), images[owner])
            if not matrices:
                return str(_("The images share their coordinates already."))
            slicer.util.setSliceViewerLayers(images[owner], images[next(iter(matrices))], foregroundOpacity=0.5)
            return str(_("Moved {names} onto {owner}. Check the fit.")).format(names=", ".join(matrices), owner=owner)

        self._jobs.start(_("Registering"), "register", arguments, place)

    def download(self, segmenter: str, then: Callable[[], None]) -> None:
        self._jobs.start(_("Downloading"), "download_segmenter", lambda: {"segmenter": segmenter}, lambda _: then())

    def outline(
        self,
        segmenter: str,
        images: list[Any],
        segmentation: Any,
        then: OnSegments,
        ras_prompt: Array | None = None,
        merge: tuple[str, list[str]] | None = None,
    ) -> None:
        """The segments go into `segmentation` if that was made for the first image, else into a new one."""

        def arguments() -> dict[str, Any]:
            first, *others = (image.GetID() for image in images)
            prompt = None if ras_prompt is None else self._scene.own_points(first, ras_prompt)
            is_local = prompt is not None and find_segmenter(segmenter).needs_prompt
            sent = [
                self._scene.image_near(first, prompt, PROMPT_REACH_MM)
                if is_local
                else self._scene.image_around(first, None, None),
                *(self._scene.image_as_seen_from(other, first) for other in others),
            ]
            return {
                "segmenter": segmenter,
                "images": sent,
                "prompt": None if prompt is None else prompt.tolist(),
                "merge": merge,
            }

        self._jobs.start(_("Outlining"), "segment", arguments, self._adding(images[0], segmentation, then))

    def _adding(self, image: Any, segmentation: Any, then: OnSegments) -> Callable[[list[tuple[str, Volume]]], None]:
        image_id = image.GetID()
        state = image.GetImageData() and self._scene.image_state(image_id)

        def add(rois: list[tuple[str, Volume]]) -> None:
            if self._scene.image_state(image_id) != state:
                raise Refusal(_("The image changed meanwhile. Try again."))
            if not rois:
                raise Refusal(_("No outline was found. Check the image, or outline it by hand."))
            is_own = (
                segmentation
                and slicer.mrmlScene.IsNodePresent(segmentation)
                and nodes.drawn_on(segmentation) == image
                and segmentation.GetTransformNodeID() == image.GetTransformNodeID()
            )
            node = segmentation if is_own else nodes.new_segmentation(image)
            then(node, nodes.add_segments(node, rois))

        return add
