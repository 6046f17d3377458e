"""A study's collected logs as reads for the analysis."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from RadiomicsAssistLib.study.answers import Answer
from RadiomicsAssistLib.study.clock import SYSTEM, Clock
from RadiomicsAssistLib.study.conduct import deviations, methods, simulation
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.journal import Entry
from RadiomicsAssistLib.study.progress import RoundLog
from RadiomicsAssistLib.study.readings import AIDED, UNAIDED, ModelCall, Read, Readings


def readings_of(folder: Path, clock: Clock = SYSTEM) -> Readings:
    study = Study(folder, clock)
    settings, target = study.settings, study.protocol["target"]
    counted = [case for case in study.cases if not case.is_practice]
    logs = {
        reader: [RoundLog(study, reader, number + 1) for number in range(len(study.rounds_of(reader)))]
        for reader in settings.readers
    }
    seniority: dict[str, Literal["junior", "senior"]] = {
        reader: "senior" if years >= settings.senior_years else "junior"
        for reader, years in settings.readers.items()
        if years is not None
    }
    return Readings(
        title=settings.title,
        classes=study.protocol["classes"],
        target=target,
        truth={case.case_id: case.truth for case in counted},
        modalities=[UNAIDED, AIDED],
        reads=[read for reader, rounds in logs.items() for log in rounds for read in _reads(study, reader, log)],
        seniority=seniority,
        model={
            case.case_id: ModelCall(case.prediction["probabilities"][target], case.prediction["predicted"])
            for case in counted
        },
        margin=settings.margin,
        methods=methods(study),
        deviations=deviations(study, logs),
        simulated=simulation(study),
    )


def _reads(study: Study, reader: str, log: RoundLog) -> Iterator[Read]:
    for position, (number, arms) in enumerate(log.planned, 1):
        if (case := study.cases[number]).is_practice:
            continue
        # These three carry over from a sequential read's first answer to its second.
        seconds, is_interrupted, is_unreadable = 0.0, False, False
        for arm in arms:
            if not (answers := log.answers((number, arm))):
                yield Read(reader, arm, case.case_id, "unreadable" if is_unreadable else "missing", round=log.number)
                continue
            answer, events = Answer(**answers[0].data["answer"]), log.events[number, arm]
            counts = Counter(event.kind for event in events)
            is_interrupted |= counts["begun"] - counts["left"] > 1
            details = {"position": position, **_conduct(events, seconds), **_further(answer, study)}
            seconds, is_unreadable = seconds + answers[0].data["at"], answer.is_unreadable
            yield Read(
                reader,
                arm,
                case.case_id,
                "unreadable" if is_unreadable else "read",
                None if is_unreadable else answer.rating,
                None if is_unreadable else answer.diagnosis,
                seconds,
                is_interrupted,
                log.number,
                details,
            )


def _conduct(events: list[Entry], seconds_before: float) -> dict[str, str | float]:
    counts = Counter(event.kind for event in events)
    shown = [event.data["at"] for event in events if event.kind == "model shown"]
    return {
        "pauses": counts["paused"],
        "idle_seconds": sum(event.data["seconds"] for event in events if event.kind == "idle"),
        "focus_losses": counts["focus lost"],
        "answer_changes": counts["changed"],
        "queries": counts["queried"],
        "model_shown_at": seconds_before + shown[0] if shown else "",
    }


def _further(answer: Answer, study: Study) -> dict[str, str | float]:
    axes = enumerate(["left", "posterior", "superior"] * study.settings.lesion_mark)
    mark: dict[str, str | float] = {f"mark_{name}": answer.mark[axis] if answer.mark else "" for axis, name in axes}
    extra = {f"question: {one.text}": answer.extra.get(one.text, "") for one in study.settings.questions}
    return {**mark, **extra}
