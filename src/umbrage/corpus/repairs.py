"""Undoing what a set's makers or copiers did to its texts. The catalogue names the repairs for each set.

A set that publishes character offsets gets none. Passages given as strings are looked up after the repair.
"""

import html
import re
from collections.abc import Callable
from functools import partial

_ESCAPED_BYTES = re.compile(r"(?:\\x[0-9a-f]{2})+")
_LATIN_1_READING_OF_UTF_8 = re.compile(
    "[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"
)
# Curly quotes and dashes (U+2013 to U+201D) that lost their high byte.
_TRUNCATED_PUNCTUATION = {code: 0x2000 + code for code in (0x13, 0x14, 0x18, 0x19, 0x1C, 0x1D)}


def _byte_escapes(text: str) -> str:
    text = _ESCAPED_BYTES.sub(
        lambda run: bytes.fromhex(run[0].replace("\\x", "")).decode(errors="ignore"), text
    )
    return text.replace("\\n", "\n").replace("\\'", "'")


def _code_point_escapes(text: str) -> str:
    text = re.sub(r"<U\+([0-9A-F]{4,8})>", lambda escape: chr(int(escape[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # joins surrogate pairs


def _double_utf_8(text: str) -> str:
    return _LATIN_1_READING_OF_UTF_8.sub(lambda run: run[0].encode("latin-1").decode(errors="ignore"), text)


def _doubled_quotes(text: str) -> str:
    """CSV quoting that was applied twice, or that the file's other rows keep a CSV reader from undoing."""
    if re.fullmatch(r'"(?:[^"]|"")*"', text):
        text = text[1:-1]
    return text.replace('""', '"')


def _html_entities(text: str) -> str:
    # html.unescape alone would also rewrite "&not" in "this&nothing".
    return re.sub(r"&(?:amp;)*(#?\w+;)", lambda entity: html.unescape("&" + entity[1]), text)


def _placeholders(text: str) -> str:
    """A set's own masks become OLID's, lest a model learn to tell the sets apart by them."""
    return text.replace("<handle replaced>", "@USER ").replace("[USER]", "@USER").replace("[URL]", "URL")


REPAIRS: dict[str, Callable[[str], str]] = {
    "byte-escapes": _byte_escapes,
    "code-point-escapes": _code_point_escapes,
    "double-utf-8": _double_utf_8,
    "doubled-quotes": _doubled_quotes,
    "html-entities": _html_entities,
    "inline-tags": partial(re.compile(r"(?:[/|](?:ab|re|ra|bo|po|se|le|ed|no)\b)+").sub, ""),
    "line-break-marks": partial(re.compile(r" *(?:\|LBR\||<LF>|\[SEPA\]) *").sub, "\n"),
    "placeholders": _placeholders,
    "stray-quotes": lambda text: text.strip("\"' "),
    "truncated-punctuation": lambda text: text.translate(_TRUNCATED_PUNCTUATION),
    "vk-mentions": partial(re.compile(r"\[(?:id|club)\d+\|([^\]]*)\]").sub, r"\1"),
}
