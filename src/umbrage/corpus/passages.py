"""Character offsets from the forms in which sets mark passages: strings, tokens or single characters."""

from collections.abc import Iterable, Iterator

import regex

from umbrage.corpus.example import Offsets

# Han is written without spaces, so any of its characters may begin or end a word.
_WORD_CHARACTER = regex.compile(r"(?!\p{Han})[\p{L}\p{N}\p{M}]")
_APOSTROPHES = "'’‘`"


def merged(offsets: Iterable[tuple[int, int]]) -> Offsets:
    """In order, with passages that touch or overlap made one."""
    result: list[tuple[int, int]] = []
    for start, end in sorted(offsets):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start < end:
            result.append((start, end))
    return tuple(result)


def find_passages(text: str, passages: Iterable[str]) -> Offsets | None:
    """Every whole-word occurrence of each passage, whatever its case, spacing and apostrophes.

    None if one cannot be found: a partial answer would teach that the missed words are harmless.
    """
    found = [list(_occurrences(text, passage)) for passage in passages]
    return merged(offsets for each in found for offsets in each) if all(found) else None


def flagged_tokens(text: str, tokens: Iterable[str], flags: Iterable[int]) -> Offsets | None:
    """The runs of flagged tokens, or None if the tokens are not those of the text."""
    offsets, end, after_flagged = [], 0, False
    for token, flag in zip(tokens, flags, strict=False):
        start = text.find(token, end)
        if start < 0:
            return None
        if flag:
            offsets.append((end if after_flagged else start, start + len(token)))
        end, after_flagged = start + len(token), bool(flag)
    return merged(offsets)


def _occurrences(text: str, passage: str) -> Iterator[tuple[int, int]]:
    squeezed, positions = _squeeze(text)
    wanted, _ = _squeeze(passage)
    index = squeezed.find(wanted) if wanted else -1
    while index >= 0:
        start, end = positions[index], positions[index + len(wanted) - 1] + 1
        if not _inside_word(text, start) and not _inside_word(text, end):
            yield start, end
        index = squeezed.find(wanted, index + 1)


def _squeeze(text: str) -> tuple[str, list[int]]:
    positions = [i for i, char in enumerate(text) if not char.isspace() and char not in _APOSTROPHES]
    return "".join(text[i].lower()[0] for i in positions), positions


def _inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and all(
        _WORD_CHARACTER.match(char) for char in text[offset - 1 : offset + 1]
    )
