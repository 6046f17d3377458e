"""The script that Slicer starts: `launch.py serve [PACKAGES DEEP_PACKAGES]` or `launch.py install`."""

import os
import sys
from pathlib import Path


def _use_only(packages: list[str]) -> None:
    """Drops Slicer's own packages, which its launcher puts on the path of every Python that it starts."""
    homes = {Path(sys.base_prefix).resolve(), Path(sys.base_exec_prefix).resolve()}
    entries = [Path(entry).resolve() for entry in sys.path]
    standard = [entry for entry in entries if homes & set(entry.parents) and "site-packages" not in entry.parts]
    sys.path[:] = [*map(str, standard), *packages]


def main(mode: str, packages: str | None = None, deep_packages: str = "") -> None:
    # It names plug-ins built for Slicer's ITK, which SimpleITK's own copy must not load.
    os.environ.pop("ITK_AUTOLOAD_PATH", None)
    if packages:
        # An install that was interrupted has no mark, and may lack files.
        _use_only([packages, *([deep_packages] if Path(deep_packages, "READY").exists() else [])])
        # Compiled kernels belong with the numba that made them, and the extension's folder may be read-only.
        os.environ["NUMBA_CACHE_DIR"] = str(Path(packages, "kernels"))
        # The packages come without byte code, so every start would compile what it imports anew.
        sys.dont_write_bytecode = False
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

    from RadiomicsAssistLib.worker.server import serve

    if mode == "install":
        from RadiomicsAssistLib.worker.installation import install

        serve({"install": install})
    from RadiomicsAssistLib.worker.operations import OPERATIONS

    serve(OPERATIONS)


if __name__ == "__main__":
    main(*sys.argv[1:])
