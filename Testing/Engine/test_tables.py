import csv
import shutil
import unicodedata

import openpyxl
import pytest

from hospital import expected_probability
from RadiomicsAssistLib import Refusal
from RadiomicsAssistLib.tables.numbers import parse_number

CLEAN = [
    ["case_id", "age", "CA-125", "smoker"],
    ["007", 70, 12.5, "yes"],
    ["7", 55, 1.234, "no"],
    ["=1+1", 61, 0, "no"],
]
EXPECTED = [
    expected_probability("clinical", {"age": age, "CA-125": marker, "smoker": smoker == "yes"})
    for _, age, marker, smoker in CLEAN[1:]
]


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def run(hospital, cli, tmp_path):
    def predict(cases, *arguments, model="clinical.ramodel"):
        if isinstance(cases, str):
            (tmp_path / "cases.csv").write_text(cases, encoding="utf-8", newline="")
            cases = tmp_path / "cases.csv"
        status, _, err = cli("predict", "--model", model, "--cases", cases, "--out", tmp_path / "out.csv", *arguments)
        return status, read_csv(tmp_path / "out.csv") if (tmp_path / "out.csv").exists() else None, err

    return predict


def assert_clean_result(status, rows, err):
    assert status == 0, err
    assert [row["case_id"] for row in rows] == ["007", "7", "'=1+1"]
    assert [float(row["p_yes"]) for row in rows] == pytest.approx(EXPECTED, abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "case_id,age,CA-125,smoker\n007,70,12.5,yes\n7,55,1.234,no\n=1+1,61,0,no\n",
        "\ufeffKohorte 2026;;;\r\n;;;\r\nCase ID;AGE;ca 125;Smoker\r\n"
        "007;70;12,5;Yes\r\n;;;\r\n7;55,0;1,234;NO\r\n=1+1;61;0;no\r\n",
        "smoker\tcase-id\t Age \tCA_125\tnote\n"
        'TRUE\t007\t70 years\t1.25E1\t"a\tb"\n0\t7\t55\t1.234\n n \t=1+1\t61\t.0\n',
    ],
    ids=["clean", "German Excel", "typed"],
)
def test_a_table_as_people_save_it_gives_the_clean_result(run, text):
    assert_clean_result(*run(text))


def test_a_workbook_with_a_cover_sheet_a_title_and_a_formatted_id(run, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the cohort", "2026"])
    sheet = book.create_sheet("Data")
    for row in [["Cohort"], [], *CLEAN]:
        sheet.append(row)
    sheet["A4"], sheet["A5"] = 7, 7.0
    sheet["A4"].number_format, sheet["A6"].data_type = "000", "s"
    book.save(tmp_path / "cases.xlsx")
    assert_clean_result(*run(tmp_path / "cases.xlsx"))
    book.copy_worksheet(sheet)
    book.save(tmp_path / "cases.xlsx")
    assert "several sheets: Data, Data Copy" in run(tmp_path / "cases.xlsx")[2]
    (tmp_path / "cases.xlsx").write_text("case_id,age")
    assert "no xlsx workbook" in run(tmp_path / "cases.xlsx")[2]


def test_text_written_to_a_workbook_stays_text(hospital, cli, tmp_path):
    (tmp_path / "cases.csv").write_text("\n".join(",".join(map(str, row)) for row in CLEAN))
    assert (
        cli("predict", "--model", "clinical.ramodel", "--cases", tmp_path / "cases.csv", "--out", tmp_path / "p.xlsx")[
            0
        ]
        == 0
    )
    _, *rows = openpyxl.load_workbook(tmp_path / "p.xlsx").active.iter_rows()
    assert [(row[0].value, row[0].data_type) for row in rows] == [("007", "s"), ("7", "s"), ("=1+1", "s")]
    assert [row[3].value for row in rows] == pytest.approx(EXPECTED, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [("1,5", ".", 1.5), ("1.234", ".", 1.234), ("1,234", ",", 1.234), ("0,125", None, 0.125),
     ("1.234,5", None, 1234.5), ("1,234.5", None, 1234.5), ("1 234", None, 1234), ("1,234,567", None, 1234567),
     ("\N{MINUS SIGN}2e3", None, -2000)],
)  # fmt: skip
def test_numbers(text, mark, value):
    assert parse_number(text, "x", mark) == value


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("1,234", "."),
        ("1.234", ","),
        ("1.234", None),
        ("nan", "."),
        ("1e999", "."),
        ("<5", "."),
        ("1_000", "."),
        ("1.2.3", "."),
        ("-", "."),
    ],
)
def test_what_is_not_surely_one_number_is_refused(text, mark):
    with pytest.raises(Refusal, match="x is '"):
        parse_number(text, "x", mark)


def test_an_ambiguous_or_missing_value_fails_its_case_alone(run):
    status, rows, _ = run("case_id;age;CA-125;smoker\na;70;1.234;no\nb;70;;no\nc;70;5;no")
    assert status == 1
    assert [
        "could mean 1234 or 1.234" in rows[0]["error"],
        "CA-125 is missing" in rows[1]["error"],
        rows[2]["error"],
    ] == [True, True, ""]


def test_a_clinical_table_is_joined_by_text_and_every_mismatch_is_listed(run, tmp_path):
    table = tmp_path / "clinical.csv"
    table.write_text("Patient ID;age;CA-125\n007;70;12,5\n8;55;3\nextra;60;3")
    cases = "case_id,patient_id,smoker\nleft,007,yes\nright,007,yes\nother,008,no"
    status, rows, err = run(cases, "--clinical-table", table)
    assert [float(row["p_yes"]) for row in rows[:2]] == pytest.approx([EXPECTED[0]] * 2, abs=1e-6)
    assert (status, "no row for patient_id '008'. It has '8'" in rows[2]["error"]) == (1, True)
    assert "rows that match no case: 8, extra" in err

    table.write_text("patient_id,age,CA-125\n007,55,1.234\n008,55,3")
    assert float(run(cases, "--clinical-table", table)[1][0]["p_yes"]) != pytest.approx(EXPECTED[0], abs=1e-3)
    table.write_text("patient_id,age,CA-125\n007,55,1\n008,55,3\n007,56,1")
    assert "more than one row for patient_id 007" in run(cases, "--clinical-table", table)[2]
    assert "has no column age, CA-125" in run(cases)[2]


def test_several_images_from_windows_paths_with_other_letter_case_and_accents(run, hospital, tmp_path, answer):
    shutil.copytree(hospital / "study", tmp_path / unicodedata.normalize("NFD", "Études 1"))
    status, rows, _ = run(
        "case_id,PET,CT image,mask,roi,unit,age,CA-125,smoker\n"
        "dicom,.\\ÉTUDES 1\\B,Études 1\\a,études 1\\RS.dcm,Nodule,,70,5,no\n"
        f'files,{hospital}/suv.nrrd,"""{hospital}/ct.nrrd""",{hospital}/nodule.nrrd,,SUV,70,5,no\n'
        "drive,D:\\scans\\pet,Études 1,Études 1,Nodule,,70,5,no\n",
        model="pet-ct.ramodel",
    )
    assert float(rows[0]["p_yes"]) == pytest.approx(float(rows[1]["p_yes"]), abs=1e-6)
    assert (status, "PET: The image D:/scans/pet is not a file or folder" in rows[2]["error"]) == (1, True)


def test_a_changed_slice_of_a_dicom_folder_is_noticed_on_resuming(hospital, answer, tmp_path):
    shutil.copytree(hospital / "study" / "b", tmp_path / "pet")
    (tmp_path / "cases.csv").write_text("case_id,image\n1,pet")
    arguments = [
        "predict",
        "--model",
        "whole.ramodel",
        "--cases",
        tmp_path / "cases.csv",
        "--out",
        tmp_path / "out.csv",
    ]
    assert [answer(*arguments)["reused"] for _ in range(2)] == [0, 1]
    next((tmp_path / "pet" / "IM é").iterdir()).touch()
    assert answer(*arguments)["reused"] == 0
