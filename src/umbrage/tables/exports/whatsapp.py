"""WhatsApp's chat export: lines of text, with dates in the spelling of the phone's language."""

import re
from collections.abc import Iterable, Iterator, Sequence

from umbrage.tables.table import MAX_ROW_CHARACTERS, ReadOptions, Row, Table, row_too_long

_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c"
_TIME = r"""
    \d{1,4} [-/.]\ ? (?:\d\d?|\w{3,9}) [-/.]\ ? \d{1,4} \.?  # the day
    [,،]? \s (?:[^\W\d]{1,10} \.? \s?){,2}                   # a word such as "klo" or "下午"
    \d\d? [:.] \d\d (?:[:.]\d\d)?
    (?:\s? [^\W\d]{1,10} \.?){,3}                            # or one such as "p. m."
"""
# iOS writes `[time] author: text`, and Android `time - author: text`. The app's own notices have no author.
_MESSAGE = re.compile(
    rf"(?: \[(?P<ios>{_TIME})\] | (?P<android>{_TIME})\s[-–] ) \s (?:(?P<author>[^:]{{1,80}}):(?!//)\s?)?",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"<Media omitted>|\w+ omitted|<attached: \S+>|\S+ \(file attached\)|This message was deleted\.?"
)
_WITHOUT_MARKS = str.maketrans("", "", _DIRECTION_MARKS)
_MOST_TITLES = 3


def is_chat(lines: Sequence[str]) -> bool:
    """Other files may have a few such lines too, and must keep one text a line."""
    starts = [_MESSAGE.match(line.translate(_WITHOUT_MARKS)) for line in lines if line.strip()]
    stamped = [start for start in starts if start]
    authored = sum(start["author"] is not None for start in stamped)
    return (
        any(starts[: _MOST_TITLES + 1])
        and len(stamped) >= max(min(2, len(starts)), len(starts) / 10)
        and 4 * authored >= len(stamped)
    )


def chat_table(lines: Iterable[str], options: ReadOptions) -> Table:
    notes = ["Read it as WhatsApp messages."]
    rows = _rows(lines, notes)
    return Table(
        columns=["text", "author", "time"], rows=rows, options=options, export="WhatsApp", notes=notes
    )


def _rows(lines: Iterable[str], notes: list[str]) -> Iterator[Row]:
    notices = 0
    for start, text in _entries(lines):
        if start is None:
            yield {"text": text, "author": None, "time": None}
        elif start["author"] is None:
            notices += 1
        else:
            yield {
                "text": None if _PLACEHOLDER.fullmatch(text) else text,
                "author": start["author"].strip(),
                # As spelt: whether 3/2 is in March depends on the phone, which the file does not say.
                "time": " ".join((start["ios"] or start["android"]).split()),
            }
    if notices:
        notes.append(f"Left out the app's own notices: {notices:,}.")


def _entries(lines: Iterable[str]) -> Iterator[tuple[re.Match[str] | None, str]]:
    """Each line that starts with a time, and its text, which goes on until the next such line."""
    start, parts, length = None, list[str](), 0
    for line in lines:
        line = line.translate(_WITHOUT_MARKS)
        if found := _MESSAGE.match(line):
            if start or "".join(parts).strip():
                yield start, "\n".join(parts).strip()
            start, parts, length, line = found, [], 0, line[found.end() :]
        parts.append(line)
        length += len(line) + 1
        if length > MAX_ROW_CHARACTERS:
            raise row_too_long("A message")
    yield start, "\n".join(parts).strip()
