"""What the line under the Analyze button says."""

from typing import Any

from slicer.i18n import tr as _

from RadiomicsAssistLib.models.needs import Needs
from RadiomicsAssistSlicer.analyses import State
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.scene.nodes import drawn_on
from RadiomicsAssistSlicer.selection import SegmentKey
from RadiomicsAssistSlicer.viewer.viewer import describe


def status(
    logic: RadiomicsAssistLogic,
    needs: Needs,
    chosen: SegmentKey | None,
    image: Any,
    segmentation: Any,
    *,
    is_following: bool,
) -> str:
    engine = logic.engine
    if message := engine.problem or (engine.activity and f"{engine.activity}…") or logic.jobs.message:
        return message
    lines = []
    if analysis := chosen and logic.analyses.by_segment.get(chosen):
        is_current = analysis.state is State.CURRENT and analysis.prediction
        if is_current and analysis.prediction:
            lines += analysis.prediction.warnings
        # A line that came and went with each stroke would make the tools below it jump.
        elif not is_following or analysis.state is State.FAILED:
            lines.append(describe(analysis))
    elif not image and needs.inputs:
        lines.append(_("Load an image, or try Open > Sample phantom."))
    if needs.roi and image and segmentation and (source := drawn_on(segmentation)) not in (None, image):
        lines.append(_("These outlines were made for another image: {name}.").format(name=source.GetName()))
    return "\n".join(lines)
