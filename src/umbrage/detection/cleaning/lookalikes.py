"""Putting a word that mixes alphabets back into one, by Unicode's table of confusable characters."""

from functools import cache

import regex

_SCRIPTS = {name: regex.compile(rf"\p{{{name}}}") for name in ("Latin", "Cyrillic", "Greek")}
# Only everyday letters stand in for others. A phonetic symbol would make a word no more readable.
_EVERYDAY = regex.compile(r"[A-Za-z\u0391-\u03c9\u0400-\u045f]")


def in_one_script(word: str) -> str:
    """The word in the alphabet that can spell all of it. Where none can, the mix is real and stays."""
    for script in sorted(_SCRIPTS, key=lambda name: -len(_SCRIPTS[name].findall(word))):
        letters = [lookalike(letter, script) for letter in word]
        if all(letters):
            return "".join(letters)
    return word


@cache
def lookalike(letter: str, script: str) -> str:
    """The letter of `script` that looks like this one, or "" if there is none."""
    if _SCRIPTS[script].match(letter):
        return letter
    # The table takes a while to load, and most texts never need it.
    from confusable_homoglyphs.confusables import confusables_data

    def alike(character: str) -> set[str]:
        return {entry["c"] for entry in confusables_data.get(character, ())}

    # Unicode links each character to one prototype, so its siblings are two steps away.
    near = alike(letter)
    candidates = [
        c for c in near.union(*map(alike, near)) if _EVERYDAY.fullmatch(c) and _SCRIPTS[script].match(c)
    ]
    return min(candidates, key=lambda c: (c.isupper() != letter.isupper(), c), default="")
