"""A reader's way through a package: what comes next, what it may show, and the log. Needs only numpy."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.study.answers import Answer, contradicts_itself, what_is_missing
from RadiomicsAssistLib.study.clock import DAY, SYSTEM, Clock, local_text, went_back
from RadiomicsAssistLib.study.journal import Journal, Record, lock
from RadiomicsAssistLib.study.plan import CASES_FOLDER, READS_FILE, Item, Plan
from RadiomicsAssistLib.study.readings import AIDED
from RadiomicsAssistLib.study.sealing import unseal
from RadiomicsAssistLib.study.stopwatch import Stopwatch
from RadiomicsAssistLib.study.voxel_files import unpack_roi

IDLE_SECONDS = 60


@dataclass(frozen=True)
class Step:
    """One read: a case in one arm."""

    place: int
    item: Item
    arm: str

    @property
    def is_aided(self) -> bool:
        return self.arm == AIDED


@dataclass(frozen=True)
class Material:
    """What a read shows beside the images."""

    clinical: dict[str, str]
    # One for each image, or none at all.
    rois: list[Volume]
    prediction: Prediction | None


class Session:
    """For each step: `begin`, show the case, `start_timing`, and `submit`. A refusal leaves the state as it was."""

    def __init__(self, folder: Path, clock: Clock = SYSTEM) -> None:
        if not (folder / READS_FILE).is_file():
            raise Refusal(f"This folder is no reader's package: it has no {READS_FILE}. Choose the one you were sent.")
        self._folder, self._clock = folder, clock
        self._lock = lock(folder / "lock")
        try:
            self._journal = Journal.open(folder / READS_FILE)
            self.plan = Plan.from_json(self._journal.entries[0].data)
        except Refusal:
            self._lock.close()
            raise
        self._answers = {
            (entry.data["alias"], entry.data["arm"]): Answer(**entry.data["answer"])
            for entry in self._journal.of_kind("answer")
        }
        self._begun: Step | None = None
        self._watch, self._last_activity = Stopwatch(clock.monotonic), 0.0
        self._queried: Answer | None = None
        # Lesser events wait here for the next write, so that no key press waits for a disk.
        self._unsaved: list[Record] = []
        self.is_scripted = clock is not SYSTEM
        self.note("opened", scripted=self.is_scripted)

    @property
    def step(self) -> Step | None:
        """The first that has no answer. A case that cannot be read is not shown again with the model."""
        for place, item in enumerate(self.plan.items):
            for arm in item.arms:
                if (answer := self._answers.get((item.alias, arm))) is None:
                    return Step(place, item, arm)
                if answer.is_unreadable:
                    break
        return None

    @property
    def is_timing(self) -> bool:
        return self._watch.is_running

    @property
    def clock_went_back(self) -> bool:
        return went_back([*(entry.time for entry in self._journal.entries), self._clock.now()])

    @property
    def next_round_opens(self) -> float | None:
        """At the earliest, once this round is read."""
        if self.step or self.plan.round == self.plan.rounds:
            return None
        return max(entry.time for entry in self._journal.of_kind("answer")) + self.plan.washout_days * DAY

    def earlier_answer(self, step: Step) -> Answer | None:
        """In a sequential study, the one given before the model was shown."""
        return self._answers.get((step.item.alias, step.item.arms[0]))

    def read_images(self, item: Item) -> list[Array]:
        """Safe in another thread. It touches nothing of the model's."""
        paths = (self._folder / CASES_FOLDER / name for name in item.image_files)
        return [image.read(path) for image, path in zip(item.images, paths, strict=True)]

    def check_washout(self, step: Step) -> None:
        if self._clock.now() < step.item.opens:
            opens, now = local_text(step.item.opens), local_text(self._clock.now())
            raise Refusal(f"The washout lasts until {opens}, and this computer's clock says {now}. Come back then.")

    def begin(self) -> Material:
        """The read is on record before anything of it can be seen."""
        if self._begun or not (step := self.step):
            raise Refusal("There is no read to begin.")
        self.check_washout(step)
        name, about = step.item.sealed_file(step.arm), _about(step)
        try:
            content = unseal((self._folder / CASES_FOLDER / name).read_bytes(), self.plan.key, name)
        except OSError:
            raise Refusal(f"The file {name} is missing. Copy it again from where it came.") from None
        self._save("begun", about)
        earlier = [entry.data["at"] for entry in self._journal.of_kind("left") if about.items() <= entry.data.items()]
        self._begun, self._queried = step, None
        self._watch = Stopwatch(self._clock.monotonic, max(earlier, default=0.0))
        prediction = content["prediction"] and Prediction.from_json(content["prediction"])
        return Material(content["clinical"], list(map(unpack_roi, content["rois"])), prediction)

    def start_timing(self) -> None:
        """Once the images are painted: at first, and after each pause."""
        if self._begun:
            self._watch.start()
            self.note("model shown" if self._begun.is_aided else "images shown")

    def pause(self) -> None:
        if self.is_timing:
            self._watch.stop()
            self.note("paused")

    def note_activity(self) -> None:
        """The reader has done something, which ends an idle spell."""
        seconds = self._watch.seconds
        if self._begun and (idle := seconds - self._last_activity) >= IDLE_SECONDS:
            self._unsaved.append(self._record("idle", {"seconds": idle}))
        self._last_activity = seconds

    def note(self, kind: str, **details: Any) -> None:
        if kind.endswith("shown"):
            self._last_activity = self._watch.seconds
        elif not kind.startswith("focus"):
            self.note_activity()
        self._unsaved.append(self._record(kind, details))

    def save_notes(self) -> None:
        """If it fails they are kept, and the reader hears of it at Submit."""
        with suppress(Refusal):
            if self._unsaved:
                self._journal.append(self._unsaved)
                self._unsaved = []

    def submit(self, answer: Answer) -> None:
        """An answer that contradicts itself is taken only when it is submitted twice."""
        form, step = self.plan.form, self._begun
        if not step or not self.is_timing:
            raise Refusal("No case is on show.")
        if missing := what_is_missing(answer, form):
            raise Refusal(missing)
        if contradicts_itself(answer, form) and answer != self._queried:
            self._queried = answer
            self.note("queried")
            raise Refusal(
                f"You chose {answer.diagnosis}, but gave {form.target} a likelihood of {answer.rating}. "
                "Change one, or submit again to keep both."
            )
        self.note_activity()
        try:
            self._save("answer", {"answer": asdict(answer)})
        except Refusal as refusal:
            raise Refusal(f"Your answer is NOT saved yet. {refusal}") from None
        self._answers[step.item.alias, step.arm], self._begun = answer, None
        self._watch.stop()

    def close(self) -> None:
        """A read that is left this way goes on later with its time, as after a pause."""
        if self._begun:
            self.pause()
            self.note("left")
        self.save_notes()
        self._begun = None
        self._lock.close()

    def _record(self, kind: str, details: dict[str, Any]) -> Record:
        about = _about(self._begun) | {"at": round(self._watch.seconds, 3)} if self._begun else {}
        return self._clock.now(), kind, about | details

    def _save(self, kind: str, details: dict[str, Any]) -> None:
        self._journal.append([*self._unsaved, self._record(kind, details)])
        self._unsaved = []


def _about(step: Step) -> dict[str, Any]:
    return {"alias": step.item.alias, "arm": step.arm}
