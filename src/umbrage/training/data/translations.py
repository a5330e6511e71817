"""Labelling a translation by a model's opinion of its English side, which the model reads best."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from umbrage.corpus.example import Example
from umbrage.detection.detector import Detector

log = logging.getLogger(__name__)


def with_english_opinions(examples: Sequence[Example], detector: Detector) -> list[Example]:
    """The labelled examples, and the training pairs with their new labels. The rest are dropped."""
    pairs = [each for each in examples if not each.is_labelled and each.translation and each.split == "train"]
    english = sorted({str(each.translation) for each in pairs})
    log.info("Scoring the English side of %s translations", f"{len(pairs):,}")
    scores = dict(zip(english, detector.score(english).tolist(), strict=True))
    return [each for each in examples if each.is_labelled] + [
        replace(each, toxic=(score := scores[str(each.translation)]) >= 0.5, toxic_share=score)
        for each in pairs
    ]
