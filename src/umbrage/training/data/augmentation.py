"""Changes to a training text that must not change its verdict."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

import regex

from umbrage.corpus.disguises import DISGUISES
from umbrage.corpus.emoji import FRIENDLY, IDENTITY, some_of
from umbrage.corpus.example import Example, Offsets
from umbrage.corpus.romanising import SOUTH_ASIAN_WORD, romanised
from umbrage.training.recipe import Augmentation

_WORD = regex.compile(r"[\p{L}\p{M}]{3,}")
_MASKED_HANDLE = regex.compile(r"@USER|<user>|@user")
_NAME = regex.compile(r"\p{Lu}\p{Ll}{2,}(?: \p{Lu}\p{Ll}+)?")
_CASINGS: list[Callable[[str], str]] = [str.lower, str.lower, str.capitalize, str, str, str.upper]
_ENDINGS = ("", "", ".", "!", "...", "!!", " :)", " lol")
_CONTEXT_SENTENCES = (1, 1, 1, 2, 2, 3, 5, 10, 20)
_CONTEXT_CHARACTERS = 160
_CHARACTERS_A_TOKEN = 3
_SPACE = regex.compile(r"\s+")
_MOST_JOINED_WORDS = 5

Change = tuple[int, int, str]


class Augmenter:
    def __init__(self, examples: Sequence[Example], shares: Augmentation, *, window: int) -> None:
        self._shares = shares
        self._most_characters = _CHARACTERS_A_TOKEN * window  # or a cut could take the labelled sentence
        self._harmless: dict[str | None, list[str]] = defaultdict(list)
        names: set[str] = set()
        for example in examples:
            is_harmless = (
                example.toxic is False and not example.toxic_share and not any(example.categories.values())
            )
            if is_harmless and len(example.text) < _CONTEXT_CHARACTERS:
                self._harmless[example.language].append(example.text)
            if example.target_type == "individual":
                names.update(filter(_NAME.fullmatch, (example.text[a:b] for a, b in example.targets or ())))
        self._names = sorted(names)

    def __call__(self, example: Example, rng: Random) -> Example:
        if example.entities or example.words:  # their offsets would not move with a change
            return example
        steps: list[tuple[float, Callable[[Example, Random], Example]]] = [
            (self._shares.name_swap, self._swap_names),
            (self._shares.restyle, _restyle),
            (self._shares.disguise, _disguise),
            (self._shares.joined, _join_words),
            (self._shares.emoji, _add_emoji),
            (self._shares.context, self._add_context),
            (self._shares.romanised, _romanise),
        ]
        for share, step in steps:
            if rng.random() < share:
                example = step(example, rng)
        return example

    def _swap_names(self, example: Example, rng: Random) -> Example:
        """Most sets mask every name, so the model would never see one attacked."""
        handles = _MASKED_HANDLE.finditer(example.text) if self._names else ()
        return rewrite(example, [(*handle.span(), rng.choice(self._names)) for handle in handles])

    def _add_context(self, example: Example, rng: Random) -> Example:
        """One abusive sentence among harmless ones is still abuse; many harmless ones are still harmless."""
        pool = self._harmless.get(example.language)
        if not pool:
            return example
        sentences = rng.choices(pool, k=rng.choice(_CONTEXT_SENTENCES))
        while sentences and len(example.text) + sum(map(len, sentences)) > self._most_characters:
            sentences.pop()
        cut = rng.choice([0, len(sentences), rng.randint(0, len(sentences))])
        before = "".join(f"{sentence} " for sentence in sentences[:cut])
        after = "".join(f" {sentence}" for sentence in sentences[cut:])
        padded = rewrite(example, [(0, 0, before)])
        return replace(padded, text=padded.text + after, intensity=None)


def _restyle(example: Example, rng: Random) -> Example:
    """In several sets, case and final punctuation give the label away."""
    text = rng.choice(_CASINGS)(example.text)
    if len(text) != len(example.text):
        return example
    return replace(example, text=text.rstrip(" .!。") + rng.choice(_ENDINGS), intensity=None)


def _disguise(example: Example, rng: Random) -> Example:
    """Harmless texts are disguised too, or the disguise itself would become the signal."""
    words = list(_WORD.finditer(example.text))
    marked = [word for word in words if any(a <= word.start() < b for a, b in example.spans or ())]
    chosen = marked or rng.sample(words, min(len(words), rng.randint(1, 1 + len(words) // 3)))
    disguise = rng.choice(list(DISGUISES.values()))
    return rewrite(example, sorted((*word.span(), disguise(word[0], rng)) for word in chosen))


def _romanise(example: Example, rng: Random) -> Example:
    """Much of South Asia types in Latin letters, and few sets show that."""
    words = SOUTH_ASIAN_WORD.finditer(example.text)
    return rewrite(example, [(*word.span(), romanised(word[0], rng)) for word in words])


def _join_words(example: Example, rng: Random) -> Example:
    spaces = [space.span() for space in _SPACE.finditer(example.text)]
    if len(spaces) >= _MOST_JOINED_WORDS:
        return example
    joined = rewrite(example, [(start, end, "") for start, end in spaces])
    ending = rng.choice(["", str(rng.randrange(100)), str(rng.randrange(1960, 2030))])
    return replace(
        joined, text=joined.text.rstrip(".!?").lower() + ending, spans=None, targets=None, intensity=None
    )


def _add_emoji(example: Example, rng: Random) -> Example:
    """Hearts do not excuse an insult, and a person, a flag or a faith does not make one."""
    emoji = some_of(
        rng.choice([FRIENDLY, IDENTITY] if example.toxic else [FRIENDLY, IDENTITY, IDENTITY]), rng
    )
    if rng.random() < 0.2:
        return rewrite(example, [(0, 0, f"{emoji} ")])
    return replace(example, text=f"{example.text.rstrip('.')} {emoji}")


def excerpt(example: Example, rng: Random) -> Example:
    """A part of the text, without labels: only a teacher can say what it is."""
    words = example.text.split()
    length = rng.randint(min(len(words), 2), len(words))
    start = rng.randint(0, len(words) - length)
    return Example(" ".join(words[start : start + length]), example.source)


def rewrite(example: Example, changes: Sequence[Change]) -> Example:
    """Apply changes, given in order, and move the labelled offsets with them."""
    text = example.text
    for start, end, new in reversed(changes):
        text = text[:start] + new + text[end:]

    def moved(position: int) -> int:
        return position + sum(len(new) - (end - start) for start, end, new in changes if end <= position)

    def all_moved(offsets: Offsets | None) -> Offsets | None:
        return offsets and tuple((moved(start), moved(end)) for start, end in offsets)

    return replace(example, text=text, targets=all_moved(example.targets), spans=all_moved(example.spans))
