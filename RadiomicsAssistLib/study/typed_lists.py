"""Readers and questions as they are typed into the panel, or pasted from a spreadsheet. Standard library only."""

import re
from typing import Any

from RadiomicsAssistLib.errors import Refusal


def readers(text: str) -> dict[str, float | None]:
    """A line is a name, and perhaps the years of experience after a semicolon, a comma or a tab."""
    found: dict[str, float | None] = {}
    for line in filter(None, (line.strip(" \t;,") for line in text.splitlines())):
        years = re.fullmatch(r"(.+?)\s*[;,\t]\s*(\d+(?:[.,]\d+)?)\s*(?:y|yrs?|years?)?", line, re.IGNORECASE)
        if not years and re.search("[;\t]", line):
            raise Refusal(f"'{line}' gives no number of years. Write a reader as: name; years.")
        if (name := years[1] if years else line) in found:
            raise Refusal(f"The reader {name} is listed twice.")
        found[name] = float(years[2].replace(",", ".")) if years else None
    if not found:
        raise Refusal("Name the readers, one a line.")
    return found


def questions(text: str) -> list[dict[str, Any]]:
    """A line is a question, with a * if it is required, and any choices after semicolons or tabs."""
    lines = ([part.strip() for part in re.split("[;\t]", line) if part.strip()] for line in text.splitlines())
    return [
        {"text": question.removesuffix("*").strip(), "choices": choices, "required": question.endswith("*")}
        for question, *choices in filter(None, lines)
    ]
