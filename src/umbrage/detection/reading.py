"""Texts to logits: windows, batches and threads.

Only windows of exactly the same length share a batch. Nothing is padded, so no work is wasted and no text
can affect another.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from umbrage.detection.batching import Workers
from umbrage.detection.bundle import Bundle
from umbrage.detection.cleaning.ranges import Range
from umbrage.detection.cleaning.word_lists import WordLists
from umbrage.detection.embeddings import EmbeddingTable
from umbrage.detection.engine import Distances, Engine, Floats, run_stages
from umbrage.detection.groups import GroupGuesser
from umbrage.detection.languages import LanguageGuesser
from umbrage.detection.outputs import TOXIC
from umbrage.detection.tokenizer import Tokenizer, Tokens, windows

# How far to read ahead: enough for most lengths to fill a batch.
_CHUNK_TEXTS = 2048
_CHUNK_CHARACTERS = 500_000
# A longer sentence is read in parts, since a text with no full stops can drown an insult too.
_SENTENCE_TOKENS, _SENTENCE_OVERLAP = 48, 8

# The tree distances among the tokens at a place. They are squares, so they are made batch by batch.
TreeDistances = Callable[[slice], Distances]


class Window(NamedTuple):
    """What the network made of some tokens. The last two are None unless details were asked for."""

    place: slice  # among the text's tokens
    text_logits: Floats
    token_logits: Floats | None
    language_logits: Floats | None

    @property
    def toxicity(self) -> float:
        return float(self.text_logits[TOXIC])


class Sentence(NamedTuple):
    start: int  # in the cleaned text
    end: int
    windows: list[Window]


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    tokens: Tokens
    windows: list[Window]  # they cover the text
    sentences: list[Sentence]  # empty unless the text was read by the sentence too
    blocked: tuple[Range, ...] = ()  # where `text` has phrases of the block list


class _Text(NamedTuple):
    tokens: Tokens
    distances: TreeDistances | None
    blocked: tuple[Range, ...]


class _Unread(NamedTuple):
    ids: list[int]
    place: slice
    distances: TreeDistances | None


class Reader:
    def __init__(
        self,
        bundle: Bundle,
        engine: Engine,
        *,
        threads: int | None = None,
        allow: Sequence[str] = (),
        block: Sequence[str] = (),
    ) -> None:
        self.tokenizer = Tokenizer(bundle.folder, bundle.manifest.cleaning)
        self._word_lists = WordLists(allow, block, self.tokenizer.vocabulary)
        self._manifest = bundle.manifest
        self._table = EmbeddingTable(bundle.folder)
        self._languages = LanguageGuesser(bundle.folder)
        self._groups = GroupGuesser(bundle.folder) if bundle.manifest.groups else None
        self._engine = engine
        self.workers = Workers(threads)
        self._tree_distances = None
        if bundle.manifest.parser:
            from umbrage.detection.syntax import tree_distances_for  # few models need it

            self._tree_distances = tree_distances_for(bundle, self.tokenizer, type(engine), self.workers)

    def read(
        self, texts: Iterable[str], *, details: bool = False, sentences_from: float = math.inf
    ) -> Iterator[Reading]:
        """Without `details`, only each window's toxicity is meant for use.

        A text is read by the sentence too if it is long, or if its toxicity logit reaches `sentences_from`.
        """
        size, overlap = self._manifest.window, self._manifest.window_overlap
        for chunk in _chunks(texts):
            prepared = self._prepared(chunk)
            places = [(text, windows(len(text.tokens.ids), size, overlap)) for text in prepared]
            wholes = self._read_places(places, details)
            sentences = self._read_sentences(prepared, wholes, details, sentences_from)
            tokens, blocked = [text.tokens for text in prepared], [text.blocked for text in prepared]
            yield from map(Reading, chunk, tokens, wholes, sentences, blocked)

    def group_logits(self, reading: Reading, window: Window) -> Floats:
        """Apart from `read`, since only hateful windows need them."""
        assert self._groups, "the bundle has no groups"
        ids = self.tokenizer.framed(reading.tokens.ids[window.place])
        return self._groups.logits(self._table.lookup(np.array(ids)))

    def _prepared(self, chunk: list[str]) -> list[_Text]:
        screened = list(map(self._word_lists.screen, chunk))
        tokens = [self.tokenizer.tokenize(each.text) for each in screened]
        distances = self._tree_distances(tokens) if self._tree_distances else [None] * len(tokens)
        return list(map(_Text, tokens, distances, (each.blocked for each in screened)))

    def _read_sentences(
        self, texts: list[_Text], wholes: list[list[Window]], details: bool, sentences_from: float
    ) -> list[list[Sentence]]:
        results: list[list[Sentence]] = [[] for _ in texts]
        owners, places = [], []
        for text, whole, result in zip(texts, wholes, results, strict=True):
            is_long = self._manifest.sentences.counts_in(len(text.tokens.ids))
            is_blocked = text.blocked and sentences_from < math.inf
            if not (is_long or is_blocked or any(window.toxicity >= sentences_from for window in whole)):
                continue
            sentences = self.tokenizer.sentences(text.tokens)
            if len(sentences) == 1 and not is_long:
                result.append(Sentence(sentences[0].start, sentences[0].end, whole))
                continue
            for sentence in sentences:
                owners.append((result, sentence))
                places.append((text, sentence.windows(_SENTENCE_TOKENS, _SENTENCE_OVERLAP)))
        for (result, sentence), read in zip(owners, self._read_places(places, details), strict=True):
            result.append(Sentence(sentence.start, sentence.end, read))
        return results

    def _read_places(self, wanted: Sequence[tuple[_Text, list[slice]]], details: bool) -> list[list[Window]]:
        unread = [
            _Unread(self.tokenizer.framed(text.tokens.ids[place]), place, text.distances)
            for text, places in wanted
            for place in places
        ]
        run = partial(self._read_batch, details=details)
        read = iter(self.workers.map_batches(run, unread, self._engine.batch_tokens))
        return [list(islice(read, len(places))) for _, places in wanted]

    def _read_batch(self, batch: list[_Unread], details: bool) -> list[Window]:
        vectors = self._table.lookup(np.array([each.ids for each in batch]))
        squares = [each.distances(each.place) for each in batch if each.distances]
        distances = np.array(squares) if squares else None
        text, tokens = run_stages(self._engine, self._manifest.exits, vectors, distances, details=details)
        if not details:
            return [Window(each.place, logits, None, None) for each, logits in zip(batch, text, strict=True)]
        languages = self._languages.logits(vectors[:, 1:-1])
        return list(map(Window, (each.place for each in batch), text, tokens[:, 1:-1], languages))


def sentence_windows(reading: Reading) -> Iterator[Window]:
    return chain.from_iterable(sentence.windows for sentence in reading.sentences)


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
