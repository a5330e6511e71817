"""Markdown and spoiler bars: the marks go, and the words stay. So do the stars of "f**k"."""

from collections.abc import Iterator
from functools import partial

from umbrage.detection.cleaning.rewriting import Change, Rewritten, pattern
from umbrage.detection.cleaning.vocabulary import Vocabulary

_ANY_MARK = pattern(r"[*_~|`>#\\\]]|[\-+] ")
_ESCAPE = pattern(r"\\(?=[*_~|`>#\[\]().!\-])")
_LINE_MARKS = pattern(r"(?m)^ {0,3}(?:>++(?: |(?=[\p{L}*@\[]))|-?#{1,6} |[\-*+] ++(?=\S))++")
_LINK = pattern(
    r"!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]"
    r"""\((?:https?://|www\.|mailto:|[/#])(?:[^\s()\[\]]|\([^\s()]*+\))*+(?: "(?P<title>[^"\[\n]++)")?\)"""
)
_STARS_IN_A_WORD = pattern(r"(?<![\p{L}*])(?:\p{L}++(\*\*?)\p{L}++\1\p{L}*+|(\*\*?)\p{L}++\2\p{L}++)(?!\*)")
_MARK = pattern(r"\*++|_++|`++|~~++|\|\||>!|!<")
# These work in the middle of a word, and beside spaces.
_CLOSED_BY = {"||": "||", "~~": "~~", "```": "```", ">!": "!<"}
# Emphasis begins and ends at the edge of a word. Some scripts do not show where that is.
_IN_A_WORD = r"[[\p{L}\p{M}\d]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]]"
_CAN_OPEN = pattern(rf"(?<!{_IN_A_WORD}|@)([*_`])\1{{0,2}}+(?!\1)\S")
_CAN_CLOSE = pattern(rf"(?<=\S)([*_`])\1*+(?!{_IN_A_WORD})")


def strip_markdown(cleaned: Rewritten, vocabulary: Vocabulary) -> None:
    if not _ANY_MARK.search(cleaned.text):
        return
    cleaned.replace(_ESCAPE, "")
    if "](" in cleaned.text:
        cleaned.change(_around_labels(cleaned.text))
    cleaned.replace(_LINE_MARKS, "")
    if "*" in cleaned.text:
        cleaned.replace(_STARS_IN_A_WORD, partial(_without_emphasis, vocabulary=vocabulary))
    cleaned.change(sorted(_paired_marks(cleaned.text)))


def _around_labels(text: str) -> Iterator[Change]:
    for link in _LINK.finditer(text):
        yield link.start(), link.start("label"), ""
        if link["title"]:
            yield link.end("label"), link.start("title"), " "
        yield link.end("title" if link["title"] else "label"), link.end(), ""


def _without_emphasis(word: str, vocabulary: Vocabulary) -> str:
    """Stars are emphasis if the letters make a word without them. Otherwise they stand for letters."""
    letters = word.replace("*", "")
    is_word = len(letters) >= 4 and vocabulary.count_pieces(letters.lower()) <= max(2, len(letters) // 3)
    return letters if is_word else word


def _paired_marks(text: str) -> Iterator[Change]:
    waiting: dict[str, list[tuple[int, int]]] = {}  # opening marks, by the mark that closes them
    for match in _MARK.finditer(text):
        mark, (start, end) = match[0], match.span()
        is_emphasis = mark[0] in "*_`" and mark != "```"
        opened = waiting.setdefault(mark[0] if is_emphasis else mark, [])
        if not is_emphasis:
            if opened:
                yield from [(*opened.pop(), ""), (start, end, "")]
            elif mark in _CLOSED_BY:
                waiting.setdefault(_CLOSED_BY[mark], []).append((start, end))
        elif opened and opened[-1][1] - opened[-1][0] <= end - start and _CAN_CLOSE.match(text, start):
            # One run can close several marks, as in "**very *bad***".
            while opened and (width := opened[-1][1] - opened[-1][0]) <= end - start:
                yield from [(*opened.pop(), ""), (end - width, end, "")]
                end -= width
        elif _CAN_OPEN.match(text, start):
            opened.append((start, end))
