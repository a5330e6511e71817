"""Finding the column with the texts. Judging the wrong one gives "0 toxic", so in doubt the user is asked."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean
from typing import Any

import regex

from umbrage.tables.columns import PLAIN_TEXT_NAMES, TEXT_NAMES, find_column, is_scanned, simplified
from umbrage.tables.questions import Question
from umbrage.tables.values import is_blank, is_wording, nested_value

KeyPath = tuple[str, ...]  # a column, followed by keys where the cell is a record

# In scripts without spaces, about two letters make a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]{{2}}|(?<!\S)\p{{L}}")
_PROSE_WORDS = 2.5  # more than people's names have
_LINK = regex.compile(r"\s*(?:https?://|www\.)\S+\s*$")
_ID = regex.compile(r"(?=.*[\d_])\S+")
_JSON_OR_LONG_DATE = regex.compile(r"""\[?\{["']|\[["']|(?=.*\d:\d\d)(?=.*\d{4}).{,50}$""")


class _Column:
    """What a sample shows of one column."""

    def __init__(self, path: KeyPath, sample: Sequence[Mapping[str, Any]]) -> None:
        self.path = path
        self.name = ".".join(path)
        self.heading = simplified(path[-1])
        self.cells = [nested_value(row, path) for row in sample]
        self.filled = [cell for cell in self.cells if not is_blank(cell)]
        # Texts as people write them: not numbers, dates, links or data.
        self.texts = [
            cell[:200]
            for cell in self.filled
            if is_wording(cell) and not (_LINK.match(cell) or _JSON_OR_LONG_DATE.match(cell[:200]))
        ]

    @property
    def has_text_heading(self) -> bool:
        """A column of numbers called `comments` is a count, whatever its heading says."""
        may_be_text = not self.filled or any(is_wording(cell) or type(cell) is bytes for cell in self.filled)
        return self.heading in TEXT_NAMES and may_be_text

    @property
    def is_prose(self) -> bool:
        return bool(self.texts) and mean(len(_WORD.findall(text)) for text in self.texts) > _PROSE_WORDS

    @property
    def variety(self) -> float:
        """Near 1 for comments; near 0 for links, or for a post's title beside each of its comments."""
        return len(set(self.texts)) / max(1, len(self.filled))

    @property
    def is_doubtful(self) -> bool:
        """Whether its cells are constant, or links, and so belie a heading such as `post`."""
        return len(self.filled) > 2 and len(set(self.texts)) < 2

    @property
    def looks_like_ids(self) -> bool:
        return all(_ID.fullmatch(text) for text in self.texts)

    def rivals(self, headed: "_Column") -> bool:
        """Whether this could be the text just as well as the column whose heading says so."""
        if self is headed or len(self.path) > len(headed.path):
            return False
        if self.path == (f"{headed.path[0]}_2",):
            return True
        is_copy = 2 * sum(a == b for a, b in zip(self.cells, headed.cells, strict=True) if a) > len(
            self.filled
        )
        if headed.is_doubtful and headed.heading not in PLAIN_TEXT_NAMES:
            return not is_copy and len(set(self.texts)) > 1 and not self.looks_like_ids
        return self.is_prose and not is_copy and 2 * self.variety > headed.variety


def find_text_columns(
    names: Sequence[str], sample: Sequence[Mapping[str, Any]], wanted: Sequence[str]
) -> list[KeyPath]:
    """By the user's word, or else the one column that its heading and its cells point to."""
    paths = dict.fromkeys([*((name,) for name in names), *(path for row in sample for path in _paths(row))])
    if not paths:
        return [(name,) for name in wanted or ["text"]]  # an empty file
    if wanted:
        by_name = {".".join(path): path for path in paths}
        return [by_name[find_column(name, list(by_name))] for name in wanted]

    columns = [_Column(path, sample) for path in paths if not is_scanned(path[:1])]
    candidates = _headed(columns) or [column for column in columns if column.is_prose] or columns
    # A scan's output was asked about when it was scanned, and an export's has its texts twice.
    if len(candidates) == 1 and (candidates[0].is_doubtful or not is_scanned(names)):
        candidates = [*candidates, *(column for column in columns if column.rivals(candidates[0]))]
    if len(candidates) == 1:
        return [candidates[0].path]
    others = [column for column in columns if column.is_prose and column not in candidates]
    choices = sorted(candidates + others, key=lambda column: (not column.is_prose, -column.variety))
    raise Question(
        "Say which column holds the text with --column; repeat it to judge several together.",
        "column",
        [(column.name, next(iter(column.texts or column.filled), "")) for column in choices],
    )


def _headed(columns: Sequence[_Column]) -> list[_Column]:
    """The columns with the most telling headings."""
    headed = [column for column in columns if column.has_text_heading]
    headed = [column for column in headed if len(column.path) == 1] or headed
    return [column for column in headed if column.heading in PLAIN_TEXT_NAMES] or headed


def _paths(record: Mapping[str, Any], parents: KeyPath = ()) -> Iterator[KeyPath]:
    for key, value in record.items():
        yield (*parents, key)
        if isinstance(value, dict):
            yield from _paths(value, (*parents, key))
