"""What a scan writes: which results, for which rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from umbrage.errors import UmbrageError
from umbrage.tables.columns import RESULT_PREFIX
from umbrage.tables.results import FIELD_TYPES, MASKED_COLUMN, TOXIC_COLUMN
from umbrage.tables.table import Row

EXTENT_COLUMN = "umbrage_extent"


@dataclass(frozen=True, kw_only=True)
class ScanOptions:
    """The options of `umbrage scan` that shape its output.

    Attributes:
        fields: the results to add, such as `["score"]`. The default is all. `error` is always added.
        keep: write only the clean rows, or only the toxic ones. A row with no verdict is neither.
        extent: for `keep`, a row is toxic only if at least this share of its text is.
        mask: add the text with its toxic words starred.
        verbatim: write CSV cells without the apostrophe that keeps a spreadsheet from running them.
    """

    fields: Sequence[str] = ()
    keep: Literal["clean", "toxic"] | None = None
    extent: float | None = None
    mask: bool = False
    verbatim: bool = False

    def __post_init__(self) -> None:
        if unknown := [name for name in self._field_names() if name not in FIELD_TYPES]:
            raise UmbrageError(f"There is no field {unknown[0]!r}. The fields are: {', '.join(FIELD_TYPES)}.")
        if self.keep not in ("clean", "toxic", None):
            raise UmbrageError(f"--keep takes clean or toxic, not {self.keep!r}.")
        if self.extent is not None and not (self.keep and 0 <= self.extent <= 1):
            raise UmbrageError("--extent takes a share from 0 to 1, and needs --keep.")

    @property
    def results(self) -> dict[str, type]:
        """The columns to add, with their types."""
        names = [*self._field_names(), "error"] if self.fields else FIELD_TYPES
        results = {RESULT_PREFIX + name: FIELD_TYPES[name] for name in names}
        return results | {MASKED_COLUMN: str} if self.mask else results

    @property
    def needed_columns(self) -> list[str]:
        """Those to add, and those that the summary and `keep` go by."""
        return list(dict.fromkeys([*self.results, TOXIC_COLUMN, *([EXTENT_COLUMN] if self.extent else [])]))

    def keeps(self, cells: Row) -> bool:
        if self.keep is None or cells[TOXIC_COLUMN] is None:
            return self.keep is None
        is_toxic = cells[TOXIC_COLUMN] and (not self.extent or cells[EXTENT_COLUMN] >= self.extent)
        return is_toxic == (self.keep == "toxic")

    def _field_names(self) -> list[str]:
        return [name.strip().lower().removeprefix(RESULT_PREFIX) for name in self.fields]
