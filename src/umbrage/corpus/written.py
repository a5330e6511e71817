"""The model-written lines in `written/`. Their format is described in docs/data.md."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import regex

from umbrage.corpus.example import Example, Offsets, Split
from umbrage.corpus.matching import hash_fraction
from umbrage.corpus.rubric import labelled_by_code, parse_groups
from umbrage.errors import UmbrageError

SOURCE = "model-written"
FOLDER = Path(__file__).parent / "written"

_LIST = regex.compile(r"(?P<name>[a-z0-9_]+) = (?P<items>.+)")
_SLOT = regex.compile(r"\{([^{}]*)\}")
_GROUP_TAG = regex.compile(r"=([a-z,]+)$")
_BRACKET = regex.compile(r"[][<>]")
_TARGET, _TOXIC_WORDS = regex.compile(r"\[[^][]+\]"), regex.compile(r"<[^<>]+>")


@dataclass(frozen=True)
class _Collection:
    """One folder of `written/`."""

    source: str
    dev_share: float
    has_slots: bool = False


_COLLECTIONS = {
    "contrasts": _Collection(SOURCE, 0.04, has_slots=True),
    "comments": _Collection(f"{SOURCE}-comments", 0.04),
    # No other dev rows can fit the thresholds of the rare categories.
    "rare": _Collection(f"{SOURCE}-rare", 0.08),
}


def written_examples(*, draws: int, seed: int) -> list[Example]:
    """Each training line of the contrasts `draws` times, with slots filled at random; other lines once."""
    rng = Random(seed)
    paths = (path for name in _COLLECTIONS for path in sorted((FOLDER / name).glob("*.txt")))
    return [example for path in paths for example in _read(path, draws, rng)]


def _read(path: Path, draws: int, rng: Random) -> Iterator[Example]:
    lists: dict[str, list[str]] = {}
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), start=1):
        try:
            if definition := _LIST.fullmatch(line):
                lists[definition["name"]] = definition["items"].split(" / ")
            elif line.strip():
                yield from _line_examples(line, path, lists, draws, rng)
        except (KeyError, ValueError) as error:
            raise UmbrageError(f"{path.parent.name}/{path.name}, line {number}: {error!r}") from error


def _line_examples(
    line: str, path: Path, lists: dict[str, list[str]], draws: int, rng: Random
) -> Iterator[Example]:
    collection = _COLLECTIONS[path.parent.name]
    code, _, frame = line.partition(" ")
    split: Split = "dev" if hash_fraction(frame) < collection.dev_share else "train"
    for _draw in range(draws if collection.has_slots and split == "train" else 1):
        marked, tags = _filled(frame, lists, rng) if collection.has_slots else (frame, [])
        example = labelled_by_code(
            Example(_unmarked(marked), collection.source, split, path.stem),
            code,
            _offsets(_TARGET, marked),
            _offsets(_TOXIC_WORDS, marked),
        )
        if tags and example.is_hateful and example.groups is None:
            example = replace(example, groups=parse_groups(",".join(tags)))
        yield example


def _filled(frame: str, lists: dict[str, list[str]], rng: Random) -> tuple[str, list[str]]:
    """The frame with an item in each slot, and the group tags of those items."""
    tags: list[str] = []

    def fill(slot: regex.Match[str]) -> str:
        item = rng.choice(slot[1].split("|") if "|" in slot[1] else lists[slot[1]])
        tags.extend(_GROUP_TAG.findall(item))
        return _GROUP_TAG.sub("", item)

    marked = _SLOT.sub(fill, frame)
    if "{" in marked or "}" in marked:
        raise ValueError("a stray brace")
    return marked, tags


def _unmarked(marked: str) -> str:
    text = _BRACKET.sub("", marked)
    pairs = len(_TARGET.findall(marked)) + len(_TOXIC_WORDS.findall(marked))
    if len(marked) - len(text) != 2 * pairs:
        raise ValueError("a stray bracket")
    if not text.strip():
        raise ValueError("no text")
    return text


def _offsets(pattern: regex.Pattern[str], marked: str) -> Offsets:
    def unmarked(position: int) -> int:
        return len(_BRACKET.sub("", marked[:position]))

    return tuple((unmarked(match.start()), unmarked(match.end())) for match in pattern.finditer(marked))
