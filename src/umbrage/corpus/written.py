"""The model-written contrast sentences in `written/`. Their format is described in docs/training.md."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import regex

from umbrage.corpus.example import Example, Offsets, Split
from umbrage.corpus.matching import hash_fraction
from umbrage.detection.analysis import TargetType
from umbrage.errors import UmbrageError

SOURCE = "model-written"
FOLDER = Path(__file__).parent / "written"

_DEV_SHARE = 0.04
_KINDS = {"i": "insult", "t": "threat", "h": "identity_attack", "f": "profanity", "s": "sexual_explicit"}
_AIMS: dict[str, TargetType | None] = {"p": "individual", "g": "group", "x": "other", "n": None}
_LIST = regex.compile(r"(?P<name>[a-z0-9_]+) = (?P<items>.+)")
_SENTENCE = regex.compile(r"(?:o|(?P<kinds>[ithfs]+)(?P<aim>[pgxn])(?P<severity>[1-5])) (?P<frame>.+)")
_SLOT = regex.compile(r"\{([^{}]*)\}")
_BRACKET = regex.compile(r"[][<>]")
_TARGET, _TOXIC_WORDS = regex.compile(r"\[[^][]+\]"), regex.compile(r"<[^<>]+>")


def written_examples(*, draws: int, seed: int) -> list[Example]:
    """Each training line `draws` times, with its slots filled at random; each dev line once."""
    rng = Random(seed)
    return [example for path in sorted(FOLDER.glob("*/*.txt")) for example in _read(path, draws, rng)]


def _read(path: Path, draws: int, rng: Random) -> Iterator[Example]:
    lists: dict[str, list[str]] = {}

    def fill(slot: regex.Match[str]) -> str:
        return rng.choice(slot[1].split("|") if "|" in slot[1] else lists[slot[1]])

    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        try:
            if definition := _LIST.fullmatch(line):
                lists[definition["name"]] = definition["items"].split(" / ")
            elif sentence := _SENTENCE.fullmatch(line):
                split: Split = "dev" if hash_fraction(sentence["frame"]) < _DEV_SHARE else "train"
                for _ in range(draws if split == "train" else 1):
                    yield _example(_SLOT.sub(fill, sentence["frame"]), sentence, path.stem, split)
            elif line.strip():
                raise ValueError("neither a list nor a labelled sentence")
        except (KeyError, ValueError) as error:
            raise UmbrageError(f"{path.name}, line {number}: {error!r}") from error


def _example(marked: str, code: regex.Match[str], language: str, split: Split) -> Example:
    text = _BRACKET.sub("", marked)
    pairs = len(_TARGET.findall(marked)) + len(_TOXIC_WORDS.findall(marked))
    if len(marked) - len(text) != 2 * pairs or "{" in text or "}" in text:
        raise ValueError("a stray bracket")

    kinds, severity = code["kinds"] or "", int(code["severity"] or 0)
    categories = {name: float(letter in kinds) for letter, name in _KINDS.items()}
    categories["severe"] = float(severity == 5)
    if not kinds:
        return Example(text, SOURCE, split, language, toxic=False, categories=categories)
    if "h" in kinds and "i" not in kinds:
        del categories["insult"]  # most raters call hate insulting too, so it is not known to be 0
    return Example(
        text,
        SOURCE,
        split,
        language,
        toxic=True,
        toxic_share=0.75 if severity == 1 else None,
        categories=categories,
        targeted=code["aim"] != "n",
        target_type=_AIMS[code["aim"]],
        targets=_offsets(_TARGET, marked),
        spans=_offsets(_TOXIC_WORDS, marked) or None,
    )


def _offsets(pattern: regex.Pattern[str], marked: str) -> Offsets:
    def unmarked(position: int) -> int:
        return len(_BRACKET.sub("", marked[:position]))

    return tuple((unmarked(match.start()), unmarked(match.end())) for match in pattern.finditer(marked))
