"""`radiomics-assist train`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from RadiomicsAssistLib.cli import printing
from RadiomicsAssistLib.cli.arguments import add_execution_arguments, add_json_argument
from RadiomicsAssistLib.cli.downloads import add_download_argument, offer_downloads
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistLib.training.seeds import seed_protocols


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("protocol", help=f"a YAML file, or one of: {', '.join(seed_protocols())}")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--cases", type=Path, help="a case list, whose images are measured")
    source.add_argument("--table", type=Path, help="a table of features")
    parser.add_argument("--outcome", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="for the model and its report")
    parser.add_argument("--positive", metavar="CLASS", help="of two classes, the one whose probability is shown")
    parser.add_argument("--clinical-table", type=Path, metavar="FILE", help="further columns, by case_id or patient_id")
    parser.add_argument("--params", help="what --table was extracted with, so that the model can take images")
    changes = parser.add_argument_group("changes to the protocol")
    changes.add_argument("--clinical", nargs="*", metavar="COLUMN", help="the clinical columns")
    changes.add_argument(
        "--ignore", nargs="+", action="extend", metavar="COLUMN", help="columns that are no predictors"
    )
    changes.add_argument("--folds", type=int)
    changes.add_argument("--test-fraction", type=float, help="the share of patients to hold out as a test cohort")
    changes.add_argument("--cohort-column", metavar="COLUMN", help="'train', or the name of a test cohort")
    changes.add_argument("--centre-column", metavar="COLUMN")
    changes.add_argument("--external", nargs="+", dest="external_centres", metavar="CENTRE", help="centres to test on")
    changes.add_argument("--seed", type=int)
    add_download_argument(parser)
    add_execution_arguments(parser)
    add_json_argument(parser)


def run(arguments: Namespace) -> None:
    from RadiomicsAssistLib.training.protocol import load_protocol
    from RadiomicsAssistLib.training.run import Execution, train
    from RadiomicsAssistLib.training.sources import Source

    def given(*names: str) -> dict[str, object]:
        return {name: value for name in names if (value := getattr(arguments, name)) is not None}

    validation = given("folds", "test_fraction", "cohort_column", "centre_column", "external_centres")
    protocol = load_protocol(arguments.protocol, given("clinical", "ignore", "seed") | {"validation": validation})
    path, is_table = arguments.table or arguments.cases, bool(arguments.table)
    source = Source(path, is_table, arguments.outcome, arguments.positive, arguments.clinical_table, arguments.params)
    encoders = [one for wanted in protocol.inputs.values() for one in wanted.used_encoders.values() if not is_table]
    offer_downloads((one.source for one in encoders), has_agreed=arguments.download)
    with printing.status_line() as show:
        execution = Execution(lambda *stage: show(wording.progress(*stage)), arguments.jobs, arguments.scheduler)
        summary = train(protocol, source, arguments.out, execution)
    if arguments.json:
        return printing.print_json(summary | {"out": str(arguments.out)})
    printing.print_warnings(summary["findings"])
    print(*wording.training_lines(summary), f"Wrote the model and report.html to {arguments.out}", sep="\n")
