"""Text to the token ids that the network reads, in windows."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Protocol

from sentencepiece import SentencePieceProcessor

from umbrage.detection.cleaning import Cleaning, Vocabulary, cleaner
from umbrage.detection.cleaning.rewriting import Rewritten
from umbrage.detection.sentences import sentence_ranges

TOKENIZER_FILE = "tokenizer.model"


@dataclass(frozen=True, slots=True)
class Tokens:
    cleaned: Rewritten
    ids: list[int]


class SentencePlace(NamedTuple):
    start: int  # in the cleaned text
    end: int
    first_token: int
    stop_token: int

    def windows(self, size: int, overlap: int) -> list[slice]:
        """Its tokens' places in the text, in as few windows as hold them."""
        parts = windows(self.stop_token - self.first_token, size, overlap)
        return [slice(self.first_token + part.start, self.first_token + part.stop) for part in parts]


class AnyTokenizer(Protocol):
    """What training needs. The papers' baselines bring tokenizers of their own."""

    def tokenize(self, text: str) -> Tokens: ...
    def offsets(self, tokens: Tokens) -> list[tuple[int, int]]: ...
    def framed(self, ids: list[int]) -> list[int]: ...


class Tokenizer:
    def __init__(self, folder: Path, cleaning: Cleaning = "umbrage") -> None:
        self._pieces = SentencePieceProcessor(model_proto=(folder / TOKENIZER_FILE).read_bytes())
        self.vocabulary = Vocabulary.of(self._pieces)
        self._clean = cleaner(cleaning, self.vocabulary)

    def tokenize(self, text: str) -> Tokens:
        cleaned = self._clean(text)
        return Tokens(cleaned, self._pieces.encode(cleaned.text))

    def offsets(self, tokens: Tokens) -> list[tuple[int, int]]:
        """Each token's place in the cleaned text. Apart from `tokenize`, since few texts need it."""
        return self._pieces.encode(tokens.cleaned.text, return_type="offset_mapping")["offsets"]

    def sentences(self, tokens: Tokens) -> list[SentencePlace]:
        """The sentences that have tokens, without the space around them."""
        text = tokens.cleaned.text
        ranges = sentence_ranges(text)
        stops = [len(tokens.ids)]
        if len(ranges) > 1:
            # The space before a word is part of its first token, or is a token that belongs with the word.
            ends = [end for _, end in self.offsets(tokens)]
            stops = [bisect_right(ends, start + len(text[start:end].rstrip())) for start, end in ranges]
        places = []
        for (start, end), (first, stop) in zip(ranges, pairwise([0, *stops]), strict=False):
            if first < stop:
                sentence = text[start:end]
                start += len(sentence) - len(sentence.lstrip())
                places.append(SentencePlace(start, start + max(1, len(sentence.strip())), first, stop))
        return places

    def framed(self, ids: list[int]) -> list[int]:
        return [self._pieces.bos_id(), *ids, self._pieces.eos_id()]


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
