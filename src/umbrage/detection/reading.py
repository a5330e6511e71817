"""Texts to logits: windows, batches and threads.

Only windows of exactly the same length share a batch. Nothing is padded, so no work is wasted and no text
can affect another.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from umbrage.detection.batching import Workers, equally_long
from umbrage.detection.bundle import Bundle
from umbrage.detection.embeddings import EmbeddingTable
from umbrage.detection.engine import Distances, Engine, Floats, NeedsDetail, run_stages
from umbrage.detection.languages import LanguageGuesser
from umbrage.detection.outputs import TOXIC
from umbrage.detection.syntax.trees import Parser, token_distances
from umbrage.detection.tokenizer import Tokenizer, Tokens, windows

# How far to read ahead: enough for most lengths to fill a batch.
_CHUNK_TEXTS = 2048
_CHUNK_CHARACTERS = 500_000


@dataclass(slots=True)
class Window:
    place: slice  # among the text's tokens
    ids: list[int]
    is_sentence: bool
    distances: Callable[[], Distances] | None = None  # made batch by batch, since they are squares
    text_logits: Floats = None  # type: ignore[assignment]  # filled in by the batch
    token_logits: Floats = None  # type: ignore[assignment]
    language_logits: Floats = None  # type: ignore[assignment]


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    tokens: Tokens
    windows: list[Window]

    @property
    def worst(self) -> Window:
        return max(self.windows, key=lambda window: window.text_logits[TOXIC])


class Reader:
    def __init__(self, bundle: Bundle, engine: Engine, *, threads: int | None = None) -> None:
        self.tokenizer = Tokenizer(bundle.folder, bundle.manifest.cleaning)
        self._manifest = bundle.manifest
        self._table = EmbeddingTable(bundle.folder)
        self._languages = LanguageGuesser(bundle.folder)
        self._engine = engine
        self._workers = Workers(threads)
        self._parser = None
        if parser := bundle.manifest.parser:
            from umbrage.detection.syntax.network_parser import open_parser  # few models need one

            self._parser = open_parser(bundle.folder / parser, type(engine), self._workers)

    def read(self, texts: Iterable[str], needs_detail: NeedsDetail | None = None) -> Iterator[Reading]:
        """Without `needs_detail`, only each window's toxicity logit is meant for use."""
        run = partial(self._run, needs_detail=needs_detail)
        for chunk in _chunks(texts):
            readings = [self._split(text) for text in chunk]
            if self._parser:
                self._add_trees(readings, self._parser)
            every_window = (window for reading in readings for window in reading.windows)
            self._workers.run(run, equally_long(every_window, self._engine.batch_tokens))
            yield from readings

    def _split(self, text: str) -> Reading:
        tokens = self.tokenizer.tokenize(text)
        ids, manifest = tokens.ids, self._manifest
        places = [(place, False) for place in windows(len(ids), manifest.window, manifest.window_overlap)]
        if len(ids) >= manifest.sentences.from_tokens:
            places += [(place, True) for place in self.tokenizer.sentences(ids)]
        return Reading(
            text, tokens, [Window(at, self.tokenizer.framed(ids[at]), kind) for at, kind in places]
        )

    def _add_trees(self, readings: list[Reading], parser: Parser) -> None:
        trees = parser.parse([reading.tokens.cleaned.text for reading in readings])
        for reading, tree in zip(readings, trees, strict=True):
            offsets = self.tokenizer.offsets(reading.tokens)
            for window in reading.windows:
                window.distances = partial(token_distances, tree, offsets[window.place])

    def _run(self, batch: list[Window], needs_detail: NeedsDetail | None) -> None:
        vectors = self._table.lookup(np.array([window.ids for window in batch]))
        distances = np.array([each.distances() for each in batch if each.distances]) if self._parser else None
        text, tokens = run_stages(self._engine, self._manifest.exits, vectors, needs_detail, distances)
        for row, window in enumerate(batch):
            window.text_logits = text[row]
            if window.is_sentence and text[row, TOXIC] <= self._manifest.sentences.counts_above:
                window.text_logits[TOXIC] = -np.inf
            if needs_detail:
                window.token_logits = tokens[row, 1:-1]
                window.language_logits = self._languages.logits(vectors[row, 1:-1])


def _chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    chunk: list[str] = []
    characters = 0
    try:
        for text in texts:
            chunk.append(text)
            characters += len(text)
            if len(chunk) == _CHUNK_TEXTS or characters >= _CHUNK_CHARACTERS:
                yield chunk
                chunk, characters = [], 0
    except Exception:
        yield chunk  # the texts before a bad one still get their results
        raise
    yield chunk
