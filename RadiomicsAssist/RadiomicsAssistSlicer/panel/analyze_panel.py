"""The panel: it passes choices and clicks to the logic, and shows the logic's state."""

from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _
from slicer.util import VTKObservationMixin

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.models.needs import Needs
from RadiomicsAssistSlicer import RESOURCES, samples
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.panel.controls import set_up_controls, show_controls
from RadiomicsAssistSlicer.panel.deep_section import DeepSection
from RadiomicsAssistSlicer.panel.editor import Editor, outlines_for
from RadiomicsAssistSlicer.panel.export_section import ExportSection
from RadiomicsAssistSlicer.panel.features_section import FeaturesSection
from RadiomicsAssistSlicer.panel.inputs_section import InputsSection
from RadiomicsAssistSlicer.panel.library_menu import LibraryMenu
from RadiomicsAssistSlicer.panel.model_chooser import ModelChooser
from RadiomicsAssistSlicer.panel.outline_section import OutlineSection
from RadiomicsAssistSlicer.panel.results_table import ResultsTable
from RadiomicsAssistSlicer.panel.room import Room
from RadiomicsAssistSlicer.panel.saving import Saving
from RadiomicsAssistSlicer.panel.status import status
from RadiomicsAssistSlicer.panel.worklist_section import WorklistSection
from RadiomicsAssistSlicer.scene.listed_case import ListedCase
from RadiomicsAssistSlicer.scene.nodes import drawn_on, new_segmentation, pair_by_pixel
from RadiomicsAssistSlicer.scene.origins import is_picture
from RadiomicsAssistSlicer.scene.watcher import NodeWatcher
from RadiomicsAssistSlicer.selection import WHOLE_CASE, SegmentKey, Selection
from RadiomicsAssistSlicer.viewer.layout import show_whole
from RadiomicsAssistSlicer.viewer.viewer import Viewer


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
        self._saving, self._room = Saving(self), Room()
        self.viewer = Viewer(logic.analyses, self._changed)
        self.editor = Editor(ui.segmentEditor, self._changed)
        self.models = ModelChooser(ui, self._inputs_chosen, logic.jobs.drop)
        self.library = LibraryMenu(ui.libraryButton, self.models, logic.jobs)
        self._results = ResultsTable(ui.resultsTable, self._choose_segment)
        self.inputs = InputsSection(ui, logic, self._offer_outlines)
        self.deep = DeepSection(ui, logic, lambda: self._analyze() if self._chosen else None)
        self.outlining = OutlineSection(ui, logic, self.inputs, self._outlined, self.deep.offer)
        self.features = FeaturesSection(ui, logic)
        self.exports = ExportSection(ui, logic, lambda: self._chosen)
        self.worklist = WorklistSection(ui, logic, self._show_listed)
        self.inputs.first.menu.addAction(_("Sample phantom")).connect("triggered()", samples.load_phantom)
        ui.liveCheckBox.connect("toggled(bool)", lambda _is_live: self._changed())
        ui.paramsSelector.connect("currentIndexChanged(int)", lambda _index: self._changed())
        logic.listeners.append(self._changed)
        ui.imageSelector.connect("currentNodeChanged(vtkMRMLNode*)", self._image_chosen)
        ui.segmentationSelector.connect("currentNodeChanged(vtkMRMLNode*)", self._inputs_chosen)
        # Deferred until the new node has been filled.
        ui.segmentationSelector.connect(
            "nodeAdded(vtkMRMLNode*)", lambda _node: qt.QTimer.singleShot(0, self._offer_outlines)
        )
        ui.newLesionButton.connect("clicked()", self._begin_lesion)
        ui.openOutlinesButton.connect("clicked()", self._browse_outlines)
        ui.analyzeButton.connect("clicked()", self._analyze)
        ui.analyzeAllButton.connect("clicked()", self._analyze_all)
        set_up_controls(ui, logic)
        # Also while the module is closed, so that no value outlives its patient.
        logic.addObserver(slicer.mrmlScene, slicer.mrmlScene.StartCloseEvent, self._forget)

    def enter(self) -> None:
        self._is_open = True
        scene = slicer.mrmlScene
        self.addObserver(scene, scene.StartCloseEvent, self._put_away)
        self.addObserver(scene, scene.StartImportEvent, self._put_away)
        # After the selectors, which only then take in the nodes of a scene that was closed or opened.
        self.addObserver(scene, scene.EndBatchProcessEvent, self._offer_outlines, priority=-10)
        self._room.make()
        self.viewer.layout.show()
        self._offer_outlines()
        self.logic.set_active(True)
        if self.logic.engine.is_ready:
            self.logic.engine.start()

    def exit(self) -> None:
        if self._is_open:
            self._saving.remember()
            self._is_open = False
            self.removeObservers()
            self._put_away()
            self.viewer.layout.hide()
            self._room.give_back()
            self.logic.set_active(False)

    def use(self, images: dict[str, Any], outlines: dict[str, Any], clinical: dict[str, str]) -> None:
        """A whole case, by the model's inputs. The outlines that carry over are under an empty name."""
        self._is_open, was_open = False, self._is_open
        self.inputs.choose(images, outlines)
        self.ui.segmentationSelector.setCurrentNode(outlines.get(""))
        self.inputs.form.fill(clinical)
        self._is_open = was_open
        self._inputs_chosen()

    def show_case(self) -> None:
        """Its image fills the views, with the slices through the lesion."""
        show_whole(self._source_image)
        if key := self._chosen:
            self.viewer.bring_into_view(key)

    def _show_listed(self, case: ListedCase, clinical: dict[str, str]) -> None:
        self.use(case.images, case.outlines, clinical)
        if self._is_usable and (case.images or not self.inputs.needs.inputs):
            self.show_case()
            self._analyze()

    def _forget(self, *_event: Any) -> None:
        self.worklist.close()
        self.inputs.forget_patient()
        self._saving.memory.forget()

    def _put_away(self, *_event: Any) -> None:
        self.outlining.stop_picking()
        self.editor.detach()
        self._segments.watch([])
        self.viewer.clear()

    def _image_chosen(self, image: Any) -> None:
        if self._is_usable and image:
            slicer.util.setSliceViewerLayers(background=image)
            # An outline made for another image, perhaps another patient's, is never carried over unasked.
            current = self.ui.segmentationSelector.currentNode()
            self.inputs.follow_patient()
            if current and drawn_on(current) not in (None, image, *self.inputs.images.values()):
                self.ui.segmentationSelector.setCurrentNode(None)
        self._offer_outlines()

    def _offer_outlines(self, *_event: Any) -> None:
        if self._is_usable and not self.ui.segmentationSelector.currentNode():
            offers = filter(None, map(outlines_for, self.inputs.images.values()))
            self.ui.segmentationSelector.setCurrentNode(next(offers, None))
        self._inputs_chosen()

    @property
    def _is_usable(self) -> bool:
        return self._is_open and not slicer.mrmlScene.IsBatchProcessing()

    def _inputs_chosen(self, *_event: Any) -> None:
        if self._is_usable:
            self._refusal = ""
            try:
                self.inputs.ask_for(Selection(self.models.path).needs)
            except Refusal as refusal:
                self._refusal = str(refusal)
                self.inputs.ask_for(Needs())
            self.inputs.follow_patient()
            segmentation, image = self.ui.segmentationSelector.currentNode(), self._source_image
            if segmentation and image and is_picture(image):
                pair_by_pixel(segmentation, image)
            self.editor.attach(segmentation, image)
            self.viewer.layout.fit(image)
            selection = self.inputs.selection(self.models.path)
            self._segments.watch([self.ui.segmentationSelector.currentNodeID, *selection.images.values()])
            if not self.logic.jobs.is_running:
                self.outlining.stop_picking()
                self.logic.jobs.drop()
            self.logic.analyses.select(selection)
            self.worklist.follow_model()

    @property
    def _source_image(self) -> Any:
        """The chosen image that the outlines were made for, or else the first."""
        segmentation = self.ui.segmentationSelector.currentNode()
        source = segmentation and drawn_on(segmentation)
        return source if source and source in self.inputs.images.values() else self.ui.imageSelector.currentNode()

    @property
    def _chosen(self) -> SegmentKey | None:
        return self.editor.chosen if self.inputs.needs.roi else WHOLE_CASE

    def open_outlines(self, path: Path) -> None:
        self.logic.preparation.open_mask(path, self.inputs.images, lambda node, ids: self._outlined(node, ids, False))

    def _browse_outlines(self) -> None:
        title = _("Open a label map, a DICOM SEG or an RTSTRUCT")
        if name := qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), title):
            self.open_outlines(Path(name))

    def _outlined(self, segmentation: Any, segment_ids: list[str], is_for_model: bool) -> None:
        if self._is_usable:
            self._choose_segment(SegmentKey(segmentation.GetID(), segment_ids[0]))
            if is_for_model:
                self._analyze()

    def _choose_segment(self, key: SegmentKey) -> None:
        if key != WHOLE_CASE:
            self.ui.segmentationSelector.setCurrentNodeID(key.segmentation_id)
            self.editor.widget.setCurrentSegmentID(key.segment_id)
            self.viewer.bring_into_view(key)

    def _begin_lesion(self) -> None:
        if not self.ui.segmentationSelector.currentNode():
            self.ui.segmentationSelector.setCurrentNode(new_segmentation(self.ui.imageSelector.currentNode()))
        self.editor.begin_lesion()

    def _analyze(self) -> None:
        if key := self._chosen:
            self._inputs_chosen()
            self.logic.analyze(key)
            self.viewer.layout.show()
            self.viewer.bring_into_view(key)
        elif self.inputs.needs.outline:
            self.outlining.choose(self.inputs.needs.outline.segmenter)
            self.outlining.run()

    def _analyze_all(self) -> None:
        self._analyze()
        node, chosen = self.ui.segmentationSelector.currentNode(), self.editor.chosen
        for segment_id in node.GetSegmentation().GetSegmentIDs():
            if (key := SegmentKey(node.GetID(), segment_id)) != chosen:
                self.logic.analyze(key)

    def _changed(self) -> None:
        self._redraw.start(0)

    def _follow(self) -> bool:
        """Whether the chosen result is being kept up to date. A first one is begun only by editing the outline."""
        is_live = self.ui.liveCheckBox.checked and self.logic.engine.is_ready and not self.logic.jobs.is_running
        if is_live and (key := self._chosen):
            return self.logic.analyses.follow(key, may_begin=bool(self.editor.widget.activeEffect()))
        return False

    def _show(self) -> None:
        if not self._is_usable:
            return
        self._refusal = self._saving.recall() or self._refusal
        ui, analyses, chosen = self.ui, self.logic.analyses, self._chosen
        is_following = self._follow()
        needs = self.inputs.needs
        show_controls(ui, self.logic, needs, has_choice=bool(chosen))
        self.inputs.show()
        self.outlining.show()
        self.deep.show(needs.deep)
        segmentation = ui.segmentationSelector.currentNode()
        line = status(self.logic, needs, chosen, self._source_image, segmentation, is_following=is_following)
        ui.statusLabel.text = self._refusal or line
        self._results.show(analyses.by_segment, chosen)
        self.features.show()
        self.exports.show()
        self.worklist.show()
        self.viewer.show(chosen, self.inputs.form.supposed, is_live=is_following)
        self._saving.remember()
