"""Every protocol on real data: `python real_cohorts.py FOLDER [NAME...]`. Each run gets a folder with its report."""

import csv
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "Testing" / "Engine")]

import pandas as pd

from RadiomicsAssistLib import extract_features
from RadiomicsAssistLib.cli.main import main
from reference import DATA

TABLES, SARCOMA, MMOTU = DATA / "feature-tables", DATA / "sts-sarcoma", DATA / "mmotu"


def pet_readings(images, masks):
    """The sarcomas come with no clinical data, so the two numbers of a routine PET report stand in for it."""
    params = {"featureClass": {"suv": ["SUVmax", "MTV"]}}
    found = [extract_features(image, mask, params, unit="SUV") for image, mask in zip(images, masks, strict=True)]
    return {name: [own[f"original_suv_{name}"] for own in found] for name in ("SUVmax", "MTV")}


def runs(folder):
    """Stand-ins for the studies' private cohorts, but for MMOTU, which is the ovarian study's own."""

    def written(name, text):
        (folder / name).write_text(text, encoding="utf-8")
        return folder / name

    def sarcoma(name, **columns):
        labels = pd.read_csv(SARCOMA / "labels.csv").assign(case_id=lambda table: table.patient_id)
        paths = {key: [SARCOMA / one / f"{file}.nii.gz" for one in labels.case_id] for key, file in columns.items()}
        unit = {"PET_unit": "SUV", **pet_readings(paths["PET"], paths["PET_mask"])} if "PET" in columns else {}
        return [
            "--cases",
            written(name, labels.assign(**paths, **unit).to_csv(index=False)),
            "--outcome",
            "lung_metastasis",
        ]

    images = pd.read_csv(MMOTU / "labels.csv")
    mmotu = images[["image_id", "split", "class_name"]].assign(
        image=[MMOTU / "OTU_2d" / "images" / f"{one}.JPG" for one in images.image_id],
        mask=[MMOTU / "OTU_2d" / "annotations" / f"{one}_binary.PNG" for one in images.image_id],
    )
    ovarian = [
        "--cases",
        written("mmotu.csv", mmotu.to_csv(index=False)),
        "--outcome",
        "class_name",
        "--cohort-column",
        "split",
    ]
    arita = [
        "--table",
        TABLES / "radmlbench" / "Arita2018.csv.gz",
        "--outcome",
        "Target",
        "--centre-column",
        "id_prefix",
    ]
    arita += ["--clinical-table", TABLES / "Arita2018_id_prefix.csv", "--external", "KNBTG"]
    head_and_neck = ["--table", TABLES / "radmlbench" / "Head-Neck-PET-CT.csv.gz", "--outcome", "Target"]
    # The stages define the outcome, and the last three come after it.
    head_and_neck += ["--clinical-table", TABLES / "Head-Neck-PET-CT_clinical.csv", "--ignore", "N_stage", "TNM_stage"]
    head_and_neck += ["Locoregional", "Distant", "Death"]
    pet_and_mr = "inputs: {PET: {modality: PT, unit: SUV, params: pet}, MR: {modality: MR, params: mr}}\noutline:"
    # What one core can afford: the study's network would take it over a day.
    pet_and_mr += "\nnetwork: {depth: 10, channels: 16, size: [32, 32, 24], epochs: 50}"
    mr = {"image": "MR_T1_image", "mask": "MR_T1_mask"}
    both = {"PET": "PET_image", "PET_mask": "PET_mask", "MR": "MR_T1_image", "MR_mask": "MR_T1_mask"}
    with (TABLES / "radmlbench" / "index.csv").open(encoding="utf-8") as file:
        names = [row["dataset"] for row in csv.DictReader(file)]
    return {
        **{
            f"default-{name}": ["default", "--table", TABLES / "radmlbench" / f"{name}.csv.gz", "--outcome", "Target"]
            for name in names
        },
        "ovarian-mmotu": ["ovarian-ultrasound", *ovarian],
        "endometriosis-arita": ["endometriosis-mri", *arita],
        "fibroid-arita": ["fibroid-mri", *arita],
        "lymphoma-head-neck": ["lymphoma-pet-ct", *head_and_neck],
        "lymphoma-sarcoma": [
            written("pet-mr.yaml", f"extends: lymphoma-pet-ct\n{pet_and_mr}"),
            *sarcoma("both.csv", **both),
        ],
        "fibroid-sarcoma": ["fibroid-mri", *sarcoma("mr.csv", **mr)],
        "endometriosis-sarcoma": ["endometriosis-mri", *sarcoma("mr.csv", **mr)],
        "orbit-fae": [
            written("combined.yaml", "extends: orbit-mri\ncompare: []"),
            "--table",
            TABLES / "FAE_numeric_feature.csv.gz",
            "--outcome",
            "label",
        ],
    }


if __name__ == "__main__":
    folder, wanted = Path(sys.argv[1]), tuple(sys.argv[2:]) or ""
    folder.mkdir(parents=True, exist_ok=True)
    for name, arguments in runs(folder).items():
        if name.startswith(wanted):
            print(f"\n{name}", flush=True)
            started = time.monotonic()
            main(["train", *map(str, arguments), "--out", str(folder / name), "--jobs", "1"])
            print(f"{time.monotonic() - started:.0f} s", flush=True)
