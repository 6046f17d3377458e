"""The starter protocols. Needs only the standard library, so that the panel can list them."""

from pathlib import Path


def seed_protocols() -> dict[str, Path]:
    # A wheel carries them inside the package; a checkout and the Slicer extension keep them beside it.
    here = Path(__file__).resolve().parent
    folder = here / "bundled" if (here / "bundled").is_dir() else here.parents[1] / "seeds"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"), key=lambda path: (path.stem != "default", path))}
