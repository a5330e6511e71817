"""Words in the scripts of South Asia, as people roughly type them on a Latin keyboard."""

import unicodedata
from random import Random

import regex

# From Devanagari to Malayalam. Their full stop is a word by itself.
SOUTH_ASIAN_WORD = regex.compile(r"।|[\u0900-\u0d7f](?:(?!।)[\u0900-\u0d7f\u200c\u200d])*")

_NORTHERN = ("DEVANAGARI", "BENGALI", "GURMUKHI", "GUJARATI")
_NASALS = ("ANUSVARA", "CANDRABINDU", "BINDI", "TIPPI")
_INHERENT = "A"  # the vowel that a consonant carries unless a sign replaces it
_NASAL = "M"  # in the south, an m unless the next consonant makes it an n
# Unicode's name for a sound, where people spell it otherwise.
_SPELLINGS = {
    "aa": ("a", "a", "aa"), "ii": ("i", "ee"), "uu": ("u", "oo"), "ee": ("e",), "oo": ("o",),
    "c": ("ch",), "ch": ("chh", "ch"), "tt": ("t",), "tth": ("th",), "dd": ("d",), "ddh": ("dh",),
    "nn": ("n",), "nnn": ("n",), "ng": ("n",), "ny": ("n",), "ll": ("l",), "lll": ("zh",), "rr": ("r",),
    "ss": ("sh",), "ph": ("ph", "f"), "v": ("v", "v", "w"),
}  # fmt: skip
_NASAL_AS_N = regex.compile(rf"{_NASAL}(?=[cdgjkt])")
_LAST_VOWEL = regex.compile(rf"(?<=[aeiouA].+){_INHERENT}$")
_MIDDLE_VOWEL = regex.compile(rf"(?<=[aeiouA][^aeiouA]h?){_INHERENT}(?=[^aeiouA]h?[aeiou])")


def romanised(word: str, rng: Random) -> str:
    """Unicode names each letter by its sound, so one rule serves every script."""
    latin, is_northern = "", unicodedata.name(word[0], "").startswith(_NORTHERN)
    for character in unicodedata.normalize("NFKC", word):
        name = unicodedata.name(character, "")
        sound = name.rpartition(" ")[2].lower()
        if " VOWEL SIGN " in name:
            latin = latin.removesuffix(_INHERENT) + _spelt(sound, rng)
        elif sound == "virama":
            latin = latin.removesuffix(_INHERENT)
        elif " LETTER " in name and sound.endswith("a") and sound.strip("a"):
            latin += _spelt(sound[:-1], rng) + _INHERENT
        elif " LETTER " in name:
            latin += _spelt(sound, rng)
        elif name.endswith(_NASALS):
            latin += "n" if is_northern else _NASAL
        elif character.isdecimal():
            latin += str(unicodedata.digit(character))
        elif sound == "danda":
            latin += "."
    if is_northern:  # these languages do not speak the last inherent vowel, nor most middle ones
        latin = _LAST_VOWEL.sub("", latin)
        latin = _MIDDLE_VOWEL.sub(lambda _: rng.choice(["", "a"]), latin)
    return _NASAL_AS_N.sub("n", latin).lower()


def _spelt(sound: str, rng: Random) -> str:
    return rng.choice(_SPELLINGS.get(sound, (sound,)))
