"""A trained network on many rows: for dev checks and tests, and as the source of trees."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from umbrage.corpus.example import Example
from umbrage.detection import outputs
from umbrage.detection.analysis import TARGET_TYPES
from umbrage.detection.batching import Workers
from umbrage.detection.syntax.arcs import decode_tree
from umbrage.detection.syntax.network_parser import NetworkParser
from umbrage.detection.tokenizer import Tokenizer
from umbrage.evaluation.experiments import Prediction
from umbrage.nn.network import Network, StageOutput
from umbrage.nn.table import Table
from umbrage.papers.entity_tags import tagged_entities
from umbrage.training.data.encoding import Batch, Encode, EncodedRow, collate

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_BATCH_TOKENS = 16_384 if DEVICE == "cuda" else 4096


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda" and torch.cuda.is_bf16_supported())


def sorted_batches(rows: Sequence[EncodedRow]) -> Iterator[tuple[list[int], Batch]]:
    """Large batches of rows of about one length, each with its rows' indices."""
    order = sorted(range(len(rows)), key=lambda index: -len(rows[index].ids))
    start = 0
    while start < len(order):
        indices = order[start : start + max(1, _BATCH_TOKENS // len(rows[order[start]].ids))]
        yield indices, collate([rows[index] for index in indices]).on(DEVICE)
        start += len(indices)


class Trained:
    def __init__(self, network: Network, embeddings: Table, encode: Encode) -> None:
        self._network, self._embeddings = network.to(DEVICE).eval(), embeddings.to(DEVICE)
        self._encode = encode

    def toxicity_logits(self, examples: Sequence[Example]) -> NDArray[np.float32]:
        """[examples, stages]"""
        logits = np.empty((len(examples), len(self._network.stages)), np.float32)
        for indices, batch in sorted_batches([self._encode(example) for example in examples]):
            by_stage = [stage.text[:, outputs.TOXIC] for stage in self._stages(batch)]
            logits[indices] = torch.stack(by_stage, dim=1).cpu().numpy()
        return logits

    def predictions(self, examples: Sequence[Example]) -> list[Prediction]:
        """The likeliest answer to each task, with no threshold tuned, as the papers test."""
        rows, predictions = [self._encode(example) for example in examples], [Prediction()] * len(examples)
        for indices, batch in sorted_batches(rows):
            last = self._stages(batch)[-1]
            text = last.text.cpu().numpy()
            tokens = text if last.tokens is None else last.tokens.cpu().numpy()
            for place, index in enumerate(indices):
                predictions[index] = self._prediction(
                    examples[index], rows[index], text[place], tokens[place]
                )
        return predictions

    def parser(self, tokenizer: Tokenizer, *, window: int) -> NetworkParser:
        @torch.no_grad()
        def features(ids: NDArray[np.int64]) -> NDArray[np.float32]:
            with half_precision():
                (*_, last), _ = self._network(self._embeddings(torch.from_numpy(ids).to(DEVICE)))
            return last.tokens.cpu().numpy()

        # One thread decodes while the other waits for the GPU.
        workers = Workers(2 if DEVICE == "cuda" else 1)
        return NetworkParser(
            tokenizer=tokenizer, features=features, window=window, batch_tokens=_BATCH_TOKENS, workers=workers
        )

    @torch.no_grad()
    def _stages(self, batch: Batch) -> list[StageOutput]:
        with half_precision():
            return self._network(self._embeddings(batch.ids), batch.mask, distances=batch.distances)[0]

    def _prediction(
        self, example: Example, row: EncodedRow, text: NDArray[np.float32], tokens: NDArray[np.float32]
    ) -> Prediction:
        head, entities = self._network.shape.head, None
        if head == "parser":
            return Prediction(heads=tuple(decode_tree(tokens, row.offsets, example.words or ()).heads))
        if head == "pooled" and example.entities is not None:
            tags = tokens[1:, outputs.ENTITY_TAGS].argmax(1).tolist()
            entities = tagged_entities(example.text, tags, row.offsets)
        return Prediction(
            toxic=bool(text[outputs.TOXIC] > 0),
            targeted=bool(text[outputs.TARGETED] > 0),
            target_type=TARGET_TYPES[text[outputs.TARGET_TYPE].argmax()],
            entities=entities,
        )
