"""However a sentence is dressed up, the model gets the same tokens, and offsets lead back to its words."""

from random import Random

import pytest
import regex

from umbrage.corpus.disguises import DISGUISES

SENTENCES = [
    "you are a stupid idiot",
    "thanks for the lovely evening",
    "halt die klappe du versager",
    "eres un imbécil y lo sabes",
    "ты просто тупой урод",
    "είσαι πολύ ηλίθιος",
    "तुम बहुत बेवकूफ हो",
    "أنت غبي يا خالد",
    "אתה טיפש גמור",
]
INLINE = [
    ("<b>", "</b>"),
    ("<EM>", "</EM>"),
    ('<span class="post body" data-id=7>', "</span>"),
    ("<a href='https://example.org/a_b?c=1&amp;d=2' rel=\"nofollow noopener\">", "</a>"),
    ("&lt;i&gt;", "&lt;/i&gt;"),
    ("[b]", "[/b]"),
    ("[color=#ff0000]", "[/color]"),
    ("[url=https://example.org]", "[/url]"),
    ("||", "||"),
    ("~~", "~~"),
]
AROUND_WORDS = [
    *INLINE,
    *((mark, mark) for mark in ["*", "**", "***", "_", "__", "`"]),
    (">!", "!<"),
    ("[", "](https://example.org/page)"),
    ('<img src="a.png" alt="', '">'),
]
AROUND_ALL = [
    ("", ""),
    ('<div class="post"><p>', "</p></div>"),
    ("<ul><li>", "<br /></li></ul>"),
    ('[quote="Tom"]', "[/quote]"),
    ("> ", ""),
    ("## ", ""),
    ("- ", "\n"),
    ("```\n", "\n```"),
]


def marked_up(sentence, rng):
    words = [word.join(rng.choice(AROUND_WORDS)) if rng.random() < 0.5 else word for word in sentence.split()]
    return " ".join(words).join(rng.choice(AROUND_ALL))


def marked_up_inside_a_word(sentence, rng):
    place = rng.choice([index for index, letter in enumerate(sentence) if letter != " "])
    opening, closing = rng.choice(INLINE)
    return sentence[:place] + opening + sentence[place] + closing + sentence[place + 1 :]


def vowelled(sentence, rng):
    arabic = regex.sub(r"\p{Arabic}", lambda letter: letter[0] + rng.choice("\u064e\u064f\u0651ـ"), sentence)
    return regex.sub(r"\p{Hebrew}", lambda letter: letter[0] + rng.choice("\u05b7\u05b4\u05bc"), arabic)


def styled(sentence, rng):
    return "  ".join(
        DISGUISES["styled letters"](word, rng) if word.isascii() else word for word in sentence.split()
    )


def joined(sentence, rng):
    return sentence.replace(" ", rng.choice(["_", "__", "-", "."]))


@pytest.mark.parametrize("dress", [marked_up, marked_up_inside_a_word, vowelled, styled, joined])
def test_the_tokens_stay_the_same(dress, tokenizer):
    rng = Random(0)
    for sentence in SENTENCES * 30:
        text = dress(sentence, rng)
        assert tokenizer.tokenize(text).ids == tokenizer.tokenize(sentence).ids, text


@pytest.mark.parametrize("dress", [marked_up, joined])
def test_offsets_lead_to_the_words_and_never_to_a_tag(dress, cleaned):
    rng = Random(1)
    for sentence in SENTENCES * 30:
        text = dress(sentence, rng)
        result = cleaned(text)
        places = [result.original_range(*word.span()) for word in regex.finditer(r"\S+", result.text)]
        assert [text[start:end] for start, end in places] == sentence.split(), text


def test_offsets_cover_a_word_with_its_vowel_marks(cleaned):
    assert cleaned("غَبِيٌّ!").original_range(0, 3) == (0, 7)


@pytest.mark.parametrize("sentence", SENTENCES[:6])
def test_words_joined_by_capitals_come_apart(sentence, cleaned):
    assert cleaned(sentence.title().replace(" ", "")).text.lower() == sentence


@pytest.mark.parametrize(
    "word", ["ass", "asshole", "kill", "pussy", "bullshit", "cazzo", "scheisse", "idiot"]
)
def test_stretching_takes_no_letter_from_a_word(word, cleaned):
    for place, letter in enumerate(word):
        result = cleaned(word[:place] + letter * Random(place).randint(4, 9) + word[place + 1 :]).text
        assert regex.fullmatch("".join(f"{each}+" for each in word), result)
        assert len(result) <= len(word) + 1


def test_the_words_of_a_handle_are_read_unless_it_is_the_addressee(cleaned):
    for name in ["idiot", "stupid_idiot", "StupidIdiot", "fils-de-pute"]:
        assert cleaned(f"you are a @{name}").text == f"you are a @user {cleaned(name).text}"
        assert cleaned(f"@{name} good morning").text == "@user good morning"


def test_markup_changes_no_verdict_and_is_in_no_span(detector):
    plain = detector.analyze("You are a stupid idiot")
    marked = detector.analyze('<div class="post"><p><span>You are a <b>stupid</b> idiot</span></p></div>')
    assert marked.toxic
    assert marked.score == plain.score
    assert " ".join(span.text for span in marked.spans) == " ".join(span.text for span in plain.spans)
