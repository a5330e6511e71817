"""Texts to logits: windows, batches and threads. No text affects another's result."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from umbrage.detection.batching import Workers
from umbrage.detection.bundle import Bundle
from umbrage.detection.cascade import Cascade, Counts, Rows
from umbrage.detection.cleaning.ranges import Range
from umbrage.detection.cleaning.word_lists import WordLists
from umbrage.detection.engine import Distances, Engine, Floats, States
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
        tokenizer: Tokenizer | None = None,
        threads: int | None = None,
        allow: Sequence[str] = (),
        block: Sequence[str] = (),
    ) -> None:
        self.tokenizer = tokenizer or Tokenizer(bundle.folder, bundle.manifest.cleaning)
        self._word_lists = WordLists(allow, block, self.tokenizer.vocabulary)
        self._manifest = bundle.manifest
        self._languages = LanguageGuesser(bundle.folder)
        self._groups = GroupGuesser(bundle.folder, engine) if bundle.manifest.groups else None
        self._engine, self._cascade = engine, Cascade(engine, bundle.manifest)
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
        lanes, read = (
            self._engine.lanes,
            partial(self._read_chunk, details=details, sentences_from=sentences_from),
        )
        for chunk in _chunks(texts, lanes):
            parts = [chunk[start : start + _CHUNK_TEXTS] for start in range(0, len(chunk), _CHUNK_TEXTS)]
            yield from chain.from_iterable(Workers(lanes).map(read, parts))

    def group_logits(self, reading: Reading, window: Window) -> Floats:
        """Apart from `read`, since only hateful windows need them."""
        assert self._groups, "the bundle has no groups"
        ids = self.tokenizer.framed(reading.tokens.ids[window.place])
        return self._groups.logits(self._engine.embed(np.array([ids])), np.array([len(ids)]))[0]

    def _on_groups(self, vectors: States, lengths: Counts) -> Rows:
        rule, named = self._manifest.second and self._manifest.second.on_groups, np.zeros(len(lengths), bool)
        if rule and self._groups and len(short := np.flatnonzero(lengths - 2 <= rule.most_tokens)):
            named[short] = self._groups.logits(vectors[short], lengths[short]).max(1) > rule.named_above
        return named

    def _read_chunk(self, chunk: list[str], details: bool, sentences_from: float) -> list[Reading]:
        size, overlap = self._manifest.window, self._manifest.window_overlap
        prepared = self._prepared(chunk)
        places = [(text, windows(len(text.tokens.ids), size, overlap)) for text in prepared]
        wholes = self._read_places(places, details)
        sentences = self._read_sentences(prepared, wholes, details, sentences_from)
        tokens, blocked = [text.tokens for text in prepared], [text.blocked for text in prepared]
        return list(map(Reading, chunk, tokens, wholes, sentences, blocked))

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
        engine = self._engine
        read = iter(self.workers.map_batches(run, unread, engine.batch_tokens, engine.shortest_share))
        return [list(islice(read, len(places))) for _, places in wanted]

    def _read_batch(self, batch: list[_Unread], details: bool) -> list[Window]:
        lengths = np.array([len(each.ids) for each in batch])
        longest = int(lengths.max())
        vectors = self._engine.embed(np.array([each.ids + [0] * (longest - len(each.ids)) for each in batch]))
        squares = [
            np.pad(each.distances(each.place), (0, longest - len(each.ids)), constant_values=1)
            for each in batch
            if each.distances
        ]
        distances = np.array(squares) if squares else None
        on_groups = self._on_groups(vectors, lengths)
        text, tokens = self._cascade.logits(vectors, lengths, distances, on_groups, details=details)
        if not details:
            return [Window(each.place, logits, None, None) for each, logits in zip(batch, text, strict=True)]
        places = np.arange(longest)
        is_inner = (places > 0) & (places < lengths[:, None] - 1)  # without the start and end marks
        languages = self._languages.logits(self._engine.sums(vectors, is_inner), lengths - 2)
        inner = (row[1 : len(each.ids) - 1] for each, row in zip(batch, tokens, strict=True))
        return list(map(Window, (each.place for each in batch), text, inner, languages))


def sentence_windows(reading: Reading) -> Iterator[Window]:
    return chain.from_iterable(sentence.windows for sentence in reading.sentences)


def _chunks(texts: Iterable[str], lanes: int) -> Iterator[list[str]]:
    chunk: list[str] = []
    characters = 0
    try:
        for text in texts:
            chunk.append(text)
            characters += len(text)
            if len(chunk) == lanes * _CHUNK_TEXTS or characters >= lanes * _CHUNK_CHARACTERS:
                yield chunk
                chunk, characters = [], 0
    except Exception:
        yield chunk  # the texts before a bad one still get their results
        raise
    yield chunk
