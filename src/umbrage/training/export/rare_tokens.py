"""Which tokens can do with a coarser vector, so that two networks fit in one wheel."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from umbrage.corpus.example import Example
from umbrage.detection.tokenizer import TOKENIZER_FILE

_TEXTS_AT_ONCE = 50_000


def rare_tokens(examples: Sequence[Example], folder: Path, *, common: int) -> NDArray[np.bool_]:
    """All but so many tokens. The tokenizer's own counts speak for the languages that the examples lack."""
    pieces = SentencePieceProcessor(model_proto=(folder / TOKENIZER_FILE).read_bytes())
    size, texts = pieces.get_piece_size(), sorted({example.text for example in examples})
    counts = np.zeros(size)
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        ids = chain.from_iterable(pieces.encode(texts[start : start + _TEXTS_AT_ONCE]))
        counts += np.bincount(np.fromiter(ids, int), minlength=size)
    shares = counts / counts.sum() + np.exp([pieces.get_score(token) for token in range(size)])
    is_rare = np.ones(size, bool)
    is_rare[np.argsort(-shares, kind="stable")[:common]] = False
    return is_rare
