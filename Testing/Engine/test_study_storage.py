"""No answer is lost or doubled, whatever happens to the process, the disk or the file."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.study.answers import Answer
from RadiomicsAssistLib.study.collected import readings_of
from RadiomicsAssistLib.study.collecting import collect
from RadiomicsAssistLib.study.issuing import issue
from RadiomicsAssistLib.study.journal import Journal
from RadiomicsAssistLib.study.plan import Plan
from RadiomicsAssistLib.study.sealing import seal_all
from RadiomicsAssistLib.study.session import Session
from studies import new_study, read

HERE = Path(__file__).parent
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource limits")


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": str(HERE.parents[1]), "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def answers_in(package):
    return Journal.open(package / "reads.sqlite").of_kind("answer")


@posix_only
def test_two_hundred_kills_lose_no_answer_and_double_none(study):
    package = issue(study, "Ann")
    plan = Plan.from_json(Journal.open(package / "reads.sqlite").entries[0].data)
    items = [replace(plan.items[0], alias=f"C{number}", arms=["unaided"], images=[]) for number in range(1500)]
    empty = {"clinical": {}, "rois": [], "prediction": None}
    for name, sealed in seal_all({item.sealed_file("unaided"): empty for item in items}, plan.key).items():
        (package / "cases" / name).write_bytes(sealed)
    (package / "reads.sqlite").unlink()
    Journal.create(package / "reads.sqlite", [(0, "plan", asdict(replace(plan, items=items)))])

    run = json.loads(python(HERE / "killed_reader.py", package, 200))
    stored = [(entry.data["alias"], str(entry.data["answer"]["rating"])) for entry in answers_in(package)]
    assert (run["kills"], run["mid_write"] > 0) == (200, True)
    assert [alias for alias, _ in stored] == [item.alias for item in items[: len(stored)]]
    assert set(map(tuple, run["acknowledged"])) <= set(stored) != set()


def test_after_a_kill_the_reader_resumes_at_the_same_case_and_only_that_read_is_flagged(study, fake):
    read(package := issue(study, "Ann"), fake, reads=4)
    opening = "import os, sys, pathlib; from RadiomicsAssistLib.study.session import Session"
    alias = python(
        "-uc",
        f"{opening}; s = Session(pathlib.Path(sys.argv[1])); s.begin(); print(s.step.item.alias); os._exit(0)",
        package,
    )
    read(package, fake)
    assert answers_in(package)[4].data["alias"] == alias.strip()
    collect(study, [])
    reads = [one for one in readings_of(study.folder).reads if one.status == "read"]
    assert [one.details["position"] for one in reads if one.interrupted] == [5]


@posix_only
def test_on_a_full_disk_the_answer_stays_on_the_screen_and_is_saved_once_when_there_is_room(study, fake):
    import resource

    session, limits = Session(package := issue(study, "Ann"), fake.clock), resource.getrlimit(resource.RLIMIT_FSIZE)
    size, answer = (package / "reads.sqlite").stat().st_size, Answer("yes", 77, {"Remarks": "long " * 4000})
    # The disk fills up at another point of the write each time: in the rollback journal, then in the file itself.
    for place, room in enumerate([0, 600, 5000, size, size + 100_000]):
        session.begin()
        session.start_timing()
        session.note("changed", field="rating", value=77)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            session.save_notes()
            with pytest.raises(Refusal, match=r"NOT saved.*free space"):
                session.submit(answer)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert len(answers_in(package)) == session.step.place == place
        session.submit(answer)
    assert len(answers_in(package)) == len(Journal.open(package / "reads.sqlite").of_kind("changed")) == 5


def test_a_share_that_drops_and_returns_loses_nothing(study, fake):
    (session := Session(package := issue(study, "Ann"), fake.clock)).begin()
    session.start_timing()
    (package / "reads.sqlite").rename(package / "away")
    with pytest.raises(Refusal, match=r"NOT saved.*reconnect"):
        session.submit(Answer("no", 3))
    (package / "away").rename(package / "reads.sqlite")
    session.submit(Answer("no", 3))
    assert len(answers_in(package)) == 1


def test_a_package_opens_once_at_a_time_and_even_without_its_lock_no_answer_is_doubled(study, fake):
    first = Session(package := issue(study, "Ann"), fake.clock)
    with pytest.raises(Refusal, match="open in another window"):
        Session(package, fake.clock)
    first.begin()
    first.start_timing()
    assert collect(study, []).refusals == []
    # As on a share whose locks do not reach the other computer.
    (package / "lock").unlink()
    read(package, fake, reads=1)
    with pytest.raises(Refusal, match="changed in another window"):
        first.submit(Answer("no", 3))
    assert len(answers_in(package)) == 1


def test_the_store_is_append_only_has_a_version_and_uses_no_wal(study):
    for file in (study.folder / "study.sqlite", issue(study, "Ann") / "reads.sqlite"):
        with closing(sqlite3.connect(file)) as database:
            assert [database.execute(f"PRAGMA {key}").fetchone()[0] for key in ("journal_mode", "user_version")] == [
                "delete",
                1,
            ]
            for change in ("UPDATE entries SET time = 0", "DELETE FROM entries"):
                with pytest.raises(sqlite3.IntegrityError, match="only ever added"):
                    database.execute(change)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ("""UPDATE entries SET text = replace(text, '"no"', '"yes"') WHERE kind = 'answer'""", "was edited"),
        ("UPDATE entries SET time = time - 86400 WHERE number = 4", "was edited"),
        ("UPDATE entries SET time = 'yesterday', text = x'00' WHERE number = 4", "was edited"),
        ("DELETE FROM entries WHERE number = 4", "was edited"),
        ("DROP TABLE entries", "is damaged"),
        ("PRAGMA user_version = 2", "Update RadiomicsAssist"),
        (b"reader,case\n", "is damaged"),
        (b"", "is damaged"),
        (slice(6000), "is damaged"),
    ],
)
def test_an_edited_or_damaged_file_is_refused_and_the_others_are_collected(study, fake, edit, words):
    read(package := issue(study, "Ann"), fake, reads=5)
    read(issue(study, "Bo"), fake, reads=2)
    file = package / "reads.sqlite"
    if isinstance(edit, str):
        with closing(sqlite3.connect(file)) as database:
            database.executescript(f"DROP TRIGGER no_update; DROP TRIGGER no_delete; {edit}")
    else:
        file.write_bytes(file.read_bytes()[edit] if isinstance(edit, slice) else edit)
    collection = collect(study, [])
    assert (collection.new_answers, [words in text for text in collection.refusals]) == (2, [True])
    with pytest.raises(Refusal, match=words):
        Session(package, fake.clock)


def test_the_results_of_another_study_with_the_same_settings_are_refused(cohort, study, fake, tmp_path, refused):
    issue(study, "Ann")
    read(foreign := issue(new_study(cohort, tmp_path / "other", fake.clock), "Ann"), fake, reads=2)
    assert "no package that this study has issued" in refused("study", "collect", study.folder, foreign)


@pytest.mark.parametrize("suffix", ["voxels", "sealed"])
def test_a_swapped_case_file_is_refused_before_its_read_begins(study, fake, suffix):
    session = Session(package := issue(study, "Ann"), fake.clock)
    own, other = (next(package.glob(f"cases/{item.alias}*.{suffix}")) for item in session.plan.items[:2])
    shutil.copy(other, own)
    with pytest.raises(Refusal, match="damaged"):
        session.read_images(session.step.item) and session.begin()
    assert Journal.open(package / "reads.sqlite").of_kind("begun") == []


def test_reading_imports_nothing_that_slicer_lacks():
    listing = "import sys; before = set(sys.modules); from RadiomicsAssistLib.study import hanging, session"
    packages = python("-c", f"{listing}; print(*{{name.split('.')[0] for name in set(sys.modules) - before}})").split()
    assert {name for name in packages if name[0] != "_"} - sys.stdlib_module_names - {"cython_runtime"} == {
        "RadiomicsAssistLib",
        "numpy",
    }
