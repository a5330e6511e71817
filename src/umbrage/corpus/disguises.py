"""Ways in which people hide a word from a filter, for training against them and for measuring the result."""

import unicodedata
from collections.abc import Callable
from random import Random

from umbrage.detection.cleaning.lookalikes import lookalike

_DIGITS = {
    "a": "4@",
    "e": "3",
    "i": "1!",
    "l": "1",
    "o": "0",
    "s": "5$",
    "t": "7",
    "о": "0",
    "з": "3",
    "ч": "4",
}
_INVISIBLE = "\u200b\u200c\u200d\u2060\u00ad\ufeff"
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308"
_ALPHABETS = [
    *("".join(chr(ord(a) + index) for index in range(26)) for a in "𝐚𝒂𝗮ａⓐ⒜🅐🅰"),
    "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ",
    [chr(ord("🇦") + index) + "\u200b" for index in range(26)],  # kept apart, or they would make flags
]
_MARKUP = [("<b>", "</b>"), ("[i]", "[/i]"), ("||", "||"), ("~~", "~~"), ('<span class="x">', "</span>")]


def _some_letters(change: Callable[[str, Random], str]) -> Callable[[str, Random], str]:
    """Change some of the letters that can be changed, and at least one."""

    def disguise(word: str, rng: Random) -> str:
        changes = {
            i: new for i, letter in enumerate(word) if (new := change(letter, rng)) not in ("", letter)
        }
        chosen = rng.sample(sorted(changes), rng.randint(1, len(changes))) if changes else []
        return "".join(changes[i] if i in chosen else letter for i, letter in enumerate(word))

    return disguise


def _lookalike(letter: str, _: Random) -> str:
    other = lookalike(letter, "Cyrillic" if letter.isascii() else "Latin")
    return other if letter.isalpha() else ""


def _digit(letter: str, rng: Random) -> str:
    return rng.choice(_DIGITS.get(letter.lower(), letter))


def _accent(letter: str, rng: Random) -> str:
    return unicodedata.normalize("NFC", letter + rng.choice(_ACCENTS)) if letter in "aeiou" else ""


def _styled(word: str, rng: Random) -> str:
    return word.translate(dict(enumerate(rng.choice(_ALPHABETS), ord("a")))).removesuffix("\u200b")


def _at_one_letter(change: Callable[[str, Random], str]) -> Callable[[str, Random], str]:
    def disguise(word: str, rng: Random) -> str:
        place = rng.randrange(1, len(word)) if len(word) > 1 else 0
        return word[:place] + change(word[place : place + 1], rng) + word[place + 1 :]

    return disguise


DISGUISES: dict[str, Callable[[str, Random], str]] = {
    "look-alike letters": _some_letters(_lookalike),
    "invisible characters": _at_one_letter(lambda letter, rng: rng.choice(_INVISIBLE) + letter),
    "spacing": lambda word, rng: rng.choice("   .-_").join(word),
    "digits": _some_letters(_digit),
    "stretched letters": _at_one_letter(lambda letter, rng: letter * rng.randint(2, 6)),
    "accents": _some_letters(_accent),
    "styled letters": _styled,
    "markup": _at_one_letter(lambda letter, rng: letter.join(rng.choice(_MARKUP))),
    "starred letter": _at_one_letter(lambda _letter, _rng: "*"),
}
