"""Cleaning, the same in training and inference. Umbrage's own masks noise and undoes disguises."""

import html
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Literal

import regex

from umbrage.detection.cleaning.lookalikes import in_one_script
from umbrage.detection.cleaning.rewriting import Rewritten

Cleaning = Literal["umbrage", "xrbi-gac", "none"]

HANDLE = "@user"
LINK = "url"
_SHOUT_MARK = "^ "
_DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")
_OTHER_ALPHABETS = r"\p{Cyrillic}\p{Greek}\p{Armenian}\p{Cherokee}"

_pattern = partial(regex.compile, flags=regex.V1)


def _constant(text: str) -> Callable[[str], str]:
    return lambda _: text


def _without_separators(letters: str) -> str:
    return letters[::2]


# Every pattern is anchored or bounded, so that time stays linear in the text's length.
_RULES: list[tuple[regex.Pattern[str], Callable[[str], str]]] = [
    (_pattern(r"&(?:[a-z]{2,8}|#\d{2,6}|#x[0-9a-fA-F]{2,5});"), html.unescape),
    # Invisible characters and strike-through marks. Joiners are spelling in Persian and Indic scripts.
    (
        _pattern(
            r"[\p{Default_Ignorable_Code_Point}\p{Cs}\p{Emoji_Modifier}\u0332-\u0338[\p{Cc}--\s]]"
            r"(?<![[\p{L}\p{M}]--[\p{Cased}\p{Han}\p{Hangul}]][\u200c\u200d])"
        ),
        _constant(""),
    ),
    (_pattern(r"[\u0300-\u036f]{3,}"), _constant("")),
    # Bold, circled and full-width letters. Thai and Lao have ordinary vowels with such a mapping.
    (_pattern(r"[\p{NFKC_QC=N}--[\p{Thai}\p{Lao}]]"), partial(unicodedata.normalize, "NFKC")),
    (_pattern(r"(?:https?://|www\.(?=[a-z0-9]))[!-~]+|\mURL\M"), _constant(LINK)),
    (_pattern(r"@(?<![\p{Cased}\d]@)[A-Za-z0-9_]+(?:[.@-][A-Za-z0-9_]+)*+(?![$@*])"), _constant(HANDLE)),
    # Three one-letter words in a row are ordinary in Slavic and Romance languages; four are not.
    (
        _pattern(
            r"(?<![\w'’])\p{Cased}(?: \p{Cased}(?![\w'’])){3,}|\m\p{Cased}(?:[._*-]\p{Cased}(?!\p{L})){2,}"
        ),
        _without_separators,
    ),
    (
        _pattern(
            rf"(?<!\p{{Cased}})(?=\p{{Cased}}*?(?:\p{{Latin}}[{_OTHER_ALPHABETS}]|"
            rf"[{_OTHER_ALPHABETS}]\p{{Latin}}))\p{{Cased}}+"
        ),
        in_one_script,
    ),
    # Digits count as letters only in a word that has one between letters, so "mp3" and "4th" stay.
    (
        _pattern(r"(?<![\w@$])(?=[\w@$]*?[A-Za-z][013457@$]{1,2}[A-Za-z])[A-Za-z013457@$]++(?![\w]|\.[a-z])"),
        lambda word: word.translate(_DIGITS_AS_LETTERS),
    ),
    # Real words have up to three of a letter in a row ("Schifffahrt").
    (_pattern(r"([\p{L}\p{M}\p{So}])\1{3,}"), lambda run: run[0]),
    (_pattern(r"([\p{P}\p{Sm}])\1{3,}"), lambda run: run[:3]),
    # The vocabulary breaks capitals into crumbs. A mark keeps the shouting; small letters keep the words.
    (_pattern(r"\m(?=\p{Lu}{2,}+ \p{Lu}{2})(?<!\p{Lu}\W{1,3})\p{Lu}"), lambda first: _SHOUT_MARK + first),
    (_pattern(r"\m(?:\p{Lu}{3}|\p{Lu}?\p{Ll}\p{Lu}\p{Ll}\p{Lu})\p{Cased}*"), str.lower),
]
_EMOJI = _pattern(r"\p{Extended_Pictographic}")
_HALF_A_PAIR = _pattern(r"\p{Cs}")


def cleaner(cleaning: Cleaning, in_vocabulary: Callable[[str], bool]) -> Callable[[str], Rewritten]:
    if cleaning == "xrbi-gac":
        from umbrage.detection.cleaning.xrbi_gac import clean_as_xrbi_gac  # its patterns take time to compile

        return clean_as_xrbi_gac
    return _encodable if cleaning == "none" else partial(clean, in_vocabulary=in_vocabulary)


def _encodable(text: str) -> Rewritten:
    cleaned = Rewritten(text)
    cleaned.replace(_HALF_A_PAIR, _constant(" "))
    return cleaned


def clean(text: str, in_vocabulary: Callable[[str], bool]) -> Rewritten:
    """An emoji that the vocabulary lacks is spelt out by its Unicode name."""
    cleaned = Rewritten(text)
    for pattern, replacement in _RULES:
        cleaned.replace(pattern, replacement)
    cleaned.replace(
        _EMOJI, lambda emoji: emoji if in_vocabulary(emoji) else f" {unicodedata.name(emoji, '').lower()} "
    )
    return cleaned
