"""Examples to the tensors that the network and the loss take. NaN marks what is not labelled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from umbrage.corpus.example import Example
from umbrage.detection import outputs
from umbrage.detection.analysis import CATEGORIES, TARGET_TYPES
from umbrage.detection.syntax.trees import Tree, token_distances
from umbrage.detection.tokenizer import AnyTokenizer, Tokens, original_offsets
from umbrage.papers.entity_tags import NO_TAG, entity_tags
from umbrage.papers.tree_labels import tree_labels


@dataclass(slots=True)
class EncodedRow:
    ids: list[int]
    text_labels: NDArray[np.float32]
    source: int = 0  # the index of its set's bias term
    taught: bool = True  # whether a teacher, if there is one, has a say
    token_labels: NDArray[np.float32] | None = None
    entity_tags: NDArray[np.int64] | None = None
    tree_labels: NDArray[np.float32] | None = None
    distances: NDArray[np.uint8] | None = None
    offsets: Sequence[tuple[int, int]] = ()  # in the example's text, if it has entities or a tree


Encode = Callable[[Example], EncodedRow]


class Batch(NamedTuple):
    """The last three are None if no row has them."""

    ids: Tensor  # [rows, tokens]
    mask: Tensor
    text_labels: Tensor  # [rows, TEXT_OUTPUTS]
    token_labels: Tensor  # [rows, tokens, TOKEN_OUTPUTS]
    sources: Tensor  # [rows]
    taught: Tensor  # [rows]
    entity_tags: Tensor | None = None  # [rows, tokens]
    tree_labels: Tensor | None = None  # [rows, tokens, 2]
    distances: Tensor | None = None  # [rows, tokens, tokens]

    def on(self, device: torch.device | str) -> "Batch":
        return Batch._make(None if part is None else part.to(device, non_blocking=True) for part in self)


def encode(
    example: Example, tokenizer: AnyTokenizer, *, window: int, trees: Mapping[str, Tree] | None = None
) -> EncodedRow:
    """`trees` are for graph attention: by an example's text, the tree of that text once cleaned."""
    tokens = tokenizer.tokenize(example.text)
    kept = list(range(len(tokens.ids)))
    if len(kept) > window:
        # Abuse in a long comment is mostly in its opening or its parting words.
        parting = 0 if example.heads else window // 4
        kept = kept[: window - parting] + kept[len(kept) - parting :]
    row = EncodedRow(tokenizer.framed([tokens.ids[index] for index in kept]), text_labels(example))
    if example.targets is not None or example.spans is not None:
        row.token_labels = _token_labels(example, tokenizer, tokens)[kept]
    if example.entities is not None or example.heads:
        offsets = original_offsets(tokenizer, tokens)
        row.offsets = [offsets[index] for index in kept]
    if example.entities is not None:
        row.entity_tags = entity_tags(example.text, example.entities, row.offsets)
    if example.words and example.heads:
        row.tree_labels = tree_labels(example.words, example.heads, row.offsets)
    if trees is not None:
        offsets = tokenizer.offsets(tokens)
        row.distances = token_distances(trees[example.text], [offsets[index] for index in kept])
    return row


def text_labels(example: Example) -> NDArray[np.float32]:
    toxic = example.toxic if example.toxic_share is None else example.toxic_share
    kinds = [None if example.target_type is None else example.target_type == kind for kind in TARGET_TYPES]
    categories = map(example.categories.get, CATEGORIES)
    return np.array([toxic, *categories, example.targeted, *kinds, example.intensity], np.float32)


def _token_labels(example: Example, tokenizer: AnyTokenizer, tokens: Tokens) -> NDArray[np.float32]:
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


def collate(rows: Sequence[EncodedRow]) -> Batch:
    lengths = np.array([len(row.ids) for row in rows])
    size = (len(rows), lengths.max())

    def padded(values: Sequence[Any], blank: NDArray[Any], *, skip: int) -> Tensor:
        """`skip` is 1 for labels, since the start mark has none."""
        for index, value in enumerate(values):
            if value is not None:
                blank[index, skip : skip + len(value)] = value
        return torch.from_numpy(blank)

    def if_any(values: Sequence[Any], blank: NDArray[Any]) -> Tensor | None:
        return padded(values, blank, skip=1) if any(value is not None for value in values) else None

    unlabelled = np.full((*size, outputs.TOKEN_OUTPUTS), np.nan, np.float32)
    return Batch(
        ids=padded([row.ids for row in rows], np.zeros(size, np.int64), skip=0),
        mask=torch.from_numpy(np.arange(size[1]) < lengths[:, None]),
        text_labels=torch.from_numpy(np.stack([row.text_labels for row in rows])),
        token_labels=padded([row.token_labels for row in rows], unlabelled, skip=1),
        sources=torch.tensor([row.source for row in rows]),
        taught=torch.tensor([row.taught for row in rows]),
        entity_tags=if_any([row.entity_tags for row in rows], np.full(size, NO_TAG, np.int64)),
        tree_labels=if_any([row.tree_labels for row in rows], np.full((*size, 2), np.nan, np.float32)),
        distances=None if rows[0].distances is None else _padded_distances(rows, size[1]),
    )


def _padded_distances(rows: Sequence[EncodedRow], length: int) -> Tensor:
    distances = np.ones((len(rows), length, length), np.uint8)
    for square, row in zip(distances, rows, strict=True):
        assert row.distances is not None
        square[: len(row.ids), : len(row.ids)] = row.distances
    return torch.from_numpy(distances)
