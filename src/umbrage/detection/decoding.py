"""Logits to an `Analysis`, with the hierarchy applied: toxic, then targeted, then at whom."""

import numpy as np
import regex
from numpy.typing import NDArray

from umbrage.detection import outputs
from umbrage.detection.analysis import CATEGORIES, TARGET_TYPES, Analysis, Span, TargetType
from umbrage.detection.bundle import Manifest
from umbrage.detection.cleaning import HANDLE, LINK
from umbrage.detection.outputs import sigmoid
from umbrage.detection.passages import passages, word_scores
from umbrage.detection.reading import Reading, Window
from umbrage.detection.tokenizer import Tokenizer

_LANGUAGE_CONFIDENCE = 0.6
_OWN_LETTER = regex.compile(rf"(?:{HANDLE}|{LINK})(*SKIP)(*FAIL)|\p{{L}}")


class Decoder:
    def __init__(self, manifest: Manifest, tokenizer: Tokenizer, threshold: float) -> None:
        self.name = manifest.title
        self._manifest = manifest
        self._tokenizer = tokenizer
        self._threshold = threshold

    def is_toxic(self, logits: NDArray[np.floating]) -> NDArray[np.bool_]:
        return self._calibrated(logits) >= self._threshold

    def score(self, reading: Reading) -> float:
        """A text is as toxic as its worst window."""
        if not reading.windows:
            return 0.0
        return float(self._calibrated(np.asarray(reading.worst.text_logits[outputs.TOXIC])))

    def analysis(self, reading: Reading) -> Analysis:
        score = self.score(reading)
        toxic = bool(reading.windows) and score >= self._threshold
        highest = self._highest(reading)
        heads = self._manifest.heads
        targeted = self._targeted(reading.worst) if toxic and "targeted" in heads else None
        targets, spans = self._passages(reading, bool(targeted)) if toxic else ((), ())
        categories = dict(zip(CATEGORIES, highest[outputs.CATEGORY], strict=True))
        return Analysis(
            score=score,
            toxic=toxic,
            categories={name: categories[name] for name in self._manifest.categories},
            targeted=targeted,
            target_type=self._target_type(reading.worst) if targeted and "target_type" in heads else None,
            targets=targets if "targets" in heads else (),
            spans=spans if "spans" in heads else (),
            intensity=highest[outputs.INTENSITY] if "intensity" in heads else None,
            language=self._language(reading),
            model=self.name,
        )

    def _calibrated(self, logits: NDArray[np.floating]) -> NDArray[np.float64]:
        calibration = self._manifest.calibration
        return sigmoid(logits.astype(np.float64) * calibration.scale + calibration.shift)

    def _highest(self, reading: Reading) -> list[float]:
        if not reading.windows:
            return [0.0] * outputs.TEXT_OUTPUTS
        counted = [reading.worst, *(window for window in reading.windows if not window.is_sentence)]
        return sigmoid(np.maximum.reduce([window.text_logits for window in counted])).tolist()

    def _targeted(self, window: Window) -> bool:
        return bool(sigmoid(window.text_logits)[outputs.TARGETED] >= self._manifest.thresholds.targeted)

    def _target_type(self, window: Window) -> TargetType:
        logits = window.text_logits[outputs.TARGET_TYPE] + self._manifest.calibration.target_type_biases
        return TARGET_TYPES[logits.argmax()]

    def _passages(self, reading: Reading, targeted: bool) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
        """The targets and the toxic words of a toxic text."""
        logits = np.full((len(reading.tokens.ids), outputs.TOKEN_OUTPUTS), -np.inf)
        for window in reading.windows:
            if self.is_toxic(window.text_logits)[outputs.TOXIC]:
                logits[window.place] = np.maximum(logits[window.place], window.token_logits)
        scores, offsets = sigmoid(logits), self._tokenizer.offsets(reading.tokens)
        cleaned, thresholds = reading.tokens.cleaned, self._manifest.thresholds

        words = word_scores(cleaned.text, offsets, scores[:, outputs.TOXIC_TOKEN])
        # Something made the text toxic, so its likeliest word is shown even if it is below the threshold.
        likeliest = max((score for _, _, score in words), default=0.0)
        spans = passages(reading.text, cleaned, words, min(thresholds.spans, likeliest))
        if not targeted:
            return (), spans
        words = word_scores(cleaned.text, offsets, scores[:, outputs.TARGET_TOKEN])
        return passages(reading.text, cleaned, words, thresholds.targets), spans

    def _language(self, reading: Reading) -> str | None:
        if not reading.windows or not _OWN_LETTER.search(reading.tokens.cleaned.text):
            return None
        whole = [window.language_logits for window in reading.windows if not window.is_sentence]
        logits = np.add.reduce(whole) / len(whole)
        if not len(logits):
            return None
        best = logits.argmax()
        confidence = 1 / np.exp(logits - logits[best]).sum()
        return self._manifest.languages[best] if confidence >= _LANGUAGE_CONFIDENCE else None
