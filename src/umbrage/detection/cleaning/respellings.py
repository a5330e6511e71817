"""Blocked words in the disguises that cleaning must leave, since only the list tells what they hide.

Cleaning cannot know the letter behind the star of "gr*bnik", or whether an accent belongs to a word.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from umbrage.detection.cleaning.lookalikes import lookalike
from umbrage.detection.cleaning.ranges import Range
from umbrage.detection.cleaning.rewriting import Rewritten, pattern
from umbrage.detection.cleaning.vocabulary import Vocabulary
from umbrage.detection.cleaning.words import UNIT, WORD_PART, folded

_SIGNS = {"4": "aч", "@": "a", "3": "eз", "1": "il", "!": "i", "0": "oо", "5": "s", "$": "s", "7": "t"}
_FIRST_ALIKE = {other: letters[0] for sign, letters in _SIGNS.items() for other in sign + letters}
_LONGEST_WORD = 60
_IN_A_TOKEN = rf"[[{WORD_PART}--_]$!*]"
_TOKEN = pattern(rf"{_IN_A_TOKEN}++|{UNIT.pattern}")
_RUN_BEFORE = pattern(rf"(?r){_IN_A_TOKEN}{{1,{_LONGEST_WORD}}}")
_RUN_AFTER = pattern(rf"{_IN_A_TOKEN}{{1,{_LONGEST_WORD}}}")
_LETTER = pattern(r"(?s).[\u0300-\u036f]*+")
_NUMBER = pattern(r"\$?[\d*]++[$!]*+")
# The costs from which a spelling is rare, and about 20 times rarer than another.
_RARE_WORD_COST = 17.0
_DOUBT = 3.0
_HAS_LOOKALIKES = pattern(r"[\p{Cyrillic}\p{Greek}]")
_I_FOR_L = pattern(r"[\u0406\u0399]|(?<=\p{Ll}I?)I")  # a capital I, unless it is in a word of capitals


class _Shapes(dict[int, str]):
    """For `str.translate`: one character for all that might stand for each other."""

    def __missing__(self, code: int) -> str:
        letter = unicodedata.normalize("NFD", chr(code))[0]
        if "\u0300" <= letter <= "\u036f":
            shape = ""
        else:
            letter = _in_latin(letter)
            shape = _FIRST_ALIKE.get(letter, letter)
        self[code] = shape
        return shape


_SHAPES = _Shapes()


class Respellings:
    """Finds phrases whose words have accents, stars, signs, look-alikes or a doubled letter."""

    def __init__(self, phrases: Iterable[Sequence[str]], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._phrases = set(map(tuple, phrases))
        self._beginnings = {phrase[: end + 1] for phrase in self._phrases for end in range(len(phrase))}
        self._words = {word for phrase in self._phrases for word in phrase}
        self._by_shape = defaultdict(list)
        for word in self._words:
            self._by_shape[word.translate(_SHAPES)].append(word)

    def find(self, text: str, cleaned: Rewritten) -> Iterator[Range]:
        """Where in `text` the phrases stand."""
        if not self._phrases:
            return
        begun: dict[tuple[str, ...], int] = {}  # the words so far, and where they start
        unchanged = set(_TOKEN.findall(_I_FOR_L.sub("1", text)))
        for token in _TOKEN.finditer(cleaned.text):
            found = {
                word: cleaned.original_range(start, end)
                for start, end in _with_and_without_punctuation(cleaned.text, *token.span())
                for word in self._words_behind(cleaned.text[start:end])
            }
            if token[0] not in unchanged:
                found = dict(self._as_written(text, *cleaned.original_range(*token.span()))) | found
            begun = {
                (*before, word): start if before else place[0]
                for word, place in found.items()
                for before, start in [((), 0), *begun.items()]
                if (*before, word) in self._beginnings
            }
            for phrase, start in begun.items():
                if phrase in self._phrases:
                    yield start, found[phrase[-1]][1]

    def _as_written(self, text: str, start: int, end: int) -> Iterator[tuple[str, Range]]:
        """Cleaning may guess wrong: it takes the 1 of "purp1e" for an i, and "@rse" for a handle."""
        before, after = _RUN_BEFORE.match(text, 0, start), _RUN_AFTER.match(text, end)
        whole = before.start() if before else start, after.end() if after else end
        for place in _with_and_without_punctuation(text, *whole):
            for word in self._words_behind(_I_FOR_L.sub("1", text[slice(*place)])):
                yield word, place

    def _words_behind(self, spelling: str) -> Iterator[str]:
        if len(spelling) > _LONGEST_WORD:
            return
        spelling = spelling.lower() if spelling.isascii() else folded(spelling)
        shape = spelling.translate(_SHAPES)
        for word in self._fitting(shape) if "*" in shape else self._by_shape.get(shape, ()):
            if word == spelling or (_is_respelling(spelling, word) and not self._is_real(spelling)):
                yield word
        for index in range(1, len(spelling)):
            if spelling[index] != spelling[index - 1] or not spelling[index].isalpha():
                continue
            word = spelling[:index] + spelling[index + 1 :]
            if word in self._words and self._is_unlikely(spelling, word):
                yield word

    def _is_unlikely(self, doubled: str, word: str) -> bool:
        """Whether a double letter makes a word far rarer. That of "good" or "rapping" does not."""
        return self._vocabulary.cost(doubled) > max(_RARE_WORD_COST, self._vocabulary.cost(word) + _DOUBT)

    def _is_real(self, spelling: str) -> bool:
        """Whether it is a number, or a common word of some language, as "año" is beside "ano"."""
        if spelling.isalpha():
            return self._vocabulary.count_pieces(spelling) == 1
        return bool(_NUMBER.fullmatch(spelling))

    def _fitting(self, starred: str) -> set[str]:
        """With more stars than letters, it could be any word."""
        if 2 * starred.count("*") > len(starred):
            return set()
        keys = [(len(starred), index, letter) for index, letter in enumerate(starred) if letter != "*"]
        return set.intersection(*sorted((self._by_letter.get(key, set()) for key in keys), key=len))

    @cached_property
    def _by_letter(self) -> dict[tuple[int, int, str], set[str]]:
        """The words of each length that have a letter at an index."""
        words = defaultdict(set)
        for shape, alike in self._by_shape.items():
            for index, letter in enumerate(shape):
                words[len(shape), index, letter].update(alike)
        return words


def _with_and_without_punctuation(text: str, start: int, end: int) -> list[Range]:
    """A ! or * at a word's edge may be one of its letters, or not."""
    token = text[start:end]
    if token[0] not in "!*" and token[-1] not in "!*":
        return [(start, end)]
    starts = {start, end - len(token.lstrip("!*"))}
    bare_end = start + len(token.rstrip("!*"))
    ends = {bare_end, min(bare_end + 1, end), start + len(token.rstrip("!"))}
    return [(left, right) for left in sorted(starts) for right in sorted(ends) if left < right]


def _is_respelling(spelling: str, word: str) -> bool:
    written, letters = (_LETTER.findall(unicodedata.normalize("NFD", each)) for each in (spelling, word))
    return len(written) == len(letters) and all(map(_stands_for, written, letters))


def _stands_for(written: str, letter: str) -> bool:
    """An accent may be added, but not taken away."""
    if written == "*" or letter in _SIGNS.get(written, ""):
        return True
    return _in_latin(written[0]) == _in_latin(letter[0]) and set(letter[1:]) <= set(written[1:])


def _in_latin(letter: str) -> str:
    return (_HAS_LOOKALIKES.match(letter) and lookalike(letter, "Latin").lower()) or letter
