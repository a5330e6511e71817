"""Fitting the language guesser: logistic regression on the mean of a text's token vectors."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.numpy import save
from torch.nn import functional

from umbrage.corpus.example import Example
from umbrage.detection.bundle import LANGUAGE_FILE
from umbrage.detection.embeddings import EmbeddingTable
from umbrage.detection.languages import language_features
from umbrage.detection.tokenizer import Tokenizer

_FEWEST_TEXTS = 150
_MOST_TEXTS = 2000
_PENALTY = 3e-5
_DOUBT = 6.0
_PRIOR_WEIGHT = 0.8


def fit_languages(examples: Sequence[Example], folder: Path) -> list[str]:
    """Write the guesser to a folder that has the vocabulary, and return the languages that it knows."""
    tokenizer, table, rng = Tokenizer(folder), EmbeddingTable(folder), Random(0)
    by_language: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for example in examples:
        if example.language:
            by_language[example.language][example.source].add(example.text)
    languages = sorted(
        name for name, sets in by_language.items() if sum(map(len, sets.values())) >= _FEWEST_TEXTS
    )
    if len(languages) == 1:  # it would be the guess for every text
        languages = []

    rows, labels = [], []
    for label, language in enumerate(languages):
        sets = by_language[language].values()
        for texts in sets:
            for text in rng.sample(sorted(texts), min(len(texts), _MOST_TEXTS // len(sets))):
                if ids := tokenizer.tokenize(text).ids:
                    rows.append(np.array(ids if rng.random() < 0.5 else _few_tokens(ids, rng)))
                    labels.append(label)
    centre = table.lookup(np.concatenate([[0], *rows[::100]]).astype(int)).mean(0)
    model = torch.nn.Linear(len(centre), len(languages))
    if languages:
        sums = np.stack([table.lookup(ids).sum(0) for ids in rows])
        features = language_features(sums, np.array([len(ids) for ids in rows]), centre, _DOUBT)
        _fit(model, torch.from_numpy(features), torch.tensor(labels))
        # A few words fit many languages, and then a widely written one is the better guess.
        sizes = torch.tensor([sum(map(len, by_language[name].values())) for name in languages])
        model.bias.data += (sizes / torch.bincount(torch.tensor(labels))).log() * _PRIOR_WEIGHT
    arrays = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    # `save_file` would leave the file readable by its owner alone.
    (folder / LANGUAGE_FILE).write_bytes(save(arrays | {"centre": centre, "doubt": np.array(_DOUBT)}))
    return languages


def _few_tokens(ids: list[int], rng: Random) -> list[int]:
    """The opening of a text, as short as chat is."""
    return ids[: rng.randint(2, 8)]


def _fit(model: torch.nn.Linear, features: torch.Tensor, labels: torch.Tensor) -> None:
    mean, spread = features.mean(0), features.std()
    standard = (features - mean) / spread
    # Languages with more text stay a little likelier, as they are in real traffic.
    class_weights = torch.bincount(labels) ** -0.5
    optimizer = torch.optim.LBFGS(model.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(model(standard), labels, class_weights)
        value = value + _PENALTY * model.weight.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    with torch.no_grad():
        model.weight.div_(spread)
        model.bias.sub_(model.weight @ mean)
