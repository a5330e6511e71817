"""HTML and BBCode: the tags go, and all that a reader would see stays.

A parser would take `<you stupid idiot>` for a tag. Here a tag needs a known name or a real attribute.
"""

import html
from collections.abc import Iterator

import regex

from umbrage.detection.cleaning.rewriting import Change, Rewritten, pattern

_BLOCKS = """address article aside blockquote body br caption center code dd details div dl dt fieldset
figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html indent justify left legend li list main
nav ol p pre quote right section summary table tbody tfoot thead title tr ul *"""
_APART = "attach audio button email embed iframe img input media option source td th video youtube"
_INLINE = """a abbr b bdi bdo big cite code col colgroup color del dfn em font highlight i ins ispoiler kbd
label link mark meta nobr o:p picture q rp rt ruby s samp script size small span spoiler strike strong style
sub sup tg-emoji tg-spoiler time tt u url user var wbr"""
# What a tag leaves behind. An inline tag can stand in the middle of a word.
_GAPS = {
    name: gap for names, gap in [(_BLOCKS, "\n"), (_APART, " "), (_INLINE, "")] for name in names.split()
}

_VALUELESS = (
    r"allowfullscreen|async|autoplay|checked|controls|defer|disabled|download|hidden|itemscope|loop|muted|"
    r"nowrap|open|playsinline|readonly|required|reversed|selected|alt|data-[\w\-]++"
)
_VALUE = r"""(?:"(?P<value>[^"<]*+)"|'(?P<value>[^'<]*+)'|(?P<value>[^\s"'<>]++))"""
_HTML = pattern(
    r"(?i)<(?P<closing>/)?(?P<name>[a-z][a-z0-9:\-]*+)"
    rf"(?:\s++(?:(?P<attribute>[a-z][\w:\-]*+)\s*+=\s*+{_VALUE}|{_VALUELESS}))*+\s*+/?>"
)
_BBCODE = pattern(
    r"(?i)\[(?P<closing>/)?(?P<name>[a-z][a-z0-9]*+|\*)(?::[a-z0-9]{5,10})?"
    r"(?:(?P<attribute>(?: [a-z_]++)?)=(?P<value>[^\[\]\n]*+))?\](?!\(http)"
)
_SHOWN = {"alt", "title", "spoiler"}
_COMMENT_MARK = pattern(r"(?i)<!--|(?<= )-->|<!doctype html>")
_ENTITY = pattern(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#[xX][0-9a-fA-F]{2,5});")


def strip_tags(cleaned: Rewritten) -> None:
    _strip(cleaned, "<", _HTML)
    if "&" in cleaned.text:
        cleaned.replace(_ENTITY, html.unescape)
        _strip(cleaned, "<", _HTML)  # exports often escape the markup itself
    if "<!" in cleaned.text:
        cleaned.replace(_COMMENT_MARK, " ")
    _strip(cleaned, "[", _BBCODE)


def _strip(cleaned: Rewritten, bracket: str, tag: regex.Pattern[str]) -> None:
    if bracket in cleaned.text:
        tags = list(tag.finditer(cleaned.text))
        closed = {each["name"].lower() for each in tags if each["closing"]}
        cleaned.change(change for each in tags if _is_markup(each, closed) for change in _removal(each))


def _is_markup(tag: regex.Match[str], closed: set[str]) -> bool:
    name = tag["name"].lower()
    if name not in _GAPS:
        return tag.re is _HTML and tag["attribute"] is not None
    # In "[s]tupid" the letter is part of the word.
    starts_word = len(tag[0]) == 3 and not _GAPS[name] and tag.string[tag.end() : tag.end() + 1].islower()
    return name in closed or not starts_word


def _removal(tag: regex.Match[str]) -> Iterator[Change]:
    """The tag goes in parts, around the values that a reader is shown, so that those keep their offsets."""
    name, start = tag["name"].lower(), tag.start()
    gap = _GAPS.get(name, " ")
    for attribute, (value_start, value_end) in zip(
        tag.captures("attribute"), tag.spans("value"), strict=True
    ):
        if (attribute.strip().lower() or name) in _SHOWN and value_start < value_end:
            gap = gap or " "
            yield start, value_start, gap
            start = value_end
    yield start, tag.end(), gap
