"""The classifiers, under their libraries' own parameter names."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.training.splitting import assign_parts
from RadiomicsAssistLib.training.steps.base import Sample

_OURS = "RadiomicsAssistLib.training.kernel_machines"
# Each one's class, and where our defaults differ from its library's.
CLASSIFIERS: dict[str, tuple[str, dict[str, Any]]] = {
    "logistic": ("sklearn.linear_model.LogisticRegression", {"max_iter": 1000}),
    "lasso-logistic": (
        "sklearn.linear_model.LogisticRegression",
        {"l1_ratio": 1, "solver": "saga", "max_iter": 1000, "tol": 1e-3},
    ),
    "svm": (f"{_OURS}.Svm", {}),
    "random-forest": ("sklearn.ensemble.RandomForestClassifier", {}),
    "extra-trees": ("sklearn.ensemble.ExtraTreesClassifier", {}),
    "xgboost": ("xgboost.XGBClassifier", {"n_jobs": 1}),
    "catboost": (
        "catboost.CatBoostClassifier",
        {"iterations": 200, "thread_count": 1, "verbose": False, "allow_writing_files": False},
    ),
    "lda": ("sklearn.discriminant_analysis.LinearDiscriminantAnalysis", {}),
    "adaboost": ("sklearn.ensemble.AdaBoostClassifier", {}),
    "mlp": ("sklearn.neural_network.MLPClassifier", {}),
    "naive-bayes": ("sklearn.naive_bayes.GaussianNB", {}),
    "gaussian-process": (f"{_OURS}.GaussianProcess", {}),
    "kernel-ridge": ("RadiomicsAssistLib.training.kernel_ridge.KernelRidge", {}),
    "decision-tree": ("sklearn.tree.DecisionTreeClassifier", {}),
    "dummy": ("sklearn.dummy.DummyClassifier", {}),
}
_STOPPING = "early_stopping_rounds"
_SHARE_FOR_STOPPING = 0.2


@dataclass(frozen=True)
class Classifier:
    # What the protocol calls it; several may be of one kind.
    name: str
    kind: str
    settings: tuple[tuple[str, Any], ...]

    def __str__(self) -> str:
        return self.kind + f" ({', '.join(f'{key}={value}' for key, value in self.settings)})" * bool(self.settings)

    def build(self, seed: int) -> Any:
        path, defaults = CLASSIFIERS[self.kind]
        module, _, name = path.rpartition(".")
        made = getattr(import_module(module), name)
        has_seed = self.kind not in ("svm", "gaussian-process", "kernel-ridge", "lda", "naive-bayes")
        # XGBoost takes any name, and ignores what it does not know.
        if self.kind == "xgboost" and (unknown := dict(self.settings).keys() - made().get_params().keys()):
            raise TypeError(f"it has no parameter {min(unknown)}")
        return made(**{**defaults, **({"random_state": seed} if has_seed else {}), **dict(self.settings)})

    def fit(self, sample: Sample) -> Any:
        values, outcomes, options = sample.values.astype(np.float32), sample.outcomes, {}
        if not np.ptp(values, axis=0).any():
            return Classifier(self.name, "dummy", ()).build(sample.seed).fit(values, outcomes)
        if dict(self.settings).get(_STOPPING):
            shares = np.array([1 - _SHARE_FOR_STOPPING, _SHARE_FOR_STOPPING])
            is_aside = assign_parts(outcomes, sample.patients, shares, sample.seed) == 1
            is_aside &= np.isin(outcomes, outcomes[~is_aside])
            options = {"eval_set": [(values[is_aside], outcomes[is_aside])], "verbose": False}
            values, outcomes = values[~is_aside], outcomes[~is_aside]
        # LDA takes no weights, and calibration sets its priors aside anyway.
        if sample.is_weighted and self.kind != "lda":
            counts = np.bincount(outcomes)
            options["sample_weight"] = (counts.mean() / counts)[outcomes]
        try:
            return self.build(sample.seed).fit(values, outcomes, **options)
        except MemoryError:
            raise
        except Exception as error:  # The three libraries' errors share no narrower base class.
            cause = str(error).partition("\n")[0].rstrip(".")
            raise Refusal(f"The classifier {self} cannot be fitted: {cause}. Check its settings.") from error
