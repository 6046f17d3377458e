"""Everything that the module adds to Slicer's views, shown and removed together."""

from slicer.i18n import tr as _

from RadiomicsAssistLib.reports import colors, wording
from RadiomicsAssistSlicer.analyses import Analysis, SegmentKey, State
from RadiomicsAssistSlicer.scene.voxels import segment_of
from RadiomicsAssistSlicer.viewer.layout import ResultLayout
from RadiomicsAssistSlicer.viewer.lesion_labels import Label, LesionLabels, slice_views, view_box, world_corners
from RadiomicsAssistSlicer.viewer.outline_colors import OutlineColors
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
        self.labels = LesionLabels()
        self._outlines = OutlineColors()

    def show(self, analyses: dict[SegmentKey, Analysis], chosen: SegmentKey | None) -> None:
        labels, outlines = [], {}
        for key, analysis in analyses.items():
            if not (prediction := analysis.prediction) or not segment_of(key):
                continue
            if analysis.state is State.CURRENT:
                color = outlines[key] = colors.probability_color(prediction.probability, prediction.threshold)
                lines = [wording.headline(prediction), wording.verdict(prediction)]
            else:
                color, lines = colors.MUTED, [_("Stale: press Analyze")]
            labels.append(Label(key, "\n".join(f" {line} " for line in lines), color, world_corners(key)))
        self._outlines.show(outlines)
        self.labels.show(labels)

        segment = chosen and segment_of(chosen)
        title = segment.GetName() if segment else ""
        if chosen in analyses:
            self.waterfall.display(title, analyses[chosen].prediction, describe(analyses[chosen]))
        else:
            self.waterfall.display(title, None, _("Outline a lesion and press Analyze."))

    def bring_into_view(self, key: SegmentKey) -> None:
        """Moves those slices that do not show the lesion to its centre."""
        if len(corners := world_corners(key)):
            for node in (view.mrmlSliceNode() for view in slice_views()):
                if not view_box(node, corners):
                    node.JumpSliceByOffsetting(*corners.mean(axis=0))
                if not view_box(node, corners):
                    node.JumpSliceByCentering(*corners.mean(axis=0))
