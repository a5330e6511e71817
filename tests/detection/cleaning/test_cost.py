"""No text may cost far more than prose of its length. These compare processor time, never the clock."""

import time

import pytest

PROSE = (
    "The meeting is on Tuesday at ten, and the library has new opening hours this month. Please bring the "
    "printed agenda. We walked along the river until it got dark and then took the last bus home. "
)
EMOJI = "".join(map(chr, range(0x1F400, 0x1F4FD)))
# Each is a start, a part to repeat and an end.
WORST_CASES = {
    "handles that never end": ("", "@_", "$"),
    "longer handles that never end": ("", "@__", "$"),
    "handles": ("", "@bb ", ""),
    "handles after spaces": (" " * 500, "@bb,", "b"),
    "one long handle": ("hi @b", "a.", "a"),
    "links": ("", "<www.a", ""),
    "open tags": ("", "<a b=", ""),
    "a tag that never ends": ("<a", " b=c", ""),
    "open quotes": ("", '<a b="', ""),
    "tags": ("", "a<p>", ""),
    "alt texts": ("<img", " alt=a", ">"),
    "open BBCode": ("", "[url=", ""),
    "entities": ("", "&lt;", ""),
    "open brackets": ("](", "[", ""),
    "nested brackets": ("](", "[[a]", ""),
    "links that never end": ("", "[a](/", ""),
    "open emphasis": ("", " *a", ""),
    "stars in words": ("", "a*b*c ", ""),
    "one starred word": ("", "ab*", ""),
    "starred words": ("", "* ", "*a"),
    "spoiler bars": ("", "||a", ""),
    "line marks": ("", "> ", ""),
    "lines": ("", "a\n", ""),
    "sentences": ("", "a. ", ""),
    "invisible characters": ("", "a\u200b", ""),
    "a ligature of four words": ("", "\ufdfa", ""),
    "squared words": ("", "㍿㌀㎯", ""),
    "fractions": ("", "½⑽", ""),
    "small capitals": ("", "ᴀʙ", ""),
    "vowel marks": ("", "بَ", ""),
    "flag letters": ("", "🇦 ", ""),
    "flags": ("", "🇮🇹", ""),
    "one emoji": ("", "🖕", ""),
    "many emoji": ("", EMOJI, ""),
    "emoji between letters": ("", "🖕a", ""),
    "joined emoji": ("", "👩\u200d", ""),
    "spaced letters": ("", "a ", ""),
    "underscores": ("a", "_", ""),
    "hyphens": ("", "ab-", ""),
    "a word before a hyphen": ("a-b-c ", "ab", "-"),
    "mixed alphabets": ("", "aб", ""),
    "digits": ("", "a1", "2"),
    "stretched letters": ("", "aaaabbbb", ""),
    "humps": ("", "aB", ""),
    "words with humps": ("", "aB ", ""),
    "capitals": ("", "AB", ""),
    "shouting": ("", "AA BB c ", ""),
}


def text_of(length, start, part, end):
    return start + (part * length)[: length - len(start) - len(end)] + end


def is_within(times, work, text, baseline):
    """Other programs can only slow a run down, so one good try of three is enough."""

    def seconds(text):
        start = time.process_time()
        work(text)
        return time.process_time() - start

    return any(seconds(text) <= times * seconds(baseline) for _ in range(3))


@pytest.mark.parametrize("case", WORST_CASES)
def test_cleaning_grows_in_step_with_the_text(case, tokenizer):
    long, short = (text_of(length, *WORST_CASES[case]) for length in (16_000, 1_000))
    assert is_within(16 * 4, tokenizer.tokenize, long, short)  # 16 * 16 if it were quadratic


@pytest.mark.parametrize("case", WORST_CASES)
def test_no_text_has_much_more_than_a_token_for_each_character(case, tokenizer):
    assert len(tokenizer.tokenize(text_of(10_000, *WORST_CASES[case])).ids) <= 12_500


@pytest.mark.parametrize("case", WORST_CASES)
def test_no_text_costs_far_more_than_prose(case, detector):
    text, prose = text_of(600, *WORST_CASES[case]), text_of(600, "", PROSE, "")
    assert is_within(15 * 2, detector.analyze, text, prose)  # the aim, and as much again for a busy machine
