"""The bundled ovarian models, from MMOTU: `python ovarian_models.py STEP MODEL FOLDER`.

develop   scores MODEL's protocol on blocked folds of the 1,000 official training images: the figure to select by
blocked   the same on all 1,469 images
train     fits it to the training images, scores the 469 validation images, and puts it into Resources/Models
marks     asks the five models of `blocked` about left-out images with their calipers erased, and with others' added
"""

import argparse
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "Testing" / "Engine")]

import numpy as np
import pandas as pd
from PIL import Image
from scipy.ndimage import maximum_filter
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from burned_in import erased, marks_in, with_marks_of
from RadiomicsAssistLib.cli.main import main
from reference import DATA

MMOTU, MODELS = DATA / "mmotu", ROOT / "Resources" / "Models"
CARCINOMA = "high-grade serous carcinoma"
TEST = "validation set"
FOLDS, BLOCK, MARKED_IMAGES = 5, 50, 100


def images():
    """MMOTU names no patients, but numbers each one's images in a row. So blocks of numbers stand in for them."""
    table = pd.read_csv(MMOTU / "labels.csv").sort_values("image_id")
    numbers = table.image_id
    # The carcinomas fill only two blocks, and `train` needs three patients of a class.
    stand_ins = np.where(
        table.class_name == CARCINOMA, "c" + (numbers // 5).astype(str), (numbers // BLOCK).astype(str)
    )
    return table.assign(
        case_id=numbers,
        patient_id=stand_ins,
        fold=numbers // BLOCK % FOLDS,
        image=[MMOTU / "OTU_2d" / "images" / f"{number}.JPG" for number in numbers],
        mask=[MMOTU / "OTU_2d" / "annotations" / f"{number}_binary.PNG" for number in numbers],
    ).set_index("image_id")


def run(*arguments):
    return main([*map(str, arguments), *PASSED_ON])


def listed(cases, path, *further):
    cases[["case_id", "image", "mask", *further]].to_csv(path, index=False)
    return path


def tested(model, cases, is_test, out):
    """Trains on the other cases, unless that is done. A column for each class, and a row for each test case."""
    if not out.exists():
        # The official split parts blocks, and patients, which `train` would refuse. Its near-duplicates stay too.
        cohorts = np.where(is_test, TEST, "train")
        cases = cases.assign(cohort=cohorts, patient_id=cases.patient_id + " " + cohorts)
        source = listed(cases, out.with_suffix(".csv"), "patient_id", "class_name", "cohort")
        options = ["--outcome", "class_name", "--cohort-column", "cohort", "--out", out]
        if run("train", MODELS / f"{model}.yaml", "--cases", source, *options):
            sys.exit(1)
    table = pd.read_csv(out / "tables" / "predictions.csv", index_col="case_id")
    return probabilities_in(table[table.cohort == TEST])


def probabilities_in(table):
    return table.filter(regex="^p_").rename(columns=lambda name: name[2:])


def predicted(model, cases, out):
    """A case that is refused has NaN."""
    run("predict", "--model", model, "--cases", listed(cases, out.with_suffix(".cases.csv")), "--out", out)
    return probabilities_in(pd.read_csv(out, index_col="case_id"))


def calls(probabilities):
    return probabilities.fillna(0).idxmax(axis=1).where(probabilities.notna().all(axis=1), "refused")


def print_scores(probabilities):
    cases, names, called = images().loc[probabilities.index], list(probabilities), calls(probabilities)
    truth = cases.class_name
    is_right, confidence = called == truth, probabilities.max(axis=1)
    blocks = is_right.groupby(cases.case_id // BLOCK).agg(["sum", "size"]).to_numpy()
    drawn = blocks[np.random.default_rng(0).integers(len(blocks), size=(2000, len(blocks)))].sum(axis=1)
    gaps = (is_right - confidence).groupby(np.floor(confidence * 10)).sum()
    print(
        f"{len(truth)} images: accuracy {is_right.mean():.3f}",
        np.percentile(drawn[:, 0] / drawn[:, 1], [2.5, 97.5]).round(3),
    )
    print(f"macro-F1 {f1_score(truth, called, labels=names, average='macro'):.3f}")
    print(f"macro AUC {np.mean([roc_auc_score(truth == name, probabilities[name]) for name in names]):.3f}")
    print(f"mean top probability {confidence.mean():.3f}, calibration error {gaps.abs().sum() / len(truth):.3f}")
    recalls = recall_score(truth, called, labels=names, average=None)
    print("recall:", ", ".join(f"{name} {recall:.2f}" for name, recall in zip(names, recalls, strict=True)))


def cross_validated(model, cases, prefix):
    return pd.concat(tested(model, cases, cases.fold == fold, Path(f"{prefix}-{fold}")) for fold in range(FOLDS))


def develop(model, folder):
    print_scores(cross_validated(model, images().query("split == 'train'"), folder / f"{model}-develop"))


def blocked(model, folder):
    print_scores(cross_validated(model, images(), folder / model))


def train(model, folder):
    print_scores(tested(model, images(), images().split == "val", folder / model))
    shutil.copy(folder / model / "model.ramodel", MODELS / f"{model}.ramodel")
    shutil.copy(folder / model / "card.md", MODELS / f"{model}.md")


def left_out_predictions(model, cases, folder, name):
    folds = cases.groupby("fold")
    parts = [predicted(folder / f"{model}-{fold}", own, folder / f"{model}-{fold}-{name}.csv") for fold, own in folds]
    return pd.concat(parts).loc[cases.index]


def pixels(case):
    return np.asarray(Image.open(case["image"]).convert("RGB")), np.asarray(Image.open(case["mask"])) > 0


def is_marked(case):
    colours, lesion = pixels(case)
    return (marks_in(colours) & maximum_filter(lesion, 21)).sum() >= 20


def marks(model, folder):
    training = images().query("split == 'train'")
    has_marks = training.apply(is_marked, axis=1)
    print(f"Marks on or beside the lesion: {has_marks.mean():.0%}", has_marks.groupby(training.class_name).mean())
    marked = training[has_marks]
    cases = marked.sample(MARKED_IMAGES, random_state=0)
    donors = {
        number: marked[marked.class_name != case.class_name].sample(random_state=number).iloc[0]
        for number, case in cases.iterrows()
    }
    before = left_out_predictions(model, cases, folder, "unchanged")
    refused = (calls(before) == "refused").sum()
    print(f"as they are: accuracy {(calls(before) == cases.class_name).mean():.2f}, {refused} refused")
    for name in ("erased", "swapped"):
        paths = [folder / f"{number}-{name}.png" for number in cases.index]
        for path, (number, case) in zip(paths, cases.iterrows(), strict=True):
            colours, lesion = pixels(case)
            clean = erased(colours)
            changed = clean if name == "erased" else with_marks_of(clean, lesion, *pixels(donors[number]))
            Image.fromarray(changed).convert("L").save(path)
        after = left_out_predictions(model, cases.assign(image=paths), folder, name)
        pull = np.nanmean([(after - before).loc[number, donor.class_name] for number, donor in donors.items()])
        print(
            f"{name}: accuracy {(calls(after) == cases.class_name).mean():.2f}, "
            f"calls changed {(calls(after) != calls(before)).mean():.0%}, "
            f"probability moved {(after - before).abs().sum(axis=1).mean() / 2:.3f}, to the donor's class {pull:+.3f}"
        )


if __name__ == "__main__":
    steps = {step.__name__: step for step in (develop, blocked, train, marks)}
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further options, such as --download, are passed on.")
    parser.add_argument("step", choices=steps)
    parser.add_argument("model", choices=["ovarian-ultrasound", "ovarian-ultrasound-deep"])
    parser.add_argument("folder", type=Path)
    options, PASSED_ON = parser.parse_known_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    steps[options.step](options.model, options.folder.resolve())
