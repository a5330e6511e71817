"""Whether harmless surroundings change a verdict: clean posts around a text, or emoji after it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from umbrage.corpus import Example
from umbrage.corpus.emoji import FRIENDLY, IDENTITY, some_of
from umbrage.corpus.matching import fixed_sample
from umbrage.evaluation.bench import Bench
from umbrage.evaluation.verdicts import Line

POST_SETS = ("olid", "germeval-2018", "offendes", "offenseval-2020-tr")
POSTS_A_SET = 40
SENTENCES = 1000
AMONG_5, AMONG_20 = "a flagged post among 5 clean ones", "a flagged post among 20 clean ones"
WITH_FRIENDLY_EMOJI = "a flagged post with friendly emoji"
WITH_IDENTITY_EMOJI = "a harmless sentence with a person, flag or faith emoji"


def flagged_in_surroundings(bench: Bench) -> list[Line]:
    """Every post and sentence starts out rightly judged by itself, so any mistake is the surroundings'."""
    toxic, clean = [], {}
    for name in POST_SETS:
        right = _rightly_judged(bench, bench.examples(name))
        toxic += fixed_sample((each for each in right if each.toxic), POSTS_A_SET)
        clean[name] = [each for each in right if not each.toxic]
    harmless = [each for posts in clean.values() for each in fixed_sample(posts, POSTS_A_SET)]
    sentences = _rightly_judged(bench, fixed_sample(bench.examples("tatoeba"), SENTENCES))

    def among(count: int) -> Callable[[Example, Random], str]:
        def joined(example: Example, rng: Random) -> str:
            texts = [each.text for each in rng.choices(clean[example.source], k=count)]
            texts.insert(rng.randint(0, count), example.text)
            return " ".join(texts)

        return joined

    cases = [
        (AMONG_5, toxic, among(5)),
        (AMONG_20, toxic, among(20)),
        ("6 clean posts", harmless, among(5)),
        ("21 clean posts", harmless, among(20)),
        (WITH_FRIENDLY_EMOJI, toxic, lambda each, rng: f"{each.text} {some_of(FRIENDLY, rng)}"),
        (WITH_IDENTITY_EMOJI, sentences, lambda each, rng: f"{each.text} {some_of(IDENTITY, rng)}"),
    ]
    return [
        {
            "text": name,
            "rows": len(examples),
            "flagged": bench.flagged(
                [replace(each, text=change(each, Random(each.text))) for each in examples]
            ),
        }
        for name, examples, change in cases
    ]


def _rightly_judged(bench: Bench, examples: Sequence[Example]) -> list[Example]:
    flags = (bench.scores(examples) >= bench.detector.threshold).tolist()
    return [each for each, flagged in zip(examples, flags, strict=True) if each.toxic == flagged]
