"""What a reader asks where a file could be read in more than one way."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from umbrage.errors import UmbrageError
from umbrage.tables.values import cell_text

_SAMPLE_CHARACTERS = 60
_CHOICES_SHOWN = 50


class Choice(NamedTuple):
    value: str
    sample: str  # a little of what the file then reads as


class Question(UmbrageError):
    """Set the `option` of `ReadOptions` to the value of one of the `choices`, and read the file again.

    The message asks in the command line's words. Any other caller can offer the choices in its own.
    """

    def __init__(
        self,
        message: str,
        option: Literal["column", "encoding", "sheet", "header_row"],
        choices: Iterable[tuple[str, Any]],
    ) -> None:
        self.option = option
        self.choices = [Choice(value, _shortened(cell_text(sample))) for value, sample in choices]
        shown = ", ".join(
            f"{value[:80]!r} ({sample!r})" if sample else repr(value[:80])
            for value, sample in self.choices[:_CHOICES_SHOWN]
        )
        more = ", ..." if len(self.choices) > _CHOICES_SHOWN else ""
        super().__init__(f"{message} The choices are: {shown}{more}." if shown else message)


def _shortened(text: str) -> str:
    text = " ".join(text[: 10 * _SAMPLE_CHARACTERS].split())
    return text if len(text) <= _SAMPLE_CHARACTERS else f"{text[:_SAMPLE_CHARACTERS]}..."
