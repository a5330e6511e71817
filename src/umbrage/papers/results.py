"""What a run's results file is made from: the answers to its tests, and the facts of its training."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import torch

from umbrage.corpus.example import Example
from umbrage.evaluation.experiments import Prediction, write_results
from umbrage.papers import tf_idf
from umbrage.training.dev_check import KeepBest
from umbrage.training.inference import DEVICE
from umbrage.training.recipe import Model

Predict = Callable[[Sequence[Example]], list[Prediction]]


def phase_facts(model: Model, steps: int, best: KeepBest) -> dict[str, Any]:
    return {
        "steps": steps,
        "best_step": best.best_step,
        "dev_losses": best.losses,
        "device": torch.cuda.get_device_name() if DEVICE == "cuda" else "CPU",
        "vectors": model.word_vectors and Path(model.word_vectors).name,
        "graph": model.graph,
    }


def tf_idf_predictions(examples: Sequence[Example], *, train: Sequence[Example]) -> list[Prediction]:
    labelled = [each for each in train if each.toxic is not None]
    model = tf_idf.fit([each.text for each in labelled], [bool(each.toxic) for each in labelled])
    return [Prediction(toxic=toxic) for toxic in model.predict([each.text for each in examples])]


def write_tested(
    path: Path,
    predict: Predict,
    *,
    train: Sequence[Example],
    tests: Mapping[str, list[Example]],
    facts: dict[str, Any],
) -> None:
    # A head that had no labels to learn from gives no answer.
    tasks = (field.name for field in fields(Prediction))
    unlearnt = {name: None for name in tasks if all(getattr(each, name) is None for each in train)}
    answers = (replace(answer, **unlearnt) for answer in predict(list(chain(*tests.values()))))
    write_results(
        path,
        system=path.stem,
        settings={"rows": len(train), "trained_on": sorted({each.source for each in train}), **facts},
        tests={name: (rows, list(islice(answers, len(rows)))) for name, rows in tests.items()},
    )
