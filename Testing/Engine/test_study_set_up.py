"""What a study is set up from, and what its packages hold."""

import json
import shutil
import zlib
from collections import Counter
from dataclasses import asdict, replace

import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.study import typed_lists
from RadiomicsAssistLib.study.collected import readings_of
from RadiomicsAssistLib.study.collecting import collect
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.hanging import View, hang
from RadiomicsAssistLib.study.issuing import issue, issue_due
from RadiomicsAssistLib.study.schedule import Slot, schedule
from RadiomicsAssistLib.study.session import Session
from RadiomicsAssistLib.study.settings import settings_from
from RadiomicsAssistLib.study.setup import set_up
from reference import nodules, padded
from studies import SETTINGS, new_study, read


def all_bytes(folder):
    """Every name and every file, and what unpacks from it."""
    parts = [str(path.relative_to(folder)).encode() for path in folder.rglob("*")]
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        parts += [content := path.read_bytes(), zlib.decompress(content) if path.suffix == ".voxels" else b""]
    return b"\n".join(parts)


@pytest.mark.parametrize("seed", range(20))
def test_a_crossover_is_balanced_keeps_patients_whole_and_gives_each_round_its_own_order(seed):
    random = np.random.default_rng(seed)
    count, readers = random.integers(8, 40), {f"r{n}": random.uniform(0, 20) for n in range(2 * random.integers(1, 5))}
    slots = [Slot(n, "ab"[n % 2], str(max(n, 3)), is_practice=n >= count - 2) for n in range(count)]
    settings = settings_from(SETTINGS | {"readers": readers, "seed": seed})
    plans = schedule(slots, settings)
    assert plans == schedule(slots, settings)
    orders = [tuple(case for case, _ in one) for rounds in plans.values() for one in rounds]
    assert len(set(orders)) == len(orders)
    assert all(set(order[:2]) == {count - 2, count - 1} and sorted(order) == list(range(count)) for order in orders)
    aided_first = Counter()
    for first, second in (map(dict, rounds) for rounds in plans.values()):
        assert all(sorted(first[case] + second[case]) == ["aided", "unaided"] for case in range(count))
        assert first[0] == first[1] == first[2] == first[3]
        aided_first.update(aided := [case for case in range(count - 2) if first[case] == ["aided"]])
        for truth in (0, 1) if count > 11 else ():
            assert abs(2 * sum(case % 2 == truth for case in aided) - len(range(truth, count - 2, 2))) <= 1
    assert set(aided_first.values()) == {len(readers) // 2}


def test_no_package_holds_an_identifier_a_truth_or_a_readable_output_and_aliases_never_recur(study, fake):
    packages = issue_due(study)
    seen = [read(package, fake) for package in packages]
    collect(study, [])
    fake.wait(days=29)
    packages += issue_due(study)
    outputs = [repr(case.prediction["probabilities"]["yes"])[:8] for case in study.cases]
    secrets = ["ACC0", "MRN0", "Doe^", "Histology", "hamartoma", "carcinoma", "truth", "secret", "synthetic-"]
    secrets += ['"shap"', "probab", "firstorder", str(study.folder.parent), study.protocol["secret"], *outputs]
    assert len(packages) == 4
    for package in packages:
        assert [text for text in secrets if text.encode() in all_bytes(package)] == []
        assert len({path.stat().st_size for path in package.rglob("*.sealed")}) == 1
        by_date = sorted(package.rglob("*.voxels"), key=lambda path: (path.stat().st_mtime_ns, path.name))
        assert by_date == sorted(by_date)
    assert len({alias for package in study.packages.values() for alias in package.aliases}) == 4 * 14
    for (number, arm), material in seen[0].items():
        frozen = study.cases[number].prediction if arm == "aided" else None
        assert (material.prediction and json.loads(json.dumps(asdict(material.prediction)))) == frozen
        assert material.clinical == {"Age": str(40 + number)}


def test_each_arm_shows_only_what_was_chosen_for_it(cohort, tmp_path, fake):
    arms = {"unaided": {"roi": False}, "aided": {"roi": True, "clinical": ["age"], "waterfall": False}}
    study = new_study(cohort, tmp_path / "study", fake.clock, design="sequential", **arms)
    seen = read(issue(study, "ann"), fake)
    before, after = seen[5, "unaided"], seen[5, "aided"]
    assert (before.clinical, before.rois, before.prediction) == ({}, [], None)
    assert (after.clinical, after.prediction.contributions) == ({"Age": "45"}, [])
    assert (after.rois[0].voxels.sum(), after.rois[0].grid.origin) == (32, (4, 4, 4))


def first_case(folder, fake, model, header, cells, **changes):
    rows = [f"{number},{cells},{['no', 'yes'][number % 2]}" for number in range(4)]
    (folder / "cases.csv").write_text("\n".join([f"case_id,{header},Histology", *rows]), encoding="utf-8")
    changes |= {"model": str(model), "classes": {}, "practice": 0, "unaided": {}}
    package = issue(new_study(folder, folder / "study", fake.clock, **changes), "Ann")
    session = Session(package, fake.clock)
    return package, (item := session.step.item), session.read_images(item)


def test_a_dicom_pet_reaches_the_reader_in_suv_fused_with_its_ct_and_without_tags(hospital, tmp_path, fake):
    cells = f"{hospital}/study,{hospital}/study,{hospital}/study/rs.dcm,Nodule,70,20,no"
    header = "PET,CT,mask,roi,age,CA-125,smoker"
    package, item, voxels = first_case(tmp_path, fake, hospital / "pet-ct.ramodel", header, cells)
    assert [(image.name, image.unit) for image in item.images] == [("PET", "SUV"), ("CT", "HU")]
    assert voxels[0][..., 0] == pytest.approx(sitk.GetArrayFromImage(sitk.ReadImage("suv.nrrd")), abs=1e-3)
    assert (voxels[1][..., 0] == sitk.GetArrayFromImage(sitk.ReadImage("ct.nrrd"))).all()
    assert hang(item, "auto") == [View(1), View(0), View(1, overlay=0), View(1, "Coronal", 0)]
    assert [text for text in (b"SYNTHETIC", b"DICM", b"PET AC", b"Nodule", b"Nord") if text in all_bytes(package)] == []


def test_thick_slices_are_hung_in_the_plane_in_which_they_were_taken(study, fake):
    item = Session(issue(study, "Ann"), fake.clock).step.item
    [axial] = item.images
    sagittal = replace(axial, grid=replace(axial.grid, direction=(0, 0, -1, 1, 0, 0, 0, -1, 0)))
    assert [view.plane for view in hang(replace(item, images=[sagittal]), "auto")] == ["Sagittal", "Axial", "Coronal"]
    assert hang(replace(item, images=[axial, sagittal]), "auto") == [View(0, "Axial"), View(1, "Sagittal")]


@pytest.mark.parametrize("picture", ["picture-300.png", "ultrasound"])
def test_a_colour_picture_keeps_its_colours(hospital, tmp_path, fake, picture):
    cells = f"{hospital / picture},{hospital}/outline.png"
    _, item, [voxels] = first_case(tmp_path, fake, hospital / "pixels.ramodel", "image,mask", cells)
    assert (voxels[0] == sitk.GetArrayFromImage(sitk.ReadImage("picture-72.png"))).all()
    assert item.images[0].length_unit == ("mm" if picture == "ultrasound" else "px")


def test_a_training_case_is_refused_even_under_another_name_in_a_larger_image(tmp_path, save, refused):
    rows = ["case_id,image,mask,malignant"]
    for number, paths in enumerate(nodules()[:4]):
        larger = padded(*map(sitk.ReadImage, paths), np.random.default_rng(0))
        rows.append(f"new{number},{save(larger[0], f'{number}.mha')},{save(larger[1], f'{number}m.mha')},{number % 2}")
    (tmp_path / "cases.csv").write_text("\n".join(rows))
    settings = "{cases: cases.csv, truth: malignant, model: lung-nodule-ct, readers: [A], practice: 0}"
    (tmp_path / "study.yaml").write_text(settings)
    message = refused("study", "setup", tmp_path / "study.yaml", "--out", tmp_path / "study")
    assert "All cases: The model was trained on it" in message
    assert list((tmp_path / "study").iterdir()) == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cases_are_unseen": False}, "cases_are_unseen"),
        ({"classes": {}}, "has the value carcinoma, hamartoma"),
        ({"classes": {"hamartoma": "no", "carcinoma": "maybe"}}, "no class 'maybe'"),
        ({"classes": {"hamartoma": "no", "carcinoma": "no"}}, "0 cases with yes"),
        ({"truth": "Histo"}, "no column 'Histo'"),
        ({"aided": {"clinical": ["histology"]}}, "gives the truth away"),
        ({"unaided": {"clinical": ["patient_id"]}}, "holds a case's ID"),
        ({"unaided": {"clinical": ["image"]}}, "ID or path"),
        ({"practice": ["ACC9"]}, "ACC9 is not in the case list"),
        ({"practice": 12}, "at least two of each"),
        ({"readers": ["Ann", "ann "]}, "listed twice"),
        ({"readers": []}, "readers"),
        ({"washout_days": -1}, "washout_days"),
        ({"window": "lungs"}, "window must be one of"),
        ({"images": ["T2"], "desing": "sequential"}, "desing: unknown key"),
    ],
)
def test_bad_settings_are_named(cohort, tmp_path, fake, changes, words):
    with pytest.raises(Refusal, match=words):
        new_study(cohort, tmp_path / "study", fake.clock, **changes)
    assert not list(tmp_path.rglob("*.*"))


def test_the_protocol_can_change_until_the_first_read_and_a_withdrawn_package_is_not_lost(
    cohort, study, fake, tmp_path
):
    def again(**options):
        set_up(settings_from(SETTINGS | {"seed": 1}), cohort, study.folder, clock=fake.clock, **options)

    elsewhere = shutil.copytree(issue(study, "Ann"), tmp_path / "elsewhere")
    with pytest.raises(Refusal, match="--withdraw"):
        again()
    again(withdraw=True)
    read(elsewhere, fake, reads=3)
    assert "no package that this study has issued" in collect(Study(study.folder), [elsewhere]).refusals[0]
    assert collect(Study(study.folder / "superseded-1"), [elsewhere]).new_answers == 3

    read(issue(Study(study.folder, fake.clock), "Bo"), fake, reads=1)
    with pytest.raises(Refusal, match="locked"):
        again(withdraw=True)


def test_the_outputs_stay_frozen_when_the_model_and_the_images_are_gone(cohort, tmp_path, fake):
    copy = shutil.copytree(cohort, tmp_path / "cohort")
    study = new_study(copy, tmp_path / "study", fake.clock)
    shutil.rmtree(copy)
    assert len(read(issue(study, "Bo"), fake)) == 14
    assert study.protocol["model_sha256"] in " ".join(readings_of(study.folder).methods)


def test_readers_and_questions_are_taken_as_people_type_them():
    typed = "Ann; 2\n\n Lee, Bo,12.5 years \nCy\t3,5\nDr. Doe, MD\n"
    assert typed_lists.readers(typed) == {"Ann": 2, "Lee, Bo": 12.5, "Cy": 3.5, "Dr. Doe, MD": None}
    with pytest.raises(Refusal, match="no number of years"):
        typed_lists.readers("Ann; senior")
    assert typed_lists.questions("Quality? *; good;poor;\n\nRemarks") == [
        {"text": "Quality?", "choices": ["good", "poor"], "required": True},
        {"text": "Remarks", "choices": [], "required": False},
    ]
