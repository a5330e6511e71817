"""Adapting a bundle to a community's own labelled texts. It is a recipe like any other, made on the spot."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from umbrage.corpus import written
from umbrage.corpus.example import Example, Split
from umbrage.corpus.matching import hash_fraction
from umbrage.detection.bundle import Bundle
from umbrage.detection.detector import Detector
from umbrage.detection.tokenizer import Tokenizer
from umbrage.errors import UmbrageError
from umbrage.evaluation.verdicts import Line, gold_verdicts
from umbrage.stats.metrics import verdict_metrics
from umbrage.training.recipe import Calibrating, Data, Model, Phase, Recipe
from umbrage.training.run import Run
from umbrage.training.run_folder import digest

_SOURCE = "own labels"
_FEWEST_OF_A_CLASS = 50
_PASSES = 3
_BATCH_TOKENS = 1024
# The package's model-written sentences are mixed in, so that other languages and outputs are not forgotten.
_REHEARSED_ROWS_PER_OWN = 0.5
_REHEARSED_TOKENS_PER_ROW = 18


def fine_tune(examples: Sequence[Example], start: Path, destination: Path) -> list[Line]:
    """Write the new bundle, and return how the old and the new one do on rows that neither has seen."""
    own = [replace(each, source=_SOURCE, split=_split(each.text)) for each in examples if each.text.strip()]
    _check_enough(own)
    recipe = _recipe([each for each in own if each.split == "train"], Bundle.open(start))
    lines_of_package = written.written_examples(draws=1, seed=recipe.seed)
    rehearsed = [replace(each, source=written.SOURCE) for each in lines_of_package]  # weighed as one set
    # The run's folder holds the user's texts, so it does not outlive the run.
    with TemporaryDirectory(prefix="umbrage-") as folder:
        run = Run(recipe, Path(folder), lambda: [each for each in own if each.split != "test"] + rehearsed)
        run.train()
        run.export(destination)

    test, lines = [each for each in own if each.split == "test"], []
    for name, folder_of_model in (("before", start), ("after", destination)):
        detector = Detector(folder_of_model)
        scores = detector.score(each.text for each in test)
        lines.append({"model": name, **verdict_metrics(gold_verdicts(test), scores, detector.threshold)})
    return lines


def _split(text: str) -> Split:
    """By hash, so that copies of a text stay on one side."""
    fraction = hash_fraction(text)
    return "test" if fraction < 0.15 else "dev" if fraction < 0.3 else "train"


def _check_enough(examples: Sequence[Example]) -> None:
    counts = Counter(toxic for _, toxic in {(each.text, each.toxic) for each in examples})
    if min(counts[True], counts[False]) < _FEWEST_OF_A_CLASS:
        raise UmbrageError(
            f"Fine-tuning needs at least {_FEWEST_OF_A_CLASS} different texts of each class; there are "
            f"{counts[True]} toxic and {counts[False]} clean. With fewer, try `umbrage calibrate`."
        )


def _recipe(train: Sequence[Example], start: Bundle) -> Recipe:
    tokenizer, manifest = Tokenizer(start.folder, start.manifest.cleaning), start.manifest
    tokens = sum(min(len(tokenizer.tokenize(each.text).ids), manifest.window) + 2 for each in train)
    tokens += round(len(train) * _REHEARSED_ROWS_PER_OWN * _REHEARSED_TOKENS_PER_ROW)
    phase = Phase(
        name="fine-tune",
        model="own",
        steps=math.ceil(_PASSES * tokens / _BATCH_TOKENS),
        batch_tokens=_BATCH_TOKENS,
        learning_rate=6e-5,
        head_learning_rate=3e-4,
        warmup=0.1,
        rounding=True,
        keep=[bounds.keep for bounds in manifest.exits],
    )
    return Recipe(
        name=manifest.name,
        version=f"{manifest.version}+tuned.{digest(train)[:8]}",
        cleaning=manifest.cleaning,
        window=manifest.window,
        window_overlap=manifest.window_overlap,
        data=Data(
            size_exponent=0,
            weights={written.SOURCE: _REHEARSED_ROWS_PER_OWN},
            toxic_share=0.35,
            unbiased=[_SOURCE, written.SOURCE],
        ),
        models={"own": Model(bundle=str(start.folder))},
        phases=[phase],
        calibration=Calibrating(
            score_sets=[_SOURCE],
            threshold_sets=[_SOURCE],
            category_sets=[_SOURCE],
            hierarchy_sets=[_SOURCE],
            span_sets=[_SOURCE],
            target_sets=[_SOURCE],
        ),
    )
