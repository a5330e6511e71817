from random import Random

import pytest

from umbrage import Detector, UmbrageError
from umbrage.corpus.disguises import DISGUISES

BLOCK = [
    "grobnik",
    "rat",
    "Purple Monday",
    "god",
    "penis",
    "c++",
    "香蕉",
    "กล้วย",
    "🐖",
    "pig",
    "user",
    "bastard",
]
ALLOW = ["fat bastard", "bitch", "傻逼", "rat race", "grobnik"]


@pytest.fixture(scope="module")
def listed():
    return Detector(allow=ALLOW, block=BLOCK)


def blocked_in(text, detector):
    return [span.text for span in detector.analyze(text).spans if span.score == 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Say hello to the grobnik's friends", ["grobnik"]),
        ("see you on PURPLE MONDAY, or purple-monday", ["PURPLE MONDAY", "purple-monday"]),
        ("a <b>purple</b>\nmonday", ["purple</b>\nmonday"]),
        ("GrobNik, grob-nik, grobniiik, my_grobnik_7", ["GrobNik", "grob-nik", "grobniiik", "grobnik"]),
        ("p u r p l e m o n d a y", ["p u r p l e m o n d a y"]),
        ("grobnik", ["grobnik"]),  # it is on both lists
        ("我喜欢吃香蕉。", ["香蕉"]),
        ("ฉันชอบกินกล้วยมาก", ["กล้วย"]),
        ("I like C++ and 🐖", ["C++", "🐖"]),
        ("the rat race is no place for a rat", ["rat"]),
        ("A good strategy: the pen is purple. Monday is for C.", []),
        ("@tom what a sweet 🐷", []),
    ],
)
def test_whole_words_and_phrases_are_blocked(listed, text, expected):
    assert blocked_in(text, listed) == expected


@pytest.mark.parametrize(
    "kind", sorted(DISGUISES.keys() - {"accents", "starred letter", "stretched letters"})
)
def test_a_disguise_does_not_get_past_a_block(listed, kind):
    texts = [f"what is the {DISGUISES[kind]('grobnik', Random(seed))} for" for seed in range(20)]
    texts = [text for text in texts if "!" not in text]
    assert listed.score(texts).tolist() == [1.0] * len(texts)


def test_a_blocked_phrase_is_toxic_in_every_call(listed, detector):
    text = "Good morning to you all. Here is the grobnik. Have a nice day."
    analysis = listed.analyze(text)
    assert not detector.analyze(text).toxic
    assert (analysis.toxic, analysis.score, listed.score([text])[0]) == (True, 1, 1)
    assert [span.text for span in analysis.spans] == ["grobnik"]
    assert [sentence.score == 1 for sentence in listed.sentences(text)] == [False, True, False]
    assert 0.2 < analysis.extent < 0.5
    assert listed.with_threshold(1).analyze(text).toxic
    assert listed.mask(text) == text.replace("grobnik", "*******")


def test_a_blocked_phrase_is_more_than_swearing(listed):
    assert not listed.analyze("Fuck, this fucking grobnik is great").only_swears


def test_the_models_spans_stay_beside_blocked_ones(listed):
    spans = listed.analyze("Take the grobnik home, you stupid idiot").spans
    assert spans[0].text == "grobnik"
    assert "idiot" in spans[-1].text


@pytest.mark.parametrize("text", ["I love Fat Bastard wine", "my b1tch had puppies", "傻逼", "bitch"])
def test_an_allowed_phrase_does_not_make_a_text_toxic(listed, detector, text):
    assert not listed.analyze(text).toxic
    assert listed.score([text])[0] < detector.score([text])[0]


def test_an_allowed_phrase_is_no_free_pass(listed):
    text = "Drink your Fat Bastard and shut up, you stupid idiot"
    analysis = listed.analyze(text)
    assert analysis.toxic
    assert all(text[span.start : span.end] == span.text for span in analysis.spans)
    assert "idiot" in analysis.spans[-1].text
    assert not any("Bastard" in span.text for span in analysis.spans)


def test_other_texts_are_judged_as_without_lists(listed, detector):
    texts = ["You are a stupid idiot", "Thanks for the help", ""]
    assert list(listed.analyze_many(texts)) == list(detector.analyze_many(texts))


def test_the_lists_are_in_the_fingerprint_but_their_order_is_not(listed, detector):
    assert Detector(allow=reversed(ALLOW), block=[*BLOCK, "rat", " "]).fingerprint == listed.fingerprint
    assert (
        len({detector.fingerprint, listed.fingerprint, Detector(allow=BLOCK, block=ALLOW).fingerprint}) == 3
    )


@pytest.mark.parametrize(
    ("block", "error", "message"),
    [
        ("grobnik", TypeError, "not one str"),
        (["grobnik", None], TypeError, r"block\[1\]"),
        (["---"], UmbrageError, "nothing to match"),
        (["https://spam.example"], UmbrageError, "handles and links"),
        (["@spammer"], UmbrageError, "handles and links"),
    ],
)
def test_a_list_that_cannot_work_is_refused(block, error, message):
    with pytest.raises(error, match=message):
        Detector(block=block)
