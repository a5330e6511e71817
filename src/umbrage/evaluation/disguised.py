"""Whether toxic texts are still caught once their words are disguised."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from random import Random

import regex

from umbrage.corpus import Example
from umbrage.corpus.disguises import DISGUISES
from umbrage.corpus.matching import fixed_sample
from umbrage.evaluation.bench import Bench
from umbrage.evaluation.verdicts import Line

DISGUISED_SETS = ("toxic-spans", "olid", "jigsaw-multilingual")
ROWS_A_SET = 100
SHORTEST_WORD = 4

# Nobody disguises a handle or a link.
_WORD = regex.compile(r"(?:@\w+|https?://\S+)(*SKIP)(*FAIL)|[\p{L}\p{M}]+")


def disguised_copy(example: Example, disguise: Callable[[str, Random], str]) -> Example:
    """Disguises the toxic words where the set marks them, and otherwise a third of the longer words."""
    rng = Random(example.text)
    words = list(_WORD.finditer(example.text))
    if example.spans:
        chosen = [
            word for word in words if any(a < word.end() and word.start() < b for a, b in example.spans)
        ]
    else:
        long_words = [word for word in words if len(word[0]) >= SHORTEST_WORD]
        chosen = rng.sample(long_words, (len(long_words) + 2) // 3)
    starts = {word.start() for word in chosen}
    text = _WORD.sub(lambda word: disguise(word[0], rng) if word.start() in starts else word[0], example.text)
    return replace(example, text=text, spans=None, targets=None)


def recall_under_disguise(bench: Bench) -> list[Line]:
    """A line for all the disguises, then one each. Texts that a disguise leaves alone do not count."""
    originals = [
        example
        for name in DISGUISED_SETS
        for example in fixed_sample((each for each in bench.examples(name) if each.toxic), ROWS_A_SET)
    ]
    pairs = {
        name: [
            (each, copy) for each in originals if (copy := disguised_copy(each, disguise)).text != each.text
        ]
        for name, disguise in DISGUISES.items()
    }
    lines = []
    for name, group in {"all": list(chain(*pairs.values())), **pairs}.items():
        before = bench.flagged([original for original, _ in group])
        after = bench.flagged([copy for _, copy in group])
        lost = None if before is None or after is None else before - after
        lines.append(
            {
                "disguise": name,
                "rows": len(group),
                "recall_before": before,
                "recall_after": after,
                "lost": lost,
            }
        )
    return lines
