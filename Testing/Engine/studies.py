"""Small synthetic reader studies, and scripted readers who need no window."""

import time

import numpy as np

from hospital import write_model
from RadiomicsAssistLib.images.itk import write_volume
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.study.answers import Answer
from RadiomicsAssistLib.study.clock import DAY, Clock
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.session import Session
from RadiomicsAssistLib.study.settings import settings_from
from RadiomicsAssistLib.study.setup import set_up

SETTINGS = {
    "cases": "cases.csv",
    "truth": "Histology",
    "classes": {"hamartoma": "no", "carcinoma": "yes"},
    "model": "secret model.ramodel",
    "cases_are_unseen": True,
    "readers": {"Ann": 2, "Bo": 12},
    "unaided": {"clinical": ["Age"]},
    "simulated": "The images are noise.",
}
HEADER = "case_id,patient_id,image,mask,Histology,Age"


class FakeClock:
    """It starts at the real time, and moves only when it is told to."""

    def __init__(self):
        self.wall, self.elapsed = time.time(), 0.0
        self.clock = Clock(lambda: self.wall, lambda: self.elapsed)

    def wait(self, seconds=0.0, days=0.0):
        self.wall += seconds + days * DAY
        self.elapsed += seconds + days * DAY


def write_cohort(folder, count=14):
    """Each image's first voxel is its case's number. The first two cases share a patient."""
    random, grid, rows = np.random.default_rng(0), Grid((6, 12, 12), (2.0, 1.0, 1.0)), []
    write_volume(Volume(np.pad(np.ones((2, 4, 4), np.uint8), [(2, 2), (4, 4), (4, 4)]), grid), folder / "mask.nrrd")
    for number in range(count):
        voxels = random.normal(random.normal(30 * (number % 2), 20), 10, grid.shape).astype(np.int16)
        voxels[0, 0, 0] = number
        write_volume(Volume(voxels, grid), folder / f"Doe^Jane{number}.nrrd")
        truth = ["hamartoma", "carcinoma"][number % 2]
        rows.append(f"ACC{number:04},MRN{max(number, 1):04},Doe^Jane{number}.nrrd,mask.nrrd,{truth},{40 + number}")
    (folder / "cases.csv").write_text("\n".join([HEADER, *rows]))
    write_model(folder / SETTINGS["model"], {"inputs": {"image": {}}}, {"original_firstorder_Mean": (15, 0.1)})
    return folder


def new_study(cohort, folder, clock, **changes):
    set_up(settings_from(SETTINGS | changes), cohort, folder, clock=clock)
    return Study(folder, clock)


def number_of(session, step):
    return int(session.read_images(step.item)[0].flat[0])


def scripted_answer(number, arm, classes=("no", "yes")):
    rating = (number % 2) * 30 + (number * 37) % 45 + 10 * (arm == "aided") * (number % 2)
    return Answer(classes[rating >= 50], rating)


def read(package, fake, reads=None, seconds=10):
    """Answers so many reads, or all, and returns what each showed, by case number and arm."""
    session, seen = Session(package, fake.clock), {}
    while (step := session.step) and len(seen) != reads:
        seen[key := (number_of(session, step), step.arm)] = session.begin()
        session.start_timing()
        fake.wait(seconds)
        session.submit(scripted_answer(*key, session.plan.form.classes))
    session.close()
    return seen
