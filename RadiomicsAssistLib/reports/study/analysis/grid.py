"""A study's reads as arrays of modalities x readers x cases, with NaN where there is no answer."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.performance import DELONG, JACKKNIFE, Performance, aucs, means
from RadiomicsAssistLib.study.readings import Readings

Summary = dict[str, Any]


@dataclass(frozen=True)
class Answers:
    """The last axis is the cases. Diagnoses, `truth` and `target` are indices of classes."""

    ratings: Array
    diagnoses: Array
    truth: Array
    target: int

    @property
    def positive(self) -> Array:
        return np.asarray(self.truth == self.target)

    def scores(self, measure: str) -> Array:
        """1 or 0 for each case that the measure is about, else NaN."""
        called = self.diagnoses == self.target
        eligible = {
            "accuracy": True,
            "sensitivity": self.positive,
            "specificity": ~self.positive,
            "ppv": called,
            "npv": ~called,
            "jaccard": called | self.positive,
        }[measure]
        right = self.diagnoses == self.truth if measure == "accuracy" else called == self.positive
        return np.where(eligible & ~np.isnan(self.diagnoses), right, np.nan)

    def performance(self, measure: str, covariance: str) -> Performance:
        return aucs(self.positive, self.ratings, covariance) if measure == "auc" else means(self.scores(measure))

    def at(self, *index: int) -> "Answers":
        return replace(self, ratings=self.ratings[index], diagnoses=self.diagnoses[index])

    def shared_with(self, other: "Answers") -> "Answers":
        """Only where the other has an answer too."""
        ratings = np.where(np.isnan(other.ratings), np.nan, self.ratings)
        return replace(self, ratings=ratings, diagnoses=np.where(np.isnan(other.diagnoses), np.nan, self.diagnoses))


@dataclass(frozen=True)
class Grid:
    modalities: list[str]  # Those that have answers.
    readers: list[str]
    cases: list[str]
    classes: list[str]
    answers: Answers
    seconds: Array  # Of whole reads only.
    model: Answers | None
    covariance: str

    @property
    def has_diagnoses(self) -> bool:
        return not np.isnan(self.answers.diagnoses).all()

    @property
    def measures(self) -> list[str]:
        """Those that are compared across readers."""
        return ["auc", "sensitivity", "specificity", "accuracy"] if self.has_diagnoses else ["auc"]


def grid_of(readings: Readings, covariance: str) -> Grid:
    if (method := covariance.casefold()) not in (JACKKNIFE, DELONG):
        raise Refusal(f"There is no covariance '{covariance}'. Choose one of {listed([JACKKNIFE, DELONG])}.")
    if not (reads := [read for read in readings.reads if read.status == "read"]):
        raise Refusal("No case has been read yet. Collect some reads, then analyse them.")
    modalities = sorted({read.modality for read in reads}, key=readings.modalities.index)
    # In an order of their own, so that the order of the rows changes no digit.
    readers = sorted({read.reader for read in reads}, key=_natural_order)
    cases = sorted({read.case for read in readings.reads}, key=_natural_order)
    modality_at, reader_at, case_at, class_at = (
        {name: index for index, name in enumerate(names)} for names in (modalities, readers, cases, readings.classes)
    )
    places = np.array([(modality_at[r.modality], reader_at[r.reader], case_at[r.case]) for r in reads])

    def spread(values: list[float | None]) -> Array:
        array = np.full((len(modalities), len(readers), len(cases)), np.nan)
        array[tuple(places.T)] = np.array(values, dtype=float)
        return array

    answers = Answers(
        spread([read.rating for read in reads]),
        spread([None if read.diagnosis is None else class_at[read.diagnosis] for read in reads]),
        np.array([class_at[readings.truth[case]] for case in cases]),
        class_at[readings.target],
    )
    calls = [readings.model.get(case) for case in cases]
    model = replace(
        answers,
        ratings=np.array([call.probability if call else np.nan for call in calls]),
        diagnoses=np.array([class_at[call.diagnosis] if call else np.nan for call in calls]),
    )
    # No read takes no time, so a zero stands for a time that was not taken.
    seconds = spread([None if read.interrupted else read.seconds or None for read in reads])
    return Grid(modalities, readers, cases, readings.classes, answers, seconds, model if any(calls) else None, method)


def _natural_order(name: str) -> tuple[str, str]:
    """Reader 2 comes before reader 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name
