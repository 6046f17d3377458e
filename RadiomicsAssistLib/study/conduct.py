"""How a study was meant to go, and where it did not, in sentences for its report."""

from collections import Counter
from collections.abc import Iterator

from RadiomicsAssistLib.errors import listed
from RadiomicsAssistLib.study.clock import DAY, TOLERANCE, local_text, went_back
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.progress import RoundLog
from RadiomicsAssistLib.study.readings import AIDED, UNAIDED

_DESIGNS = {
    "crossover": (
        "The design was a counterbalanced crossover: in each of two rounds a reader read half of the cases unaided and "
        "half aided, and the halves were swapped between rounds and between readers."
    ),
    "unaided-first": (
        "Each reader read all cases unaided and, in a second round, all cases aided. This design cannot tell the "
        "model's benefit from that of practice."
    ),
    "sequential": "The design was sequential: a reader answered unaided, was shown the model, and answered again. "
    "The aided read's time includes the unaided one's.",
}


def methods(study: Study) -> list[str]:
    settings, protocol = study.settings, study.protocol
    counted = [case for case in study.cases if not case.is_practice]
    sentences = [
        _DESIGNS[settings.design],
        f"The washout was set to at least {settings.washout_days:g} days for each reader and case."
        * (settings.design != "sequential"),
        f"Each reader had a random order of their own in each round (seed {settings.seed}), after "
        f"{len(study.cases) - len(counted)} practice cases that do not count.",
        *(f"{arm.capitalize()} reads showed {_shown(study, arm)}." for arm in (UNAIDED, AIDED)),
        f"The outputs of the model {protocol['model']} (SHA-256 {protocol['model_sha256']}) were computed once, before "
        f"any read, by RadiomicsAssist {protocol['version']}.",
        "The coordinator declared that it was trained on none of the cases."
        if settings.cases_are_unseen
        else "No case matched the fingerprints of its training images.",
        "Reading time ran from the first paint of the images to the submitted answer, without pauses.",
    ]
    if any(years is not None for years in settings.readers.values()):
        sentences.append(f"Readers with at least {settings.senior_years:g} years of experience count as senior.")
    if shared := sum(size for size in Counter(case.group for case in counted).values() if size > 1):
        sentences.append(
            f"{shared} cases share a patient with another. The analysis takes cases to be independent, so its "
            "intervals may be too narrow."
        )
    return list(filter(None, sentences))


def _shown(study: Study, arm: str) -> str:
    model = "the model's probability" + " with its SHAP waterfall" * study.settings.aided.waterfall
    roi = ["the ROI"] * (arm in study.protocol["arms_with_roi"])
    return listed(["the images", *roi, *study.cases[0].clinical[arm], *[model] * (arm == AIDED)])


def simulation(study: Study) -> str:
    scripted = {
        package.reader
        for package in study.packages.values()
        if any(returned.entry.data.get("scripted") for returned in package.returned)
    }
    readers = f"The reads of {listed(sorted(scripted))} were made by a script." * bool(scripted)
    return f"{study.settings.simulated} {readers}".strip()


def deviations(study: Study, logs: dict[str, list[RoundLog]]) -> list[str]:
    found = [f"{reader}: {text}" for reader, rounds in logs.items() for text in _of_reader(study, rounds)]
    is_wrong = went_back([*(entry.time for entry in study.journal.entries), study.clock.now()])
    return found + ["The coordinator's clock was set back during the study."] * is_wrong


def _of_reader(study: Study, rounds: list[RoundLog]) -> Iterator[str]:
    for log in rounds:
        for package in log.packages:
            when = local_text(package.issued)
            if package.replacement:
                yield f"The package of round {log.number} was replaced on {when}. Reason: {package.replacement}"
            elif package.override:
                yield f"Round {log.number} was issued on {when} by an override. Reason: {package.override}"
        if log.has_wrong_clock:
            yield f"The computer's clock was set back or was wrong in round {log.number}, so its dates are not certain."
        if twice := sum(len(log.answers(key)) > 1 for key in log.events):
            yield f"{twice} reads of round {log.number} were made twice, in copies of the package. The first counts."
        if log.late_answers:
            yield f"{log.late_answers} answers of round {log.number} came after the next was issued, and do not count."
    if len(rounds) == 2:
        first, second = rounds
        days = [
            (events[0].time - first.last_seen[case]) / DAY
            for (case, _), events in second.events.items()
            if case in first.last_seen and not study.cases[case].is_practice
        ]
        if short := [gap for gap in days if gap < study.settings.washout_days - TOLERANCE / DAY]:
            yield f"{len(short)} cases were read again within the washout, the soonest after {min(short):.1f} days."
