"""Predictions for a case list, without Slicer's window.

Slicer --no-main-window --additional-module-paths RadiomicsAssist --python-script RadiomicsAssist/Scripts/batch.py \
    -- --model lung-nodule-ct --cases cases.csv --out predictions.csv
"""

import argparse
import sys
import traceback


def main(argv: list[str]) -> int:
    from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic

    # isort: split
    # The import above puts the engine on the path.
    from RadiomicsAssistLib.cli import arguments, printing
    from RadiomicsAssistLib.errors import Refusal

    parser = argparse.ArgumentParser(prog="batch.py", description="Predictions for a case list.")
    parser.add_argument("command", nargs="?", choices=["predict"], help="may be left out")
    arguments.add_model_argument(parser)
    arguments.add_list_arguments(parser, required=True)
    parser.add_argument("--set-up", action="store_true", help="download the engine's packages if they are missing")
    options = parser.parse_args([argument for argument in argv if argument != "--"])

    logic = RadiomicsAssistLogic()
    try:
        if not logic.engine.is_ready:
            if not options.set_up:
                raise Refusal("The engine is not set up. Add --set-up to download its packages, or use the panel once.")
            logic.set_up_and_wait(printing.note)
        summary = logic.predict_cases(
            options.model,
            options.cases,
            options.out,
            defaults=arguments.per_input_arguments(options),
            clinical_table=options.clinical_table and str(options.clinical_table.absolute()),
            register=options.register,
            jobs=options.jobs,
            scheduler=options.scheduler,
        )
        printing.print_summary(summary, options.out, as_json=options.json)
    except Refusal as refusal:
        printing.note(f"RadiomicsAssist: {refusal}")
        return 1
    finally:
        logic.cleanup()
    return 0


# Slicer keeps running after a script that raises or just ends, so every way out is an exit.
status = 1
try:
    status = main(sys.argv[1:])
except Exception:  # noqa: BLE001
    traceback.print_exc()
sys.exit(status)
