"""`radiomics-assist study`: setting up, issuing and collecting."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.cli import printing, study_analysis_commands
from RadiomicsAssistLib.cli.arguments import add_json_argument
from RadiomicsAssistLib.errors import Refusal


def add_arguments(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, run: Callable[[Namespace], None], meaning: str, *, of_study: bool = True) -> ArgumentParser:
        own = subparsers.add_parser(name, help=meaning, description=meaning)
        if of_study:
            own.add_argument("study", type=Path, help="the study's folder")
        add_json_argument(own)
        own.set_defaults(run=run)
        return own

    demo = action("demo", _demo, "make a small study of phantoms to read in Slicer", of_study=False)
    demo.add_argument("--out", type=Path, default=Path("reader-study-demo"), help="a new folder (default: %(default)s)")

    setup = action("setup", _set_up, "freeze the cases, the model's outputs and the schedule", of_study=False)
    setup.add_argument("settings", type=Path, help="a YAML file")
    setup.add_argument("--out", type=Path, required=True, metavar="STUDY", help="the study's folder")
    setup.add_argument("--withdraw", action="store_true", help="set up again, though packages have been issued")
    setup.add_argument("--jobs", type=int, help="processes (default: one for each core)")

    issue = action("issue", _issue, "write the package of each reader whose next round is open")
    issue.add_argument("--reader", help="only this one")
    issue.add_argument("--out", type=Path, metavar="FOLDER", help="(default: STUDY-packages, beside the study)")
    deviation = issue.add_mutually_exclusive_group()
    deviation.add_argument("--override", metavar="REASON", help="issue the reader's next round before its time")
    deviation.add_argument("--replace", metavar="REASON", help="issue what is left of the reader's lost package")

    collect = action("collect", _collect, "take in readers' results")
    collect.add_argument("results", nargs="*", type=Path, help="files or folders (default: where packages were issued)")
    action("status", _status, "show each reader's progress")
    study_analysis_commands.add_commands(subparsers)


def _demo(arguments: Namespace) -> None:
    from RadiomicsAssistLib.study import coordination

    _show(coordination.demo(arguments.out), arguments)


def _set_up(arguments: Namespace) -> None:
    from RadiomicsAssistLib.study import coordination
    from RadiomicsAssistLib.study.settings import read_settings

    settings, home = read_settings(arguments.settings), arguments.settings.parent
    with printing.progress_bar() as report:
        outcome = coordination.set_up(settings, home, arguments.out, arguments.withdraw, report, arguments.jobs)
    _show(outcome, arguments)


def _issue(arguments: Namespace) -> None:
    from RadiomicsAssistLib.study import coordination

    outcome = coordination.issue(
        arguments.study, arguments.out, arguments.reader, arguments.override, arguments.replace
    )
    _show(outcome, arguments)


def _collect(arguments: Namespace) -> None:
    from RadiomicsAssistLib.study import coordination

    _show(coordination.collect(arguments.study, arguments.results), arguments)


def _status(arguments: Namespace) -> None:
    from RadiomicsAssistLib.study import coordination

    _show(coordination.status(arguments.study), arguments)


def _show(outcome: dict[str, Any], arguments: Namespace) -> None:
    printing.print_warnings(outcome["warnings"])
    if outcome["refusals"]:
        raise Refusal("\n".join([*outcome["refusals"], *outcome["lines"]]))
    if arguments.json:
        return printing.print_json(outcome)
    width = max(len(row["reader"]) for row in outcome["readers"])
    rows = [
        f"{row['reader']:{width}}  round {row['round']} of {row['rounds']}  "
        f"{row['cases_read']} of {row['cases']} cases  {row['state']}"
        for row in outcome["readers"]
    ]
    print(*outcome["lines"], *rows, sep="\n")
