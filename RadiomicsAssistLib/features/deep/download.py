"""Downloading an encoder from Hugging Face. Only a front door that has asked the user calls this."""

from collections.abc import Callable

from RadiomicsAssistLib.features.deep.library import Source, hub_address
from RadiomicsAssistLib.fetching import amount, fetch
from RadiomicsAssistLib.files import replacing

MAX_BYTES = 4 * 2**30


def download(source: Source, report: Callable[[str], None]) -> None:
    """Each file is whole or absent."""

    def count(done: int, total: int) -> None:
        report(f"Downloading {source}: {amount(done, total)}")

    remedy = (
        "Check the name, the revision and the connection, set HF_ENDPOINT to a mirror, or copy the file into "
        f"{source.folder}."
    )
    for name in source.absent_files if source.needs_download else []:
        url = f"{hub_address()}/{source.name}/resolve/{source.revision}/{name}"
        with replacing(source.folder / name) as scratch:
            fetch(url, scratch, MAX_BYTES, count, remedy)
