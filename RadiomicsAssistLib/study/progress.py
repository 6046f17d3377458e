"""How far each reader is, and when their next round opens."""

from collections import defaultdict
from dataclasses import dataclass

from RadiomicsAssistLib.study.answers import Answer
from RadiomicsAssistLib.study.clock import DAY, TOLERANCE, local_text, went_back
from RadiomicsAssistLib.study.folder import Package, Study
from RadiomicsAssistLib.study.journal import Entry

# A case's number and an arm.
ReadKey = tuple[int, str]


class RoundLog:
    """What has come back of one reader's round, from all its packages and all their copies."""

    def __init__(self, study: Study, reader: str, number: int) -> None:
        self.number, self.planned = number, study.rounds_of(reader)[number - 1]
        by_round = study.packages_of(reader)
        self.packages = by_round.get(number, [])
        # Once the next round is out, an answer to this one may come after the model's.
        closed = min((package.issued for package in by_round.get(number + 1, [])), default=float("inf"))
        self.events: dict[ReadKey, list[Entry]] = defaultdict(list)
        # The latest moment at which each case can have been on show.
        self.last_seen: dict[int, float] = {}
        self.late_answers = 0
        self.has_wrong_clock = any(map(_has_wrong_clock, self.packages))
        for package in self.packages:
            for returned in package.returned:
                entry = returned.entry
                if "alias" not in entry.data:
                    continue
                case, moment = package.aliases[entry.data["alias"]], entry.time
                moment = returned.collected if self.has_wrong_clock else moment
                if min(moment, returned.collected) > closed:
                    self.late_answers += entry.kind == "answer"
                else:
                    self.events[case, entry.data["arm"]].append(entry)
                    self.last_seen[case] = max(moment, self.last_seen.get(case, moment))

    def answers(self, key: ReadKey) -> list[Entry]:
        """The first counts. There are more only if copies of the package were read separately."""
        return sorted((entry for entry in self.events.get(key, []) if entry.kind == "answer"), key=lambda one: one.time)

    def arms_left(self, case: int, arms: list[str]) -> list[str]:
        for place, arm in enumerate(arms):
            if not (answers := self.answers((case, arm))):
                return arms[place:]
            if Answer(**answers[0].data["answer"]).is_unreadable:
                break
        return []

    @property
    def left(self) -> list[tuple[int, list[str]]]:
        return [(case, rest) for case, arms in self.planned if (rest := self.arms_left(case, arms))]


def _has_wrong_clock(package: Package) -> bool:
    """Whether the reader's clock went back, or put a read before the package's issue or after its collection."""
    copies: list[list[float]] = [[package.issued]]
    for before, returned in zip([None, *package.returned], package.returned, strict=False):
        if before and returned.entry.number != before.entry.number + 1:
            copies.append([package.issued])
        copies[-1].append(returned.entry.time)
    is_ahead = any(returned.entry.time > returned.collected + TOLERANCE for returned in package.returned)
    return is_ahead or any(map(went_back, copies))


@dataclass(frozen=True)
class Progress:
    reader: str
    # The last that was issued; 0 before the first.
    round: int
    rounds: int
    cases_read: int
    cases: int
    # Of the next round, if this one is complete.
    opens: float | None
    can_issue: bool
    state: str


def progress_of(study: Study, reader: str) -> Progress:
    rounds, issued = study.rounds_of(reader), max(study.packages_of(reader), default=0)
    total = len(rounds[0])
    if not issued:
        return Progress(reader, 0, len(rounds), 0, total, None, True, "Round 1 can be issued.")
    log = RoundLog(study, reader, issued)
    opens, is_open = None, False
    if left := len(log.left):
        state = f"Reading round {issued}." if log.events else f"Nothing of round {issued} has been collected."
    elif issued == len(rounds):
        state = "Finished."
    else:
        opens = max(log.last_seen.values()) + study.settings.washout_days * DAY
        is_open = study.clock.now() >= opens
        state = f"Round {issued + 1} " + ("can be issued." if is_open else f"opens on {local_text(opens)}.")
    if log.has_wrong_clock:
        state += " The reader's clock was wrong" + ", so the washout counts from collection" * bool(opens) + "."
    return Progress(reader, issued, len(rounds), total - left, total, opens, is_open, state)


def progress_of_all(study: Study) -> list[Progress]:
    return [progress_of(study, reader) for reader in study.settings.readers]
