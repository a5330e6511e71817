"""The library's front door."""

import hashlib
import json
import math
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.analysis import Analysis, Span
from umbrage.detection.bundle import SHIPPED_BUNDLE, Bundle, Head
from umbrage.detection.decoding import Decoder
from umbrage.detection.engine import Engine, OnnxEngine
from umbrage.detection.reading import Reader
from umbrage.errors import TextTooLongError, UmbrageError

MAX_CHARACTERS = 100_000


class Detector:
    """Judges texts in any language. One detector can be shared between threads.

    Args:
        model: the folder of a bundle. The default is the one inside the package.
        threshold: the score from which a text counts as toxic. The default is the model's own.
        threads: how many cores to use. The default is all that this process may use.
        device: "cuda" runs the same bundle on a GPU in half precision, and needs the `train` extra.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        threshold: float | None = None,
        threads: int | None = None,
        device: Literal["cpu", "cuda"] = "cpu",
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise ValueError(f"threshold must be from 0 to 1, not {threshold}.")
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}.")
        bundle = Bundle.open(SHIPPED_BUNDLE if model is None else Path(model))
        if bundle.manifest.is_parser:
            raise UmbrageError(f"{model} holds a dependency parser, which does not judge texts.")
        self._bundle, self._manifest, self._device = bundle, bundle.manifest, device
        self._threshold = bundle.manifest.thresholds.toxic if threshold is None else threshold
        # A GPU is parallel by itself; more threads would only queue for the interpreter.
        self._reader = Reader(bundle, _engine(bundle, device), threads=threads if device == "cpu" else 1)
        self._decoder = Decoder(bundle.manifest, self._reader.tokenizer, self._threshold)

    @property
    def name(self) -> str:
        """The model's name and version."""
        return self._manifest.title

    @property
    def threshold(self) -> float:
        return self._threshold

    @property
    def categories(self) -> tuple[str, ...]:
        """The keys of `Analysis.categories`."""
        return tuple(self._manifest.categories)

    @property
    def heads(self) -> tuple[Head, ...]:
        """The fields of `Analysis` that this model fills, of those that a model may lack."""
        return tuple(self._manifest.heads)

    @cached_property
    def fingerprint(self) -> str:
        """Stands for the bundle and every setting that changes a result. Equal ones give equal results."""
        from importlib.metadata import version  # slow to import

        # The package's version counts, since its cleaning and decoding shape a result too.
        settings = [self._bundle.checksum, version("umbrage"), float(self._threshold), self._device]
        return hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:16]

    def analyze(self, text: str) -> Analysis:
        (analysis,) = self.analyze_many([text])
        return analysis

    def analyze_many(self, texts: Iterable[str], *, limit: int = MAX_CHARACTERS) -> Iterator[Analysis]:
        """Results in the order of the texts. It reads about 2,000 texts ahead, and no more.

        `limit` is the most characters that a text may have.
        """
        readings = self._reader.read(
            _checked(texts, limit), details=True, sentences_from=self._decoder.sentences_from
        )
        return map(self._decoder.analysis, readings)

    def score(self, texts: Iterable[str], *, limit: int = MAX_CHARACTERS) -> NDArray[np.float64]:
        """Only `Analysis.score` of each text: the fastest path."""
        return np.fromiter(map(self._decoder.score, self._reader.read(_checked(texts, limit))), np.float64)

    def sentences(self, text: str, *, limit: int = MAX_CHARACTERS) -> tuple[Span, ...]:
        """Each sentence of the text, with the score that it gets by itself."""
        (reading,) = self._reader.read([check_text(text, limit)], sentences_from=-math.inf)
        return self._decoder.sentences(reading)


def check_text(text: str, limit: int = MAX_CHARACTERS) -> str:
    """The text itself, or the error that any of the detector's methods would raise for it."""
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    if len(text) > limit:
        raise TextTooLongError(f"The text has {len(text):,} characters; the limit is {limit:,}.")
    return text


def _checked(texts: Iterable[str], limit: int) -> Iterator[str]:
    if isinstance(texts, str):
        raise TypeError("Expected several texts, not one str. Put it in a list, or call analyze().")
    return (check_text(text, limit) for text in texts)


def _engine(bundle: Bundle, device: str) -> Engine:
    if device == "cpu":
        return OnnxEngine(bundle)
    if device != "cuda":
        raise ValueError(f'device must be "cpu" or "cuda", not {device!r}.')
    try:
        # The one import away from this package: only those who ask for a GPU need torch.
        from umbrage.nn.cuda import CudaEngine

        return CudaEngine(bundle)
    except ModuleNotFoundError as error:
        raise UmbrageError(
            f'device="cuda" needs {error.name}. Install Umbrage with its [train] extra.'
        ) from error
