"""What steps work on, and what they leave behind."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, tee
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.training.transforms import Select, Transform
from RadiomicsAssistLib.validation import Schema

COLUMN = np.dtype([("name", object), ("kind", "U9"), ("icc", float)])


@dataclass(frozen=True)
class Sample:
    """The training cases of one fold, as far as the steps have brought them."""

    values: Array
    outcomes: Array
    patients: Array
    columns: Array  # Of COLUMN.
    seed: int
    transforms: tuple[Transform, ...] = ()
    is_weighted: bool = False
    # Whatever a step keeps for the report.
    details: dict[str, Any] = field(default_factory=dict)
    # Rankings of these very values, which all counts share.
    rankings: dict[Any, Iterator[Any]] = field(default_factory=dict, init=False)

    def through(self, transform: Transform, columns: Array | None = None) -> "Sample":
        return replace(
            self,
            values=transform(self.values),
            columns=self.columns if columns is None else columns,
            transforms=(*self.transforms, transform),
        )

    def keeping(self, columns: Array) -> "Sample":
        return self if len(columns) == len(self.columns) else self.through(Select(columns), self.columns[columns])


class Step(Schema):
    # How the methods paragraph calls it, with the settings filled in.
    words: ClassVar[str]

    @abstractmethod
    def fit(self, sample: Sample) -> Sample: ...

    def __str__(self) -> str:
        settings = self.model_dump()
        scope = str(settings.get("only", "all"))
        return self.words.format(**settings) + f" ({scope} features only)" * (scope != "all")


class Scoped(Step):
    """A step that can be confined to one kind of column. The others pass it by."""

    only: Literal["all", "radiomics", "deep", "clinical"] = "all"

    def split(self, sample: Sample) -> tuple[Array, Array]:
        is_subject = (sample.columns["kind"] == self.only) | (self.only == "all")
        return np.flatnonzero(is_subject), np.flatnonzero(~is_subject)


class Filter(Scoped):
    @abstractmethod
    def keep(self, sample: Sample) -> Array:
        """Indices of columns. At least one stays, so that a model remains to be fitted."""

    def fit(self, sample: Sample) -> Sample:
        subjects, others = self.split(sample)
        if not subjects.size:
            return sample
        return sample.keeping(np.union1d(subjects[self.keep(sample.keeping(subjects))], others))


class Ranker(Scoped):
    """Keeps the best `count` columns, or the best `share` of them."""

    count: PositiveInt | None = None
    share: Annotated[float, Field(gt=0, le=1)] | None = None

    @model_validator(mode="after")
    def _check_amount(self) -> Self:
        if (self.count is None) == (self.share is None):
            raise ValueError("give either a count or a share")
        return self

    @abstractmethod
    def rank(self, sample: Sample) -> Iterator[Any]:
        """The best first. Only as many are drawn as are needed."""

    def best(self, ranking: Iterator[Any], count: int) -> list[int]:
        return list(islice(ranking, count))

    def fit(self, sample: Sample) -> Sample:
        subjects, others = self.split(sample)
        count = self.count or max(round((self.share or 1) * subjects.size), 1)
        if count >= subjects.size:
            return sample
        if (key := (type(self), self.only)) not in sample.rankings:
            sample.rankings[key] = self.rank(sample.keeping(subjects))
        sample.rankings[key], ranking = tee(sample.rankings[key])
        return sample.keeping(np.union1d(subjects[self.best(ranking, count)], others))

    def __str__(self) -> str:
        return f"the best {self.count or f'{self.share:.0%}'} by {super().__str__()}"


def best_first(scores: Array) -> Array:
    return np.argsort(-np.nan_to_num(scores, nan=-np.inf), kind="stable")
