from random import Random

import pytest

from umbrage.corpus.romanising import SOUTH_ASIAN_WORD, romanised


@pytest.mark.parametrize(
    ("word", "usual"),
    [
        ("नमस्ते", "namaste"),
        ("सहते", "sahte"),
        ("घर", "ghar"),
        ("न", "na"),
        ("नहीं", "nahin"),
        ("१२", "12"),
        ("আন্তরিক", "antarik"),
        ("நல்ல", "nalla"),
        ("మంచి", "manchi"),
        ("അഭിമാനം", "abhimanam"),
    ],
)
def test_the_usual_spelling_is_among_those_drawn(word, usual):
    assert usual in {romanised(word, Random(seed)) for seed in range(30)}


def test_every_character_of_these_scripts_becomes_latin_or_goes():
    text = " ".join(map(chr, range(0x900, 0xD80)))
    assert SOUTH_ASIAN_WORD.sub(lambda word: romanised(word[0], Random(0)), text).isascii()
