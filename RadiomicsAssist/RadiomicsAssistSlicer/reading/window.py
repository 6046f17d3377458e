"""The reading window: it shows a session's next step, and passes the reader's answer to it."""

from collections.abc import Callable
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.study.plan import Item
from RadiomicsAssistLib.study.session import Material, Session, Step
from RadiomicsAssistSlicer import RESOURCES
from RadiomicsAssistSlicer.reading import texts
from RadiomicsAssistSlicer.reading.answer_form import AnswerForm
from RadiomicsAssistSlicer.reading.keys import Keys
from RadiomicsAssistSlicer.reading.pointer import Pointer
from RadiomicsAssistSlicer.reading.prefetch import Prefetcher
from RadiomicsAssistSlicer.reading.views import Views
from RadiomicsAssistSlicer.viewer.waterfall_pane import WaterfallPane

# The prefetching thread gets Python's lock only while Slicer runs Python, so this also keeps it going.
_TICK_MS = 50
_TICKS_BETWEEN_SAVES = 40


class ReadingWindow(qt.QWidget):
    def __init__(self, session: Session, on_close: Callable[[], None]) -> None:
        super().__init__()
        self.session, self._on_close = session, on_close
        self.setWindowTitle(_("Reader study"))
        content = slicer.util.loadUI(str(RESOURCES / "UI" / "Reading.ui"))
        self.ui = ui = slicer.util.childWidgetVariables(content)
        qt.QVBoxLayout(self).addWidget(content)
        self.layout().setContentsMargins(0, 0, 0, 0)
        self.waterfall = WaterfallPane()
        ui.modelBox.layout().addWidget(self.waterfall)
        # The images must be as large in one arm as in the other.
        ui.answerBox.setSizePolicy(qt.QSizePolicy.Ignored, qt.QSizePolicy.Preferred)
        self.views, self.prefetcher = Views(ui, session.plan), Prefetcher(session.read_images)
        self.form = AnswerForm(ui, session.plan.form, session.note)
        self.pointer = Pointer(ui, self.views, self._marked)
        self._keys = Keys(ui, self.form, self.views, self.pointer, session.note_activity)
        # The case whose images are in the views, and the read that has begun.
        self._item: Item | None = None
        self._material: Material | None = None
        self._is_open, self._ticks = True, 0
        self._activity: object = None
        ui.instructionsLabel.text = session.plan.instructions
        ui.simulatedLabel.visible = bool(session.plan.simulated or session.is_scripted)
        ui.continueButton.connect("clicked()", self._go_on)
        ui.closeButton.connect("clicked()", self.close)
        ui.pauseButton.connect("clicked()", self._pause)
        ui.submitButton.connect("clicked()", self._submit)
        slicer.app.connect("focusChanged(QWidget*,QWidget*)", self._keys.follow_focus)
        self._timer = qt.QTimer(self)
        self._timer.connect("timeout()", self._tick)
        self._timer.start(_TICK_MS)
        self._cover(session.plan.title, texts.standing(session))
        if step := session.step:
            self.prefetcher.start(step.item)

    def changeEvent(self, event: Any) -> None:
        if event.type() == qt.QEvent.ActivationChange and self.session.is_timing:
            self.session.note("focus gained" if self.isActiveWindow else "focus lost")

    def closeEvent(self, event: Any) -> None:
        if self._is_open:
            self._is_open = False
            self._timer.stop()
            slicer.app.disconnect("focusChanged(QWidget*,QWidget*)", self._keys.follow_focus)
            self.session.close()
            self.prefetcher.close()
            self.pointer.close()
            self.views.close()
            self._on_close()
        event.accept()

    def _cover(self, title: str, text: str, notice: str = "") -> None:
        ui, session = self.ui, self.session
        ui.coverTitle.text, ui.coverText.text, ui.coverNotice.text = title, text, notice or texts.clock_notice(session)
        ui.continueButton.visible = ui.keysLabel.visible = bool(session.step)
        ui.toolsBox.enabled, ui.readoutLabel.text = False, ""
        ui.pages.setCurrentWidget(ui.coverPage)
        self._show_progress()

    def _show_progress(self) -> None:
        step, count = self.session.step, len(self.session.plan.items)
        self.ui.progressBar.maximum, self.ui.progressBar.value = count, step.place if step else count
        self.ui.progressLabel.text = texts.progress(self.session)

    def _go_on(self) -> None:
        ui, step = self.ui, self.session.step
        if not step:
            self.views.clear()
            return self._cover(_("Thank you"), texts.standing(self.session))
        ui.casePage.enabled = ui.toolsBox.enabled = False
        if step.item is not self._item:
            self._item = None
            self.views.arrange(step.item)
        ui.modelBox.visible = step.is_aided
        ui.pages.setCurrentWidget(ui.casePage)
        self._show_progress()
        # The views have their sizes only after Qt has laid the page out.
        qt.QTimer.singleShot(0, lambda: self._present(step) if self._is_open else None)

    def _present(self, step: Step) -> None:
        try:
            with self.views.undrawn():
                self._material = self._material or self._begin(step)
        except Refusal as refusal:
            return self._cover(_("The next case cannot be shown"), texts.standing(self.session), str(refusal))
        self.ui.casePage.enabled = self.ui.toolsBox.enabled = True
        self.ui.casePage.setFocus()
        self.views.draw()
        self.repaint()
        self.session.start_timing()
        for following in self.session.plan.items[step.place + 1 : step.place + 2]:
            self.prefetcher.start(following)

    def _begin(self, step: Step) -> Material:
        # The images come first: a read that could not be shown must not count as begun.
        voxels = None if step.item is self._item else self.prefetcher.take(step.item)
        material = self.session.begin()
        if voxels is None:
            self.views.change_rois(material.rois)
        else:
            self.views.show(step.item, voxels, material.rois)
            self.pointer.reset()
        self._item = step.item
        self.form.clear()
        self.waterfall.display("", material.prediction, "")
        self.ui.clinicalLabel.text = "\n".join(f"{name}: {value}" for name, value in material.clinical.items())
        self.ui.earlierLabel.text = texts.earlier(self.session, step)
        for label in (self.ui.instructionsLabel, self.ui.clinicalLabel, self.ui.earlierLabel):
            label.visible = bool(label.text)
        return material

    def _pause(self) -> None:
        self.session.pause()
        self._cover(_("Paused"), _("The clock is stopped. You can also close, and go on with this case later."))

    def _submit(self) -> None:
        self.ui.casePage.setFocus()
        try:
            self.session.submit(self.form.answer(self.pointer.mark))
        except Refusal as refusal:
            self.ui.messageLabel.text = str(refusal)
            return
        self._material = None
        self.waterfall.display("", None, "")
        self._go_on()

    def _marked(self) -> None:
        self.form.changed("mark", self.pointer.mark)

    def _tick(self) -> None:
        self._ticks += 1
        if self._ticks % _TICKS_BETWEEN_SAVES == 0:
            self.session.save_notes()
        if self.session.is_timing and self.isActiveWindow:
            mouse, typed = qt.QCursor.pos(), self.form.answer(None).extra
            activity = mouse.x(), mouse.y(), typed, [viewport.node.GetMTime() for viewport in self.views.viewports]
            if activity != self._activity:
                self._activity = activity
                self.session.note_activity()
