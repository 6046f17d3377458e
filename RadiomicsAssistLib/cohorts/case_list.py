"""Reading case lists."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal

_REQUIRED = ("case_id", "image")


@dataclass(frozen=True)
class Case:
    case_id: str
    image: Path
    mask: Path | None
    roi: str | None
    columns: dict[str, str]


def read_cases(path: Path) -> list[Case]:
    cases = []
    for line, row in _read_rows(path):
        if blank := [column for column in (*_REQUIRED, "mask") if row.get(column) == ""]:
            raise Refusal(f"Line {line} of {path} has no {' or '.join(blank)}. Fill it in or delete the line.")
        image, mask = _located(path, row["image"]), _located(path, row["mask"]) if "mask" in row else None
        cases.append(Case(row["case_id"], image, mask, row.get("roi") or None, row))
    if not cases:
        raise Refusal(f"{path} lists no case. Add a row for each below the header.")
    if repeated := _repeated([case.case_id for case in cases]):
        raise Refusal(f"{path} has more than one row for case_id {repeated}. Give each row its own.")
    return cases


def _located(case_list: Path, text: str) -> Path:
    return (case_list.parent / Path(text.replace("\\", "/")).expanduser()).absolute()


def _read_rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The rows below the header with their line numbers. The header is the first row that has the required columns."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
            for index, (_, cells) in enumerate(rows):
                header = [re.sub(r"[\s-]+", "_", cell.casefold()) for cell in cells]
                if set(_REQUIRED) <= set(header):
                    return _keyed(path, header, rows[index + 1 :])
    except OSError as error:
        raise Refusal(f"Cannot read the case list {path}: {error.strerror}. Check the path.") from None
    except (UnicodeDecodeError, csv.Error):
        raise Refusal(f"The case list {path} is not CSV text in UTF-8. Save it as 'CSV UTF-8'.") from None
    raise Refusal(f"{path} has no header row with the columns {', '.join(_REQUIRED)}. Add or rename them.")


def _keyed(path: Path, header: list[str], rows: list[tuple[int, list[str]]]) -> list[tuple[int, dict[str, str]]]:
    if repeated := _repeated([column for column in header if column]):
        raise Refusal(f"{path} has more than one column named {repeated}. Rename or delete one.")
    # Without a mask column whole images are measured, which must not happen through a misspelling.
    if "mask" not in header and (similar := [name for name in header if re.search("mask|seg|outline|contour", name)]):
        raise Refusal(f"{path} has no column 'mask'. Rename '{similar[0]}' to that, or delete it to use whole images.")
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise Refusal(f"Line {line} of {path} has more cells than the header. Quote text that holds the separator.")
    return [(line, dict(zip_longest(header, cells[: len(header)], fillvalue=""))) for line, cells in rows if any(cells)]


def _repeated(names: list[str]) -> str:
    return ", ".join(name for name, count in Counter(names).items() if count > 1)
