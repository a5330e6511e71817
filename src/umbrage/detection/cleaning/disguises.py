"""Words that are spaced out, joined, stretched, or spelt with digits, look-alikes or odd capitals."""

from collections.abc import Iterator
from functools import partial

from umbrage.detection.cleaning.lookalikes import in_one_script
from umbrage.detection.cleaning.rewriting import Change, Rewritten, pattern
from umbrage.detection.cleaning.vocabulary import Vocabulary

SHOUT_MARK = "^"
DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")

# Three one-letter words in a row are ordinary in Slavic and Romance languages; four are not.
_SPACED = pattern(
    r"(?<![\w'’])\p{Cased}(?: \p{Cased}(?![\w'’])){3,}|\m\p{Cased}(?:[._*\-]\p{Cased}(?!\p{L})){2,}"
)
_SPACE_COST = 1.0
_UNDERSCORES = pattern(r"_(?<=[\p{L}\p{M}\d]_)_*+(?=\p{L})|_(?<=[\p{L}\p{M}]_)_*+(?=\d)")
_WORD = r"\p{L}[\p{L}\p{M}]*+"
# One hyphen or dot between words is ordinary spelling.
_CHAIN = pattern(rf"(?<![\w@.\-]){_WORD}(?:(?:[.\-]{_WORD}){{2,}}+|(?:_{_WORD})++)")
_CHAIN_HINT = pattern(rf"_|[.\-]{_WORD}[.\-]\p{{L}}")
_CHAIN_LINK = pattern(r"[._\-]")

_OTHER_ALPHABETS = r"[\p{Cyrillic}\p{Greek}\p{Armenian}\p{Cherokee}]"
_SCRIPT_CHANGE = pattern(rf"\p{{Latin}}{_OTHER_ALPHABETS}|{_OTHER_ALPHABETS}\p{{Latin}}")
_MIXED_SCRIPTS = pattern(rf"(?<!\p{{Cased}})(?=\p{{Cased}}*?(?:{_SCRIPT_CHANGE.pattern}))\p{{Cased}}+")

# Digits count as letters only in a word that has one between letters, so "mp3" and "4th" stay.
_DIGIT_HINT = pattern(r"[013457@$][A-Za-z]")
_WITH_DIGITS = pattern(
    r"(?<![\w@$--_])(?=[\w@$--_]*?[A-Za-z][013457@$]{1,2}[A-Za-z]|@\$)[A-Za-z013457@$]++(?![\w--_]|\.[a-z])"
)

# A word of nothing but stars cannot be read. Taken for swearing, it would keep masked text from passing.
_STARRED_OUT = pattern(r"(?<![\w*])\*++(?!\w)")

# Real words have up to three of a letter in a row ("Schifffahrt").
_RUN = pattern(r"([\p{L}\p{M}\p{So}\p{P}\p{Sm}])\1{3,}")
_PUNCTUATION = pattern(r"[\p{P}\p{Sm}]")
_LETTERS_BEFORE = pattern(r"(?r)\p{Cased}{0,24}")
_LETTERS_AFTER = pattern(r"\p{Cased}{0,24}")
# A stretched letter is read as a double one unless that spelling is about 200 times rarer. The longer reading
# gets the benefit, since "as" for "ass" loses the word and "soo" for "so" loses nothing.
_DOUBT = 5.3

_CAPITAL_HINT = pattern(r"\p{Lu}(?<=\p{Cased}\p{Lu})")
_SHOUTING = pattern(r"\m(?=\p{Lu}{2,}+ \p{Lu}{2})(?<!\p{Lu}\W{1,3})\p{Lu}")
_CAMEL_CASE = pattern(r"(?<!\p{Cased})\p{Lu}*+\p{Ll}++\p{Lu}\p{Cased}*+")
_HUMP = pattern(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})")
_CAPITALS = pattern(r"\m(?:\p{Lu}{3}|\p{Lu}?\p{Ll}\p{Lu}\p{Ll}\p{Lu})\p{Cased}*")


def undo_disguises(cleaned: Rewritten, vocabulary: Vocabulary) -> None:
    cleaned.replace(_SPACED, partial(_closed_up, vocabulary=vocabulary))
    if not cleaned.text.isascii() and _SCRIPT_CHANGE.search(cleaned.text):
        cleaned.replace(_MIXED_SCRIPTS, in_one_script)
    if _DIGIT_HINT.search(cleaned.text) or "@$" in cleaned.text:
        cleaned.replace(_WITH_DIGITS, lambda word: word.translate(DIGITS_AS_LETTERS))
    if _CHAIN_HINT.search(cleaned.text):
        cleaned.replace(_CHAIN, partial(_unchained, vocabulary=vocabulary))
        cleaned.replace(_UNDERSCORES, " ")
    if "*" in cleaned.text:
        cleaned.replace(_STARRED_OUT, "")
    if _RUN.search(cleaned.text):
        cleaned.change(_shortened_runs(cleaned.text, vocabulary))
    if _CAPITAL_HINT.search(cleaned.text):
        cleaned.change(_camel_case_apart(cleaned.text, vocabulary))
        # The vocabulary breaks capitals into crumbs. A mark keeps the shouting; small letters keep the words.
        cleaned.replace(_SHOUTING, lambda first: f"{SHOUT_MARK} {first}")
        cleaned.replace(_CAPITALS, str.lower)


def _closed_up(spaced: str, vocabulary: Vocabulary) -> str:
    """The first letter may be a word of its own, as in "a m o r o n"."""
    letters = spaced[::2]
    apart = f"{letters[0]} {letters[1:]}"
    if spaced[1] == " " and vocabulary.cost(apart.lower()) < vocabulary.cost(letters.lower()) + _SPACE_COST:
        return apart
    return letters


def _unchained(chain: str, vocabulary: Vocabulary) -> str:
    """The parts are words, as in "fils-de-pute", unless they are syllables, as in "i-di-ot"."""
    parts = _CHAIN_LINK.split(chain)
    word = "".join(parts)
    return word if vocabulary.count_pieces(word.lower()) <= len(parts) // 2 else " ".join(parts)


def _shortened_runs(text: str, vocabulary: Vocabulary) -> Iterator[Change]:
    for run in _RUN.finditer(text):
        character, (start, end) = run[1], run.span()
        count = 3 if _PUNCTUATION.match(character) else 1
        if character.lower() != character.upper():
            before, after = (
                _RUN.sub(r"\1", side[0]) if side else ""
                for side in (_LETTERS_BEFORE.match(text, 0, start), _LETTERS_AFTER.match(text, end))
            )
            single, double = (vocabulary.cost(f"{before}{character * n}{after}".lower()) for n in (1, 2))
            count = 2 if double < single + _DOUBT else 1
        yield start, end, character * count


def _camel_case_apart(text: str, vocabulary: Vocabulary) -> Iterator[Change]:
    """The likeliest of "YouTube" as it is, "stuPid" in small letters, and "ShutUp" as two words."""
    for match in _CAMEL_CASE.finditer(text):
        word, start = match[0], match.start()
        apart = _HUMP.sub(" ", word)
        costs = [vocabulary.cost(reading) for reading in (word, word.lower(), apart, apart.lower())]
        # Letters with no spaces cost little in any case, so three parts as long as words settle it.
        if min(costs[2:]) < min(costs[:2]) or 3 <= apart.count(" ") + 1 <= len(word) / 3:
            humps = (start + hump.start() - 1 for hump in _HUMP.finditer(word))
            yield from ((before, before + 1, f"{text[before]} ") for before in humps)
        elif costs[1] < costs[0]:
            yield *match.span(), word.lower()
