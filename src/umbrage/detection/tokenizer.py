"""Text to the token ids that the network reads, in windows."""

import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Protocol

import regex
from sentencepiece import SentencePieceProcessor

from umbrage.detection.cleaning import Cleaning, cleaner
from umbrage.detection.cleaning.rewriting import Rewritten

TOKENIZER_FILE = "tokenizer.model"

_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}\W*$")


@dataclass(frozen=True, slots=True)
class Tokens:
    cleaned: Rewritten
    ids: list[int]


class AnyTokenizer(Protocol):
    """What training needs. The papers' baselines bring tokenizers of their own."""

    def tokenize(self, text: str) -> Tokens: ...
    def offsets(self, tokens: Tokens) -> list[tuple[int, int]]: ...
    def framed(self, ids: list[int]) -> list[int]: ...


class Tokenizer:
    def __init__(self, folder: Path, cleaning: Cleaning = "umbrage") -> None:
        self._clean = cleaner(cleaning, self._in_vocabulary)
        self._pieces = SentencePieceProcessor(model_proto=(folder / TOKENIZER_FILE).read_bytes())

    def tokenize(self, text: str) -> Tokens:
        cleaned = self._clean(text)
        return Tokens(cleaned, self._pieces.encode(cleaned.text))

    def offsets(self, tokens: Tokens) -> list[tuple[int, int]]:
        """Each token's place in the cleaned text. Apart from `tokenize`, since few texts need it."""
        return self._pieces.encode(tokens.cleaned.text, return_type="offset_mapping")["offsets"]

    def sentences(self, ids: list[int], *, size: int = 48, overlap: int = 8) -> list[slice]:
        """Where each sentence lies among the tokens. A very long one comes in overlapping parts."""
        ends = [bool(_SENTENCE_END.search(piece)) for piece in self._pieces.id_to_piece(ids)]
        starts = [index for index in range(1, len(ids)) if ends[index - 1] and not ends[index]]
        return [
            slice(start + part.start, start + part.stop)
            for start, stop in pairwise([0, *starts, len(ids)])
            for part in windows(stop - start, size, overlap)
        ]

    def framed(self, ids: list[int]) -> list[int]:
        return [self._pieces.bos_id(), *ids, self._pieces.eos_id()]

    def _in_vocabulary(self, character: str) -> bool:
        return self._pieces.piece_to_id(character) != self._pieces.unk_id()


def original_offsets(tokenizer: AnyTokenizer, tokens: Tokens) -> list[tuple[int, int]]:
    """Each token's place in the text as it was before cleaning."""
    return [tokens.cleaned.original_range(*place) for place in tokenizer.offsets(tokens)]


def windows(length: int, size: int, overlap: int) -> list[slice]:
    """The fewest equally long windows of at most `size` tokens that cover a text and overlap enough."""
    if length <= size:
        return [slice(0, length)] if length else []
    count = math.ceil((length - overlap) / (size - overlap))
    width = math.ceil((length + overlap * (count - 1)) / count)
    starts = (index * (length - width) // (count - 1) for index in range(count))
    return [slice(start, start + width) for start in starts]
