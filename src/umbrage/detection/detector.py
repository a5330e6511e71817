"""The library's front door."""

import ctypes
import hashlib
import json
import math
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.analysis import Analysis, Span
from umbrage.detection.bundle import SHIPPED_BUNDLE, Bundle, Head
from umbrage.detection.decoding import Decoder
from umbrage.detection.engine import Engine, OnnxEngine
from umbrage.detection.inputs import MAX_CHARACTERS, check_phrases, check_text, check_texts
from umbrage.detection.masking import Masker
from umbrage.detection.reading import Reader
from umbrage.detection.tokenizer import Tokenizer
from umbrage.errors import UmbrageError

_LOADING = threading.Lock()


class Detector:
    """Judges texts in any language. One detector can be shared between threads.

    Args:
        model: the folder of a bundle. The default is the one inside the package.
        threshold: the score from which a text counts as toxic. The default is the model's own.
        threads: how many cores to use. The default is all that this process may use.
        device: "cuda" runs the same bundle on a GPU in half precision, and needs the `train` extra.
        fast: for corpora: several times as fast, and less accurate. It has its own default threshold.
        allow: words and phrases that cannot themselves make a text toxic.
        block: words and phrases that always do.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        threshold: float | None = None,
        threads: int | None = None,
        device: Literal["cpu", "cuda"] = "cpu",
        fast: bool = False,
        allow: Iterable[str] = (),
        block: Iterable[str] = (),
    ) -> None:
        if threshold is not None:
            _check_threshold(threshold)
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}.")
        bundle = Bundle.open(SHIPPED_BUNDLE if model is None else Path(model))
        if bundle.manifest.is_parser:
            raise UmbrageError(f"{model} holds a dependency parser, which does not judge texts.")
        if fast:
            bundle = bundle.as_fast()
        self._bundle, self._manifest = bundle, bundle.manifest
        allow, block = check_phrases(allow, "allow"), check_phrases(block, "block")
        # All the arguments, as a pickle keeps them.
        self._settings: dict[str, Any] = {
            "model": None if model is None else str(Path(model).resolve()),
            "threshold": float(bundle.manifest.thresholds.toxic if threshold is None else threshold),
            "threads": threads,
            "device": device,
            "fast": bool(fast),
            "allow": allow,
            "block": block,
        }
        # A GPU is parallel by itself; more threads than its lanes would only queue for the interpreter.
        threads = threads if device == "cpu" else 1
        with ThreadPoolExecutor(1) as pool:  # the tokenizer takes as long to load as the networks
            loading = pool.submit(Tokenizer, bundle.folder, bundle.manifest.cleaning)
            engine, tokenizer = _engine(bundle, device), loading.result()
        self._reader = Reader(bundle, engine, tokenizer=tokenizer, threads=threads, allow=allow, block=block)
        self._decoder = Decoder(bundle.manifest, self._reader, self.threshold)
        _release_freed_memory()

    def __reduce__(self) -> tuple[Callable[..., "Detector"], tuple[Any, ...]]:
        return _unpickled, (self._settings, self.fingerprint)

    @property
    def name(self) -> str:
        """The model's name and version."""
        return self._manifest.title

    @property
    def threshold(self) -> float:
        return self._settings["threshold"]

    @property
    def threads(self) -> int:
        """How many cores it uses."""
        return self._reader.workers.thread_count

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
        chosen = {name: value for name, value in self._settings.items() if name not in ("model", "threads")}
        settings = [self._bundle.checksum, version("umbrage"), chosen]
        return hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:16]

    def with_threshold(self, threshold: float) -> Self:
        """A detector that differs only in its threshold. It shares the model, so it is made at once."""
        _check_threshold(threshold)
        other = object.__new__(type(self))
        vars(other).update(vars(self), _settings={**self._settings, "threshold": float(threshold)})
        vars(other).pop("fingerprint", None)
        other._decoder = Decoder(self._manifest, self._reader, other.threshold)
        return other

    def analyze(self, text: str) -> Analysis:
        (analysis,) = self.analyze_many([check_text(text)])
        return analysis

    def analyze_many(self, texts: Iterable[str], *, limit: int = MAX_CHARACTERS) -> Iterator[Analysis]:
        """Results in the order of the texts. It reads about 2,000 texts ahead, or 6,000 on a GPU.

        `limit` is the most characters that a text may have.
        """
        readings = self._reader.read(
            check_texts(texts, limit), details=True, sentences_from=self._decoder.sentences_from
        )
        return map(self._decoder.analysis, readings)

    def score(self, texts: Iterable[str], *, limit: int = MAX_CHARACTERS) -> NDArray[np.float64]:
        """Only `Analysis.score` of each text: the fastest path."""
        return np.fromiter(map(self._decoder.score, self._reader.read(check_texts(texts, limit))), np.float64)

    def sentences(self, text: str, *, limit: int = MAX_CHARACTERS) -> tuple[Span, ...]:
        """Each sentence of the text, with the score that it gets by itself."""
        (reading,) = self._reader.read([check_text(text, limit)], sentences_from=-math.inf)
        return self._decoder.sentences(reading)

    def count_tokens(self, text: str) -> int:
        """How many tokens the model reads for the text: a better measure of its cost than its length."""
        return len(self._reader.tokenizer.tokenize(check_text(text)).ids)

    def mask(self, text: str) -> str:
        """The text with a star for each character of its toxic words, or more until what is left passes."""
        (masked,) = self.mask_many([check_text(text)])
        return masked

    def mask_many(
        self, texts: Iterable[str], analyses: Iterable[Analysis] | None = None, *, limit: int = MAX_CHARACTERS
    ) -> list[str]:
        """`mask` for each text. Given this detector's `analyses`, it reads only the toxic ones again."""
        texts = list(check_texts(texts, limit))
        analyses = list(self.analyze_many(texts, limit=limit) if analyses is None else analyses)
        if len(analyses) != len(texts):
            raise ValueError(f"There are {len(texts):,} texts, but {len(analyses):,} analyses.")
        return Masker(self._reader, self._decoder, self.threshold).mask(texts, analyses)


def _check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be from 0 to 1, not {threshold}.")


def _release_freed_memory() -> None:
    """Loading frees some 35 MB between the weights, which glibc keeps unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _unpickled(settings: dict[str, Any], fingerprint: str) -> Detector:
    with _LOADING:
        return _loaded_once(tuple(settings.items()), fingerprint)


@lru_cache(maxsize=4)
def _loaded_once(settings: tuple[tuple[str, Any], ...], fingerprint: str) -> Detector:
    """A worker unpickles its detector again for every task."""
    detector = Detector(**dict(settings))
    if detector.fingerprint != fingerprint:
        raise UmbrageError(
            "This detector was pickled with another model or another version of Umbrage, so its results "
            "would differ here. Install the same ones on both sides, or make a new Detector."
        )
    return detector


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
