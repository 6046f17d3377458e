"""`radiomics-assist doctor`."""

from argparse import Namespace
from dataclasses import asdict

from RadiomicsAssistLib.cli import printing
from RadiomicsAssistLib.errors import Refusal, listed


def run(arguments: Namespace) -> None:
    from RadiomicsAssistLib.doctor import examine

    printing.note("Checking. The first run compiles the feature kernels, which can take a minute.")
    findings = examine()
    problems = [finding.name for finding in findings if finding.state == "problem"]
    if arguments.json:
        printing.print_json({"ok": not problems, "checks": list(map(asdict, findings))})
    else:
        print(*(f"{finding.name:12}{finding.state:9}{finding.detail}" for finding in findings), sep="\n")
    if problems:
        raise Refusal(f"These checks failed: {listed(problems)}. Start with the first.")
