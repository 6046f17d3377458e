"""The Analyze tab's inputs, settings and results, into the scene and out of one that is opened."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import slicer

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.models.archive import bundled_models, known_models
from RadiomicsAssistSlicer.scene.listed_case import ListedCase
from RadiomicsAssistSlicer.scene.memory import SceneMemory
from RadiomicsAssistSlicer.scene.voxels import segment_name
from RadiomicsAssistSlicer.seals import digest_of
from RadiomicsAssistSlicer.selection import WHOLE_CASE, SegmentKey

if TYPE_CHECKING:
    from RadiomicsAssistSlicer.panel.analyze_panel import AnalyzePanel


class Saving:
    def __init__(self, panel: AnalyzePanel) -> None:
        self._panel, self.memory = panel, SceneMemory()

    def remember(self) -> None:
        if not self.memory.is_unread and not slicer.mrmlScene.IsBatchProcessing():
            self.memory.write(_state_of(self._panel))

    def recall(self) -> str:
        """Takes up what a scene has brought, or says why it cannot."""
        try:
            if self.memory.is_unread:
                _restore(self._panel, self.memory.read())
        except Refusal as refusal:
            return str(refusal)
        return ""


def _state_of(panel: AnalyzePanel) -> dict[str, Any]:
    ui, analyses, case, model = panel.ui, panel.logic.analyses, panel.worklist.case, Path(panel.models.path or "")
    node = slicer.mrmlScene.GetNodeByID
    results = ((key, analysis.stored) for key, analysis in analyses.by_segment.items())
    is_bundled = model in bundled_models().values()
    return {
        "model": {"name_or_path": model.stem if is_bundled else str(model), "sha256": digest_of(model)},
        "images": [[name, node(node_id)] for name, node_id in analyses.selection.images.items()],
        "own_outlines": [[name, node(node_id)] for name, node_id in analyses.selection.outlines.items()],
        "clinical": list(analyses.selection.clinical.items()),
        "outlines": ui.segmentationSelector.currentNode(),
        "segment": panel.editor.chosen and panel.editor.chosen.segment_id,
        "is_live": ui.liveCheckBox.checked,
        "segmenter": ui.segmenterSelector.currentData,
        "params": ui.paramsSelector.currentData,
        "worklist": [str(case.case_list), case.case_id, list(case.images.items()), list(case.outlines.items())]
        if case and case.is_present
        else None,
        "results": [
            {"outlines": node(key.segmentation_id), "segment": key.segment_id, "result": result}
            for key, result in results
            if result
        ],
    }


def _restore(panel: AnalyzePanel, state: dict[str, Any]) -> None:
    ui, analyses = panel.ui, panel.logic.analyses
    panel.worklist.close()
    panel.models.add(_model(**state["model"]))
    panel.use(dict(state["images"]), {"": state["outlines"], **dict(state["own_outlines"])}, dict(state["clinical"]))
    if state["segment"]:
        panel.editor.widget.setCurrentSegmentID(state["segment"])
    ui.liveCheckBox.checked = state["is_live"]
    panel.outlining.choose(state["segmenter"])
    panel.features.choose_params(state["params"])
    for result in state["results"]:
        key = SegmentKey(result["outlines"].GetID(), result["segment"]) if result["outlines"] else WHOLE_CASE
        if key.segment_id == result["segment"] and segment_name(key) is not None:
            analyses.restore(key, result["result"])
    if state["worklist"]:
        path, case_id, images, outlines = state["worklist"]
        if (case := ListedCase(Path(path), case_id, dict(images), dict(outlines))).is_present:
            panel.worklist.open(case.case_list, case)


def _model(name_or_path: str, sha256: str) -> Path:
    """On another computer the same file may be in the library."""
    named = bundled_models().get(name_or_path, Path(name_or_path))
    return next((path for path in (named, *known_models().values()) if digest_of(path) == sha256), named)
