"""Emoji and flags, in a form that is cheap to read and still tells one from another."""

import unicodedata
from collections.abc import Iterator
from functools import cache

from umbrage.detection.cleaning.rewriting import Change, Rewritten, pattern
from umbrage.detection.cleaning.vocabulary import Vocabulary

# It stands before an emoji's name, so that a model can tell a picture of a pig from the word.
EMOJI_MARK = "◆"
_FILLERS = frozenset("a and face for in man of on person sign symbol the with woman".split())  # noqa: SIM905
_NAME_WORDS = 3
_FREE_NAMES = 6
_CHARACTERS_PER_NAME = 24
_EMOJI = pattern(r"(\p{Extended_Pictographic})(?: ?\1)*+")

# The person in "woman + laptop" or the sign in "shrug + female" says who is drawn, and not who is meant.
_GENDER = pattern(
    r"(?<!\u200d)[👨👩🧑]\p{Emoji_Modifier}?\u200d(?![👦-👩🧑🧒🦰-🦳❤🤝])(?=\p{Extended_Pictographic})|"
    r"\u200d[♀♂🦰-🦳]"
)

_REGIONAL = r"\p{Regional_Indicator}"
_FLAGS_OR_LETTERS = pattern(
    rf"(?:{_REGIONAL}{{2,}}+|{_REGIONAL}(?:[\ufe0f\u200b-\u200d\u2060]*+ ?{_REGIONAL}(?!{_REGIONAL}))*+)"
)
_AS_LETTERS = {ord("🇦") + index: chr(ord("a") + index) for index in range(26)}
# The second letters of the regions that have a flag in Unicode, by the first.
_REGIONS = {
    "a": "cdefgilmoqrstuwxz", "b": "abdefghijlmnoqrstvwyz", "c": "acdfghiklmnopqruvwxyz", "d": "egjkmoz",
    "e": "aceghrstu", "f": "ijkmor", "g": "abdefghilmnpqrstuwy", "h": "kmnrtu", "i": "cdelmnoqrst",
    "j": "emop", "k": "eghimnprwyz", "l": "abcikrstuvy", "m": "acdefghklmnopqrstuvwxyz", "n": "acefgilopruz",
    "o": "m", "p": "aefghklmnrstwy", "q": "a", "r": "eosuw", "s": "abcdeghijklmnorstvxyz",
    "t": "acdfghjklmnortvwz", "u": "agmnsyz", "v": "aceginu", "w": "fs", "x": "k", "y": "et", "z": "amw",
}  # fmt: skip


def shorten_emoji_sequences(cleaned: Rewritten) -> None:
    if "\u200d" in cleaned.text:
        cleaned.replace(_GENDER, "")


def spell_flag_letters(cleaned: Rewritten) -> None:
    """Flags are pairs of special letters. Where those make no flags, they are read as letters."""
    cleaned.replace(_FLAGS_OR_LETTERS, _flags_or_letters)


def _flags_or_letters(run: str) -> str:
    letters = run.translate(_AS_LETTERS)
    pairs = zip(letters[::2], letters[1::2], strict=False)
    # A post that was cut short can end in half a flag, but three letters are more often a word.
    is_whole = len(letters) % 2 == 0 or len(letters) > 8
    if letters.isalpha() and is_whole and all(second in _REGIONS[first] for first, second in pairs):
        return run
    return "".join(filter(str.isalpha, letters))


def name_unknown_emoji(cleaned: Rewritten, vocabulary: Vocabulary) -> None:
    """An emoji that the vocabulary lacks becomes a short name. In a flood of them, the later ones go."""
    if not cleaned.text.isascii() and _EMOJI.search(cleaned.text):
        cleaned.change(_names(cleaned.text, vocabulary))


def _names(text: str, vocabulary: Vocabulary) -> Iterator[Change]:
    most = _FREE_NAMES + len(text) // _CHARACTERS_PER_NAME
    unknown = (run for run in _EMOJI.finditer(text) if not vocabulary.knows(run[1]))
    for count, run in enumerate(unknown):
        yield *run.span(), f" {EMOJI_MARK} {_short_name(run[1])} " if count < most else " "


@cache
def _short_name(emoji: str) -> str:
    words = unicodedata.name(emoji, "").lower().split()
    return " ".join([word for word in words if word not in _FILLERS][-_NAME_WORDS:])
