"""Everything that the module adds to Slicer's views, shown and removed together."""

from collections.abc import Callable

import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import colors, wording
from RadiomicsAssistSlicer.analyses import Analyses, Analysis, State
from RadiomicsAssistSlicer.scene.voxels import segment_name, segment_of
from RadiomicsAssistSlicer.selection import WHOLE_CASE, SegmentKey
from RadiomicsAssistSlicer.viewer.feature_map import FeatureMap
from RadiomicsAssistSlicer.viewer.feature_sheet import FeatureSheet
from RadiomicsAssistSlicer.viewer.layout import ResultLayout
from RadiomicsAssistSlicer.viewer.lesion import Lesion
from RadiomicsAssistSlicer.viewer.overlay import Mark, Overlay, slice_views
from RadiomicsAssistSlicer.viewer.waterfall_pane import WaterfallPane
from RadiomicsAssistSlicer.what_if import what_if


def describe(analysis: Analysis) -> str:
    """Why there is no number to show; nothing if there is one."""
    if analysis.state is State.STALE:
        return str(_("Stale. {change} Press Analyze.")).format(change=analysis.message)
    return f"{analysis.message}…" if analysis.state is State.RUNNING else analysis.message


class Viewer:
    def __init__(self, analyses: Analyses, on_change: Callable[[], None]) -> None:
        self._analyses, self._on_change = analyses, on_change
        self.waterfall = WaterfallPane()
        self.waterfall.on_feature = self.choose_feature
        self.layout = ResultLayout(self.waterfall)
        self.overlay = Overlay()
        self._feature: str | None = None

    def choose_feature(self, feature: str | None) -> None:
        self._feature = feature
        self._on_change()

    def clear(self) -> None:
        self._feature = None
        self.overlay.show([], None)
        self.waterfall.display("", None, "")

    def show(self, chosen: SegmentKey | None, supposed: dict[str, str] | None, *, is_live: bool) -> None:
        """`supposed` are hypothetical clinical values. Only the waterfall shows their result."""
        title, feature_map = (chosen and segment_name(chosen)) or "", None
        if chosen and (analysis := self._analyses.by_segment.get(chosen)):
            prediction, notice, banner = analysis.prediction or analysis.earlier, describe(analysis), ""
            if prediction and analysis.state is not State.CURRENT and is_live:
                notice = _("Updating…")
            if supposed is not None and (other := what_if(self._analyses, chosen, supposed)):
                prediction, notice, banner = other
            sheet, feature_map = self._sheet(chosen, prediction)
            self.waterfall.display(title, prediction, notice, sheet, banner)
        else:
            prompt = _("Press Analyze.") if chosen == WHOLE_CASE else _("Outline a lesion and press Analyze.")
            self.waterfall.display(title, None, prompt)
        self.overlay.show(self._marks(chosen if is_live else None), feature_map)

    def _marks(self, followed: SegmentKey | None) -> list[Mark]:
        marks = []
        for key, analysis in self._analyses.by_segment.items():
            if not (prediction := analysis.prediction or analysis.earlier) or not segment_of(key):
                continue
            if analysis.state is State.CURRENT:
                color = colors.probability_color(prediction.probability, prediction.pivot)
                marks.append(Mark(Lesion(key), wording.summary(prediction), color))
            else:
                marks.append(
                    Mark(Lesion(key), [_("Updating…") if key == followed else _("Stale: press Analyze")], None)
                )
        return marks

    def _sheet(self, key: SegmentKey, prediction: Prediction | None) -> tuple[FeatureSheet | None, FeatureMap | None]:
        if not self._feature or not prediction or all(one.feature != self._feature for one in prediction.contributions):
            return None, None
        if not (answer := self._analyses.ask(key, "feature_map", feature=self._feature)):
            return FeatureSheet(self._feature, {}, None), None
        selection, shown = self._analyses.selection, self.overlay.feature_map
        by_class = selection.needs.percentiles.get(self._feature, {})
        if not answer.result:
            return FeatureSheet(self._feature, by_class, None, answer.refusal or _("Computing its map…")), None
        if not shown or shown.values is not answer.result["map"]:
            image = slicer.mrmlScene.GetNodeByID(selection.images[answer.result["input"]])
            shown = FeatureMap(answer.result["map"], image)
        return FeatureSheet(self._feature, by_class, shown.scale), shown

    def bring_into_view(self, key: SegmentKey) -> None:
        """Moves those slices that do not show the lesion to its centre."""
        if key == WHOLE_CASE:
            return
        lesion = Lesion(key)
        for node in (view.mrmlSliceNode() for view in slice_views() if len(lesion.corners)):
            for jump in (node.JumpSliceByOffsetting, node.JumpSliceByCentering):
                if not lesion.view_box(node):
                    jump(*lesion.corners.mean(axis=0))
