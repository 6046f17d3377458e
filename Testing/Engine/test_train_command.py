import csv
import json
import re
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from RadiomicsAssistLib.images.pictures import pixel_grid
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.archive import read_archive
from RadiomicsAssistLib.models.fingerprints import was_trained_on
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.training import audit, run
from reference import ROOT, case_of, data
from synthetic_cohorts import columns_of, dataset, write_columns

QUICK = "steps: [scale, anova: {count: [3, 6]}]\nclassifiers: [logistic]\nvalidation: {folds: 3}\n"


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def command(tmp_path):
    def arguments(columns, *further, protocol=QUICK, out="out", source="--table"):
        (tmp_path / "quick.yaml").write_text(protocol)
        table = write_columns(tmp_path / "cohort.csv", columns)
        return [
            "train",
            tmp_path / "quick.yaml",
            source,
            table,
            "--outcome",
            "outcome",
            "--out",
            tmp_path / out,
            *further,
        ]

    return arguments


@pytest.fixture
def _no_figures(monkeypatch):
    from RadiomicsAssistLib.reports.cohort.metrics import summarize

    monkeypatch.setattr(run, "write_report", lambda result, folder: summarize(result))


no_figures = pytest.mark.usefixtures("_no_figures")


def test_a_table_gives_models_side_by_side_a_report_and_the_reports_predictions(command, answer, tmp_path):
    table = dataset(0, 150)
    stage = np.array(["I", "II", "III"])[np.digitize(table.values[:, 1], [-0.5, 0.5])]
    age = np.where(np.arange(150) % 11, (60 + 10 * table.values[:, 0]).round().astype(int).astype(str), "NA")
    columns = columns_of(table, Age=age, stage=stage, outcome=np.array(["Relapse", "no relapse"])[1 - table.outcomes])
    summary = answer(
        *command(columns, "--test-fraction", 0.3, "--clinical", "age", protocol=QUICK.replace("[3, 6]", "9"))
    )
    out = tmp_path / "out"
    assert json.loads((out / "metrics.json").read_text()) | {"out": str(out)} == summary
    assert (summary["classes"], list(summary["models"])) == (
        ["no relapse", "Relapse"],
        ["combined", "clinical", "radiomics"],
    )
    assert summary["cross_validation"]["auc"] > 0.75 < summary["tests"]["internal test"]["auc"]
    assert "nested cross-validation" in (out / "report.html").read_text(encoding="utf-8")

    answer("predict", "--model", out, "--cases", tmp_path / "cohort.csv", "--out", tmp_path / "p.csv")
    predicted = {row["case_id"]: float(row["p_Relapse"]) for row in read_csv(tmp_path / "p.csv")}
    reported = [
        row
        for row in read_csv(out / "tables" / "predictions.csv")
        if list(row.values())[:2] == ["combined", "internal test"]
    ]
    assert len(reported) == 45
    assert [predicted[row["case_id"]] for row in reported] == pytest.approx(
        [float(row["p_Relapse"]) for row in reported], abs=1e-5
    )
    one = answer(
        "predict", "--model", out / "other-models" / "clinical.ramodel", "--clinical", "stage=ii", "--clinical", "age="
    )
    assert {(c["label"], c["choice"]) for c in one["contributions"]} == {("Age", "missing"), ("stage", "II")}
    assert "stands in for Age" in one["warnings"][0]


@no_figures
def test_a_table_as_people_save_it_gives_the_same_model_even_with_titles_that_nearly_agree(command, answer, tmp_path):
    table = dataset(0)
    table.features[:2] = "f_-1", "f_1"
    clean = columns_of(table)
    arguments = command(clean)
    answer(*arguments)
    saved = {"": clean.pop("case_id"), "Outcome": [f"{value},0" for value in clean.pop("outcome")]}
    saved |= {name: [str(value).replace(".", ",") for value in values] for name, values in clean.items()}
    write_columns(tmp_path / "cohort.csv", saved, delimiter=";")
    answer(*arguments[:-1], tmp_path / "other")
    ours, theirs = (read_archive(tmp_path / out / "model.ramodel") for out in ("out", "other"))
    assert (ours.manifest, ours.graphs) == (theirs.manifest, theirs.graphs)
    assert ours.manifest["vote"]["features"][:2] == ["f_-1", "f_1"]
    answer("predict", "--model", tmp_path / "out", "--cases", tmp_path / "cohort.csv", "--out", tmp_path / "p.csv")
    assert np.mean([int(row["predicted"]) for row in read_csv(tmp_path / "p.csv")] == table.outcomes) > 0.7


@no_figures
def test_changing_the_test_cohort_changes_nothing_in_the_model(command, answer, tmp_path):
    protocol = "extends: fibroid-mri\nvalidation: {folds: 3, test_fraction: 0, cohort_column: split}"
    table, is_test, models = dataset(1, 150, 40), np.arange(150) % 3 == 0, []
    for out in ("first", "second"):
        answer(*command(columns_of(table, split=np.where(is_test, "test", "Train")), protocol=protocol, out=out))
        models.append(read_archive(tmp_path / out / "model.ramodel"))
        table.outcomes[is_test], table.values[is_test] = 1 - table.outcomes[is_test], 9 * table.values[is_test] + 5
    assert (models[0].manifest, models[0].graphs) == (models[1].manifest, models[1].graphs)


@no_figures
def test_the_same_seed_gives_the_same_file_in_one_process_in_two_and_on_dask(command, answer, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    protocol = "steps: [scale, smote]\nclassifiers: {extra-trees: {n_estimators: 5}}\nvalidation: {folds: 3}"
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        ways = {"a": [], "b": ["--jobs", 2], "c": ["--scheduler", cluster.scheduler_address], "d": ["--seed", 1]}
        for out, further in ways.items():
            answer(*command(columns_of(dataset(0)), *further, protocol=protocol, out=out))
    files = [(tmp_path / out / "model.ramodel").read_bytes() for out in ways]
    assert files[0] == files[1] == files[2] != files[3]


@no_figures
def test_several_classes_are_predicted_and_the_likeliest_is_explained(command, answer, refused, cli, tmp_path):
    table = dataset(0, 200, signal=4, classes=3)
    summary = answer(*command(columns_of(table, outcome=np.array(["a", "b", "c"])[table.outcomes])))
    assert summary["cross_validation"]["macro_f1"] > 0.5
    features = summary["models"]["radiomics"]["features"]
    case = ["predict", "--model", tmp_path / "out", *(f"--clinical={name}={3 * (name == 'f0')}" for name in features)]
    result = answer(*case)
    assert (result["predicted"], result["explained_class"], result["threshold"]) == ("c", "c", None)
    assert result["baseline"] + sum(c["shap"] for c in result["contributions"]) == pytest.approx(
        result["probabilities"]["c"], abs=1e-6
    )
    assert re.search(r"Next: b.*\n\n  c .*%\n  b .*%\n  a .*%\n", cli(*case)[1])
    stored = Prediction.from_json(result)
    for other in map(stored.explaining, "abc"):
        assert other.baseline + sum(c.shap for c in other.contributions) == pytest.approx(other.probability, abs=1e-6)
    assert (stored.explaining("c"), stored.ranges, stored.unusual) == (stored, {}, [])
    assert stored.unexplained().explaining("a") == stored.explaining("a").unexplained()
    assert "features are far from their training values" in refused(
        *case[:3], *(f"--clinical={name}=100" for name in features)
    )
    write_columns(tmp_path / "new.csv", {"case_id": [1], "f1": [0]})
    assert "has no column f0" in refused(*case[:3], "--cases", tmp_path / "new.csv", "--out", tmp_path / "p.csv")


@no_figures
def test_combat_removes_a_centres_shift_and_an_unseen_centre_needs_its_own_validation(
    command, answer, refused, tmp_path
):
    table, centres = dataset(0, 240, signal=3), np.array(["A", "B", "C"])[np.arange(240) % 3]
    table.values[centres == "B"] += 6
    columns, protocol = columns_of(table, site=centres), QUICK.replace("{folds: 3}", "{folds: 3, centre_column: site}")
    plain, harmonised = (
        answer(*command(columns, protocol=f"{protocol}harmonise: {how}", out=how)) for how in ("none", "combat")
    )
    assert harmonised["cross_validation"]["auc"] > max(plain["cross_validation"]["auc"], 0.85)

    def case(model, summary, site, value):
        values = [f"--clinical={name}={value}" for name in summary["models"]["radiomics"]["features"]]
        return ["predict", "--model", tmp_path / model, f"--clinical=site={site}", *values]

    at_a, at_b = (answer(*case("combat", harmonised, *place))["probabilities"]["1"] for place in (("A", 0), ("B", 6)))
    assert at_a == pytest.approx(at_b, abs=0.2)
    assert "site is 'D', which is not known. Give one of A, B, C" in refused(*case("combat", harmonised, "D", 0))
    assert "cannot harmonise C" in refused(
        *command(columns, "--external", "c", protocol=f"{protocol}harmonise: combat")
    )
    both = answer(*command(columns, "--external", "c", protocol=f"{protocol}harmonise: combat-or-unharmonised"))
    assert both["models"]["radiomics, unharmonised"]["cross_validation"]["auc"] < both["cross_validation"]["auc"]
    assert "not harmonised" in answer(*case("out", both, "D", 0))["warnings"][0]


@no_figures
def test_the_audit_removes_ids_copies_of_the_label_and_duplicates(command, answer):
    table = dataset(0, signal=0)
    table.values[100], table.values[7] = table.values[3], table.values[5]
    leaks = {"row": np.argsort(np.argsort(table.outcomes)), "Study ID": 1000 * table.outcomes + 3 * np.arange(120)}
    leaks |= {"stage": 2 * table.outcomes + np.arange(120) % 2, "diagnosis": np.array(["x", "y"])[table.outcomes]}
    summary = answer(
        *command(
            columns_of(table, **leaks, split=np.where(np.arange(120) < 100, "train", "test")),
            "--cohort-column",
            "split",
        )
    )
    findings = " ".join(summary["findings"])
    for words in ("column row was left out", "column Study ID was left out", "stage, diagnosis gives away the outcome"):
        assert words in findings
    assert summary["cross_validation"]["auc"] < 0.65
    assert ("005 and 007" in findings, summary["exclusions"]) == (True, {"a duplicate of a training case": ["100"]})


def test_the_audit_finds_the_near_duplicates_across_mmotus_official_split():
    rows = read_csv(data("mmotu", "labels.csv"))
    signatures = []
    for row in rows:
        with Image.open(data("mmotu", "OTU_2d", "images", f"{row['image_id']}.JPG")) as picture:
            pixels = np.asarray(picture.convert("L"))[None]
        signatures.append(audit.signature(Volume(pixels, pixel_grid(pixels.shape))))
    across = [pair for pair in audit.duplicate_images(signatures) if len({rows[case]["split"] for case in pair}) == 2]
    # The data's notes count 29 above a correlation of 0.99 and 37 above 0.97, with another way of shrinking.
    assert len({case for pair in across for case in pair if rows[case]["split"] == "val"}) in range(29, 38)
    assert all(len({rows[case]["near_duplicate_group"] for case in pair}) == 1 for pair in across)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"outcome": [1] * 120}, "only one class, '1'"),
        ({"outcome": [1] * 2 + [0] * 118}, "The class '1' has 2 training patient(s), and 3 folds need 3"),
        ({"outcome": ["", "NA"] + [0, 1] * 59}, "outcome is missing on line 2, 3"),
        ({"outcome": np.arange(120)}, "has 120 values"),
        ({"f3": [1.5] * 7 + ["<0.1"] + list(range(112))}, "Line 9 of"),
        ({"f3": [1.5] * 7 + ["inf"] + list(range(112))}, "f3 is 'inf', which is not a number"),
        ({"case_id": [7] * 120}, "more than one row for the ID 7"),
        (
            {
                "patient_id": [("é", "E\N{COMBINING ACUTE ACCENT}")[n % 2] + str(n // 2) for n in range(120)],
                "split": ["train", "test"] * 60,
            },
            "in training and in a test cohort",
        ),
    ],
)
def test_a_faulty_cohort_is_refused_and_nothing_is_written(command, refused, tmp_path, changes, cause):
    assert cause in refused(
        *command(columns_of(dataset(0)) | changes, *["--cohort-column", "split"] * ("split" in changes))
    )
    assert not (tmp_path / "out").exists()


def test_a_run_that_is_killed_while_writing_leaves_no_model_and_none_is_overwritten(command, answer, refused, tmp_path):
    arguments = command(columns_of(dataset(0)))
    with subprocess.Popen([sys.executable, "-m", "RadiomicsAssistLib.cli", *map(str, arguments)], cwd=ROOT) as process:
        while not list(tmp_path.glob(".partial-*-out")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "out").exists()
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "model.ramodel").write_text("earlier")
    assert "never overwritten" in refused(*arguments)
    assert (tmp_path / "out" / "model.ramodel").read_text() == "earlier"


@no_figures
def test_a_case_list_gives_a_model_that_takes_images_and_so_does_its_extracted_table(
    command, answer, refused, tmp_path, hospital
):
    folder = data("lidc-nodules")
    rows = read_csv(folder / "cases.csv")[::10]
    columns = {key: [row[key] for row in rows] for key in ("case_id", "patient_id")} | {
        "outcome": [row["malignant"] for row in rows]
    }
    paths = {key: [folder / row[key] for row in rows] for key in ("image", "mask")}
    paths["image"][5] = "lost.nii.gz"
    protocol = "inputs: {image: {modality: CT, params: {}}}\n" + QUICK.replace("[scale", "[icc, scale")
    split = {"split": ["train"] * 70 + ["test"] * 10}
    summary = answer(*command(columns | paths | split, "--cohort-column", "split", protocol=protocol, source="--cases"))
    model, last = load_model(tmp_path / "out"), zip(paths["image"][68:72], paths["mask"][68:72], strict=True)
    known = [was_trained_on(model, case_of(read_image(image), read_roi(mask))) for image, mask in last]
    assert known == [True, True, False, False]
    assert (summary["cross_validation"]["auc"] > 0.8, list(summary["exclusions"].values())) == (
        True,
        [[rows[5]["case_id"]]],
    )
    case = ["--image", paths["image"][0], "--mask", paths["mask"][0]]
    assert answer("predict", "--model", tmp_path / "out", *case)["predicted"] == "1"
    assert "is MR, but CT" in refused(
        "predict", "--model", tmp_path / "out", "--image", "mr", "--mask", "nodule-on-mr.nrrd"
    )
    assert not any(row["case_id"] in str(read_archive(tmp_path / "out" / "model.ramodel")) for row in rows)

    refused("extract", "--cases", tmp_path / "cohort.csv", "--params", "adc", "--out", tmp_path / "features.csv")
    labels = write_columns(tmp_path / "labels.csv", {key: columns[key] for key in ("case_id", "outcome")})
    table = [
        "--table",
        tmp_path / "features.csv",
        "--clinical-table",
        labels,
        "--params",
        "adc",
        "--outcome",
        "outcome",
    ]
    answer("train", tmp_path / "quick.yaml", *table, "--out", tmp_path / "from table")
    assert answer("predict", "--model", tmp_path / "from table", *case)["predicted"] == "1"
