"""Asking before an encoder is downloaded."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable

from RadiomicsAssistLib.cli import printing
from RadiomicsAssistLib.features.deep.installed import check_installed
from RadiomicsAssistLib.features.deep.library import Source, download_question


def add_download_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--download", action="store_true", help="fetch a pretrained encoder that is not there yet")


def offer_downloads(sources: Iterable[Source], *, has_agreed: bool) -> None:
    """Only someone at a terminal is asked. Without a yes nothing is fetched, and what needs the encoder refuses."""
    absent = [source for source in dict.fromkeys(sources) if source.needs_download]
    if absent:
        check_installed()
    if absent and (has_agreed or _says_yes(download_question(absent))):
        from RadiomicsAssistLib.features.deep.download import download

        with printing.status_line() as show:
            for source in absent:
                download(source, show)


def _says_yes(question: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
