"""The methods paragraph: the study's own sentences, then those on the statistics that were computed."""

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.reports.blocks import Blocks
from RadiomicsAssistLib.reports.study.analysis.estimates import RANDOM
from RadiomicsAssistLib.reports.study.analysis.grid import Summary
from RadiomicsAssistLib.reports.study.wording import MEASURE_WORDS, simulation_notice
from RadiomicsAssistLib.stats.performance import JACKKNIFE
from RadiomicsAssistLib.study.readings import Readings


def methods(readings: Readings, summary: Summary) -> Blocks:
    has_diagnoses, paired = "accuracy" in summary["comparisons"], bool(summary["paired_tests"])
    measures = ", ".join(MEASURE_WORDS[measure] for measure in summary["comparisons"])
    covariance = "the jackknife over cases" if summary["covariance"] == JACKKNIFE else "DeLong's method"
    random = summary["mrmc"]["readers_taken_as"] == RANDOM
    sentences = {
        f"The area under the empirical ROC curve (AUC) was computed from the ratings of '{readings.target}'.": True,
        "Sensitivity, specificity, predictive values, F1 and accuracy were computed from the diagnoses.": has_diagnoses,
        (
            f"Each measure set '{readings.target}' against all other classes together, except accuracy and kappa, "
            f"which kept the {len(readings.classes)} classes apart."
        ): has_diagnoses and len(readings.classes) > 2,
        (
            f"Means over readers ({measures}) were analysed by the Obuchowski-Rockette method, with covariances from "
            f"{covariance}."
        ): True,
        "Readers and cases were random, with Hillis's degrees of freedom; fixed readers are reported too.": random,
        "Cases were random and readers fixed.": not random,
        (
            f"Non-inferiority was concluded if the lower limit of the 95% interval lay above -{summary['margin']}, "
            "which is a one-sided test at 0.025."
        ): summary["margin"] is not None,
        "Single readers' AUCs were given DeLong intervals.": True,
        "Proportions were given Wilson intervals, and F1 that of TP / (TP + FP + FN), transformed.": has_diagnoses,
        "Within a reader, AUCs were compared by DeLong's paired test.": paired,
        "Within a reader, diagnoses were compared by McNemar's exact test.": paired and has_diagnoses,
        "The model was compared with the readers by the same analysis of its difference from each reader.": bool(
            summary["model_against_readers"]
        ),
        (
            "Senior and junior readers were compared as groups that share cases, each with its own variance between "
            "readers, and with Satterthwaite's degrees of freedom."
        ): bool(summary["senior_against_junior"]),
        "Agreement was measured by unweighted Cohen's kappa and by Fleiss' kappa.": bool(summary["agreement"]["cohen"]),
        (
            "Reading times, without interrupted reads, and their logarithms were analysed by the Obuchowski-Rockette "
            "method too."
        ): bool(summary["time"]),
        (
            "Automation bias was measured as agreement with the model where it was wrong and disagreement where it "
            "was right, in each modality."
        ): bool(summary["automation_bias"]),
        (
            "All available reads were used, nothing was imputed, and each reader had the same weight. Cases were taken "
            "to be independent. Intervals are 95%. Tests were two-sided unless stated, and not adjusted for "
            f"multiplicity. The software was RadiomicsAssist {__version__}."
        ): True,
    }
    own = [sentence for sentence, applies in sentences.items() if applies]
    yield " ".join([*simulation_notice(summary), *readings.methods, *own])
