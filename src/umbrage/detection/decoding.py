"""Logits to an `Analysis`, with the hierarchy applied: toxic, then targeted, then at whom.

The caller's threshold decides only which texts and sentences are toxic. Which windows speak for the other
fields goes by the bundle's own threshold, so those fields are the same at any threshold.
"""

import math
from collections.abc import Iterable

import numpy as np
import regex
from numpy.typing import NDArray

from umbrage.detection import outputs
from umbrage.detection.analysis import CATEGORIES, DECIMALS, TARGET_TYPES, Analysis, Span, TargetType
from umbrage.detection.bundle import CategoryScale, Manifest
from umbrage.detection.cleaning import HANDLE, LINK
from umbrage.detection.cleaning.ranges import overlaps
from umbrage.detection.outputs import sigmoid
from umbrage.detection.passages import passages, with_blocked, word_scores
from umbrage.detection.reading import Reader, Reading, Window, sentence_windows

_OWN_LETTER = regex.compile(rf"(?:{HANDLE}|{LINK})(*SKIP)(*FAIL)|\p{{L}}")
_HATE = CATEGORIES.index("identity_attack")
_LIKELIEST_GROUP, _FURTHER_GROUP = 0.2, 0.5  # the scores that they need; hate nearly always has one group
_CLEAR_SENTENCE = 0.7  # a score


class Decoder:
    def __init__(self, manifest: Manifest, reader: Reader, threshold: float) -> None:
        self._manifest = manifest
        self._reader = reader
        self._threshold = threshold
        scales = [manifest.calibration.categories.get(name, CategoryScale()) for name in CATEGORIES]
        self._scales, self._toxicity_weights, self._shifts = np.array(
            [(each.scale, each.toxicity, each.shift) for each in scales]
        ).T

    @property
    def sentences_from(self) -> float:
        """The toxicity logit from which `analysis` needs a text's sentences."""
        lowest = min(self._threshold, self._manifest.thresholds.toxic) - 10**-DECIMALS
        calibration = self._manifest.calibration
        return (
            (math.log(lowest / (1 - lowest)) - calibration.shift) / calibration.scale
            if lowest > 0
            else -math.inf
        )

    def worst(self, reading: Reading) -> Window | None:
        """The window that gives a text its score. None if the text has nothing to read."""
        clear = self._clear_sentences(reading, outputs.TOXIC)
        return max([*reading.windows, *clear], key=lambda window: window.toxicity, default=None)

    def score(self, reading: Reading) -> float:
        if reading.blocked:
            return 1.0
        return self._score(worst) if (worst := self.worst(reading)) else 0.0

    def sentences(self, reading: Reading) -> tuple[Span, ...]:
        spans, cleaned = [], reading.tokens.cleaned
        for sentence in reading.sentences:
            start, end = cleaned.original_range(sentence.start, sentence.end)
            score = 1.0 if overlaps(reading.blocked, start, end) else max(map(self._score, sentence.windows))
            spans.append(Span(start, end, reading.text[start:end], score))
        return tuple(spans)

    def analysis(self, reading: Reading) -> Analysis:
        manifest, heads = self._manifest, self._manifest.heads
        if not (worst := self.worst(reading)):
            return self._blank()
        score = 1.0 if reading.blocked else self._score(worst)
        toxic, offending = score >= self._threshold, self._offending(reading, worst)
        counted = [*reading.windows, *offending, *self._clear_sentences(reading, outputs.SELF_HARM)]
        logits = np.array([window.text_logits for window in counted])
        by_window = self._category_scores(logits)
        highest = dict(zip(CATEGORIES, by_window.max(0).tolist(), strict=True))
        categories = {name: round(highest[name], DECIMALS) for name in manifest.categories}
        kinds = tuple(name for name, value in categories.items() if value >= manifest.thresholds.of(name))
        aimed = self._aimed(offending) if toxic and "targeted" in heads else None
        targets, spans = self._passages(reading, offending, aimed or []) if toxic else ((), ())
        spans = spans if "spans" in heads and self._score(worst) >= self._threshold else ()
        hateful = toxic and "identity_attack" in kinds and manifest.groups
        intensity = round(float(sigmoid(logits[:, outputs.INTENSITY].max())), DECIMALS)
        return Analysis(
            score=score,
            toxic=toxic,
            categories=categories,
            kinds=kinds,
            groups=self._groups(reading, counted, by_window[:, _HATE]) if hateful else (),
            targeted=None if aimed is None else bool(aimed),
            target_type=self._target_type(aimed) if aimed and "target_type" in heads else None,
            targets=targets if "targets" in heads else (),
            spans=with_blocked(reading.text, spans, reading.blocked) if reading.blocked else spans,
            extent=self._extent(reading) if toxic else 0.0,
            intensity=intensity if "intensity" in heads else None,
            language=self.language(reading),
            model=manifest.title,
        )

    def _blank(self) -> Analysis:
        manifest = self._manifest
        return Analysis(
            score=0.0,
            toxic=False,
            categories=dict.fromkeys(manifest.categories, 0.0),
            targeted=None,
            target_type=None,
            targets=(),
            spans=(),
            extent=0.0,
            intensity=0.0 if "intensity" in manifest.heads else None,
            language=None,
            model=manifest.title,
        )

    def _score(self, window: Window) -> float:
        calibration = self._manifest.calibration
        logit = window.toxicity * calibration.scale + calibration.shift
        return round((1 + math.tanh(logit / 2)) / 2, DECIMALS)  # the sigmoid, with no overflow

    def _category_scores(self, logits: NDArray[np.float32]) -> NDArray[np.float64]:
        toxicity = logits[:, outputs.TOXIC, None] * self._toxicity_weights
        return sigmoid(logits[:, outputs.CATEGORY] * self._scales + toxicity + self._shifts)

    def _clear_sentences(self, reading: Reading, column: int) -> list[Window]:
        """The sentences of a long text that are clear enough to count even if the whole looks harmless."""
        rule = self._manifest.sentences
        if not rule.counts_in(len(reading.tokens.ids)):
            return []
        return [each for each in sentence_windows(reading) if each.text_logits[column] > rule.counts_above]

    def _offending(self, reading: Reading, worst: Window) -> list[Window]:
        """Every window and sentence that is toxic by itself, or else the nearest to it."""
        own = self._manifest.thresholds.toxic
        if self._score(worst) < own:
            return [worst]
        return [each for each in (*reading.windows, *sentence_windows(reading)) if self._score(each) >= own]

    def _aimed(self, offending: list[Window]) -> list[Window]:
        least = self._manifest.thresholds.targeted
        return [each for each in offending if sigmoid(each.text_logits[outputs.TARGETED]) >= least]

    def _target_type(self, aimed: list[Window]) -> TargetType:
        logits = max(aimed, key=lambda window: window.toxicity).text_logits[outputs.TARGET_TYPE]
        return TARGET_TYPES[(logits + self._manifest.calibration.target_type_biases).argmax()]

    def _groups(self, reading: Reading, windows: list[Window], hate: NDArray[np.float64]) -> tuple[str, ...]:
        """The guesser has learnt only from hate, so only hateful windows have a say."""
        least = min(self._manifest.thresholds.of("identity_attack"), hate.max())
        hateful = [windows[index] for index in np.flatnonzero(hate >= least)]
        scores = sigmoid(np.max([self._reader.group_logits(reading, each) for each in hateful], axis=0))
        least = max(_LIKELIEST_GROUP, min(scores.max(), _FURTHER_GROUP))
        return tuple(
            name for name, score in zip(self._manifest.groups, scores, strict=True) if score >= least
        )

    def _extent(self, reading: Reading) -> float:
        """Where no sentence is toxic by itself, they are so together, and the worst stands for that."""
        sentences = self.sentences(reading)
        least = min(self._threshold, max(sentence.score for sentence in sentences))
        inside = sum(len(sentence.text) for sentence in sentences if sentence.score >= least)
        return max(round(inside / sum(len(sentence.text) for sentence in sentences), DECIMALS), 10**-DECIMALS)

    def _passages(
        self, reading: Reading, offending: list[Window], aimed: list[Window]
    ) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
        """The targets and the toxic words of a toxic text."""
        offsets = self._reader.tokenizer.offsets(reading.tokens)
        cleaned, thresholds = reading.tokens.cleaned, self._manifest.thresholds

        def scored_words(windows: list[Window], column: int, least: float) -> list[tuple[int, int, float]]:
            return word_scores(cleaned.text, offsets, self._token_scores(reading, windows, column, least))

        words = scored_words(offending, outputs.TOXIC_TOKEN, thresholds.spans)
        # Something made the text toxic, so its likeliest word is shown even if it is below the threshold.
        likeliest = max((score for _, _, score in words), default=0.0)
        spans = passages(reading.text, cleaned, words, min(thresholds.spans, likeliest))
        words = scored_words(aimed, outputs.TARGET_TOKEN, thresholds.targets) if aimed else []
        return passages(reading.text, cleaned, words, thresholds.targets), spans

    def _token_scores(
        self, reading: Reading, windows: list[Window], column: int, threshold: float
    ) -> NDArray[np.float64]:
        """Out of context, mild words look worse than they are, so a sentence only fills in for the whole.

        It does so where the whole is not among the windows, or marks nothing in a clearly toxic sentence.
        """

        def highest(windows: Iterable[Window]) -> NDArray[np.float64]:
            logits = np.full(len(reading.tokens.ids), -np.inf)
            for window in windows:
                assert window.token_logits is not None, "an analysis needs the details"
                logits[window.place] = np.maximum(logits[window.place], window.token_logits[:, column])
            return sigmoid(logits)

        def fills_in(window: Window) -> bool:
            scores = in_context[window.place]
            return not scores.all() or (scores.max() < threshold and self._score(window) >= _CLEAR_SENTENCE)

        wholes = set(map(id, reading.windows))
        in_context = highest(each for each in windows if id(each) in wholes)
        return np.maximum(in_context, highest(filter(fills_in, windows)))

    def language(self, reading: Reading) -> str | None:
        if not (reading.windows and self._manifest.languages) or not _OWN_LETTER.search(
            reading.tokens.cleaned.text
        ):
            return None
        by_window = [each.language_logits for each in reading.windows if each.language_logits is not None]
        logits = np.add.reduce(by_window) / len(by_window)
        best = logits.argmax()
        confidence = 1 / np.exp(logits - logits[best]).sum()
        return self._manifest.languages[best] if confidence >= self._manifest.thresholds.language else None
