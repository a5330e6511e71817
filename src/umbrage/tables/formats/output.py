"""What a writer is given besides the rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from umbrage.tables.formats.packing import open_output
from umbrage.tables.survey import Survey
from umbrage.tables.table import Row, Table


class ScannedRow(Row):
    """A row with its results. It knows its `position` in the input, since other rows may be left out."""

    position: int


@dataclass(frozen=True, kw_only=True)
class Output:
    """A file to write. Its folder is the scan's own, and may take temporary files."""

    path: Path
    table: Table
    survey: Survey
    results: Mapping[str, type]  # the columns that the scan adds
    has_every_row: bool
    compression: str | None = None
    verbatim: bool = False  # CSV cells are not protected from being run as formulas

    @property
    def columns(self) -> list[str]:
        return [*self.survey.kinds, *self.results]

    @property
    def header(self) -> list[str]:
        return [*self.survey.labels, *self.results]

    def open(self) -> IO[bytes]:
        return open_output(self.path, self.compression)
