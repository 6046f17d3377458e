"""The widgets in which a reader answers."""

from collections.abc import Callable
from functools import partial
from string import ascii_uppercase
from typing import Any

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.study.answers import Answer
from RadiomicsAssistLib.study.plan import Form, Question
from RadiomicsAssistSlicer.panel.widgets import plain_label
from RadiomicsAssistSlicer.reading.rating_scale import RatingScale

# There are 26 letters, and a model may have 30 classes.
DIAGNOSIS_KEYS = [*ascii_uppercase, "F1", "F2", "F3", "F4"]
_LONGEST_NAME_FOR_TWO_COLUMNS = 20


class AnswerForm:
    def __init__(self, ui: Any, form: Form, note: Callable[..., None]) -> None:
        """`note` is told of each choice, as a session takes it."""
        self._ui, self._note = ui, note
        self._given: dict[str, Any] = {}
        cell = 0
        self.diagnosis_buttons = {name: qt.QPushButton() for name in form.classes}
        for place, (name, button) in enumerate(self.diagnosis_buttons.items()):
            button.text = f"{DIAGNOSIS_KEYS[place]}    {name.replace('&', '&&')}"
            button.checkable, button.focusPolicy = True, qt.Qt.NoFocus
            button.connect("clicked()", partial(self._diagnose, name))
            # Only a long name takes a row of its own, so that many classes leave the rating in sight.
            span = 1 if len(name) <= _LONGEST_NAME_FOR_TWO_COLUMNS else 2
            cell += cell % span
            ui.diagnosisBox.layout().addWidget(button, *divmod(cell, 2), 1, span)
            cell += span
        ui.ratingLabel.text = _("Likelihood of {target}").format(target=form.target)
        self.scale = RatingScale(lambda goes_on: self.changed("rating", self.scale.rating, goes_on=goes_on))
        ui.ratingBox.layout().addWidget(self.scale)
        self.fields = {question.text: self._add_question(question) for question in form.questions}
        ui.markButton.visible = form.lesion_mark
        ui.unreadableButton.connect("clicked(bool)", self._declare_unreadable)

    def answer(self, mark: list[float] | None) -> Answer:
        extra = {text: value for text, field in self.fields.items() if (value := _text_of(field))}
        if self._ui.unreadableButton.checked:
            return Answer(extra=extra, is_unreadable=True)
        diagnosis = next((name for name, button in self.diagnosis_buttons.items() if button.checked), None)
        return Answer(diagnosis, self.scale.rating, extra, mark)

    def clear(self) -> None:
        self._given, self._ui.messageLabel.text = {}, ""
        for button in (*self.diagnosis_buttons.values(), self._ui.unreadableButton):
            button.checked = False
        self._ui.diagnosisBox.enabled = self._ui.ratingBox.enabled = True
        self.scale.clear()
        for field in self.fields.values():
            field.setCurrentIndex(0) if field.inherits("QComboBox") else field.clear()

    def changed(self, field: str, value: Any, *, goes_on: bool = False) -> None:
        if value != (before := self._given.get(field)):
            self._note("chose" if before is None or goes_on else "changed", field=field, value=value)
            self._given[field], self._ui.messageLabel.text = value, ""

    def _diagnose(self, chosen: str) -> None:
        for name, button in self.diagnosis_buttons.items():
            button.checked = name == chosen
        self.changed("diagnosis", chosen)
        self._ui.casePage.setFocus()

    def _declare_unreadable(self, is_unreadable: bool) -> None:
        self._ui.diagnosisBox.enabled = self._ui.ratingBox.enabled = not is_unreadable
        self.changed("unreadable", is_unreadable)

    def _add_question(self, question: Question) -> Any:
        def changed(*_index: int) -> None:
            self.changed(f"question: {question.text}", _text_of(field) or None)

        label = plain_label(question.text if question.required else _("{text} (optional)").format(text=question.text))
        label.wordWrap = True
        if question.choices:
            field = qt.QComboBox()
            field.addItems(["", *question.choices])
            field.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
            field.connect("activated(int)", changed)
        else:
            field = qt.QLineEdit()
            field.connect("editingFinished()", changed)
        for widget in (label, field):
            self._ui.questionsBox.layout().addWidget(widget)
        return field


def _text_of(field: Any) -> str:
    return str(field.currentText if field.inherits("QComboBox") else field.text).strip()
