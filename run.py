"""One command from a fresh checkout: `python run.py test`, or `python run.py demo` and any other command.

It makes the virtual environment `.venv` and installs into it what the command needs. Standard library only.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
WARM_UP = "from RadiomicsAssistLib.worker.warm_up import warm_up; warm_up(lambda _: None, filters=True)"


def run(*arguments: str, folder: Path | None = None) -> None:
    if status := subprocess.call([PYTHON, *arguments], cwd=folder):
        sys.exit(status)


def install(*arguments: str) -> None:
    """Runs pip, unless it has already succeeded with these arguments and this `pyproject.toml`."""
    identity = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + repr(arguments).encode()).hexdigest()
    if not (stamp := ENVIRONMENT / f"installed-{identity[:12]}").exists():
        print(f"Installing {arguments[-1]} into {ENVIRONMENT}", file=sys.stderr)
        if not Path(PYTHON).exists():
            venv.create(ENVIRONMENT, with_pip=True)
        run("-m", "pip", "install", "--quiet", "--no-compile", *arguments, folder=ROOT)
        stamp.touch()


def install_test_tools() -> None:
    install("--editable", ".[cluster,test]")
    try:
        install("--no-build-isolation", "pyradiomics==3.0.1")
    except SystemExit:
        if os.environ.get("CI"):
            raise
        print("PyRadiomics needs Python 3.11 and a C compiler. Tests against it will be SKIPPED.", file=sys.stderr)


def lint() -> None:
    for tool in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]):
        run("-m", *tool, folder=ROOT)


def main(arguments: list[str]) -> None:
    # The packages are installed without byte code, so every process would compile what it imports anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if arguments[:1] == ["test"]:
        install_test_tools()
        # Two processes that each spin a thread on every core only slow each other down.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        # Compiled here, once, or each process would compile the same kernels at the same time.
        with subprocess.Popen([PYTHON, "-c", WARM_UP], cwd=ROOT):
            if not arguments[1:]:
                lint()
        run("-m", "pytest", "-n", "2", "--dist", "loadgroup", *arguments[1:], folder=ROOT)
    elif arguments[:1] == ["lint"]:
        install_test_tools()
        lint()
    else:
        install("--editable", ".")
        run("-m", "RadiomicsAssistLib.cli", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is run with whatever Python the user has)
        sys.exit("RadiomicsAssist needs Python 3.11 or later.")
    main(sys.argv[1:])
