"""Writing a report: one HTML file that needs no other, with its figures and tables beside it."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from RadiomicsAssistLib.files import write_together
from RadiomicsAssistLib.reports.blocks import Blocks, Picture, Table, shown
from RadiomicsAssistLib.reports.canvas import report_style, svg_of
from RadiomicsAssistLib.reports.wording import RESEARCH_USE
from RadiomicsAssistLib.tables.writing import Row, write_csv

PAGE = "report.html"


def write_page(
    folder: Path, template: str, title: str, sections: dict[str, Blocks], stamp: Row | None = None, **values: object
) -> None:
    """`template` extends page.html and is given `values`. `stamp` is further columns for every table's file."""
    with report_style():
        saved = {name: [_saved(block, folder, stamp or {}) for block in blocks] for name, blocks in sections.items()}
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = shown
    page = environment.get_template(template).render(page_title=title, sections=saved, notice=RESEARCH_USE, **values)
    write_together({folder / PAGE: page.encode()})


def _saved(block: str | Table | Picture, folder: Path, stamp: Row) -> dict[str, object]:
    """Writes the block's own file, and gives what the template needs of it."""
    if isinstance(block, str):
        return {"kind": "text", "text": block}
    if isinstance(block, Table):
        write_csv(folder / (file := f"tables/{block.name}.csv"), [row | stamp for row in block.csv_rows()])
        return {"kind": "table", "file": file, "table": block}
    file, svg = f"figures/{block.name}.svg", svg_of(block.figure)
    write_together({folder / file: svg})
    # As an image, an SVG keeps its IDs and styles to itself.
    return {"kind": "picture", "file": file, "caption": block.caption, "base64": b64encode(svg).decode()}
