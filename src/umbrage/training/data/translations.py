"""Labelling a translation by a model's opinion of its English side, which the model reads best."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from umbrage.corpus.example import Example
from umbrage.detection.detector import Detector

log = logging.getLogger(__name__)


def with_english_opinions(examples: Sequence[Example], detector: Detector) -> list[Example]:
    """The examples, with a label on each training pair that had none."""
    pairs = list(filter(_is_unlabelled_pair, examples))
    english = sorted({str(each.translation) for each in pairs})
    log.info("Scoring the English side of %s translations", f"{len(pairs):,}")
    scores = dict(zip(english, detector.score(english).tolist(), strict=True))
    return [each for each in examples if not _is_unlabelled_pair(each)] + [
        replace(each, toxic=(score := scores[str(each.translation)]) >= 0.5, toxic_share=score)
        for each in pairs
    ]


def _is_unlabelled_pair(example: Example) -> bool:
    return bool(example.translation) and example.split == "train" and not example.is_labelled
