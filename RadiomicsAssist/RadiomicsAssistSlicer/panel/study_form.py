"""The form in which a study is set up. It yields the same settings as a YAML file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.study import hanging, typed_lists
from RadiomicsAssistSlicer.panel.model_chooser import ModelChooser
from RadiomicsAssistSlicer.panel.widgets import chosen, offer, plain_label, remove_rows

# Asks the engine about a case list and a model, and passes its answer on.
Describe = Callable[[dict[str, str], Callable[[dict[str, Any]], None]], None]


class StudyForm:
    def __init__(self, ui: Any, describe: Describe, on_refusal: Callable[[str], None]) -> None:
        self._ui, self._describe = ui, describe
        self._found: dict[str, Any] = {"columns": [], "images": [], "truths": {}, "classes": [], "has_masks": False}
        self.class_selectors: dict[str, Any] = {}
        self.models = ModelChooser(ui, self._ask, on_refusal)
        ui.openModelButton.connect("clicked()", lambda: self.models.browse(self.models.add))
        designs = {
            "crossover": _("Counterbalanced crossover"),
            "unaided-first": _("All unaided, washout, all aided"),
            "sequential": _("Sequential: answer, see the model, answer again"),
        }
        for name, text in designs.items():
            ui.designSelector.addItem(text, name)
        ui.layoutSelector.addItems(hanging.LAYOUTS)
        offer(ui.windowSelector, _("default"), hanging.WINDOW_NAMES)
        ui.designSelector.connect("currentIndexChanged(int)", lambda _index: self._design_chosen())
        ui.casesPath.connect("currentPathChanged(QString)", lambda _path: self._ask())
        ui.truthSelector.connect("currentIndexChanged(int)", lambda _index: self._list_classes())
        self._show(self._found)

    def settings(self) -> dict[str, Any]:
        ui, classes = self._ui, {value: chosen(selector) for value, selector in self.class_selectors.items()}
        if not chosen(ui.truthSelector):
            raise Refusal(_("Choose a case list and its column of the truth."))
        if not all(classes.values()):
            raise Refusal(_("Say which of the model's classes each value of the truth means."))
        return {
            "title": ui.titleEdit.text.strip() or ui.titleEdit.placeholderText,
            "instructions": ui.instructionsEdit.text,
            "cases": ui.casesPath.currentPath,
            "model": str(self.models.path),
            "truth": chosen(ui.truthSelector),
            "classes": classes,
            "target": chosen(ui.targetSelector),
            "readers": typed_lists.readers(ui.readersEdit.plainText),
            "design": ui.designSelector.currentData,
            "washout_days": ui.washoutDays.value,
            "practice": ui.practiceCount.value,
            "unaided": {"roi": ui.unaidedRoi.checked, "clinical": _ticked(ui.unaidedClinical)},
            "aided": {
                "roi": ui.aidedRoi.checked,
                "clinical": _ticked(ui.aidedClinical),
                "waterfall": ui.waterfallCheck.checked,
            },
            "images": _ticked(ui.imagesSelector),
            "layout": ui.layoutSelector.currentText,
            "window": chosen(ui.windowSelector),
            "questions": typed_lists.questions(ui.questionsEdit.plainText),
            "lesion_mark": ui.markCheck.checked,
            "seed": ui.seedEdit.value,
            "margin": ui.marginEdit.value or None,
            "register_images": ui.registerCheck.checked,
            "cases_are_unseen": ui.unseenCheck.checked,
        }

    def _design_chosen(self) -> None:
        self._ui.washoutDays.enabled = self._ui.designSelector.currentData != "sequential"

    def _ask(self) -> None:
        if (cases := Path(self._ui.casesPath.currentPath)).is_file():
            self._ui.outPath.currentPath = self._ui.outPath.currentPath or str(cases.parent / "study")
            self._describe({"cases": str(cases), "model": str(self.models.path)}, self._show)

    def _show(self, found: dict[str, Any]) -> None:
        ui, before, self._found = self._ui, self._found, found
        offer(ui.truthSelector, "", list(found["truths"]))
        offer(ui.targetSelector, "", found["classes"])
        if len(found["classes"]) == 2 and not chosen(ui.targetSelector):
            ui.targetSelector.setCurrentIndex(2)
        for selector, key in (
            (ui.unaidedClinical, "columns"),
            (ui.aidedClinical, "columns"),
            (ui.imagesSelector, "images"),
        ):
            if found[key] != before[key]:
                selector.clear()
                selector.addItems(found[key])
        if found["has_masks"] != before["has_masks"] or not found["has_masks"]:
            ui.unaidedRoi.checked = ui.aidedRoi.checked = found["has_masks"]
        self._list_classes()

    def _list_classes(self) -> None:
        remove_rows(rows := self._ui.classesBox.layout())
        self.class_selectors = {}
        for value, meaning in self._found["truths"].get(chosen(self._ui.truthSelector), {}).items():
            selector = self.class_selectors[value] = qt.QComboBox()
            offer(selector, "", self._found["classes"])
            selector.setCurrentText(meaning)
            rows.addRow(plain_label(_("    “{value}” means:").format(value=value)), selector)


def _ticked(selector: Any) -> list[str]:
    return [selector.itemText(index.row()) for index in selector.checkedIndexes()]
