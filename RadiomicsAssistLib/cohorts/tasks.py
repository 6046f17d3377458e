"""What is computed for each case of a list. Tasks are small and picklable, so that they can travel to workers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cases.loading import load_case
from RadiomicsAssistLib.cases.measurement import Engine, measure
from RadiomicsAssistLib.cohorts.case_list import ListedCase
from RadiomicsAssistLib.errors import message_for
from RadiomicsAssistLib.files import sha256_of
from RadiomicsAssistLib.tables.writing import Row

# Raised when the columns change, so that an earlier journal's rows are not mixed with new ones.
_PREDICTION_COLUMNS_VERSION = 2


@dataclass(frozen=True)
class Outcome:
    row: Row = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    error: str = ""


class Task(Protocol):
    @property
    def intake(self) -> Intake: ...

    def identity(self) -> str:
        """Differs whenever the same files could give another row."""

    def __call__(self, case: ListedCase) -> Outcome: ...


def attempt(task: Task, case: ListedCase) -> Outcome:
    """No case, whatever is wrong with it, stops the others."""
    try:
        return Outcome(error=case.problem) if case.problem else task(case)
    except Exception as error:  # noqa: BLE001
        return Outcome(error=message_for(error))


@dataclass(frozen=True)
class Extract:
    intake: Intake
    engine: Engine

    def identity(self) -> str:
        # A label that is stated means more than the same label by default.
        return repr([self, self.intake.model_dump(exclude_unset=True)])

    def __call__(self, case: ListedCase) -> Outcome:
        measurement = measure(load_case(case.files, self.intake), self.intake, self.engine)
        return Outcome(dict(measurement.features), measurement.warnings)


@dataclass(frozen=True)
class Verify:
    intake: Intake

    def identity(self) -> str:
        return repr([self, self.intake.model_dump(exclude_unset=True)])

    def __call__(self, case: ListedCase) -> Outcome:
        from RadiomicsAssistLib.cases.verification import compare_engines

        result = compare_engines(load_case(case.files, self.intake), self.intake)
        row: Row = {"features": result.features, "largest_relative_difference": result.largest_relative_difference}
        return Outcome(row, result.warnings, result.complaint)


@dataclass(frozen=True)
class Predict:
    model: Path

    @property
    def intake(self) -> Intake:
        from RadiomicsAssistLib.models.model import load_model

        return load_model(self.model).intake

    def identity(self) -> str:
        return f"{_PREDICTION_COLUMNS_VERSION} {sha256_of(self.model)}"

    def __call__(self, case: ListedCase) -> Outcome:
        from RadiomicsAssistLib.models.model import load_model
        from RadiomicsAssistLib.models.prediction import predict

        model = load_model(self.model)
        result = predict(model, load_case(case.files, model.intake), explained=False)
        probabilities = {f"p_{name}": probability for name, probability in result.probabilities.items()}
        row: Row = {"predicted": result.predicted, **probabilities}
        for name in result.probabilities:
            row[f"low_{name}"], row[f"high_{name}"] = result.ranges.get(name, ("", ""))
        row["resemblance"] = "" if result.unusual is None else " ".join(result.unusual) or "typical"
        return Outcome(row, result.warnings)
