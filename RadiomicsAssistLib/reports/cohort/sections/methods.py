"""The methods paragraph, and what only the authors can add to it."""

from RadiomicsAssistLib.reports.blocks import Blocks
from RadiomicsAssistLib.reports.cohort.results import TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures, training_cohort
from RadiomicsAssistLib.stats.arithmetic import SIGNIFICANCE
from RadiomicsAssistLib.stats.bootstrap import RESAMPLES

AUTHOR_ITEMS = [
    "The clinical question, the intended use and users, and the study's design.",
    "Ethical approval, consent, registration and the study protocol.",
    "The sources of the data, their dates and setting, and any overlap with earlier publications.",
    "Eligibility criteria, treatments received, and cases excluded before the list was made.",
    "The reference standard: its definition, timing, assessors and their blinding.",
    "Scanners, acquisition and reconstruction settings, contrast, and de-identification.",
    "Who outlined the ROIs, how, with what experience, and whether blind to the outcome.",
    "How and when the clinical variables were measured, and why values are missing.",
    "How the sample size was arrived at.",
    "Fairness: results in demographic groups, and how well the cohorts represent them.",
    "Every earlier run on these cohorts: a test cohort that guided a choice is no longer a test.",
    "Limitations, patient and public involvement, funding, conflicts of interest, and access to data, code and model.",
]


def methods(result: TrainingResult, summary: Measures) -> Blocks:
    binary, has_clinical = len(result.classes) == 2, bool(training_cohort(result).clinical)
    versions = ", ".join(f"{name} {version}" for name, version in result.versions.items())
    sentences = {
        (
            "Groups were compared by Welch's t test or ANOVA where each passed the Shapiro-Wilk test, and otherwise "
            "by the Mann-Whitney or Kruskal-Wallis test; categories by Pearson's chi-squared test, or by Fisher's "
            "test where an expected count was below 5 (by Monte Carlo beyond two by two). Odds ratios came from "
            "logistic regression on complete cases of the training cohort, first for each clinical variable and then "
            f"jointly for those with p < {SIGNIFICANCE}."
        ): has_clinical,
        "Discrimination was measured by the area under the ROC curve (AUC).": binary,
        "Discrimination was measured by the mean one-versus-rest AUC of the classes present (macro AUC).": not binary,
        (
            "The cross-validated AUC is the mean over the outer folds; other measures pool the folds' predictions. "
            f"Intervals are 95% percentile intervals from {RESAMPLES:,} bootstrap resamples of patients, without "
            "refitting."
        ): True,
        "Pooled AUCs were also given DeLong intervals.": binary,
        "Models were compared by DeLong's paired test.": binary and bool(summary["comparisons"]),
        "Models were compared by a paired bootstrap.": not binary and bool(summary["comparisons"]),
        (
            "Calibration was assessed by curves, the Brier score, the calibration slope and intercept and the "
            "Hosmer-Lemeshow test, and clinical use by decision curves."
        ): True,
        "ROI volume alone, its direction set on the training cohort, served as a reference.": bool(
            summary["volume_alone"]
        ),
        "Predictions were explained by SHAP values on the probability scale.": any(
            m.attributions for m in result.models
        ),
        f"Tests were two-sided and not adjusted for multiplicity. The random seed was {result.seed}.": True,
        f"The software was {versions}.": bool(versions),
    }
    yield " ".join([*result.methods, *(sentence for sentence, applies in sentences.items() if applies)])
