"""The reading window's keys."""

from collections.abc import Callable
from functools import partial
from string import digits
from typing import Any

import qt

from RadiomicsAssistSlicer.reading.answer_form import DIAGNOSIS_KEYS, AnswerForm
from RadiomicsAssistSlicer.reading.pointer import Pointer
from RadiomicsAssistSlicer.reading.views import Views

_ZOOM = 1.25
Actions = dict[str, Callable[[], None]]


class Keys:
    """A shortcut works only while its widget is shown and enabled, so none changes an answer during a pause."""

    def __init__(self, ui: Any, form: AnswerForm, views: Views, pointer: Pointer, on_key: Callable[[], None]) -> None:
        self._on_key, self._fields = on_key, list(form.fields.values())
        diagnoses = zip(DIAGNOSIS_KEYS, form.diagnosis_buttons.values(), strict=False)
        rating: Actions = {digit: partial(form.scale.type_digit, digit) for digit in digits}
        moves = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}
        looking: Actions = {
            "Up": partial(pointer.scroll, 1),
            "Down": partial(pointer.scroll, -1),
            "PgUp": partial(pointer.scroll, 10),
            "PgDown": partial(pointer.scroll, -10),
            "+": partial(pointer.zoom, _ZOOM),
            "=": partial(pointer.zoom, _ZOOM),
            "-": partial(pointer.zoom, 1 / _ZOOM),
            **{f"Shift+{key}": partial(pointer.move, *move) for key, move in moves.items()},
        }
        # These give way while a further question is being answered.
        self._plain = [
            *self._bind(ui.diagnosisBox, {key: button.click for key, button in diagnoses}),
            *self._bind(ui.ratingBox, rating | {"Backspace": form.scale.delete_digit}),
            *self._bind(ui.casePage, looking),
        ]
        tools: Actions = {
            "Ctrl+L": lambda: views.next_window(pointer.viewport),
            "Ctrl+N": pointer.next_view,
            "Ctrl+R": pointer.add_ruler_end,
            "Ctrl+K": pointer.mark_here,
            "Ctrl+P": ui.planeButton.click,
            "Ctrl+O": ui.outlineButton.click,
            "Ctrl+0": ui.resetButton.click,
            "Ctrl+U": ui.unreadableButton.click,
            "Tab": lambda: self._next_field(ui.casePage),
        }
        self._bind(ui.casePage, tools)
        # Held down, these would run on into the next page.
        self._bind(ui.casePage, _enter(ui.submitButton) | {"Esc": ui.pauseButton.click}, repeats=False)
        self._bind(ui.coverPage, _enter(ui.continueButton) | {"Ctrl+Q": ui.closeButton.click}, repeats=False)

    def follow_focus(self, _old: Any, new: Any) -> None:
        for shortcut in self._plain:
            shortcut.enabled = new not in self._fields

    def _next_field(self, page: Any) -> None:
        stops = [page, *self._fields]
        place = next((place for place, stop in enumerate(stops) if stop.hasFocus()), 0)
        stops[(place + 1) % len(stops)].setFocus()

    def _bind(self, widget: Any, actions: Actions, *, repeats: bool = True) -> list[Any]:
        shortcuts = [qt.QShortcut(qt.QKeySequence(key), widget) for key in actions]
        for shortcut, action in zip(shortcuts, actions.values(), strict=True):
            shortcut.autoRepeat = repeats
            shortcut.connect("activated()", partial(self._pressed, action))
        return shortcuts

    def _pressed(self, action: Callable[[], None]) -> None:
        self._on_key()
        action()


def _enter(button: Any) -> Actions:
    return dict.fromkeys(("Return", "Enter"), button.click)
