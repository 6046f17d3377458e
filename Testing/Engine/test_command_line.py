import csv
import json
import subprocess
import sys

import pytest
from matplotlib.image import imread

from RadiomicsAssistLib import extract_features
from reference import ROOT, probability

PREDICT = ["predict", "--model", "lung-nodule-ct"]


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def files(nodule, save):
    return save(nodule[0], "my scans/é.nii.gz"), save(nodule[1], "my scans/mask.nrrd")


def test_the_demo_draws_a_picture_and_leaves_files_that_predict_the_same(cli, tmp_path):
    status, out, _ = cli("demo", "--out", tmp_path, "--json")
    demo = json.loads(out)
    assert status == 0
    assert imread(demo["picture"]).std() > 0.1
    files = ["--image", tmp_path / "phantom.nrrd", "--mask", tmp_path / "phantom-label.nrrd", "--roi", 1]
    assert json.loads(cli(*PREDICT, *files, "--json")[1])["probabilities"] == demo["probabilities"]
    assert f"{demo['probabilities']['malignant']:.1%}" in cli(*PREDICT, *files)[1]


def test_extract_prints_what_python_returns(cli, files, tmp_path):
    (params := tmp_path / "p.yaml").write_text("setting:\n  binWidth: 10\nfeatureClass:\n  glcm:\n", "utf-8-sig")
    result = json.loads(cli("extract", "--image", files[0], "--mask", files[1], "--params", params, "--json")[1])
    assert result["features"] == extract_features(*files, {"setting": {"binWidth": 10}, "featureClass": {"glcm": []}})
    assert (len(result["features"]), result["warnings"], result["provenance"]["settings"]["binWidth"]) == (24, [], 10)


def test_predict_prints_one_object_in_a_new_process(files, lung_model):
    command = [sys.executable, "-m", "RadiomicsAssistLib.cli", *PREDICT, "--image", files[0], "--mask", files[1]]
    result = json.loads(subprocess.check_output([*command, "--json"], cwd=ROOT))
    assert result["probabilities"]["malignant"] == probability(lung_model, *files)
    assert sum(result["probabilities"].values()) == pytest.approx(1)
    total = result["baseline"] + sum(contribution["shap"] for contribution in result["contributions"])
    assert total == pytest.approx(result["probabilities"][result["explained_class"]], abs=1e-6)


def test_help_imports_no_third_party_package():
    check = "import sys, RadiomicsAssistLib.cli.main; sys.exit('numpy' in sys.modules or 'pydantic' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check], cwd=ROOT) == 0


@pytest.mark.parametrize(
    "text",
    [
        "case_id,image,mask\n007,my scans/é.nii.gz,my scans/mask.nrrd\n",
        "\ufeffCase ID;Image;MASK;;\r\n007;my scans\\é.nii.gz;my scans\\mask.nrrd;;\r\n;;;;\r\n",
        'Our cohort\n\nmask\tcase_id\tage\timage\nmy scans/mask.nrrd\t 007 \t1,5\t"my scans/é.nii.gz"',
    ],
    ids=["clean", "Excel in Europe", "titled"],
)
def test_case_lists_as_people_save_them_give_the_same_row(cli, files, tmp_path, lung_model, text):
    (tmp_path / "cases.csv").write_bytes(text.encode())
    assert cli(*PREDICT, "--cases", tmp_path / "cases.csv", "--out", tmp_path / "out.csv")[0] == 0
    expected = probability(lung_model, *files)
    [row] = read_table(tmp_path / "out.csv")
    limits = [f"{end}_{name}" for name in ("benign", "malignant") for end in ("low", "high")]
    assert list(row) == ["case_id", "predicted", "p_benign", "p_malignant", *limits, "resemblance"]
    *_, low, high = (float(row.pop(column)) for column in limits)
    assert (low < expected < high, row.pop("resemblance")) == (True, "typical")
    assert float(row.pop("p_benign")) == pytest.approx(1 - expected, abs=1e-12)
    assert row == {"case_id": "007", "predicted": "malignant", "p_malignant": str(expected)}


def test_a_failed_case_is_reported_while_the_others_finish_and_ids_stay_text(cli, files, tmp_path):
    (tmp_path / "cases.csv").write_text(
        f"case_id,image,mask\nlost,no.nrrd,{files[1]}\n=1+1,{files[0]},{files[1]}\n", "utf-8"
    )
    status, _, err = cli("extract", "--cases", tmp_path / "cases.csv", "--out", tmp_path / "out.csv")
    failed, finished = read_table(tmp_path / "out.csv")
    assert status == 1
    assert "lost: The image" in err
    assert "no.nrrd is not a file" in failed["error"]
    assert failed["original_glcm_Id"] == ""
    assert finished.pop("case_id") == "'=1+1"
    assert {name: float(value) for name, value in finished.items() if value} == extract_features(*files)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"name,image,mask\n1,a,b\n", "no header row with a column case_id"),
        (b"case_id,image,Masks\n1,a,b\n", "Rename 'masks'"),
        (b"case_id,image,mask\n1,a\n", "Line 2"),
        (b"case_id,image,mask\n", "lists no case"),
        (b"case_id,image,mask\n1,a,b\n1,c,d\n", "more than one row for case_id 1"),
        (b"case_id,image,mask\n1,a,b\n2,,d\n", "Line 3"),
        (b"case_id,image,mask\n1,a,b,c\n", "more cells than the header"),
        (b"case_id,image,mask,mask\n1,a,b,c\n", "more than one column named mask"),
        ("case_id,image,mask\né,a,b\n".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_faulty_case_list_is_refused_and_the_earlier_output_kept(cli, tmp_path, content, cause):
    (tmp_path / "cases.csv").write_bytes(content)
    (tmp_path / "out.csv").write_text("earlier")
    status, _, err = cli(*PREDICT, "--cases", tmp_path / "cases.csv", "--out", tmp_path / "out.csv")
    assert status == 1
    assert cause in err
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_the_output_never_replaces_an_input(cli, tmp_path):
    (cases := tmp_path / "cases.csv").write_text("case_id,image,mask\n1,a,b\n")
    assert "is one of the inputs" in cli(*PREDICT, "--cases", cases, "--out", cases)[2]
    assert cases.read_text().startswith("case_id,image")
