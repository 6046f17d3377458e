"""`radiomics-assist study analyze` and `study size`."""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path

from RadiomicsAssistLib.cli import printing
from RadiomicsAssistLib.cli.arguments import add_json_argument
from RadiomicsAssistLib.files import check_output
from RadiomicsAssistLib.reports.study.wording import headline, size_lines


def add_commands(subparsers: "_SubParsersAction[ArgumentParser]") -> None:
    analyze = subparsers.add_parser("analyze", help="compute a study's statistics and write its report")
    _add_source(analyze, "STUDY_OR_CSV")
    analyze.add_argument("--out", type=Path, metavar="FOLDER", help="write the report, its tables and the reads there")
    analyze.add_argument(
        "--covariance",
        type=str.lower,
        choices=["jackknife", "delong"],
        default="jackknife",
        help="(default: jackknife)",
    )
    analyze.add_argument("--margin", type=float, help="of non-inferiority, such as 0.05 (default: the study's)")
    analyze.add_argument("--threshold", type=float, metavar="RATING", help="without diagnoses: the lowest positive")
    analyze.set_defaults(run=run_analyze)

    size = subparsers.add_parser("size", help="estimate from a pilot how many readers and cases a study needs")
    _add_source(size, "PILOT")
    size.add_argument("--effect", type=float, required=True, help="the difference in mean AUC to find, such as 0.05")
    size.add_argument("--alpha", type=float, default=0.05, help="two-sided (default: %(default)s)")
    size.add_argument("--readers", type=int, nargs="+", metavar="N", help="(default: several from 3 to 20)")
    goal = size.add_mutually_exclusive_group()
    goal.add_argument("--power", type=float, default=0.8, help="(default: %(default)s)")
    goal.add_argument("--cases", type=int, metavar="N", help="give the power of this many cases instead")
    size.set_defaults(run=run_size)


def _add_source(parser: ArgumentParser, metavar: str) -> None:
    meaning = "a study's folder, a table with reader, modality, case, truth and rating, or an iMRMC file"
    parser.add_argument("source", type=Path, metavar=metavar, help=meaning)
    parser.add_argument("--target", metavar="CLASS", help="in a table, the class that a high rating stands for")
    parser.add_argument("--reference", metavar="MODALITY", help="the one that the others are compared with")
    add_json_argument(parser)


def run_analyze(arguments: Namespace) -> None:
    from RadiomicsAssistLib.reports.study.summary import summarize_study
    from RadiomicsAssistLib.study.reading_classes import with_threshold
    from RadiomicsAssistLib.study.reading_files import load_readings

    readings = load_readings(arguments.source, arguments.target, arguments.reference)
    if arguments.threshold is not None:
        readings = with_threshold(readings, arguments.threshold)
    options, out = {"covariance": arguments.covariance, "margin": arguments.margin}, arguments.out
    if out:
        from RadiomicsAssistLib.reports.study.report import IMRMC, READS, write_study_report

        for name in READS, IMRMC:
            check_output(out / name, [arguments.source])
        summary = write_study_report(readings, out, **options) | {"out": str(out)}
    else:
        summary = summarize_study(readings, **options)
    if arguments.json:
        return printing.print_json(summary)
    printing.print_warnings([*summary["warnings"], *summary["deviations"]])
    print(*headline(summary), f"Wrote report.html to {out}" if out else "Add --out FOLDER for the report.", sep="\n")


def run_size(arguments: Namespace) -> None:
    from RadiomicsAssistLib.reports.study.sizing import READER_COUNTS, sample_size
    from RadiomicsAssistLib.study.reading_files import load_readings

    pilot = load_readings(arguments.source, arguments.target, arguments.reference)
    readers = arguments.readers or READER_COUNTS
    result = sample_size(pilot, arguments.effect, arguments.power, arguments.alpha, readers, arguments.cases)
    if arguments.json:
        return printing.print_json(result)
    printing.print_warnings(result["warnings"])
    print(*size_lines(result), sep="\n")
