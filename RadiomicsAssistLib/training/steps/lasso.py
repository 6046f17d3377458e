"""Selection by a cross-validated LASSO on the outcome as 0 and 1, and its Rad-score."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.training.splitting import assign_folds
from RadiomicsAssistLib.training.steps.base import Sample, Scoped
from RadiomicsAssistLib.training.transforms import Select, Transform, applied

_PENALTIES = 40
_PATIENCE = 8


@dataclass(frozen=True)
class LassoFit:
    features: list[str]
    penalties: Array
    coefficients: Array  # Penalties x features x targets: one target for two classes, else one for each.
    errors: Array  # Penalties x folds.
    chosen: int
    intercepts: Array
    transforms: tuple[Transform, ...]

    def rad_scores(self, encoded: Array) -> Array:
        return np.asarray(applied(self.transforms, encoded) @ self.coefficients[self.chosen, :, 0] + self.intercepts[0])


class _Regression:
    """Fitted for one falling penalty after another, each time from the last solution."""

    def __init__(self, values: Array, targets: Array) -> None:
        self.means, self.target_means = values.mean(axis=0), targets.mean(axis=0)
        self._values, self._targets = np.asfortranarray(values - self.means), targets - self.target_means
        self.coefficients = np.zeros((values.shape[1], targets.shape[1]))

    def gradients(self) -> Array:
        residuals = self._targets - self._values @ self.coefficients
        return np.asarray(np.linalg.norm(self._values.T @ residuals, axis=1) / len(residuals))

    def lower(self, penalty: float) -> Array:
        from sklearn.linear_model import lasso_path

        # Only the features that are in, or that want in, are solved for; of thousands those are few.
        active = self.coefficients.any(axis=1)
        is_first = True
        while (entering := ~active & (self.gradients() > penalty * (1 + 1e-6))).any() or (is_first and active.any()):
            active, is_first = active | entering, False
            start = self.coefficients[active].T.copy(order="F")
            is_single = len(start) == 1
            targets = np.asfortranarray(self._targets[:, 0] if is_single else self._targets)
            options = {"coef_init": start[0] if is_single else start, "precompute": False, "check_input": False}
            solved = lasso_path(
                np.asfortranarray(self._values[:, active]), targets, alphas=np.array([penalty]), **options
            )[1]
            self.coefficients[active] = solved.reshape(start.shape).T
        return self.coefficients.copy()

    def error(self, values: Array, targets: Array) -> float:
        return float(np.square((values - self.means) @ self.coefficients + self.target_means - targets).mean())


class Lasso(Scoped):
    words = "LASSO, its penalty chosen by the {rule} of the squared error in {folds} folds"
    folds: Annotated[int, Field(ge=2, le=50)] = 10
    rule: Literal["minimum", "one-standard-error"] = "minimum"

    def fit(self, sample: Sample) -> Sample:
        subjects, others = self.split(sample)
        if subjects.size < 2:
            return sample
        values, classes = sample.values[:, subjects], sample.outcomes.max() + 1
        targets = np.eye(classes)[sample.outcomes][:, int(classes == 2) :]
        whole = _Regression(values, targets)
        strongest = whole.gradients().argmax()
        if not (largest := whole.gradients()[strongest]) > 0:
            return sample
        folds = assign_folds(sample.outcomes, sample.patients, self.folds, sample.seed)
        parts = [(_Regression(values[folds != f], targets[folds != f]), folds == f) for f in np.unique(folds)]
        penalties, errors = largest * np.geomspace(0.95, 0.005, _PENALTIES), []
        for penalty in penalties:
            for part, _ in parts:
                part.lower(penalty)
            errors.append([part.error(values[rows], targets[rows]) for part, rows in parts])
            means, best = np.mean(errors, axis=1), int(np.mean(errors, axis=1).argmin())
            # The smallest penalties take longest, and by then the error only grows.
            if len(errors) - best > _PATIENCE:
                break
        slack = np.std(errors[best], ddof=1) / np.sqrt(len(parts)) * (self.rule != "minimum")
        chosen, penalties = int(np.argmax(means <= means[best] + slack)), penalties[: len(errors)]
        path = np.array([whole.lower(penalty) for penalty in penalties])
        fit = LassoFit(
            sample.columns["name"][subjects].tolist(),
            penalties,
            path,
            np.array(errors),
            chosen,
            whole.target_means - whole.means @ path[chosen],
            (*sample.transforms, Select(subjects)),
        )
        # A feature is always left, so that a model remains to be fitted.
        kept = np.union1d(subjects[path[chosen].any(axis=1) if path[chosen].any() else [strongest]], others)
        return replace(sample, details=sample.details | {"lasso": fit}).keeping(kept)
