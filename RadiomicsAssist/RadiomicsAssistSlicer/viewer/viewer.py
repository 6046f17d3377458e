"""Everything that the module adds to Slicer's views, shown and removed together."""

from slicer.i18n import tr as _

from RadiomicsAssistLib.reports import colors, wording
from RadiomicsAssistSlicer.analyses import Analysis, State
from RadiomicsAssistSlicer.scene.voxels import segment_name, segment_of
from RadiomicsAssistSlicer.selection import WHOLE_CASE, SegmentKey
from RadiomicsAssistSlicer.viewer.layout import ResultLayout
from RadiomicsAssistSlicer.viewer.lesion import Lesion
from RadiomicsAssistSlicer.viewer.overlay import Mark, Overlay, slice_views
from RadiomicsAssistSlicer.viewer.waterfall_pane import WaterfallPane


def describe(analysis: Analysis) -> str:
    """Why there is no number to show; nothing if there is one."""
    if analysis.state is State.STALE:
        return str(_("Stale. {change} Press Analyze.")).format(change=analysis.message)
    return f"{analysis.message}…" if analysis.state is State.RUNNING else analysis.message


class Viewer:
    def __init__(self) -> None:
        self.waterfall = WaterfallPane()
        self.layout = ResultLayout(self.waterfall)
        self.overlay = Overlay()

    def show(self, analyses: dict[SegmentKey, Analysis], chosen: SegmentKey | None) -> None:
        marks = []
        for key, analysis in analyses.items():
            if not (prediction := analysis.prediction) or not segment_of(key):
                continue
            if analysis.state is State.CURRENT:
                color = colors.probability_color(prediction.probability, prediction.pivot)
                marks.append(Mark(Lesion(key), wording.summary(prediction), color))
            else:
                marks.append(Mark(Lesion(key), [_("Stale: press Analyze")], None))
        self.overlay.show(marks)

        title = (chosen and segment_name(chosen)) or ""
        if chosen in analyses:
            self.waterfall.display(title, analyses[chosen].prediction, describe(analyses[chosen]))
        else:
            prompt = _("Press Analyze.") if chosen == WHOLE_CASE else _("Outline a lesion and press Analyze.")
            self.waterfall.display(title, None, prompt)

    def bring_into_view(self, key: SegmentKey) -> None:
        """Moves those slices that do not show the lesion to its centre."""
        if key == WHOLE_CASE:
            return
        lesion = Lesion(key)
        for node in (view.mrmlSliceNode() for view in slice_views() if len(lesion.corners)):
            for jump in (node.JumpSliceByOffsetting, node.JumpSliceByCentering):
                if not lesion.view_box(node):
                    jump(*lesion.corners.mean(axis=0))
