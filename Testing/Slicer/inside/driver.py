"""Works the real panel as a user would. Runs inside Slicer."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import qt
import slicer
import vtk
from vtk.util.numpy_support import vtk_to_numpy

from RadiomicsAssistLib.images.phantom import chest_phantom

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])


class Skipped(Exception):
    pass


def wait_until(condition, seconds=120):
    # Sleeping instead would starve the worker's pipes, which move 64 kB for each round of events.
    deadline, heartbeat = time.monotonic() + seconds, qt.QTimer()
    heartbeat.start(20)
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        slicer.app.processEvents(qt.QEventLoop.WaitForMoreEvents)
    heartbeat.stop()
    settle()


def settle(seconds=0.0):
    deadline = time.monotonic() + seconds
    for _ in range(3):
        slicer.app.processEvents()
    while time.monotonic() < deadline:
        slicer.app.processEvents()
        time.sleep(0.005)


def add_volume(volume, name, node_class="vtkMRMLScalarVolumeNode"):
    ijk_to_ras = (RAS_TO_LPS @ volume.grid.cropped(volume.box).affine)[:, [2, 1, 0, 3]]
    return slicer.util.addVolumeFromArray(np.ascontiguousarray(volume.voxels), ijk_to_ras, name, node_class)


def add_segmentation(labels, image):
    labelmap = add_volume(labels, "Lesions", "vtkMRMLLabelMapVolumeNode")
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", "Lesions")
    node.CreateDefaultDisplayNodes()
    node.SetReferenceImageGeometryParameterFromVolumeNode(image)
    slicer.modules.segmentations.logic().ImportLabelmapToSegmentationNode(labelmap, node)
    slicer.mrmlScene.RemoveNode(labelmap)
    for number, segment_id in enumerate(node.GetSegmentation().GetSegmentIDs(), 1):
        node.GetSegmentation().GetSegment(segment_id).SetName(f"Lesion {number}")
    return node


def add_transform(degrees=0, shift=(0, 0, 0)):
    transform = vtk.vtkTransform()
    transform.Translate(shift)
    transform.RotateWXYZ(degrees, 1, 2, 3)
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    node.SetMatrixTransformToParent(transform.GetMatrix())
    return node


def worker_ids():
    """Every process of a worker that this Slicer started, with the launcher in front of it."""
    table = [
        line.split(None, 2)
        for line in subprocess.check_output(["ps", "-Awwo", "pid=,ppid=,args="], text=True).splitlines()
    ]
    family = [os.getpid()]
    for parent in family:
        family += [int(pid) for pid, ppid, args in table if int(ppid) == parent and "launch.py" in args]
    return family[1:]


class Driver:
    def __init__(self, scratch):
        self.scratch = Path(scratch)
        slicer.mrmlScene.Clear()
        slicer.util.selectModule("RadiomicsAssist")
        widget = slicer.util.getModuleWidget("RadiomicsAssist")
        self.logic, self.panel, self.ui = widget.logic, widget.panel, widget.panel.ui
        self.viewer, self.editor = self.panel.viewer, self.panel.editor.widget
        # Without a graphics card, each frame of a busy bar redraws the window and takes a core from the work.
        for bar in slicer.util.findChildren(widget.parent, className="QProgressBar"):
            bar.updatesEnabled = False
        self.ui.modelSelector.setCurrentIndex(0)
        self.ui.liveCheckBox.checked = False
        settle()

    def load(self, image, labels):
        self.image = add_volume(image, "Phantom (synthetic)")
        self.image.GetDisplayNode().SetAutoWindowLevel(False)
        self.image.GetDisplayNode().SetWindowLevel(1500, -500)
        self.choose(self.image, add_segmentation(labels, self.image))

    def load_phantom(self):
        if not hasattr(Driver, "phantom"):
            Driver.phantom = chest_phantom()
        self.load(*Driver.phantom)
        self.large, self.small = self.segmentation.GetSegmentation().GetSegmentIDs()

    def choose(self, image, segmentation):
        self.image, self.segmentation = image, segmentation
        self.ui.imageSelector.setCurrentNode(image)
        self.ui.segmentationSelector.setCurrentNode(segmentation)
        slicer.util.resetSliceViews()
        settle()

    def press(self, button):
        settle()
        assert button.visible, f"{button.name} is hidden"
        assert button.enabled, f"{button.name} is disabled"
        button.click()

    def finish(self):
        wait_until(lambda: not self.logic.analyses.is_running)

    def analyze(self, segment_id):
        self.editor.setCurrentSegmentID(segment_id)
        self.press(self.ui.analyzeButton)
        self.finish()
        return self.analysis(segment_id)

    def analysis(self, segment_id):
        return self.logic.analyses.by_segment[self.segmentation.GetID(), segment_id]

    def probability(self, segment_id):
        analysis = self.analyze(segment_id)
        assert analysis.state.name == "CURRENT", analysis.message
        return analysis.prediction.probability

    def labels(self, view="Red"):
        """The texts that the view's renderer really holds."""
        settle()
        renderer = (
            slicer.app.layoutManager().sliceWidget(view).sliceView().renderWindow().GetRenderers().GetFirstRenderer()
        )
        actors = [prop for prop in renderer.GetViewProps() if prop.IsA("vtkTextActor")]
        return [actor.GetInput() for actor in actors if actor.GetTextProperty().GetFrame()]

    def outline_colors(self):
        settle()
        outlines = [actors.outline for actors in self.viewer.overlay.actors.get("Red", [])]
        return [outline.GetProperty().GetColor() for outline in outlines if outline.GetVisibility()]

    def pixels_of(self, color, view="Red", tolerance=0.03):
        """Where the view shows this colour, as x and y. Nothing is rendered for the occasion."""
        settle(0.3)
        picture, shown = vtk.vtkImageData(), slicer.app.layoutManager().sliceWidget(view).sliceView().grab()
        slicer.qMRMLUtils().qImageToVtkImageData(shown.toImage(), picture)
        pixels = vtk_to_numpy(picture.GetPointData().GetScalars())[:, :3] / 255
        return np.argwhere((np.abs(pixels - color).max(axis=1) < tolerance).reshape(picture.GetDimensions()[1::-1]))[
            :, ::-1
        ]

    def table(self):
        settle()
        table = self.ui.resultsTable
        return [[table.item(row, column).text() for column in range(3)] for row in range(table.rowCount)]

    def paint(self, ras, effect="Paint", diameter=8):
        """One dab of the real brush in the axial view."""
        self.editor.setActiveEffectByName(effect)
        self.editor.activeEffect().setCommonParameter("BrushDiameterIsRelative", 0)
        self.editor.activeEffect().setCommonParameter("BrushAbsoluteDiameter", diameter)
        self.editor.activeEffect().setCommonParameter("BrushSphere", 1)
        # The effect's options can widen the panel, which moves the views once the pointer enters one.
        widget = slicer.app.layoutManager().sliceWidget("Red")
        self.hover(widget.sliceView().VTKWidget(), 50, 50)
        settle(0.2)
        widget.mrmlSliceNode().JumpSliceByOffsetting(*ras)
        x, y, *_ = np.linalg.solve(slicer.util.arrayFromVTKMatrix(widget.mrmlSliceNode().GetXYToRAS()), [*ras, 1])
        slicer.util.clickAndDrag(widget, start=(int(x), int(y)), end=(int(x) + 1, int(y)), steps=2)

    def engine_python(self, *arguments):
        root = Path(__file__).resolve().parents[3]
        environment = {**slicer.util.startupEnvironment(), "PYTHONPATH": str(root)}
        command = [os.environ["RADIOMICS_ASSIST_PYTHON"], *map(str, arguments)]
        return subprocess.check_output(command, env=environment, cwd=root)

    def command_line(self, *arguments):
        return json.loads(self.engine_python("-m", "RadiomicsAssistLib.cli", *arguments, "--json"))

    @property
    def hospital(self):
        """The synthetic patient's folder."""
        if not (folder := self.scratch / "Hôpital Nord").exists():
            self.engine_python("Testing/Engine/hospital.py", folder)
        return folder

    def use_model(self, name):
        self.panel.models.add(self.hospital / f"{name}.ramodel")
        settle()

    def idle(self):
        wait_until(lambda: not self.logic.is_busy)

    def result(self):
        """Presses Analyze, and returns the one analysis that there is."""
        self.press(self.ui.analyzeButton)
        self.idle()
        (analysis,) = self.logic.analyses.by_segment.values()
        return analysis

    def drag(self, start, end):
        """From one RAS point to another in the axial view."""
        widget = slicer.app.layoutManager().sliceWidget("Red")
        widget.mrmlSliceNode().JumpSliceByOffsetting(*start)
        to_ras = slicer.util.arrayFromVTKMatrix(widget.mrmlSliceNode().GetXYToRAS())
        first, last = (np.linalg.solve(to_ras, [*ras, 1])[:2].round().astype(int).tolist() for ras in (start, end))
        slicer.util.clickAndDrag(widget, start=first, end=last, steps=3)

    def screenshot(self, path):
        settle(0.5)
        slicer.util.forceRenderAllViews()
        assert slicer.util.mainWindow().grab().save(str(path))

    def picture(self, name):
        """A screenshot to look at, if a folder for them is named."""
        if folder := os.environ.get("RADIOMICS_ASSIST_SCREENSHOTS"):
            self.screenshot(Path(folder, f"{name}.png"))

    @contextmanager
    def engine_paused(self):
        workers = worker_ids()
        for pid in workers:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in set(workers) & set(worker_ids()):
                os.kill(pid, signal.SIGCONT)

    def click(self, widget, point):
        left = qt.Qt.LeftButton
        slicer.app.sendEvent(widget, qt.QMouseEvent(qt.QEvent.MouseButtonPress, point, left, left, qt.Qt.NoModifier))

    def hover(self, widget, x, y):
        event = qt.QMouseEvent(qt.QEvent.MouseMove, qt.QPointF(x, y), qt.Qt.NoButton, qt.Qt.NoButton, qt.Qt.NoModifier)
        slicer.app.sendEvent(widget, event)
