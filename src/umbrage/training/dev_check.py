"""How well each of a network's stages ranks the dev rows, for comparing phases and recipes."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from umbrage.corpus.example import Example
from umbrage.detection.outputs import TOXIC
from umbrage.detection.tokenizer import Tokenizer
from umbrage.evaluation.metrics import auc
from umbrage.nn.network import Network
from umbrage.training.encoding import collate, encode

_BATCH_ROWS = 128


@torch.inference_mode()
def dev_auc(
    network: Network, embeddings: Tensor, tokenizer: Tokenizer, examples: Sequence[Example], *, window: int
) -> dict[str, list[float]]:
    """For each set that has both classes, and for their mean: one AUC a stage."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device).eval()
    pairs = [(each, encode(each, tokenizer, window=window)) for each in examples if each.toxic is not None]
    pairs.sort(key=lambda pair: len(pair[1].ids))
    by_set = defaultdict(list)
    for start in range(0, len(pairs), _BATCH_ROWS):
        chosen, rows = zip(*pairs[start : start + _BATCH_ROWS], strict=True)
        batch = collate(rows)
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            stages, _ = network(embeddings[batch.ids].to(device), batch.mask.to(device))
        logits = torch.stack([stage.text[:, TOXIC] for stage in stages], dim=1).tolist()
        for example, row in zip(chosen, logits, strict=True):
            by_set[example.source].append([example.toxic, *row])
    results = {}
    for source, rows_of_set in sorted(by_set.items()):
        labels, *by_stage = np.array(rows_of_set).T
        if 0 < labels.mean() < 1:
            results[source] = [float(auc(labels == 1, logits) or 0) for logits in by_stage]
    return results | {"mean": [fmean(column) for column in zip(*results.values(), strict=True)]}
