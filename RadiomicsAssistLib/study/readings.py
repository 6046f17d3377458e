"""The reads of a study, or of a table from elsewhere, as the analysis takes them."""

from dataclasses import dataclass, field
from typing import Literal

UNAIDED, AIDED = "unaided", "aided"


@dataclass(frozen=True)
class Read:
    """One reader's look at one case in one modality. Practice cases are never among them."""

    reader: str
    modality: str
    case: str
    status: Literal["read", "unreadable", "missing"] = "read"
    # Higher means that the target condition is more likely. None unless the status is "read".
    rating: float | None = None
    # One of the classes. A table from elsewhere may have none.
    diagnosis: str | None = None
    # Without loading and pauses. In a sequential study the aided read's time includes the unaided one's.
    seconds: float | None = None
    # Slicer ended while the case was on show, so `seconds` lacks the first look.
    interrupted: bool = False
    round: int | None = None
    # Only passed on to reads.csv: extra answers, the lesion mark, counts of pauses and so on.
    details: dict[str, str | float] = field(default_factory=dict)


@dataclass(frozen=True)
class ModelCall:
    # Of the target condition.
    probability: float
    diagnosis: str


@dataclass(frozen=True)
class Readings:
    title: str
    classes: list[str]
    # The class that ratings, sensitivity and specificity are about.
    target: str
    # Each case's class.
    truth: dict[str, str]
    # The first is the reference that the others are compared with.
    modalities: list[str]
    reads: list[Read]
    # Each reader's group, where it is known.
    seniority: dict[str, Literal["junior", "senior"]] = field(default_factory=dict)
    model: dict[str, ModelCall] = field(default_factory=dict)
    # The margin of non-inferiority that was fixed before reading.
    margin: float | None = None
    # Sentences for the report.
    methods: list[str] = field(default_factory=list)
    deviations: list[str] = field(default_factory=list)
    # What was simulated, such as "The readers are scripted." Everything made from such reads must say so.
    simulated: str = ""
