"""One model and one split of the catalogue: what every part of the scorecard measures with."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from umbrage.corpus import Example, evaluation_examples, held_out_keys, match_key
from umbrage.corpus.example import Split
from umbrage.detection.analysis import Analysis
from umbrage.detection.detector import Detector
from umbrage.evaluation.verdicts import gold_verdicts
from umbrage.stats.metrics import share, verdict_metrics


class Bench:
    """Loads each set once and scores each text once. `on_set` is told of each set, to show progress."""

    def __init__(
        self,
        detector: Detector,
        lenient: Detector,
        split: Split,
        folder: Path,
        on_set: Callable[[str], None] = lambda _name: None,
    ) -> None:
        """`lenient` is the same model at threshold 0, where the levels below the verdict always answer."""
        self.detector, self.split = detector, split
        self._lenient, self._folder, self._on_set = lenient, folder, on_set
        # Settings are chosen on dev rows, so those that repeat any set's test rows must go.
        self._barred = held_out_keys(folder, allow_restricted=True) if split == "dev" else set()
        self._sets: dict[str, list[Example]] = {}
        self._scores: dict[str, float] = {}
        self._analyses: dict[bool, dict[str, Analysis]] = {False: {}, True: {}}

    @property
    def texts_read(self) -> int:
        return len(self._scores)

    def examples(self, *names: str) -> list[Example]:
        for name in names:
            self._on_set(name)
            if name not in self._sets:
                rows = evaluation_examples(name, self.split, self._folder)
                self._sets[name] = [
                    row for row in rows if not self._barred or match_key(row.text) not in self._barred
                ]
        return [example for name in names for example in self._sets[name]]

    def scores(self, examples: Sequence[Example]) -> NDArray[np.float64]:
        new = list(dict.fromkeys(example.text for example in examples if example.text not in self._scores))
        self._scores.update(zip(new, self.detector.score(new), strict=True))
        return np.array([self._scores[example.text] for example in examples])

    def flagged(self, examples: Sequence[Example]) -> float | None:
        """The share of the examples that the detector calls toxic."""
        return share(self.scores(examples) >= self.detector.threshold)

    def metrics(self, examples: Sequence[Example]) -> dict[str, float | None]:
        return verdict_metrics(gold_verdicts(examples), self.scores(examples), self.detector.threshold)

    def analysed(
        self, examples: Sequence[Example], *, as_toxic: bool = False
    ) -> list[tuple[Example, Analysis]]:
        known = self._analyses[as_toxic]
        new = list(dict.fromkeys(example.text for example in examples if example.text not in known))
        known.update(zip(new, (self._lenient if as_toxic else self.detector).analyze_many(new), strict=True))
        self._scores.update((text, known[text].score) for text in new)
        return [(example, known[example.text]) for example in examples]
