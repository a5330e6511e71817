"""A recipe's tests, and the results file that they leave: figures and counts for each row, but no text."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from umbrage.corpus.example import Example, Split
from umbrage.corpus.loader import load_set
from umbrage.corpus.matching import fixed_sample
from umbrage.errors import UmbrageError
from umbrage.evaluation.tasks import TASKS, Prediction, Task
from umbrage.stats.counts import resampled_gains

__all__ = [
    "Gain",
    "Prediction",
    "Results",
    "Test",
    "paired_gain",
    "read_results",
    "test_examples",
    "write_results",
]

_COUNT_TYPE = "<u2"


class Test(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One of a recipe's [[tests]]."""

    name: str
    set: str
    splits: tuple[Split, ...] = ("test",)
    languages: tuple[str, ...] | None = None
    rows: Annotated[int, msgspec.Meta(gt=0)] | None = None  # at most this many, the same ones each time


class Score(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One task of one test."""

    rows: int
    figures: dict[str, float]
    languages: dict[str, dict[str, float]] = {}  # where there are several
    digest: str  # of the texts and labels in order, since only the same rows can be paired
    packed_counts: bytes

    @property
    def counts(self) -> NDArray:
        return (
            np.frombuffer(zlib.decompress(self.packed_counts), _COUNT_TYPE).reshape(self.rows, -1).astype(int)
        )


class Results(msgspec.Struct, frozen=True):
    format: Literal[1]
    system: str
    settings: dict[str, Any]
    tests: dict[str, dict[str, Score]]  # by test, then by task


class Gain(NamedTuple):
    """One system's lead over another, with its 95% interval."""

    lead: float
    low: float
    high: float


def test_examples(test: Test, data_folder: Path | None = None, accept_terms: bool = False) -> list[Example]:
    """Rows as published, repeats included, so that their number is the one that papers give."""
    examples = [
        example
        for example in load_set(test.set, data_folder, accept_terms=accept_terms)
        if example.split in test.splits
        and example.is_labelled
        and (not test.languages or example.language in test.languages)
    ]
    if not examples:
        languages = f" in {', '.join(test.languages)}" if test.languages else ""
        raise UmbrageError(
            f"The test {test.name!r} is empty: {test.set} has no {' or '.join(test.splits)} rows{languages}."
        )
    return fixed_sample(examples, test.rows) if test.rows else examples


def write_results(
    path: Path,
    *,
    system: str,
    settings: Mapping[str, Any],
    tests: Mapping[str, tuple[Sequence[Example], Sequence[Prediction]]],
) -> Results:
    """Scores each test on every task that the system answers and that the test's labels can decide."""
    scores = {name: _scores(list(zip(*rows, strict=True))) for name, rows in tests.items()}
    results = Results(1, system, dict(settings), scores)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(msgspec.json.format(msgspec.json.encode(results, enc_hook=_plain)) + b"\n")
    return results


def read_results(path: Path) -> Results:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Results)
    except (OSError, msgspec.DecodeError) as error:
        raise UmbrageError(f"{path} is not a results file that this version can read ({error}).") from error


def paired_gain(first: Results, second: Results, tests: Sequence[str], task: str, figure: str) -> Gain:
    """The first system's lead in a figure, as a mean over the tests, each of which is resampled by itself."""
    measure = TASKS[task].measure
    leads, resampled = [], []
    for seed, test in enumerate(tests):
        ours, theirs = first.tests[test][task], second.tests[test][task]
        if ours.digest != theirs.digest:
            raise UmbrageError(f"{first.system} and {second.system} were tested on different rows of {test}.")
        leads.append(measure(ours.counts.sum(0))[figure] - measure(theirs.counts.sum(0))[figure])
        resampled.append(resampled_gains(ours.counts, theirs.counts, measure, figure, seed))
    return Gain(float(np.mean(leads)), *np.quantile(np.mean(resampled, axis=0), [0.025, 0.975]).tolist())


def _scores(pairs: Sequence[tuple[Example, Prediction]]) -> dict[str, Score]:
    scores = {}
    for name, task in TASKS.items():
        labelled = [pair for pair in pairs if getattr(pair[0], task.field) is not None]
        answered = any(getattr(prediction, task.field) is not None for _, prediction in labelled)
        if answered and task.is_decided_by([example for example, _ in labelled]):
            scores[name] = _score(task, labelled)
    return scores


def _score(task: Task, pairs: Sequence[tuple[Example, Prediction]]) -> Score:
    def figures(rows: NDArray) -> dict[str, float]:
        return {name: round(float(value), 6) for name, value in task.measure(rows.sum(0)).items()}

    counts = np.array([task.tally(*pair) for pair in pairs])
    languages = np.array([example.language or "other" for example, _ in pairs])
    by_language = {str(name): figures(counts[languages == name]) for name in np.unique(languages)}
    gold = msgspec.json.encode([(example.text, getattr(example, task.field)) for example, _ in pairs])
    return Score(
        rows=len(pairs),
        figures=figures(counts),
        languages=by_language if len(by_language) > 1 else {},
        digest=hashlib.sha256(gold).hexdigest()[:16],
        packed_counts=zlib.compress(counts.astype(_COUNT_TYPE).tobytes(), 9),
    )


def _plain(setting: Any) -> Any:
    """Arrays and tensors as numbers; paths and devices by name."""
    return setting.tolist() if hasattr(setting, "tolist") else str(setting)
