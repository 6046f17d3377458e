"""The starter protocols. Needs only the standard library, so that the panel can list them."""

from pathlib import Path

from RadiomicsAssistLib.files import shipped


def seed_protocols() -> dict[str, Path]:
    paths = shipped("seeds").glob("*.yaml")
    return {path.stem: path for path in sorted(paths, key=lambda path: (path.stem != "default", path))}
