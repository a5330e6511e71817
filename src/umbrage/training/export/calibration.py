"""Choosing a bundle's score scale and thresholds on dev rows, with the int8 network that will ship."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, product
from statistics import fmean
from typing import TypeVar

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from umbrage.corpus.example import Example
from umbrage.detection import outputs
from umbrage.detection.analysis import TARGET_TYPES
from umbrage.detection.bundle import Bundle, CategoryScale, Manifest
from umbrage.detection.decoding import Decoder
from umbrage.detection.engine import OnnxEngine
from umbrage.detection.outputs import sigmoid
from umbrage.detection.reading import Reader, Reading
from umbrage.stats.logistic import logistic_fit
from umbrage.stats.metrics import character_f1, f1, macro_f1, overlap_f1, share
from umbrage.training.recipe import Calibrating

Setting = TypeVar("Setting")

_THRESHOLDS = [step / 20 for step in range(2, 19)]
_F1_TOLERANCE = 0.002  # F1 is flat near its peak, and there the lower threshold misses less abuse
_KIND_F1_TOLERANCE = 0.01  # wider, so that few toxic texts are left without a kind
_FEWEST_POSITIVES = 10
_SHORT_TEXT, _LANGUAGE_PRECISION, _LANGUAGE_CONFIDENCES = 30, 0.95, (0.6, 0.7, 0.8, 0.85, 0.9)
_TYPE_BIASES = [(0.0, group / 2, other / 2) for group, other in product(range(-2, 4), range(-2, 6))]


def calibrated(bundle: Bundle, dev: Sequence[Example], settings: Calibrating) -> Manifest:
    """The bundle's manifest with every setting that the dev rows can decide. The rest stay as they are."""
    manifest = _fitted(bundle, dev, settings)
    if not manifest.fast:
        return manifest
    fitted = _fitted(bundle.as_fast(), dev, settings)
    thresholds = replace(fitted.thresholds, language=manifest.thresholds.language)  # one guesser serves both
    return replace(
        manifest, fast=replace(manifest.fast, thresholds=thresholds, calibration=fitted.calibration)
    )


def _fitted(bundle: Bundle, dev: Sequence[Example], settings: Calibrating) -> Manifest:
    calibrator = _Calibrator(bundle, dev, settings)
    calibrator.fit_score()
    calibrator.fit_verdict()
    calibrator.fit_categories()
    calibrator.fit_hierarchy()
    calibrator.fit_passages("spans", settings.span_sets, character_f1)
    calibrator.fit_passages("targets", settings.target_sets, overlap_f1)
    if settings.language_sets:
        calibrator.fit_language()
    return calibrator.manifest


class _Calibrator:
    def __init__(self, bundle: Bundle, dev: Sequence[Example], settings: Calibrating) -> None:
        self.manifest, self._settings = bundle.manifest, settings
        self._reader = Reader(bundle, OnnxEngine(bundle))
        self._sets: dict[str, list[Example]] = defaultdict(list)
        for example in dev:
            if example.text.strip():
                self._sets[example.source].append(example)
        self._readings = cache(self._read_set)

    def fit_score(self) -> None:
        rows = [row for rows in self._labelled(self._settings.score_sets, "toxic") for row in rows]
        labels = np.array([example.toxic for example, _ in rows])
        if len(set(labels)) == 2:
            logits = self._logits(reading for _, reading in rows)
            scale, shift = logistic_fit(logits[:, [outputs.TOXIC]], labels).tolist()
            # A scale that is not positive would turn the ranking round; only an untrained network fits one.
            self._update("calibration", scale=max(scale, 0.01), shift=shift)

    def fit_verdict(self) -> None:
        def scored(rows: list[tuple[Example, Reading]]) -> tuple[list[bool | None], NDArray[np.float64]]:
            return [example.toxic for example, _ in rows], np.array([decoder.score(each) for _, each in rows])

        decoder, settings = self._decoder(), self._settings
        sets = [scored(rows) for rows in self._labelled(settings.threshold_sets, "toxic")]
        lowest = 0.0
        if settings.harmless_sets:
            harmless = np.concatenate(
                [scored(rows)[1] for rows in self._labelled(settings.harmless_sets, "toxic")]
            )
            lowest = float(np.quantile(harmless, 1 - settings.false_alarm_limit))
        choices = [max(threshold, round(lowest, 2)) for threshold in _THRESHOLDS]
        self._choose(
            "thresholds",
            "toxic",
            choices,
            lambda at: [macro_f1(gold, list(s >= at)) for gold, s in sets],
            tolerance=_F1_TOLERANCE,
        )

    def fit_categories(self) -> None:
        for name in self.manifest.categories:
            sets = [
                (
                    np.array([each.categories[name] >= 0.5 for each, _ in rows]),
                    self._logits(r for _, r in rows),
                )
                for rows in self._rows(
                    self._settings.category_sets, lambda each, name=name: name in each.categories
                )
            ]
            if any(_can_tell(gold) for gold, _ in sets):
                self._fit_category(
                    name, [(gold, logits[:, [outputs.column(name), outputs.TOXIC]]) for gold, logits in sets]
                )

    def _fit_category(self, name: str, sets: list[tuple[NDArray[np.bool_], NDArray[np.float32]]]) -> None:
        labels, features = (np.concatenate(parts) for parts in zip(*sets, strict=True))
        weights = logistic_fit(features, labels)
        if weights[1] < 0:  # or a kind would grow less likely as its text grew more toxic
            weights = np.insert(logistic_fit(features[:, :1], labels), 1, 0)
        scored = [(gold, sigmoid(each @ weights[:2] + weights[2])) for gold, each in sets if _can_tell(gold)]
        threshold = _best(
            _THRESHOLDS, lambda at: [f1(gold, s >= at) for gold, s in scored], _KIND_F1_TOLERANCE
        )
        scale = CategoryScale(*weights.tolist())
        self._update("calibration", categories=self.manifest.calibration.categories | {name: scale})
        self._update("thresholds", categories=self.manifest.thresholds.categories | {name: threshold})

    def fit_language(self) -> None:
        """The lowest confidence at which guesses on short texts are nearly always right."""
        rows = self._rows(
            self._settings.language_sets,
            lambda each: len(each.text) <= _SHORT_TEXT and each.language in self.manifest.languages,
        )
        for least in _LANGUAGE_CONFIDENCES:
            self._update("thresholds", language=least)
            decoder = self._decoder()
            guesses = [(each.language, decoder.language(reading)) for each, reading in chain(*rows)]
            if (share([gold == guess for gold, guess in guesses if guess]) or 1) >= _LANGUAGE_PRECISION:
                return

    def fit_hierarchy(self) -> None:
        def gathered(label: str) -> list[tuple[list[str], NDArray[np.float32]]]:
            sets = self._labelled(self._settings.hierarchy_sets, label)
            return [
                ([getattr(each, label) for each, _ in rows], self._logits(r for _, r in rows))
                for rows in sets
            ]

        targeted, typed = gathered("targeted"), gathered("target_type")
        self._choose(
            "thresholds",
            "targeted",
            _THRESHOLDS,
            lambda at: [
                macro_f1(gold, list(sigmoid(logits[:, outputs.TARGETED]) >= at)) for gold, logits in targeted
            ],
        )
        self._choose(
            "calibration",
            "target_type_biases",
            _TYPE_BIASES,
            lambda biases: [
                macro_f1(gold, [TARGET_TYPES[i] for i in (logits[:, outputs.TARGET_TYPE] + biases).argmax(1)])
                for gold, logits in typed
            ],
        )

    def fit_passages(self, field: str, names: list[str], measure: Callable[..., float | None]) -> None:
        def quality(threshold: float) -> list[float | None]:
            thresholds = replace(self.manifest.thresholds, **{field: threshold})
            decoder = self._decoder(replace(self.manifest, thresholds=thresholds))
            return [
                measure(
                    (
                        getattr(example, field),
                        [(s.start, s.end) for s in getattr(decoder.analysis(reading), field)],
                    )
                    for example, reading in rows
                )
                for rows in sets
            ]

        sets = self._labelled(names, field)
        self._choose("thresholds", field, _THRESHOLDS, quality)

    def _read_set(self, name: str) -> list[Reading]:
        texts = [example.text for example in self._sets[name]]
        passage_sets = (self._settings.span_sets, self._settings.target_sets)
        # Sentences double the time, and only passages need them.
        by_sentence = any(not names or name in names for names in passage_sets)
        return list(self._reader.read(texts, details=True, sentences_from=-np.inf if by_sentence else np.inf))

    def _labelled(self, names: list[str], label: str) -> list[list[tuple[Example, Reading]]]:
        return self._rows(names, lambda example: getattr(example, label) is not None)

    def _rows(self, names: list[str], wanted: Callable[..., bool]) -> list[list[tuple[Example, Reading]]]:
        """For each set that has wanted rows, those rows."""
        return [
            [row for row in zip(rows, self._readings(name), strict=True) if wanted(row[0])]
            for name, rows in self._sets.items()
            if (not names or name in names) and any(map(wanted, rows))
        ]

    def _logits(self, readings: Iterable[Reading]) -> NDArray[np.float32]:
        blank = np.full(outputs.TEXT_OUTPUTS, outputs.NEVER, np.float32)  # cleaning can leave nothing
        return np.array(
            [each.text_logits if each else blank for each in map(self._decoder().worst, readings)]
        )

    def _decoder(self, manifest: Manifest | None = None) -> Decoder:
        manifest = manifest or self.manifest
        return Decoder(manifest, self._reader, manifest.thresholds.toxic)

    def _choose(
        self,
        section: str,
        key: str,
        choices: Sequence[Setting],
        by_set: Callable[[Setting], list[float | None]],
        *,
        tolerance: float = 0,
    ) -> None:
        if (best := _best(choices, by_set, tolerance)) is not None:
            self._update(section, **{key: best})

    def _update(self, section: str, **values: object) -> None:
        self.manifest = replace(
            self.manifest, **{section: replace(getattr(self.manifest, section), **values)}
        )


def _best(
    choices: Sequence[Setting], by_set: Callable[[Setting], list[float | None]], tolerance: float
) -> Setting | None:
    """The first choice whose mean over the sets is as good as the best, if any set can tell."""
    results = [[value for value in by_set(choice) if value is not None] for choice in choices]
    if not all(results):
        return None
    means = np.array([fmean(values) for values in results])
    return choices[int(np.argmax(means >= means.max() - tolerance))]


def _can_tell(labels: NDArray[np.bool_]) -> bool:
    return min(labels.sum(), (~labels).sum()) >= _FEWEST_POSITIVES


def spread(rows: Sequence[Example], most: int) -> list[Example]:
    """At most so many rows, evenly spread, since some sets are in order of label or language."""
    count = min(most, len(rows))
    return [rows[index * len(rows) // count] for index in range(count)]
