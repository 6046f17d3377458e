"""Reading, timing, washout and collection."""

import shutil

import pytest

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.study.answers import Answer, contradicts_itself
from RadiomicsAssistLib.study.clock import DAY, local_text
from RadiomicsAssistLib.study.collected import readings_of
from RadiomicsAssistLib.study.collecting import collect
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.issuing import issue, issue_due, replace_package
from RadiomicsAssistLib.study.plan import Form
from RadiomicsAssistLib.study.progress import progress_of
from RadiomicsAssistLib.study.session import Session
from studies import new_study, number_of, read, scripted_answer


def collected(study, *paths):
    assert collect(study, list(paths)).refusals == []
    return readings_of(study.folder, study.clock)


def done(readings):
    return [one for one in readings.reads if one.status != "missing"]


@pytest.mark.parametrize("design", ["crossover", "unaided-first", "sequential"])
def test_every_answer_comes_back_under_its_own_case_and_arm(cohort, tmp_path, fake, design):
    study = new_study(cohort, tmp_path / "study", fake.clock, design=design)
    while packages := issue_due(study):
        for package in packages:
            read(package, fake)
        collect(study, [])
        fake.wait(days=28)
    readings = collected(study)
    assert len({(one.reader, one.case, one.modality) for one in done(readings)}) == len(readings.reads) == 2 * 12 * 2
    for one in readings.reads:
        assert Answer(one.diagnosis, one.rating) == scripted_answer(number := int(one.case[3:]), one.modality)
        assert readings.truth[one.case] == ["no", "yes"][number % 2]
        assert one.seconds == (20 if (design, one.modality) == ("sequential", "aided") else 10)
        assert design != "unaided-first" or one.round == 1 + (one.modality == "aided")
    assert (readings.deviations, readings.seniority) == ([], {"Ann": "junior", "Bo": "senior"})
    assert readings.simulated == "The images are noise. The reads of Ann, Bo were made by a script."


def test_the_next_round_waits_for_collection_and_for_the_last_cases_washout_on_both_computers(study, fake):
    first = issue(study, "Ann")
    read(first, fake, reads=13)
    fake.wait(days=40)
    collect(study, [])
    with pytest.raises(Refusal, match="Reading round 1"):
        issue(study, "Ann")
    read(first, fake)
    opens = fake.wall + 28 * DAY
    session = Session(first, fake.clock)
    assert session.next_round_opens == opens
    session.close()
    collect(study, [])
    fake.wait(28 * DAY - 1)
    with pytest.raises(Refusal, match=f"opens on {local_text(opens)}"):
        issue(study, "Ann")
    fake.wait(1)
    session = Session(issue(study, "Ann"), fake.clock)
    assert sorted(item.opens for item in session.plan.items)[-2:] == [opens - 40 * DAY - 10, opens]
    fake.wall -= 41 * DAY
    with pytest.raises(Refusal, match="The washout lasts until"):
        session.begin()


@pytest.mark.parametrize("reads_before", [0, 5], ids=["before the round", "within it"])
def test_a_readers_clock_set_back_does_not_shorten_the_washout(study, fake, reads_before):
    package = issue(study, "Ann")
    fake.wait(days=10 * bool(reads_before))
    read(package, fake, reads=reads_before)
    fake.wall -= 9 * DAY
    session = Session(package, fake.clock)
    assert session.clock_went_back
    session.close()
    read(package, fake)
    fake.wall += 9 * DAY
    readings = collected(study)
    assert progress_of(study, "Ann").opens == fake.wall + 28 * DAY
    assert {one.seconds for one in done(readings)} == {10}
    assert ["clock was set back" in text for text in readings.deviations] == [True]


def test_a_coordinators_clock_put_forward_and_back_is_reported(study, fake):
    read(issue(study, "Ann"), fake)
    collect(study, [])
    fake.wall += 30 * DAY
    issue(study, "Ann")
    fake.wall -= 30 * DAY
    assert collected(study).deviations == ["The coordinator's clock was set back during the study."]


def test_an_override_needs_a_reason_is_reported_and_closes_the_earlier_round(study, fake):
    read(first := issue(study, "Ann"), fake, reads=10)
    collect(study, [])
    fake.wait(days=3)
    with pytest.raises(Refusal, match="Give a reason"):
        issue(study, "Ann", override=" ")
    read(issue(study, "Ann", override="Leaves on Friday"), fake)
    read(first, fake)
    readings = collected(study)
    assert sorted(one.round for one in done(readings)) == [1] * 8 + [2] * 12
    late, override, short = readings.deviations
    assert late.startswith("Ann: 4 answers of round 1 came after")
    assert override.endswith("by an override. Reason: Leaves on Friday")
    assert short == "Ann: 8 cases were read again within the washout, the soonest after 3.0 days."


def test_a_lost_package_is_replaced_by_one_with_what_is_left(study, fake):
    before = read(lost := issue(study, "Bo"), fake, reads=6)
    collect(study, [])
    shutil.rmtree(lost)
    after = read(replace_package(study, "Bo", "Disk failed"), fake)
    assert (len(after), set(before) & set(after)) == (8, set())
    readings = collected(study)
    assert (len(done(readings)), len(readings.deviations)) == (12, 1)


def test_time_leaves_out_loading_and_pauses_and_the_log_has_idling_focus_and_changes(cohort, tmp_path, fake):
    questions = [{"text": "Quality", "choices": ["good", "poor"], "required": True}]
    study = new_study(cohort, tmp_path / "study", fake.clock, design="sequential", practice=0, questions=questions)
    session = Session(package := issue(study, "Ann"), fake.clock)
    session.begin()
    fake.wait(5)
    session.start_timing()
    fake.wait(3)
    session.note("changed", field="rating", value=7)
    session.pause()
    with pytest.raises(Refusal, match="No case is on show"):
        session.submit(Answer("no", 7, {"Quality": "good"}))
    fake.wait(1000)
    session.start_timing()
    fake.wait(20)
    session.note("focus lost")
    fake.wait(70)
    session.close()
    fake.wait(days=2)

    (session := Session(package, fake.clock)).begin()
    session.start_timing()
    fake.wait(2)
    for answer, words in [
        (Answer(None, 7), "Choose a diagnosis"),
        (Answer("no"), "Give the likelihood of yes"),
        (Answer("no", 101), "Give the likelihood of yes"),
        (Answer("no", 7), "Answer this too: Quality"),
        (Answer("no", 80, {"Quality": "poor"}), "You chose no, but gave yes a likelihood of 80"),
    ]:
        with pytest.raises(Refusal, match=words):
            session.submit(answer)
    session.submit(answer)
    for answer in (Answer("yes", 80, {"Quality": "poor"}), Answer(is_unreadable=True)):
        session.begin()
        session.start_timing()
        fake.wait(4)
        session.submit(answer)
    assert (session.step.place, session.step.arm) == (2, "unaided")

    first, second, *unreadable = done(collected(study))
    assert (first.seconds, first.interrupted, second.seconds, second.details["model_shown_at"]) == (95, False, 99, 95)
    logged = {"pauses": 2, "idle_seconds": 90, "focus_losses": 1, "answer_changes": 1, "queries": 1}
    assert (logged | {"question: Quality": "poor"}).items() <= first.details.items()
    assert [(one.status, one.rating) for one in unreadable] == [("unreadable", None)] * 2


@pytest.mark.parametrize(
    ("classes", "diagnosis", "fine", "queried"),
    [("ab", "b", 50, 49), ("ab", "a", 50, 51), ("abcd", "b", 25, 24), ("abcd", "c", 50, 51)],
)
def test_a_rating_is_queried_only_where_it_rules_the_diagnosis_out(classes, diagnosis, fine, queried):
    form = Form(list(classes), "b", [], lesion_mark=False)
    assert [contradicts_itself(Answer(diagnosis, rating), form) for rating in (fine, queried)] == [False, True]


def test_collecting_twice_or_from_an_older_copy_changes_nothing_and_the_study_may_move(study, fake, tmp_path):
    read(package := issue(study, "Ann"), fake, reads=4)
    older = shutil.copy(package / "reads.sqlite", tmp_path / "reads (1).sqlite")
    read(package, fake, reads=3)
    (moved := tmp_path / "share é").mkdir()
    for folder in (study.folder, study.packages_folder):
        folder.rename(moved / folder.name)
    study = Study(moved / study.folder.name, fake.clock)
    assert collect(study, []).new_answers == progress_of(study, "Ann").cases_read == 7
    stored = (study.folder / "study.sqlite").read_bytes()
    assert [collect(study, paths).new_answers for paths in ([], [older], [moved])] == [0, 0, 0]
    assert (study.folder / "study.sqlite").read_bytes() == stored


def test_of_two_copies_that_were_read_separately_the_first_answer_counts(study, fake, tmp_path):
    read(package := issue(study, "Ann"), fake, reads=3)
    copy = shutil.copytree(package, tmp_path / "laptop")
    read(package, fake, reads=1)
    (session := Session(copy, fake.clock)).begin()
    session.start_timing()
    fake.wait(1)
    number = number_of(session, step := session.step)
    session.submit(Answer("yes", 99))
    session.close()
    read(copy, fake, reads=1)
    readings = collected(study, copy, package)
    assert [one.rating for one in done(readings)][1] == scripted_answer(number, step.arm).rating != 99
    assert len(done(readings)) == 3
    assert readings.deviations == [
        "Ann: 1 reads of round 1 were made twice, in copies of the package. The first counts."
    ]
