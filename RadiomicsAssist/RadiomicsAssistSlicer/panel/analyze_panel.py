"""The panel: it passes choices and clicks to the logic, and shows the logic's state."""

from typing import Any

import qt
import slicer
from slicer.i18n import tr as _
from slicer.util import VTKObservationMixin

from RadiomicsAssistSlicer import RESOURCES
from RadiomicsAssistSlicer.analyses import SegmentKey, State
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.panel.editor import Editor, drawn_on, new_segmentation, outlines_for
from RadiomicsAssistSlicer.panel.features_section import FeaturesSection
from RadiomicsAssistSlicer.panel.model_chooser import ModelChooser
from RadiomicsAssistSlicer.panel.results_table import ResultsTable
from RadiomicsAssistSlicer.scene.watcher import NodeWatcher
from RadiomicsAssistSlicer.viewer.viewer import Viewer, describe


class AnalyzePanel(VTKObservationMixin):
    def __init__(self, logic: RadiomicsAssistLogic) -> None:
        super().__init__()
        self.logic = logic
        self.widget = slicer.util.loadUI(str(RESOURCES / "UI" / "RadiomicsAssist.ui"))
        self.ui = ui = slicer.util.childWidgetVariables(self.widget)
        self.widget.setMRMLScene(slicer.mrmlScene)
        self._is_open = False
        self._refusal = ""
        # One edit raises many events. They are drawn together, before the views next render.
        self._redraw = qt.QTimer(self.widget)
        self._redraw.setSingleShot(True)
        self._redraw.connect("timeout()", self._show)

        self._segments = NodeWatcher(self._changed)
        self.viewer = Viewer()
        self.editor = Editor(ui.segmentEditor, self._changed)
        self.models = ModelChooser(ui, self._inputs_chosen, self._refuse)
        self._results = ResultsTable(ui.resultsTable, self._choose_segment)
        self.features = FeaturesSection(ui, logic)
        logic.listeners.append(self._changed)
        ui.imageSelector.connect("currentNodeChanged(vtkMRMLNode*)", self._image_chosen)
        ui.segmentationSelector.connect("currentNodeChanged(vtkMRMLNode*)", self._inputs_chosen)
        # Deferred until the new node has been filled.
        ui.segmentationSelector.connect(
            "nodeAdded(vtkMRMLNode*)", lambda _node: qt.QTimer.singleShot(0, self._offer_outlines)
        )
        ui.setUpButton.connect("clicked()", logic.engine.set_up)
        ui.cancelButton.connect("clicked()", logic.cancel)
        ui.newLesionButton.connect("clicked()", self._begin_lesion)
        ui.analyzeButton.connect("clicked()", self._analyze)
        ui.analyzeAllButton.connect("clicked()", self._analyze_all)
        ui.setUpLabel.text = ui.setUpLabel.text.format(folder=logic.engine.environment.home)

    def enter(self) -> None:
        self._is_open = True
        scene = slicer.mrmlScene
        self.addObserver(scene, scene.StartCloseEvent, self._put_away)
        self.addObserver(scene, scene.EndCloseEvent, self._offer_outlines)
        self.addObserver(scene, scene.EndImportEvent, self._offer_outlines)
        self.viewer.layout.show()
        self._offer_outlines()
        self.logic.set_active(True)
        if self.logic.engine.is_ready:
            self.logic.engine.start()

    def exit(self) -> None:
        if self._is_open:
            self._is_open = False
            self.removeObservers()
            self._put_away()
            self.viewer.layout.hide()
            self.logic.set_active(False)

    def _put_away(self, *_event: Any) -> None:
        self.editor.detach()
        self._segments.watch([])
        self.viewer.show({}, None)

    def _image_chosen(self, image: Any) -> None:
        if self._is_usable and image:
            slicer.util.setSliceViewerLayers(background=image)
            # An outline made for another image, perhaps another patient's, is never carried over unasked.
            current = self.ui.segmentationSelector.currentNode()
            if current and drawn_on(current) not in (None, image):
                self.ui.segmentationSelector.setCurrentNode(None)
        self._offer_outlines()

    def _offer_outlines(self, *_event: Any) -> None:
        image = self.ui.imageSelector.currentNode()
        if self._is_usable and image and not self.ui.segmentationSelector.currentNode():
            self.ui.segmentationSelector.setCurrentNode(outlines_for(image))
        self._inputs_chosen()

    @property
    def _is_usable(self) -> bool:
        return self._is_open and not slicer.mrmlScene.IsClosing() and not slicer.mrmlScene.IsImporting()

    def _inputs_chosen(self, *_event: Any) -> None:
        if self._is_usable:
            self._refusal = ""
            image = self.ui.imageSelector.currentNode()
            self.editor.attach(self.ui.segmentationSelector.currentNode(), image)
            self._segments.watch([self.ui.segmentationSelector.currentNodeID])
            self.logic.select(self.models.path, image)

    def _choose_segment(self, key: SegmentKey) -> None:
        self.ui.segmentationSelector.setCurrentNodeID(key.segmentation_id)
        self.editor.widget.setCurrentSegmentID(key.segment_id)
        self.viewer.bring_into_view(key)

    def _begin_lesion(self) -> None:
        if not self.ui.segmentationSelector.currentNode():
            self.ui.segmentationSelector.setCurrentNode(new_segmentation(self.ui.imageSelector.currentNode()))
        self.editor.begin_lesion()

    def _analyze(self) -> None:
        if key := self.editor.chosen:
            self._refusal = ""
            self.logic.analyze(self.ui.segmentationSelector.currentNode(), key.segment_id)
            self.viewer.layout.show()
            self.viewer.bring_into_view(key)

    def _analyze_all(self) -> None:
        self._analyze()
        node, chosen = self.ui.segmentationSelector.currentNode(), self.editor.chosen
        for segment_id in node.GetSegmentation().GetSegmentIDs():
            if SegmentKey(node.GetID(), segment_id) != chosen:
                self.logic.analyze(node, segment_id)

    def _refuse(self, refusal: str) -> None:
        self._refusal = refusal
        self._changed()

    def _changed(self) -> None:
        self._redraw.start(0)

    def _show(self) -> None:
        if not self._is_usable:
            return
        ui, engine, analyses, chosen = self.ui, self.logic.engine, self.logic.analyses, self.editor.chosen
        has_image, is_busy = bool(ui.imageSelector.currentNode()), self.logic.is_busy
        ui.setUpBox.visible = not engine.is_ready
        ui.setUpButton.enabled = not engine.is_setting_up
        ui.newLesionButton.enabled = has_image
        ui.analyzeButton.enabled = ui.analyzeAllButton.enabled = engine.is_ready and has_image and bool(chosen)
        ui.progressBar.visible = ui.cancelButton.visible = is_busy
        ui.statusLabel.text = self._status(chosen)
        self._results.show(analyses.by_segment, chosen)
        self.features.show()
        self.viewer.show(analyses.by_segment, chosen)

    def _status(self, chosen: SegmentKey | None) -> str:
        engine = self.logic.engine
        if message := self._refusal or engine.problem or (engine.activity and f"{engine.activity}…"):
            return message
        image, segmentation = self.ui.imageSelector.currentNode(), self.ui.segmentationSelector.currentNode()
        lines = []
        if analysis := chosen and self.logic.analyses.by_segment.get(chosen):
            is_current = analysis.state is State.CURRENT and analysis.prediction
            lines += analysis.prediction.warnings if is_current and analysis.prediction else [describe(analysis)]
        elif not image:
            lines.append(_("Load an image."))
        if image and segmentation and drawn_on(segmentation) not in (None, image):
            lines.append(
                _("These outlines were made for another image: {name}.").format(name=drawn_on(segmentation).GetName())
            )
        return "\n".join(lines)
