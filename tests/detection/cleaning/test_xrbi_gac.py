import pytest
from hypothesis import given, settings, strategies

from umbrage.detection.cleaning.xrbi_gac import clean_as_xrbi_gac


def test_the_papers_table_2():
    raw = (
        "Those links are dead, but this appears to have the same content: "
        "http://www.youtube.com/watch?v=mou73QdF-NU"
    )
    assert clean_as_xrbi_gac(raw).text == "those links are dead, but this appears to have the same content"


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("Note: it's NOT (that) bad, is it?!", "note: it's not (that) bad, is it?!"),
        ("Mail Ana.B+x@mail.example.org or see WWW.example.org/a now", "mail or see now"),
        ("awww.that was @ana", "awww.that was @ana"),
        (" ❤️ so😡bad\n\n== Title ==\t", "so bad title"),
        ("id\u200biot", "idiot"),
        ("İYİ ¿Qué? तुम मूर्ख हो। 看https://example.org吧", "iyi ¿qué? तुम मूर्ख हो। 看吧"),
        ("😡", ""),
    ],
)
def test_what_goes_and_what_stays(raw, cleaned):
    assert clean_as_xrbi_gac(raw).text == cleaned


NOISE = ["İ", "A", " ", "\n", ":", "😡", "\u200b", "\ud83d", " https://example.org ", " a@example.org "]
noise = strategies.lists(strategies.sampled_from(NOISE), max_size=8).map("".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(noise, noise)
def test_offsets_lead_back_to_the_original(before, after):
    cleaned = clean_as_xrbi_gac(f"{before}Word{after}")
    start = cleaned.text.index("word")
    assert cleaned.original_range(start, start + 4) == (len(before), len(before) + 4)
