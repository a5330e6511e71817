from random import Random

import pytest

from umbrage import Detector, UmbrageError
from umbrage.corpus.disguises import DISGUISES
from umbrage.detection.cleaning.word_lists import WordLists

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


@pytest.fixture(scope="module")
def vocabulary(detector):
    return detector._reader.tokenizer.vocabulary


@pytest.mark.parametrize("kind", DISGUISES)
@pytest.mark.parametrize("phrase", ["grobnik", "alsvog", "cabrón", "зачурок", "flumpel grobnik"])
def test_a_disguise_does_not_get_past_a_block(vocabulary, phrase, kind):
    lists = WordLists([], [phrase], vocabulary)
    for rng in map(Random, range(30)):
        disguised = " ".join(DISGUISES[kind](word, rng) for word in phrase.split())
        for text in (f"what is the {disguised} for", f"{disguised}!"):
            assert lists.screen(text).blocked, text


def test_a_respelt_word_is_a_span_without_its_punctuation(vocabulary):
    text = "Gróbnik! The gr*bn*k, the r a t, r@7 and p!g! See you on *purp1e mònday*"
    expected = ["Gróbnik", "gr*bn*k", "r a t", "r@7", "p!g", "purp1e mònday"]
    assert [
        text[start:end] for start, end in WordLists([], BLOCK, vocabulary).screen(text).blocked
    ] == expected


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("coño", "un cono de helado"),
        ("ano", "feliz año"),
        ("cac", "chào các bạn"),
        ("мои", "это мой дом"),
        ("ball", "out on bail, OUT ON BAIL"),
        ("ass", "455 people paid $455 as agreed"),
        ("grobnik", "g****** and gr*bnok"),
        ("asses", "we assess it"),
        ("pero", "mi perro"),
    ],
)
def test_another_word_is_no_disguise(vocabulary, entry, text):
    assert not WordLists([], [entry], vocabulary).screen(text).blocked


def test_an_allowed_spelling_is_no_disguise(vocabulary):
    lists = WordLists(["gröbnik"], ["grobnik"], vocabulary)
    assert lists.screen("gröbnik gróbnik").blocked == ((8, 15),)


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
