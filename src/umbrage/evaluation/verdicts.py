"""How well a detector tells toxic from clean in some labelled examples, overall and in each language."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from umbrage.corpus import Example, find_set
from umbrage.detection.detector import Detector
from umbrage.stats.metrics import verdict_metrics

Item = TypeVar("Item")
Line = dict[str, Any]  # one line of a table of results

FEWEST_ROWS_OF_A_DETECTED_LANGUAGE = 20


def with_verdicts(examples: Iterable[Example]) -> list[Example]:
    """The catalogue examples that have a verdict. Where a set labels only hate, hate is the verdict."""

    def completed(example: Example) -> Example:
        if example.toxic is None and find_set(example.source).hate_only:
            return replace(example, toxic=False)
        return example

    return [example for example in map(completed, examples) if example.toxic is not None]


def gold_verdicts(examples: Iterable[Example]) -> NDArray[np.bool_]:
    return np.array([example.toxic for example in examples], bool)


def with_detected_languages(examples: Sequence[Example], detector: Detector) -> tuple[list[Example], NDArray]:
    """The examples with the language that the detector sees in each, and their scores."""
    seen = [(each.language, each.score) for each in detector.analyze_many(each.text for each in examples)]
    counts = Counter(language for language, _ in seen)
    # A few rows of a language are more likely to be slips of the detection than a result worth a line.
    common = {language for language, count in counts.items() if count >= FEWEST_ROWS_OF_A_DETECTED_LANGUAGE}
    return [
        replace(example, language=language if language in common else None)
        for example, (language, _) in zip(examples, seen, strict=True)
    ], np.array([score for _, score in seen])


def by_language(examples: Sequence[Example], scores: NDArray, threshold: float) -> list[Line]:
    """A line for all the rows, then one for each language if there are several."""
    gold = gold_verdicts(examples)
    rows = grouped(range(len(examples)), lambda row: examples[row].language or "other")
    everything = list(range(len(examples)))
    parts = {"all": everything, **rows} if len(rows) > 1 else {examples[0].language or "all": everything}
    return [
        {"language": language, **verdict_metrics(gold[part], scores[part], threshold)}
        for language, part in parts.items()
    ]


def grouped(items: Iterable[Item], key: Callable[[Item], str | None]) -> dict[str, list[Item]]:
    """In the keys' order, without the items that have no key."""
    groups: dict[str, list[Item]] = {}
    for item in items:
        if (name := key(item)) is not None:
            groups.setdefault(name, []).append(item)
    return dict(sorted(groups.items()))
