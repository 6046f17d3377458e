"""The form for a model's clinical fields. No field has a preset value."""

from collections.abc import Callable
from typing import Any

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.cases.clinical import ClinicalField
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistSlicer.panel.widgets import plain_label, remove_rows


class ClinicalForm:
    def __init__(self, ui: Any, on_change: Callable[[], None]) -> None:
        self._box, self._layout, self._on_change = ui.clinicalBox, ui.clinicalFields.layout(), on_change
        self._fields: dict[str, ClinicalField] = {}
        self.editors: dict[str, Any] = {}
        self._box.visible, self._what_if = False, ui.whatIfButton
        # The patient's own values, while the editors hold hypothetical ones.
        self._actual: dict[str, str] | None = None
        ui.whatIfButton.connect("toggled(bool)", self._suppose)
        ui.clearClinicalButton.connect("clicked()", self.clear)

    @property
    def values(self) -> dict[str, str]:
        return self._typed if self._actual is None else self._actual

    @property
    def supposed(self) -> dict[str, str] | None:
        return None if self._actual is None else self._typed

    @property
    def _typed(self) -> dict[str, str]:
        fields = self._fields.items()
        return {name: self.editors[name].currentText if f.choices else self.editors[name].text for name, f in fields}

    def ask_for(self, fields: dict[str, ClinicalField]) -> None:
        if fields == self._fields:
            return
        self._what_if.checked = False
        self._fields, self.editors = fields, {}
        remove_rows(self._layout)
        self._box.visible = bool(fields)
        for name, field in fields.items():
            editor = self.editors[name] = qt.QComboBox() if field.choices else qt.QLineEdit()
            if field.choices:
                editor.addItems(["", *field.choices])
            else:
                editor.placeholderText = (field.range or _("a number")) + _(", if known") * field.optional
            editor.connect("currentIndexChanged(int)" if field.choices else "textChanged(QString)", self._edited)
            unit = f" ({field.unit})" * bool(field.unit)
            self._layout.addRow(plain_label(f"{field.label or name}{unit}:"), editor)

    def fill(self, values: dict[str, str]) -> None:
        self._what_if.checked = False
        self._type(values)

    def clear(self) -> None:
        self.fill({})

    def _type(self, values: dict[str, str]) -> None:
        for name, editor in self.editors.items():
            text = values.get(name, "")
            if self._fields[name].choices:
                editor.setCurrentIndex(max(editor.findText(text), 0))
            else:
                editor.setText(text)

    def _suppose(self, is_supposing: bool) -> None:
        if not is_supposing:
            self._type(self.values)
        self._actual = self._typed if is_supposing else None
        self._box.title = _("HYPOTHETICAL values, not the patient's") if is_supposing else _("Clinical values")
        self._on_change()

    def _edited(self, _value: object) -> None:
        for name, text in self._typed.items():
            try:
                _value = text and self._fields[name].parse(name, text)
            except Refusal:
                self.editors[name].styleSheet = "border: 2px solid #D55E00"
            else:
                self.editors[name].styleSheet = ""
        self._on_change()
