"""A training run: a folder in which each finished step leaves its result, so that it can stop and go on."""

import logging
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

import lightning
import msgspec
import torch

from umbrage.corpus.example import Example
from umbrage.detection.bundle import SHIPPED_BUNDLE, Bundle
from umbrage.detection.tokenizer import Tokenizer
from umbrage.errors import UmbrageError
from umbrage.nn.network import Network
from umbrage.nn.storage import embedding_matrix, load_network, network_from_bundle, save_network
from umbrage.training.calibration import spread
from umbrage.training.dev_check import dev_auc
from umbrage.training.export import copy_vocabulary, export_bundle
from umbrage.training.pretrained import Pretrained
from umbrage.training.recipe import Model, Phase, Recipe
from umbrage.training.sampling import Blocks
from umbrage.training.teaching import Teacher
from umbrage.training.trainer import Lesson, train

log = logging.getLogger(__name__)

_NETWORK_FILE = "network.safetensors"


class Run:
    def __init__(self, recipe: Recipe, folder: Path, load_examples: Callable[[], list[Example]]) -> None:
        self.recipe, self.folder = recipe, folder
        self._load_examples = load_examples
        self._embeddings = cache(lambda model: embedding_matrix(self._start(model)))
        self._claim_folder()

    def train(self, *, until: str | None = None) -> None:
        """`until` names a phase, or "prepare": after that, training needs nothing outside the folder."""
        phases = self.recipe.phases
        steps = ["prepare", *(phase.name for phase in phases)]
        if until and until not in steps:
            raise UmbrageError(f"--until must be one of {', '.join(steps)}, not {until!r}.")
        if not self._train_examples:
            raise UmbrageError("The recipe has no training rows.")
        log.info("%s training rows", f"{len(self._train_examples):,}")
        for model in self.recipe.models:
            self._start(model)
        done = [index + 1 for index, phase in enumerate(phases) if self._result(phase).exists()]
        stop = steps.index(until) if until else len(phases)
        for index in range(max(done, default=0), stop):
            self._train_phase(phases[index], phases[:index])

    def export(self, destination: Path) -> None:
        last = self.recipe.phases[-1]
        parent = self.recipe.models[last.model].bundle
        export_bundle(
            load_network(self._result(last)),
            recipe=self.recipe,
            vocabulary=self._start(last.model),
            parent=_open_bundle(parent) if parent else None,
            train=self._train_examples,
            dev=self._dev_examples(self.recipe.calibration.rows_per_set),
            destination=destination,
        )

    def _claim_folder(self) -> None:
        """Results of another recipe must never pass for this one's. Naming and calibration may change."""
        settings = msgspec.to_builtins(self.recipe)
        content = msgspec.json.encode(
            {k: v for k, v in settings.items() if k not in ("name", "version", "calibration")}
        )
        path = self.folder / "recipe.json"
        self.folder.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.read_bytes() != content:
            raise UmbrageError(
                f"{self.folder} holds a run of another recipe. Name another folder with --run."
            )
        path.write_bytes(content)

    @cached_property
    def _examples(self) -> list[Example]:
        path = self.folder / "examples.msgpack"
        if not path.exists():
            partial = path.with_suffix(".partial")
            partial.write_bytes(msgspec.msgpack.encode(self._load_examples()))
            partial.replace(path)
        return msgspec.msgpack.decode(path.read_bytes(), type=list[Example])

    @cached_property
    def _train_examples(self) -> list[Example]:
        return [example for example in self._examples if example.split == "train"]

    def _dev_examples(self, rows_per_set: int) -> list[Example]:
        by_set = defaultdict(list)
        for example in self._examples:
            if example.split == "dev":
                by_set[example.source].append(example)
        return [example for rows in by_set.values() for example in spread(rows, rows_per_set)]

    def _start(self, model: str) -> Path:
        folder = self.folder / "starts" / model
        if not (folder / _NETWORK_FILE).exists():
            log.info("Preparing the model %r", model)
            folder.mkdir(parents=True, exist_ok=True)
            torch.manual_seed(self.recipe.seed)
            network = _starting_network(self.recipe.models[model], folder)
            save_network(network, folder / _NETWORK_FILE, packed=True)
        return folder

    def _result(self, phase: Phase) -> Path:
        return self.folder / "phases" / phase.name / _NETWORK_FILE

    def _latest(self, model: str, earlier: list[Phase]) -> Network:
        results = [self._result(phase) for phase in earlier if phase.model == model]
        return load_network(results[-1] if results else self._start(model) / _NETWORK_FILE)

    def _train_phase(self, phase: Phase, earlier: list[Phase]) -> None:
        recipe, folder = self.recipe, self._result(phase).parent
        network, embeddings = self._latest(phase.model, earlier), self._embeddings(phase.model)
        tokenizer = Tokenizer(self._start(phase.model))
        lightning.seed_everything(recipe.seed, verbose=False)
        teacher = None
        if teaching := phase.teacher:
            model = teaching.model
            teacher = Teacher(self._latest(model, earlier), self._embeddings(model), network.shape, teaching)
        blocks = Blocks(self._train_examples, tokenizer, recipe, phase)
        lesson = Lesson(network, embeddings, blocks, teacher, phase, recipe.loss)
        folder.mkdir(parents=True, exist_ok=True)
        network = train(lesson, steps=phase.steps, folder=folder)

        last = phase is recipe.phases[-1]
        if last:
            lesson.network = network
            lesson.start_rounding()
        save_network(network, self._result(phase), packed=last)
        (folder / "checkpoint.ckpt").unlink(missing_ok=True)
        if dev := self._dev_examples(phase.dev_rows):
            results = dev_auc(network, embeddings, tokenizer, dev, window=recipe.window)
            (folder / "dev-auc.json").write_bytes(msgspec.json.encode(results))
            log.info("%s: mean dev AUC by exit: %s", phase.name, [round(auc, 4) for auc in results["mean"]])


def _open_bundle(name: str) -> Bundle:
    return Bundle.open(SHIPPED_BUNDLE if name == "shipped" else Path(name))


def _starting_network(model: Model, folder: Path) -> Network:
    """The network; its tokenizer and embedding table are written to the folder."""
    if model.pretrained:
        pretrained = Pretrained(model.pretrained)
        pretrained.save_vocabulary(folder, bytes_per_token=model.bytes_per_token)
        return pretrained.network(layers=model.layers, exits=model.exits)
    assert model.bundle
    bundle = _open_bundle(model.bundle)
    copy_vocabulary(bundle.folder, folder)
    return network_from_bundle(bundle)
