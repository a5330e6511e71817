"""Examples to the tensors that the network and the loss take. NaN marks what is not labelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from umbrage.corpus.example import Example
from umbrage.detection import outputs
from umbrage.detection.analysis import CATEGORIES, TARGET_TYPES
from umbrage.detection.tokenizer import Tokenizer, Tokens


@dataclass(frozen=True, slots=True)
class Row:
    ids: list[int]
    text_labels: NDArray[np.float32]
    token_labels: NDArray[np.float32] | None
    source: int


class Batch(NamedTuple):
    ids: Tensor  # [rows, tokens]
    mask: Tensor
    text_labels: Tensor  # [rows, TEXT_OUTPUTS]
    token_labels: Tensor  # [rows, tokens, TOKEN_OUTPUTS]
    sources: Tensor  # [rows]


def encode(example: Example, tokenizer: Tokenizer, *, window: int, source: int = 0) -> Row:
    tokens = tokenizer.tokenize(example.text)
    kept = np.arange(len(tokens.ids))
    if len(kept) > window:
        # Abuse in a long comment is mostly in its opening or its parting words.
        kept = np.concatenate([kept[: window - window // 4], kept[-(window // 4) :]])
    token_labels = None
    if example.targets is not None or example.spans is not None:
        token_labels = _token_labels(example, tokenizer, tokens)[kept]
    ids = tokenizer.framed([tokens.ids[index] for index in kept.tolist()])
    return Row(ids, text_labels(example), token_labels, source)


def text_labels(example: Example) -> NDArray[np.float32]:
    toxic = example.toxic if example.toxic_share is None else example.toxic_share
    kinds = [None if example.target_type is None else example.target_type == kind for kind in TARGET_TYPES]
    categories = map(example.categories.get, CATEGORIES)
    return np.array([toxic, *categories, example.targeted, *kinds, example.intensity], np.float32)


def _token_labels(example: Example, tokenizer: Tokenizer, tokens: Tokens) -> NDArray[np.float32]:
    # A token's last character decides, since its first may be the space before a word.
    ranges = [tokens.cleaned.original_range(end - 1, end) for _, end in tokenizer.offsets(tokens)]
    starts, ends = np.array(ranges, int).reshape(-1, 2).T
    labels = np.full((len(ranges), outputs.TOKEN_OUTPUTS), np.nan, np.float32)
    for column, offsets in ((outputs.TARGET_TOKEN, example.targets), (outputs.TOXIC_TOKEN, example.spans)):
        if offsets is not None:
            labels[:, column] = 0
            for start, end in offsets:
                labels[(starts < end) & (ends > start), column] = 1
    return labels


def collate(rows: Sequence[Row]) -> Batch:
    lengths = np.array([len(row.ids) for row in rows])
    ids = np.zeros((len(rows), lengths.max()), np.int64)
    token_labels = np.full((*ids.shape, outputs.TOKEN_OUTPUTS), np.nan, np.float32)
    for index, row in enumerate(rows):
        ids[index, : len(row.ids)] = row.ids
        if row.token_labels is not None:
            token_labels[index, 1 : len(row.ids) - 1] = row.token_labels
    mask = np.arange(ids.shape[1]) < lengths[:, None]
    labels, sources = np.stack([row.text_labels for row in rows]), np.array([row.source for row in rows])
    return Batch(*map(torch.from_numpy, (ids, mask, labels, token_labels, sources)))
