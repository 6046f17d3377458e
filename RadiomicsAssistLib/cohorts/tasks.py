"""What is computed for each case of a list. Tasks are small and picklable, so that they can travel to workers."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from RadiomicsAssistLib.cohorts.case_list import Case
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.cases import Engine, extract_case
from RadiomicsAssistLib.features.settings import Params
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.memory import OUT_OF_MEMORY
from RadiomicsAssistLib.reports.tables import Row


@dataclass(frozen=True)
class Outcome:
    row: Row = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    error: str = ""


class Task(Protocol):
    def identity(self) -> str:
        """Differs whenever the same files could give another row."""

    def __call__(self, case: Case) -> Outcome: ...


def attempt(task: Task, case: Case) -> Outcome:
    """No case, whatever is wrong with it, stops the others."""
    try:
        return task(case)
    except Refusal as refusal:
        return Outcome(error=str(refusal))
    except MemoryError:
        return Outcome(error=OUT_OF_MEMORY)
    except Exception as error:  # noqa: BLE001
        return Outcome(error=f"It failed unexpectedly ({type(error).__name__}: {error}).")


@dataclass(frozen=True)
class Extract:
    params: Params
    engine: Engine

    def identity(self) -> str:
        return repr(self)

    def __call__(self, case: Case) -> Outcome:
        extraction = extract_case(case.image, case.mask, self.params, case.roi, self.engine)
        return Outcome(dict(extraction.features), extraction.warnings)


@dataclass(frozen=True)
class Verify:
    params: Params

    def identity(self) -> str:
        return repr(self)

    def __call__(self, case: Case) -> Outcome:
        from RadiomicsAssistLib.features.verification import compare_engines

        result = compare_engines(case.image, case.mask, self.params, case.roi)
        row: Row = {"features": result.features, "largest_relative_difference": result.largest_relative_difference}
        return Outcome(row, result.warnings, result.complaint)


@dataclass(frozen=True)
class Predict:
    model: Path

    def identity(self) -> str:
        return hashlib.sha256(self.model.read_bytes()).hexdigest()

    def __call__(self, case: Case) -> Outcome:
        from RadiomicsAssistLib.models.model import load_model
        from RadiomicsAssistLib.models.prediction import predict

        if case.mask is None:
            raise Refusal("The model needs an outline. Add a 'mask' column to the case list.")
        result = predict(load_model(self.model), read_image(case.image), read_roi(case.mask, case.roi), explained=False)
        probabilities = {f"p_{name}": probability for name, probability in result.probabilities.items()}
        return Outcome({"predicted": result.predicted, **probabilities}, result.warnings)
