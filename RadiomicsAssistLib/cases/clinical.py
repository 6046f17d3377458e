"""A clinical variable. Needs only the standard library, so that the panel's form checks values as the engine does."""

import math
from dataclasses import dataclass, field

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.tables.numbers import is_missing, parse_number

_YES_AND_NO = [{"yes", "y", "true", "1"}, {"no", "n", "false", "0"}]


@dataclass(frozen=True)
class ClinicalField:
    """A number within a range, or one of some choices, which a model gets as its place among them, from 0."""

    label: str = ""
    unit: str = ""
    minimum: float | None = None
    maximum: float | None = None
    choices: list[str] = field(default_factory=list)
    # Whether the last choice stands for any text that is none of the others.
    last_is_other: bool = False
    # Whether it may be missing, which gives NaN.
    optional: bool = False

    def __post_init__(self) -> None:
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError("the minimum is above the maximum")
        if len({choice.casefold() for choice in self.choices}) != len(self.choices):
            raise ValueError("the choices need different names")

    @property
    def range(self) -> str:
        if self.minimum is None:
            return "" if self.maximum is None else f"at most {self.maximum:g}"
        return f"at least {self.minimum:g}" if self.maximum is None else f"{self.minimum:g} to {self.maximum:g}"

    def parse(self, name: str, text: str, decimal_mark: str | None = ".") -> float:
        name, text = self.label or name, text.strip()
        expected = (
            f"one of {listed(self.choices)}" if self.choices else f"{self.range or 'a number'} {self.unit}".strip()
        )
        is_choice = text.casefold() in map(str.casefold, self.choices)
        if is_missing(text) and not is_choice:
            if self.optional:
                return math.nan
            raise Refusal(f"{name} is missing. Give it ({expected}).")
        if self.choices:
            spellings = next((words for words in _YES_AND_NO if text.casefold() in words), set())
            for accepted in ({text.casefold()}, spellings):
                if places := [place for place, choice in enumerate(self.choices) if choice.casefold() in accepted]:
                    return places[0]
            if self.last_is_other:
                return len(self.choices) - 1
            raise Refusal(f"{name} is '{text}', which is not known. Give {expected}.")
        value = parse_number(text.removesuffix(self.unit), name, decimal_mark)
        if (self.minimum is not None and value < self.minimum) or (self.maximum is not None and value > self.maximum):
            raise Refusal(f"{name} is {text}, outside its range of {expected}. Check the value and its unit.")
        return value
