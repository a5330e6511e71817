from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage.corpus.disguises import DISGUISES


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
        ("you are a b i t c h", "you are a bitch"),
        ("an @sshole, du @rschloch, @$$hole", "an asshole, du @user arschloch, asshole"),
        ("asssss, killll, stuuuuupid, assssshoooooole", "ass, kill, stupid, asshole"),
        ("awww.you idiot", "awww.you idiot"),
        ("ʏᴏᴜ ᴍᴏʀᴏɴ ғᴜᴄᴋ 🅕🅤🅒🅚 🅱️itch ⒜⒮⒮", "you moron fuck fuck bitch ass"),
        ("🇮 🇩 🇮 🇴 🇹, 🇫🇺🇨🇰, 🇮🇩🇮🇴🇹", "idiot, fuck, idiot"),
        ("أَنْتَ غَبِـــيٌّ", "أنت غبي"),
        ("אַתָּה טִפֵּשׁ", "אתה טפש"),
        ("ﷺ", "صلى الله عليه وسلم"),
        ("i-di-ot, id_iot, you_1d10t", "idiot, idiot, you idiot"),
        ("mods_are_retards", "mods are retards"),
        ("fils-de-pute, ты.тупой.урод", "fils de pute, ты тупой урод"),
        ("YourMomIsAWhore, ShutUp, stuPid", "Your Mom Is A Whore, Shut Up, stupid"),
        ("RT @big_idiot @ann: thanks", "RT @user @user: thanks"),
        ("you are a @stupid_idiot", "you are a @user stupid idiot"),
        ("@fuck @you", "@user fuck @user you"),
        ("ask @Bob_99, @USER or <@80351110224678912>", "ask @user, @user or @user"),
        ("🖕🏽🖕 🖕", " ◆ middle finger extended "),
        ("🧕", " ◆ headscarf "),
        ("👩🏽\u200d💻 🤷\u200d♀️ 🏳️\u200d🌈 👨\u200d👩\u200d👧", "💻 🤷 🏳🌈 👨👩👧"),
        ("<p>one</p>two<br/>three\nfour", "\none\ntwo\nthree\nfour"),
        ('<img src="a.png" alt="you idiot"><a href=/x>fool</a>', " you idiot fool"),
        ("&lt;b&gt;idiot&lt;/b&gt;", "idiot"),
        ('[quote="Tom"]hi[/quote][spoiler=fool]x[/spoiler]', "\nhi\n fool x"),
        ('[idiot](https://a.example/b_(c) "fool") ![moron](/a.png)', "idiot fool moron"),
        ("> # **very *bad*** st**up**id id||io||t >!fool!<", "very bad stupid idiot fool"),
        ("you *****, f***", "you , f***"),
        ("**f**k you**", "f**k you"),
    ],
)
def test_disguises_and_noise_are_undone(text, expected, cleaned):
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
        "McDonald's 🌷 YouTube, well-known, peut-être",
        "Greetings from 🇮🇩 and 🇮🇹🇺🇸",
        "<you stupid idiot> <i hate you> <idiot> [s]tupid [you fool]",
        "if a < b and c > d, or 2*3*4 || x, then >:(",
        "f**k this sh** and that m**therf**ker",
    ],
)
def test_real_writing_is_left_alone(text, cleaned):
    assert cleaned(text).text == text


@pytest.mark.parametrize(
    "kind", ["look-alike letters", "invisible characters", "spacing", "styled letters", "markup"]
)
def test_offsets_cover_the_whole_disguised_word(kind, cleaned):
    for seed in range(30):
        word = DISGUISES[kind]("moronic", Random(seed))
        text = f"🖕 @someone &amp; 𝐭𝐡𝐞 {word}, really"
        result = cleaned(text)
        start = result.text.index("moronic")
        covered = text[slice(*result.original_range(start, start + len("moronic")))]
        assert covered == word or (kind == "markup" and word.startswith(covered) and covered.endswith("c"))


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
    *["<b>", "</b>", "<br>", '<img alt="', '">', "[u]", "[/u]", "[", "](/a)", "*", "**", "_", "||", "\n> "],
    *["🇮", "🇹", "بَ", "aB", "-", "👩\u200d", "@ss"],
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_offsets_stay_in_order_and_inside_the_original(cleaned, text):
    result = cleaned(text)
    ranges = [result.original_range(index, index + 1) for index in range(len(result.text))]
    assert all(0 <= start < end <= len(text) for start, end in ranges)
    assert ranges == sorted(ranges)
    for character, (start, _) in zip(result.text, ranges, strict=True):
        if character == "王":
            assert text[start] == "王"
