"""A study's results in a few lines, for the terminal and the panel. Standard library only."""

import math
from typing import Any

MEASURE_WORDS = {"auc": "AUC", "sensitivity": "sensitivity", "specificity": "specificity", "accuracy": "accuracy"}


def simulation_notice(result: dict[str, Any]) -> list[str]:
    return [f"SIMULATED: {result['simulated']}"] if result["simulated"] else []


def headline(summary: dict[str, Any]) -> list[str]:
    """Without the summary's `warnings` and `deviations`, which belong beside it."""
    auc = summary["comparisons"]["auc"]
    main, kind = auc[auc["readers_taken_as"]], auc["readers_taken_as"]
    cases = summary["cases"]
    lines = [
        *simulation_notice(summary),
        f"Readers: {auc['readers']}, taken as {kind}. Cases: {sum(cases.values()):,}, "
        f"of which {cases[summary['target']]:,} have the truth '{summary['target']}'.",
        *(f"Mean AUC, {modality}: {_with_interval(mean)}" for modality, mean in main["means"].items()),
    ]
    if len(main["means"]) > 2 and _known(main["p"]):
        lines.append(f"Test that all modalities have the same AUC: {_p(main['p'])}")
    for measure, block in summary["comparisons"].items():
        for row in block[block["readers_taken_as"]]["differences"]:
            line = f"Difference in {MEASURE_WORDS[measure]}, {row['modality']} minus {row['against']}: "
            line += _with_interval(row, "+") + (f", {_p(row['p'])}" if _known(row["p"]) else "")
            if row.get("non_inferior") is not None:
                line += f"; non-inferiority {'' if row['non_inferior'] else 'not '}shown at {summary['margin']:g}"
            lines.append(line)
    return lines


def size_lines(result: dict[str, Any]) -> list[str]:
    """Without the result's `warnings`."""
    pilot = result["pilot"]
    goal = f"Cases for {100 * result['power']:g}% power" if result["power"] else "Power"
    return [
        *simulation_notice(result),
        f"Pilot: {pilot['readers']} readers and {pilot['cases']:,} cases ({pilot['positive']:,} positive), "
        f"{pilot['modalities'][1]} against {pilot['modalities'][0]}.",
        f"{goal} to find a difference in AUC of {abs(result['effect']):g}, two-sided at {result['alpha']:g}:",
        *(
            f"{design['readers']} readers: {design['cases']:,} cases ({design['positive']:,} positive), "
            f"power {design['power']:.1%}"
            if design["cases"]
            else f"{design['readers']} readers: not reached with up to {result['most_cases']:,} cases"
            for design in result["designs"]
        ),
        "These hold for readers and cases like the pilot's, and are rough if the pilot is small.",
    ]


def _known(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _with_interval(row: dict[str, Any], sign: str = "") -> str:
    if not _known(row["estimate"]):
        return "too few reads"
    low, high = row["interval"]
    limits = f"95% CI {low:{sign}.3f} to {high:{sign}.3f}" if _known(low) else "no interval"
    return f"{row['estimate']:{sign}z.3f} ({limits})"


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
