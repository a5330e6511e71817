from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage.corpus.disguises import DISGUISES
from umbrage.detection.cleaning import clean


def cleaned(text):
    return clean(text, lambda character: character != "🖕")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("you i d i o t!", "you idiot!"),
        ("you i.d.i.o.t", "you idiot"),
        ("1d10t and a$$hole", "idiot and asshole"),
        ("ѕtuрid", "stupid"),
        ("дуpaк", "дурак"),
        ("id\u200bi\u200dot\u00ad", "idiot"),
        ("𝐢𝐝𝐢𝐨𝐭 ｉｄｉｏｔ", "idiot idiot"),
        ("i̶d̶i̶o̶t̶", "idiot"),
        ("stuuuuupid!!!!!!", "stupid!!!"),
        ("sTuPiD", "stupid"),
        ("YOU ARE WRONG", "^ you are wrong"),
        ("@tom_1 and @ann@mast.example, see https://example.org/a?b=1", "@user and @user, see url"),
        ("Tom &amp; Ann", "Tom & Ann"),
        ("a\ud800b", "ab"),
        ("🖕🏽", " reversed hand with middle finger extended "),
    ],
)
def test_disguises_and_noise_are_undone(text, expected):
    assert cleaned(text).text == expected


@pytest.mark.parametrize(
    "text",
    [
        "Сор, роса и оса: а я и не знал",
        "пользуюсь iPhoneом",
        "Ο κόσμος είναι ωραίος",
        "نمی\u200cخواهم",
        "क्\u200dष र्\u200dय",
        "ශ්\u200dරී ලංකා",
        "ทำน้ำ",
        "Tiếng Việt, Schifffahrt, crème brûlée",
        "mp3, h264, 4th, 2024, 10000, bob@example.org",
        "McDonald's 🌷",
    ],
)
def test_real_writing_is_left_alone(text):
    assert cleaned(text).text == text


@pytest.mark.parametrize("kind", ["look-alike letters", "invisible characters", "spacing", "styled letters"])
def test_offsets_cover_the_whole_disguised_word(kind):
    for seed in range(30):
        word = DISGUISES[kind]("moronic", Random(seed))
        text = f"🖕 @someone &amp; 𝐭𝐡𝐞 {word}, really"
        result = cleaned(text)
        start = result.text.index("moronic")
        assert text[slice(*result.original_range(start, start + len("moronic")))] == word


PIECES = [
    "a",
    "b c",
    " ",
    "@tom",
    "&amp;",
    "\u200b",
    "𝐚",
    "ﷺ",
    "🖕",
    "oooo",
    "AB CD",
    "İİİ",
    "о",
    "0",
    ".",
    "王",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_offsets_stay_in_order_and_inside_the_original(text):
    result = cleaned(text)
    ranges = [result.original_range(index, index + 1) for index in range(len(result.text))]
    assert all(0 <= start < end <= len(text) for start, end in ranges)
    assert ranges == sorted(ranges)
    for character, (start, end) in zip(result.text, ranges, strict=True):
        if character == "王" and "@" not in text[start:end]:
            assert text[start:end] == "王"
