"""Who reads which case in which round, in which arm and in which order."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass

from RadiomicsAssistLib.study.readings import AIDED, UNAIDED
from RadiomicsAssistLib.study.settings import Settings

# A round's cases, by their numbers, each with its arms.
Round = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Slot:
    number: int
    truth: str
    # Cases of one patient, or with one image, share it.
    group: str
    is_practice: bool


def schedule(slots: list[Slot], settings: Settings) -> dict[str, list[Round]]:
    chance = random.Random(settings.seed)
    counted, practice = ([slot for slot in slots if slot.is_practice == wanted] for wanted in (False, True))
    half = _one_half(counted, chance) | {slot.number for slot in practice[::2]}
    # Neighbours in experience take opposite halves, so that each half meets the model first with juniors and seniors.
    readers = sorted(settings.readers, key=lambda name: (settings.readers[name] or 0, chance.random()))
    used: set[tuple[int, ...]] = set()

    def order() -> list[int]:
        while len(used) < math.factorial(min(len(counted), 10)):
            if (numbers := tuple(slot.number for slot in chance.sample(counted, len(counted)))) not in used:
                used.add(numbers)
                return [*(slot.number for slot in practice), *numbers]
        used.clear()
        return order()

    def arms(number: int, place: int, round_index: int) -> list[str]:
        if settings.design == "sequential":
            return [UNAIDED, AIDED]
        is_swapped = settings.design == "crossover" and (number in half) == bool(place % 2)
        return [AIDED if bool(round_index) != is_swapped else UNAIDED]

    rounds = range(1 if settings.design == "sequential" else 2)
    planned = {
        reader: [[(number, arms(number, place, index)) for number in order()] for index in rounds]
        for place, reader in enumerate(readers)
    }
    return {reader: planned[reader] for reader in settings.readers}


def _one_half(slots: list[Slot], chance: random.Random) -> set[int]:
    """Balanced by truth. A group stays whole, or its image would be seen in both arms within one round."""
    groups = defaultdict(list)
    for slot in slots:
        groups[slot.group].append(slot)
    # How many more cases of each class this half has than the other.
    lead: Counter[str] = Counter()
    half: set[int] = set()
    for group in sorted(chance.sample(list(groups.values()), len(groups)), key=len, reverse=True):
        is_behind = (sum(lead[slot.truth] for slot in group), lead.total(), chance.random() - 0.5) < (0, 0, 0)
        half.update(slot.number for slot in group if is_behind)
        for slot in group:
            lead[slot.truth] += 1 if is_behind else -1
    return half
