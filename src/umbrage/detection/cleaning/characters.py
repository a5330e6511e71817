"""Characters to their plain form: no invisible ones, no fancy fonts, no optional vowel marks."""

import unicodedata
from collections.abc import Iterator
from functools import cache

from umbrage.detection.cleaning.emoji import spell_flag_letters
from umbrage.detection.cleaning.rewriting import Change, Rewritten, pattern

# With strike-through marks and skin tones. Joiners are spelling in Persian and Indic scripts.
_INVISIBLE = pattern(
    r"[\p{Default_Ignorable_Code_Point}\p{Cs}\p{Emoji_Modifier}\u0332-\u0338\u20e3[\p{Cc}--\s]]"
    r"(?<![[\p{L}\p{M}]--[\p{Cased}\p{Han}\p{Hangul}\ufe0f]][\u200c\u200d])"
)
_PILED_ACCENTS = pattern(r"[\u0300-\u036f]{3,}")
# Where Unicode keeps small capitals, and letters in brackets or in white on black.
_FANCY = (
    r"\u0262\u026a\u0274\u0280\u028f\u0299\u029c\u029f\u1d00-\u1d2b\ua730\ua731\ua7af"
    r"\u249c-\u24b5\U0001f110-\U0001f129\U0001f150-\U0001f169\U0001f170-\U0001f189"
)
_FANCY_NAME = pattern(r"(LATIN|GREEK|CYRILLIC) (?:LETTER SMALL CAPITAL|(?:CAPITAL|SMALL) LETTER) (\w+)$")
# Few fonts have a small capital F or Q, so these stand in for them.
_STAND_INS = {"ғ": "f", "ǫ": "q"}
_STAND_IN = pattern(rf"[ғǫ](?:(?=[{_FANCY}])|(?<=[{_FANCY}].))")
# Thai and Lao have ordinary vowels that NFKC would take apart.
_STYLED = pattern(rf"[{_FANCY}[\p{{NFKC_QC=N}}--[\p{{Thai}}\p{{Lao}}]]]")
_FREE_GROWTH = 40
_CHARACTERS_PER_GROWTH = 10
# Vowel and chanting marks of Hebrew and Arabic, and the stroke that stretches Arabic. Hamza is spelling.
_VOWELLED = pattern(r"(?s).[[[[\u0591-\u05c7\u0610-\u06ed]&&\p{Mn}]--[\u0653-\u0655]]\u0640]++")
_ANY = pattern(
    rf"[\p{{Default_Ignorable_Code_Point}}\p{{Cs}}\p{{Emoji_Modifier}}\p{{NFKC_QC=N}}\p{{Regional_Indicator}}"
    rf"[\p{{Cc}}--\s]\u0300-\u036f\u20e3\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed{_FANCY}]"
)


def to_plain_characters(cleaned: Rewritten) -> None:
    if (cleaned.text.isascii() and cleaned.text.isprintable()) or not _ANY.search(cleaned.text):
        return
    spell_flag_letters(cleaned)  # while invisible characters still keep them from being flags
    cleaned.replace(_INVISIBLE, "")
    cleaned.replace(_PILED_ACCENTS, "")
    cleaned.replace(_STAND_IN, _STAND_INS.__getitem__)
    cleaned.change(_unstyled(cleaned.text))
    cleaned.replace(_VOWELLED, lambda letter: letter[0])


def _unstyled(text: str) -> Iterator[Change]:
    """One sign can stand for four words. In a flood of those, the later ones get only their first letter."""
    room = _FREE_GROWTH + len(text) // _CHARACTERS_PER_GROWTH
    for match in _STYLED.finditer(text):
        plain = _plain(match[0])
        room -= len(plain) - 1
        yield *match.span(), plain if room >= 0 else plain[0]


@cache
def _plain(character: str) -> str:
    normal = unicodedata.normalize("NFKC", character)
    if (normal == character or normal[0] == "(") and (
        name := _FANCY_NAME.search(unicodedata.name(character, ""))
    ):
        return unicodedata.lookup(f"{name[1]} SMALL LETTER {name[2]}")
    return normal
