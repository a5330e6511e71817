"""A corpus as one page of figures and charts. Needs the `report` extra."""

from os import PathLike
from pathlib import Path

from umbrage.extras import needs_extra
from umbrage.tables import ReadOptions

with needs_extra("report"):
    import jinja2  # noqa: F401

    from umbrage.report.building import Request, build_report
    from umbrage.report.page import render

__all__ = ["report_page"]


def report_page(
    path: str | PathLike[str], options: ReadOptions | None = None, *, title: str | None = None
) -> str:
    """The report on a file, as one HTML page with no script. A scanned file is not judged again.

    `options` are needed only to name the text's column. `title` stands for the file's name on the page.
    """
    return render(build_report([Path(path)], options or ReadOptions(), Request(title=title)))
