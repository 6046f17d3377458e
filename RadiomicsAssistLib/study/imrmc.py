"""The input format of the FDA's iMRMC: a free header, then rows of reader, case, modality and score."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import replacing
from RadiomicsAssistLib.study.readings import Readings
from RadiomicsAssistLib.tables.limits import read_text
from RadiomicsAssistLib.tables.reading import Table

_COLUMNS = ("reader", "case", "modality", "rating")
_TRUTH_READERS = ("truth", "-1")
_SIMULATED = "SIMULATED - "
_BEGIN = re.compile(r'^[ "]*begin data *:.*\n?', re.IGNORECASE | re.MULTILINE)


def read_imrmc(path: Path) -> Table | None:
    """None if it is not such a file."""
    try:
        text = unicodedata.normalize("NFC", read_text(path))
    except (OSError, UnicodeDecodeError, EOFError, zlib.error):
        # It is a workbook, or else the reader of tables says what is wrong.
        return None
    if not (begin := _BEGIN.search(text)):
        if path.suffix.lower() == ".imrmc":
            raise Refusal(f"{path} has no line 'BEGIN DATA:'. Add it above the first row of reads.")
        return None
    header, body = text[: begin.start()].splitlines(), text[begin.end() :]
    simulated = " ".join(line.removeprefix(_SIMULATED) for line in header if line.startswith(_SIMULATED))
    delimiter = max(";\t,", key=body.count)
    rows = []
    for line, row in enumerate(body.split("\n"), len(header) + 2):
        # The format has no quoting, but R and spreadsheets add it.
        cells = [cell.strip().strip('"') for cell in row.split(delimiter)]
        if not any(cells):
            continue
        if len(cells) < len(_COLUMNS) or any(cells[len(_COLUMNS) :]):
            raise Refusal(f"Line {line} of {path} is not 'reader,case,modality,score'. Correct or delete it.")
        rows.append((line, dict(zip(_COLUMNS, cells, strict=False)) | {"simulated": simulated}))
    return Table(path, {name: name for name in (*_COLUMNS, "simulated")}, rows, "." if delimiter == "," else None)


def with_truth_column(table: Table) -> Table:
    """iMRMC gives each case's truth as a row of the reader `truth`, and so do tables made for its R package."""
    truth: dict[str, str] = {}
    rows = []
    for line, row in table.rows:
        if row["reader"].casefold() not in _TRUTH_READERS:
            rows.append((line, row))
        elif truth.setdefault(row["case"], row["rating"]) != row["rating"]:
            raise Refusal(f"Line {line} of {table.path} gives case {row['case']} a second truth. Delete the wrong one.")
    if not truth:
        return table
    rows = [(line, row | {"truth": truth.get(row["case"], "")}) for line, row in rows]
    return replace(table, titles=table.titles | {"truth": "truth"}, rows=rows)


def write_imrmc(readings: Readings, path: Path) -> None:
    """Only ratings, with the target as 1 and every other class as 0."""
    reads = [read for read in readings.reads if read.status == "read" and read.rating is not None]
    reads.sort(key=lambda read: readings.modalities.index(read.modality))
    readers, cases, modalities = (_plain_ids(getattr(read, kind) for read in reads) for kind in _COLUMNS[:3])
    truth = {name: int(readings.truth[case] == readings.target) for case, name in cases.items()}
    positives = sum(truth.values())
    notes = [f"Reads of {readings.title}", *([_SIMULATED + readings.simulated] if readings.simulated else [])]
    lines = [
        # Words before a colon can be keywords.
        *(" ".join(note.replace(":", " ").split()) for note in notes),
        f"N0: {len(truth) - positives}\nN1: {positives}\nNR: {len(readers)}\nNM: {len(modalities)}\nBEGIN DATA:",
        *(f"truth,{case},truth,{value}" for case, value in truth.items()),
        *(f"{readers[read.reader]},{cases[read.case]},{modalities[read.modality]},{read.rating}" for read in reads),
    ]
    with replacing(path) as scratch:
        scratch.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _plain_ids(names: Iterable[str]) -> dict[str, str]:
    """The format has no quoting and drops white space. Names that differ must still differ."""
    plain, taken = {}, set(_TRUTH_READERS)
    for name in dict.fromkeys(names):
        candidate = re.sub(r"^-|[^\w.-]", "_", name)
        while candidate.casefold() in taken:
            candidate += "_"
        plain[name] = candidate
        taken.add(candidate.casefold())
    return plain
