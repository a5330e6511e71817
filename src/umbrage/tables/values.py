"""Cell values, and how each is spelt as text or JSON without losing a digit."""

import base64
import datetime
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any, TypeVar

Item = TypeVar("Item")

# JSON allows these unescaped, but terminals obey some and line splitters break at others.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_NUMBER_OR_DATE = re.compile(r"[\s(+\-−$€£]*\d[\d\s.,:/%)+\-TZeE]*|\d\d? \w{3,9} \d{4}[\d\s:]*")


class SpeltNumber(Decimal):
    """A JSON number that a float would change, such as 1.10 or 0.12345678901234567890."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def __str__(self) -> str:
        return self.spelling


class LinkedText(str):
    """A workbook's cell that leads somewhere. Any other format takes only its text."""

    target: str


def _parse_float(spelling: str) -> float | SpeltNumber:
    number = float(spelling)
    return number if repr(number) == spelling else SpeltNumber(spelling)


JSON_DECODER = json.JSONDecoder(parse_float=_parse_float, parse_constant=SpeltNumber, strict=False)
_JSON_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)


def json_text(value: Any) -> str:
    """One line of JSON that any UTF-8 stream can carry."""
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", _encode(value))


def _encode(value: Any) -> str:
    try:
        return _JSON_ENCODER.encode(value)
    except (TypeError, ValueError):
        pass  # The json module has no hook for writing an exact decimal, so such values are taken apart here.
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_encode(str(key))}: {_encode(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_encode, value)) + "]"
    if isinstance(value, Decimal):
        return str(value)
    return "null" if is_blank(value) else _encode(cell_text(value))


def cell_text(value: Any) -> str:
    """A value as a format without types holds it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if type(value) is float:
        return repr(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, dict | list | tuple):
        return json_text(value) if value != [] else "[]"
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value)


def encodable(text: str) -> str:
    """UTF-8 cannot hold half of a surrogate pair, so one is spelt as its escape."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def fits_a_float(number: float | Decimal) -> bool:
    """Whether it is finite and comes back from a float with the same digits."""
    if isinstance(number, int):
        return abs(number) <= 2**53
    return math.isfinite(number) and (isinstance(number, float) or Decimal(repr(float(number))) == number)


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    # NaN is how pandas saves a missing cell.
    return value is None or (isinstance(value, float | Decimal) and math.isnan(value))


def is_wording(value: Any) -> bool:
    """Whether a cell holds words, and not a number, a date or nothing."""
    return isinstance(value, str) and not is_blank(value) and not _NUMBER_OR_DATE.fullmatch(value[:100])


def nested_value(value: Any, keys: Iterable[str]) -> Any:
    """What lies under these keys, one inside the other; or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def size_of(value: Any) -> int:
    """Roughly the memory that a value takes, in characters."""
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, dict):
        value = value.values()
    elif not isinstance(value, list | tuple):
        return 0
    return sum([32 + (len(item) if type(item) is str else size_of(item)) for item in value])


def chunks(
    items: Iterable[Item], size: Callable[[Item], int], *, most_items: float = math.inf, most_size: int
) -> Iterator[list[Item]]:
    """The items in lists that end once they reach either limit."""
    chunk, total = [], 0
    for item in items:
        chunk.append(item)
        total += size(item)
        if len(chunk) >= most_items or total > most_size:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk
