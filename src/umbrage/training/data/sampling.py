"""Which rows each training step sees. A batch follows from the seed and the step, so a run can resume."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, count, cycle, islice
from random import Random

import numpy as np
from msgspec.structs import replace
from torch.utils.data import DataLoader, Dataset

from umbrage.corpus.example import Example
from umbrage.training.data.augmentation import Augmenter, excerpt
from umbrage.training.data.encoding import Batch, Encode, EncodedRow, collate
from umbrage.training.recipe import Data, Phase, Recipe

# Rows are sorted by length within a block of batches, which keeps padding near a tenth.
_BLOCK_BATCHES = 16


def row_weights(examples: Sequence[Example], data: Data) -> list[float]:
    sizes = Counter(example.source for example in examples)
    classes = Counter((example.source, example.toxic) for example in examples)

    def weight(source: str, toxic: bool | None) -> float:
        value = data.weights.get(source, 1.0) * sizes[source] ** (data.size_exponent - 1)
        if data.toxic_share and toxic is not None and classes[source, not toxic]:
            wanted = data.toxic_share if toxic else 1 - data.toxic_share
            value *= (wanted * sizes[source] / classes[source, toxic]) ** 0.5
        return value

    weights = {key: weight(*key) for key in list(classes)}
    return [weights[example.source, example.toxic] for example in examples]


def biased_sources(examples: Sequence[Example], data: Data) -> list[str]:
    """The sets that get a bias term. In a set of one class, the term would take the place of learning."""
    classes = {(example.source, example.toxic) for example in examples}
    both = {source for source, toxic in classes if toxic and (source, False) in classes}
    return sorted(both - set(data.unbiased))


class WeightedSampler(Dataset[list[Batch]]):
    """Rows drawn by weight and augmented, in batches of so many tokens."""

    def __init__(self, examples: Sequence[Example], encode: Encode, recipe: Recipe, phase: Phase) -> None:
        self._examples, self._encode, self._recipe, self._phase = examples, encode, recipe, phase
        data = replace(recipe.data, weights=recipe.data.weights | phase.weights)
        self._cumulative = list(accumulate(row_weights(examples, data)))
        self._augment = Augmenter(examples, recipe.augmentation, window=recipe.window)
        # Index 0 stands for every set without a bias term.
        self.sources = {name: i for i, name in enumerate(biased_sources(examples, recipe.data), start=1)}

    def __getitem__(self, index: int) -> list[Batch]:
        rng = Random(f"{self._recipe.seed} {self._phase.name} {index}")
        rows: list[EncodedRow] = []
        tokens = 0
        while tokens < _BLOCK_BATCHES * self._phase.batch_tokens or len(rows) < _BLOCK_BATCHES:
            rows.append(self.draw(rng))
            tokens += len(rows[-1].ids)
        rows.sort(key=lambda row: len(row.ids))
        totals = np.cumsum([len(row.ids) for row in rows])
        batches, start = [], 0
        for number in range(1, _BLOCK_BATCHES + 1):
            stop = int(np.searchsorted(totals, tokens * number / _BLOCK_BATCHES, side="right"))
            stop = min(max(stop, start + 1), len(rows) - (_BLOCK_BATCHES - number))  # none may be empty
            batches.append(collate(rows[start:stop]))
            start = stop
        rng.shuffle(batches)
        return batches

    def draw(self, rng: Random) -> EncodedRow:
        (example,) = rng.choices(self._examples, cum_weights=self._cumulative)
        example = self._augment(example, rng)
        taught = self._phase.teacher is not None and example.source not in self._phase.teacher.skipped
        if taught and rng.random() < self._recipe.augmentation.unlabelled:
            example = excerpt(example, rng)
        row = self._encode(example)
        row.source, row.taught = self.sources.get(example.source, 0), taught
        return row

    def batches_from(self, step: int, *, workers: int) -> Iterator[Batch]:
        first, skipped = divmod(step, _BLOCK_BATCHES)
        indices = range(first, self._phase.steps // _BLOCK_BATCHES + 2)
        # A forked worker that collects an earlier phase's leftover GPU tensors dies of a CUDA error.
        gc.collect()
        loader = DataLoader(
            self, batch_size=None, sampler=indices, num_workers=workers, pin_memory=workers > 0
        )
        return islice(chain.from_iterable(loader), skipped, None)


class EpochSampler:
    """Every row once a pass, unchanged, in batches of so many rows: as the papers train."""

    def __init__(self, examples: Sequence[Example], encode: Encode, recipe: Recipe, phase: Phase) -> None:
        self._row = cache(lambda index: encode(examples[index]))
        self._indices = upsampled(examples) if recipe.data.upsample else list(range(len(examples)))
        self._seed, self._size = f"{recipe.seed} {phase.name}", phase.batch_rows
        self.sources: dict[str, int] = {}

    def token_ids(self) -> set[int]:
        return set(chain.from_iterable(self._row(index).ids for index in self._indices))

    def draw(self, rng: Random) -> EncodedRow:
        return self._row(rng.choice(self._indices))

    def batches_from(self, step: int, *, workers: int) -> Iterator[Batch]:
        """It needs no workers, since each row is encoded once."""
        return map(collate, islice(self._batches(), step, None))

    def _batches(self) -> Iterator[list[EncodedRow]]:
        rng, size = Random(self._seed), self._size
        order = chain.from_iterable(rng.sample(self._indices, len(self._indices)) for _ in count())
        while True:
            rows = sorted(map(self._row, islice(order, _BLOCK_BATCHES * size)), key=lambda row: len(row.ids))
            yield from rng.sample([rows[at : at + size] for at in range(0, len(rows), size)], _BLOCK_BATCHES)


def upsampled(examples: Sequence[Example]) -> list[int]:
    """Every row's index, and those of the rarer class again until the classes are equal."""
    classes = ([i for i, each in enumerate(examples) if each.toxic is label] for label in (True, False))
    rare, common = sorted(classes, key=len)
    return [*range(len(examples)), *islice(cycle(rare), len(common) - len(rare))]
