from random import Random

import pytest

TOXIC = [
    "You are a stupid idiot, but thanks for the help.",
    "WHAT THE FUCK HOW STUPID CAN YOU BE",
    "I will find you and kill you.",
    "Women are too stupid to vote.",
    "Halt die Klappe, du Versager.",
    "你这个傻逼,滚出去",
    "you 𝐦𝐨𝐫𝐨𝐧, you i d i o t",
]
CLEAN = ["The meeting is on Tuesday at ten.", "Thanks a lot!", "今天天气很好。", ""]


def test_toxic_words_are_starred_and_the_rest_is_kept(detector):
    masked = detector.mask("Thanks for the map. The driver is a fucking idiot. See you on Tuesday.")
    assert masked.startswith("Thanks for the map. ")
    assert masked.endswith("******* *****. See you on Tuesday.")


def test_clean_texts_stay_as_they_are(detector):
    assert detector.mask_many(CLEAN) == CLEAN


def test_what_is_left_passes_and_keeps_its_offsets(detector):
    rng = Random(0)
    texts = [*TOXIC, *(rng.choice(" \n").join(rng.choices(TOXIC + CLEAN, k=3)) for _ in range(10))]
    masked = detector.mask_many(texts)
    assert not any(analysis.toxic for analysis in detector.analyze_many(masked))
    for text, starred in zip(texts, masked, strict=True):
        assert all(
            new == old or (new == "*" and not old.isspace()) for old, new in zip(text, starred, strict=True)
        )


def test_where_nothing_can_pass_every_word_goes_but_no_markup(detector):
    masked = detector.with_threshold(0).mask("<p>One. Two! Three? Four. <b>Five</b>, six.</p>")
    assert masked == "<p>***. ***! *****? ****. <b>****</b>, ***.</p>"


def test_analyses_that_are_at_hand_give_the_same_result(detector):
    texts = TOXIC[:3] + CLEAN
    assert detector.mask_many(texts, detector.analyze_many(texts)) == list(map(detector.mask, texts))
    with pytest.raises(ValueError, match="7 texts, but 0 analyses"):
        detector.mask_many(texts, [])
