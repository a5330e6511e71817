"""The tokenizers of BERT and RoBERTa, which have no SentencePiece model."""

import math
from pathlib import Path

import tokenizers

from umbrage.detection.cleaning import Cleaning, Vocabulary, cleaner
from umbrage.detection.tokenizer import Tokens

HUB_TOKENIZER_FILE = "tokenizer.json"
_PIECE_COST = 10.0


class HubTokenizer:
    def __init__(self, folder: Path, cleaning: Cleaning) -> None:
        self._pieces = tokenizers.Tokenizer.from_file(str(folder / HUB_TOKENIZER_FILE))
        self._clean = cleaner(cleaning, Vocabulary(self._piece_costs))
        self._start, self._end = self._pieces.encode("").ids

    def tokenize(self, text: str) -> Tokens:
        cleaned = self._clean(text)
        return Tokens(cleaned, self._pieces.encode(cleaned.text, add_special_tokens=False).ids)

    def offsets(self, tokens: Tokens) -> list[tuple[int, int]]:
        return self._pieces.encode(tokens.cleaned.text, add_special_tokens=False).offsets

    def framed(self, ids: list[int]) -> list[int]:
        return [self._start, *ids, self._end]

    def _piece_costs(self, text: str) -> list[float]:
        """These vocabularies have no probabilities, so every piece that they know costs the same."""
        pieces = self._pieces.encode(text, add_special_tokens=False).tokens
        return [math.inf if piece in ("[UNK]", "<unk>") else _PIECE_COST for piece in pieces]
