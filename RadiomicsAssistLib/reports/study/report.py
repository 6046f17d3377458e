"""Writing the report on a reader study, with its reads beside it."""

import re
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.reports.blocks import Blocks, Picture
from RadiomicsAssistLib.reports.json_values import json_safe
from RadiomicsAssistLib.reports.page import PAGE, write_page
from RadiomicsAssistLib.reports.study.analysis.grid import Summary, grid_of
from RadiomicsAssistLib.reports.study.figures import stamp
from RadiomicsAssistLib.reports.study.sections import behaviour, groups, methods, modalities, overview, readers
from RadiomicsAssistLib.reports.study.summary import analyze
from RadiomicsAssistLib.reports.study.wording import simulation_notice
from RadiomicsAssistLib.stats.performance import JACKKNIFE
from RadiomicsAssistLib.study.imrmc import write_imrmc
from RadiomicsAssistLib.study.reading_files import write_readings
from RadiomicsAssistLib.study.readings import Readings

READS, IMRMC = "reads.csv", "reads.imrmc"


def write_study_report(
    readings: Readings, folder: Path, *, covariance: str = JACKKNIFE, margin: float | None = None
) -> Summary:
    """Writes report.html, its figures and tables, reads.csv and reads.imrmc. Returns what `summarize_study` would."""
    summary = analyze(readings, grid := grid_of(readings, covariance), margin)
    if (folder / PAGE).exists() and not (folder / IMRMC).exists():
        raise Refusal(f"{folder} holds a {PAGE} that is not a reader study's. Choose another folder.")
    sections = {
        "Summary": overview.results(summary),
        "Reads": overview.reads(summary),
        "Modalities compared": modalities.comparisons(summary),
        "Each reader": readers.performance(summary, grid),
        "The model alone": groups.model(summary),
        "Junior and senior": groups.seniority(summary),
        "Agreement": readers.agreement(summary),
        "Reading time": behaviour.reading_time(summary),
        "Automation bias": behaviour.automation_bias(summary),
        "Deviations": overview.deviations(summary),
        "Methods": methods.methods(readings, summary),
    }
    earlier, notices = _files_of_page(folder), simulation_notice(summary)
    write_readings(readings, folder / READS)
    write_imrmc(readings, folder / IMRMC)
    write_page(
        folder,
        "study/report.html",
        "SIMULATED: " * bool(notices) + readings.title,
        {title: _stamped(blocks, notices) for title, blocks in sections.items()},
        {"simulated": readings.simulated} if notices else None,
        summary=summary,
    )
    # An earlier analysis may have had tables that this one lacks, which must not pass for its results.
    for path in earlier - _files_of_page(folder):
        path.unlink(missing_ok=True)
    return json_safe(summary)  # type: ignore[no-any-return]


def _stamped(blocks: Blocks, notices: list[str]) -> Blocks:
    for block in blocks:
        if notices and isinstance(block, Picture):
            stamp(block.figure, notices[0])
        yield block


def _files_of_page(folder: Path) -> set[Path]:
    page = (folder / PAGE).read_bytes() if (folder / PAGE).is_file() else b""
    return {folder / name.decode() for name in re.findall(rb'class="file">((?:tables|figures)/[\w-]+\.\w+)<', page)}
