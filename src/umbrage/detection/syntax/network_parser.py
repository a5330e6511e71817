"""Our own parser on whole texts, and the choice between it and UDPipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.batching import Workers
from umbrage.detection.bundle import Bundle
from umbrage.detection.engine import Engine, Floats
from umbrage.detection.syntax.arcs import decode_tree
from umbrage.detection.syntax.trees import ROOT, Parser, Tree
from umbrage.detection.syntax.udpipe import UdpipeParser
from umbrage.detection.tokenizer import Tokenizer, original_offsets
from umbrage.errors import BundleError


class _Sentence(NamedTuple):
    ids: list[int]
    offsets: list[tuple[int, int]]


@dataclass(frozen=True, kw_only=True)
class NetworkParser:
    """It has learnt from single sentences, so it reads a text one sentence at a time."""

    tokenizer: Tokenizer
    features: Callable[[NDArray[np.int64]], Floats]  # ids [rows, tokens] to the parser head's outputs
    window: int
    batch_tokens: int
    workers: Workers

    def parse(self, texts: Sequence[str]) -> list[Tree]:
        by_text = [self._sentences(text) for text in texts]
        trees = iter(self.workers.map_batches(self._parse_batch, list(chain(*by_text)), self.batch_tokens))
        return [_joined(list(islice(trees, len(sentences)))) for sentences in by_text]

    def _sentences(self, text: str) -> list[_Sentence]:
        tokens = self.tokenizer.tokenize(text)
        offsets = original_offsets(self.tokenizer, tokens)
        places = [
            place for each in self.tokenizer.sentences(tokens) for place in each.windows(self.window, 0)
        ]
        return [_Sentence(self.tokenizer.framed(tokens.ids[place]), offsets[place]) for place in places]

    def _parse_batch(self, batch: list[_Sentence]) -> list[Tree]:
        outputs = self.features(np.array([sentence.ids for sentence in batch]))
        return [decode_tree(features, each.offsets) for each, features in zip(batch, outputs, strict=True)]


def open_parser(path: Path, engine_type: type[Engine], workers: Workers) -> Parser:
    """`path` is a parser's bundle, or UDPipe's model file."""
    if not path.is_dir():
        return UdpipeParser(path)
    bundle = Bundle.open(path)
    if not bundle.manifest.is_parser:
        raise BundleError(f"The model in {path} is not a parser.")
    engine = engine_type(bundle)
    return NetworkParser(
        tokenizer=Tokenizer(path, bundle.manifest.cleaning),
        features=lambda ids: engine.first[0](engine.embed(ids), None, None)[2],
        window=bundle.manifest.window,
        batch_tokens=engine.batch_tokens,
        workers=workers,
    )


def _joined(trees: Sequence[Tree]) -> Tree:
    whole = Tree([], [])
    for tree in trees:
        whole.heads.extend(head if head == ROOT else head + len(whole.words) for head in tree.heads)
        whole.words.extend(tree.words)
    return whole
