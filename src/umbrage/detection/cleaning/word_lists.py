"""A site's own words and phrases: some to let through, and some to refuse whatever the model says."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from umbrage.detection.cleaning import Vocabulary, plain_words
from umbrage.detection.cleaning.addresses import HANDLE, LINK
from umbrage.detection.cleaning.ranges import Range, merged, overlaps
from umbrage.detection.cleaning.respellings import Respellings
from umbrage.detection.cleaning.rewriting import Rewritten, pattern
from umbrage.detection.cleaning.words import UNIT, folded
from umbrage.errors import UmbrageError

_REPEATS = pattern(r"(\p{L})\1++")
_STRETCHED = pattern(r"(?i)(\p{L})\1\1")


class Screened(NamedTuple):
    text: str  # as long as the original, with spaces for its allowed phrases
    blocked: tuple[Range, ...]


class _Entry(NamedTuple):
    units: list[str]
    blocks: bool


class WordLists:
    """Finds whole words and phrases in the cleaned text, in time that does not grow with the lists."""

    def __init__(self, allow: Iterable[str], block: Iterable[str], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        by_outline = defaultdict(list)
        for phrases, blocks in ((allow, False), (block, True)):
            for phrase in phrases:
                units = self._units_of_entry(phrase)
                by_outline["".join(_outlines(units))].append(_Entry(units, blocks))
        self._entries = list(by_outline.values())
        self._automaton = AhoCorasick(list(by_outline))
        blocked = (entry.units for entries in self._entries for entry in entries if entry.blocks)
        self._respellings = Respellings(blocked, vocabulary)

    def screen(self, text: str) -> Screened:
        """A blocked phrase counts unless it is only a part of an allowed one."""
        if not self._entries:
            return Screened(text, ())
        cleaned = plain_words(text, self._vocabulary)
        found, respelt = list(self._find(text, cleaned)), list(self._respellings.find(text, cleaned))
        if not (found or respelt):
            return Screened(text, ())
        stretches = merged(place for place, blocks in found if not blocks)

        def is_allowed(place: Range) -> bool:
            index = bisect_right(stretches, (place[0], len(text)))
            return index > 0 and place[1] <= stretches[index - 1][1]

        on_both_lists = set(stretches)
        listed = (
            place for place, blocks in found if blocks and (place in on_both_lists or not is_allowed(place))
        )
        blocked = merged([*listed, *(place for place in respelt if not is_allowed(place))])
        allowed = (place for place in stretches if not overlaps(blocked, *place))
        without = Rewritten(text)
        without.change((start, end, " " * (end - start)) for start, end in allowed)
        return Screened(without.text, tuple(blocked))

    def _units_of_entry(self, phrase: str) -> list[str]:
        units = _units(plain_words(phrase, self._vocabulary).text)
        if not units:
            raise UmbrageError(f"A word list holds {phrase!r}, which has nothing to match.")
        if HANDLE in units or (LINK in units and LINK not in _units(phrase)):
            raise UmbrageError(f"A word list holds {phrase!r}, but handles and links cannot be matched.")
        return units

    def _find(self, text: str, cleaned: Rewritten) -> Iterator[tuple[Range, bool]]:
        """The automaton sees no spaces or repeated letters, so each of its finds needs a second look."""
        units = _units(cleaned.text)
        outlines = _outlines(units)
        edges = {offset: index for index, offset in enumerate(accumulate(map(len, outlines), initial=0))}
        places: list[Range] = []
        for key, left, right in self._automaton.find_matches_as_indexes("".join(outlines), overlapping=True):
            if left not in edges or right not in edges:
                continue
            places = places or [unit.span() for unit in UNIT.finditer(cleaned.text)]
            first, stop = edges[left], edges[right]
            start, end = places[first][0], places[stop - 1][1]
            place = cleaned.original_range(start, end)
            written, read = text[slice(*place)], cleaned.text[start:end]
            for entry in self._entries[key]:
                if entry.units == units[first:stop] or (entry.blocks and _is_disguise(written, read, entry)):
                    yield place, entry.blocks


def _units(cleaned: str) -> list[str]:
    return folded(" ".join(UNIT.findall(cleaned))).split(" ") if UNIT.search(cleaned) else []


def _outlines(units: list[str]) -> list[str]:
    return _REPEATS.sub(r"\1", " ".join(units)).split(" ")


def _is_disguise(written: str, read: str, entry: _Entry) -> bool:
    """Whether a difference in spaces or double letters is a trick. In "pen is" or "good" it is not."""
    if _STRETCHED.search(written):
        return True
    units = _units(read)
    if "".join(units) != "".join(entry.units):
        return False
    is_cut_up = len(units) > len(entry.units) and not any(map(str.isspace, written))
    is_spelt_out = len(units) > 2 and all(len(unit) == 1 for unit in units)
    return is_cut_up or is_spelt_out or folded(written) != folded(read)
