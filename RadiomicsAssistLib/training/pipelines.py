"""The pipelines that a protocol's alternatives span."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, product, takewhile
from typing import Any

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.training.classifiers import CLASSIFIERS, Classifier
from RadiomicsAssistLib.training.steps import filters, lasso, rankings, scaling
from RadiomicsAssistLib.training.steps.base import Ranker, Step
from RadiomicsAssistLib.validation import validated

MAX_PIPELINES = 20_000
STEPS: dict[str, type[Step]] = {
    "scale": scaling.Scaling,
    "pca": scaling.Pca,
    "class-weights": scaling.ClassWeights,
    "smote": scaling.Smote,
    "keep": filters.Keep,
    "variance": filters.Variance,
    "icc": filters.Icc,
    "pearson": filters.Pearson,
    "spearman": filters.Spearman,
    "significance": filters.Significance,
    "logistic-screen": filters.LogisticScreen,
    "anova": rankings.Anova,
    "kruskal-wallis": rankings.KruskalWallis,
    "mutual-information": rankings.MutualInformation,
    "relief": rankings.Relief,
    "rfe": rankings.Rfe,
    "mrmr": rankings.Mrmr,
    "lasso": lasso.Lasso,
}


@dataclass(frozen=True)
class Pipeline:
    steps: tuple[Step, ...]
    classifier: Classifier

    def __str__(self) -> str:
        return "; ".join(map(str, [*self.steps, self.classifier]))

    @property
    def family(self) -> tuple[object, ...]:
        """The same for pipelines that differ only in how many features they keep."""
        return *(type(step) if isinstance(step, Ranker) else step for step in self.steps), self.classifier


def describe(members: list[Pipeline], weights: Iterable[float]) -> str:
    """The steps that the members of a vote share are told once."""
    if len(members) == 1:
        return str(members[0])
    shared = [
        steps[0]
        for steps in takewhile(lambda steps: len(set(steps)) == 1, zip(*(m.steps for m in members), strict=False))
    ]
    own = (replace(member, steps=member.steps[len(shared) :]) for member in members)
    votes = ", ".join(f"[{weight:.0%}: {member}]" for weight, member in zip(weights, own, strict=True))
    return "; ".join([*map(str, shared), f"a vote of {votes}"])


def expand(steps: list[Any], classifiers: Mapping[str, Mapping[str, Any] | None]) -> list[Pipeline]:
    """A list among the steps, or in place of a setting, holds alternatives."""
    pipelines: list[Pipeline] = []
    for name, given in classifiers.items():
        settings = dict(given or {})
        own_steps, kind = settings.pop("steps", []), str(settings.pop("kind", name))
        if kind not in CLASSIFIERS:
            raise Refusal(f"there is no classifier '{kind}'. The classifiers are {listed(CLASSIFIERS)}.")
        paths = product(*map(_alternatives, [*steps, *(own_steps if isinstance(own_steps, list) else [own_steps])]))
        variants = [Classifier(name, kind, tuple(one.items())) for one in _grid(settings)]
        try:
            variants[0].build(0)
        except TypeError as error:
            raise Refusal(f"the classifier {name} has a wrong setting: {error}.") from None
        for path in paths:
            pipelines += [Pipeline(tuple(step for step in path if step), variant) for variant in variants]
            if len(pipelines) > MAX_PIPELINES:
                raise Refusal(f"its alternatives make more than {MAX_PIPELINES:,} pipelines. Give fewer.")
    used = {step for pipeline in pipelines for step in pipeline.steps}
    if scaling.Scaling(method="robust") in used and any(isinstance(step, scaling.Pca) for step in used):
        raise Refusal("robust scaling cannot be combined with pca, through which only linear steps can be explained.")
    return list(dict.fromkeys(pipelines))


def _alternatives(entry: Any) -> list[Step | None]:
    if isinstance(entry, list) and entry:
        return [step for alternative in entry for step in _alternatives(alternative)]
    if entry in (None, "none"):
        return [None]
    name, settings = next(iter(entry.items())) if isinstance(entry, dict) and len(entry) == 1 else (entry, None)
    if not isinstance(name, str) or name not in STEPS or not isinstance(settings, dict | None):
        raise Refusal(
            f"'{entry}' is not a step. Write NAME, or NAME: {{SETTING: VALUE}}. The steps are {listed(STEPS)}."
        )
    return [validated(STEPS[name], one, f"the step {name}") for one in _grid(settings or {})]


def _grid(settings: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    def frozen(value: Any) -> Any:
        if isinstance(value, dict) or value == []:
            raise Refusal(f"the setting {value} must be a value, or a list of values to try.")
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    lists = [frozen(value) if isinstance(value, list) else [frozen(value)] for value in settings.values()]
    return (dict(zip(settings, values, strict=True)) for values in islice(product(*lists), MAX_PIPELINES + 1))
