"""Fitting the group guesser on hateful texts: one layer over pairs of tokens, and each feature's maximum."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.numpy import save
from torch import nn
from torch.nn import functional

from umbrage.corpus.example import Example
from umbrage.detection.analysis import GROUPS
from umbrage.detection.bundle import GROUP_FILE
from umbrage.detection.embeddings import EmbeddingTable
from umbrage.detection.tokenizer import Tokenizer

_FEATURES = 192
_BATCH_ROWS, _SORTED_BATCHES = 64, 16
_DRAWS_A_ROW = 2
_MOST_TOKENS = 64
_LEARNING_RATE = 4e-3


def fit_groups(examples: Sequence[Example], folder: Path) -> list[str]:
    """Write the guesser to a folder that has the vocabulary, and return the groups that it knows."""
    examples = [each for each in examples if each.groups is not None]
    groups = [name for name in GROUPS if any(name in (each.groups or ()) for each in examples)]
    if not groups:
        return []
    tokenizer, table, rng = Tokenizer(folder), EmbeddingTable(folder), Random(0)
    rows = [tokenizer.framed(tokenizer.tokenize(each.text).ids[:_MOST_TOKENS]) for each in examples]
    labels = torch.tensor([[float(name in (each.groups or ())) for name in groups] for each in examples])
    # Or a set about one group would teach that its language, or its site, means that group.
    sizes = Counter((each.source, each.language, each.groups) for each in examples)
    weights = [sizes[each.source, each.language, each.groups] ** -0.5 for each in examples]
    batches = []
    for _ in range(max(8, len(rows) * _DRAWS_A_ROW // (_BATCH_ROWS * _SORTED_BATCHES))):
        drawn = rng.choices(range(len(rows)), weights, k=_BATCH_ROWS * _SORTED_BATCHES)
        drawn.sort(key=lambda index: len(rows[index]))
        batches += [drawn[start : start + _BATCH_ROWS] for start in range(0, len(drawn), _BATCH_ROWS)]
    rng.shuffle(batches)

    known, places = np.unique(np.concatenate(rows), return_inverse=True)
    vectors, by_row = table.lookup(known), np.split(places, np.cumsum([len(row) for row in rows])[:-1])
    centre = vectors.mean(0)
    spread = float((vectors - centre).std())
    vectors = (vectors - centre) / spread
    torch.manual_seed(0)
    words, output = nn.Linear(2 * len(centre), _FEATURES), nn.Linear(_FEATURES, len(groups))
    model = nn.ModuleDict({"words": words, "groups": output})
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _LEARNING_RATE, total_steps=len(batches), pct_start=0.1
    )
    for batch in batches:
        length = len(by_row[batch[-1]])
        ids = np.stack([np.pad(by_row[index], (0, length - len(by_row[index])), "edge") for index in batch])
        pairs = np.concatenate([vectors[ids[:, :-1]], vectors[ids[:, 1:]]], axis=-1)
        features = words(torch.from_numpy(pairs)).amax(1).relu()
        optimizer.zero_grad()
        functional.binary_cross_entropy_with_logits(
            output(functional.dropout(features, 0.2)), labels[batch]
        ).backward()
        optimizer.step()
        schedule.step()

    with torch.no_grad():
        words.weight.div_(spread)
        words.bias.sub_(words.weight.half().float() @ torch.from_numpy(np.tile(centre, 2)))
    (folder / GROUP_FILE).write_bytes(
        save({name: each.half().numpy() for name, each in model.state_dict().items()})
    )
    return groups
