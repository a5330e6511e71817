"""A training run: a folder in which each finished step leaves its result, so that it can stop and go on."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path
from typing import NoReturn

import lightning
import msgspec
from safetensors.torch import load_file, save_file
from torch import Tensor

from umbrage.corpus.example import Example
from umbrage.detection.batching import Workers
from umbrage.detection.bundle import Bundle, ParserName, Role
from umbrage.detection.engine import OnnxEngine
from umbrage.detection.syntax.network_parser import open_parser
from umbrage.detection.syntax.trees import Parser, Tree
from umbrage.detection.tokenizer import Tokenizer
from umbrage.errors import UmbrageError
from umbrage.evaluation.experiments import Test
from umbrage.nn.int8 import int8_layers
from umbrage.nn.network import Network
from umbrage.nn.storage import load_network, network_from_bundle, save_network, second_from_bundle
from umbrage.nn.table import Table, with_changes
from umbrage.papers.results import Predict, phase_facts, tf_idf_predictions, write_tested
from umbrage.training.averaging import AverageWeights
from umbrage.training.backbones.starts import NETWORK_FILE, Start
from umbrage.training.data.encoding import Encode, encode
from umbrage.training.data.examples import check_named_sets
from umbrage.training.data.sampling import EpochSampler, WeightedSampler
from umbrage.training.dev_check import KeepBest, dev_auc
from umbrage.training.export import export_bundle
from umbrage.training.export.blending import move_toward
from umbrage.training.export.calibration import spread
from umbrage.training.inference import DEVICE, Trained
from umbrage.training.quantising import Quantiser
from umbrage.training.recipe import Augmentation, Phase, Recipe, bundle_folder
from umbrage.training.run_folder import RECIPE_FILE, ROWS_FILE, claim, kept, stored_recipe
from umbrage.training.teaching import Teacher
from umbrage.training.trainer import TrainingModule, train

log = logging.getLogger(__name__)

_TABLE_FILE, _FACTS_FILE = "table-changes.safetensors", "facts.json"
_FROM_BUNDLE: dict[Role, Callable[[Bundle], Network]] = {
    "first": network_from_bundle,
    "second": second_from_bundle,
}


def _no_data(*_: object) -> NoReturn:
    raise UmbrageError("The run's folder lacks its rows. Run its recipe again.")


class Run:
    def __init__(
        self,
        recipe: Recipe,
        folder: Path,
        load_examples: Callable[[], list[Example]] = _no_data,
        load_test: Callable[[Test], list[Example]] = _no_data,
    ) -> None:
        self.recipe, self.folder = recipe, folder
        self._load_examples, self._load_test = load_examples, load_test
        self._starts = {
            name: Start(model, recipe, folder / "starts" / name) for name, model in recipe.models.items()
        }
        self._encoder = cache(self._new_encoder)
        for model in recipe.models.values():
            if model.parser and not Path(model.parser).exists():
                raise UmbrageError(
                    f"There is no parser at {model.parser}. Train recipes/papers/parser.toml first."
                )
        claim(folder, recipe)

    def train(self, *, until: str | None = None) -> None:
        """`until` names a phase, or "prepare": after that, training needs no data from outside the folder."""
        phases = self.recipe.phases
        steps = ["prepare", *(phase.name for phase in phases)]
        if until and until not in steps:
            raise UmbrageError(f"--until must be one of {', '.join(steps)}, not {until!r}.")
        if not self._train_examples:
            raise UmbrageError("The recipe has no training rows.")
        check_named_sets(self.recipe, self._examples)
        log.info("%s training rows", f"{len(self._train_examples):,}")
        unseen = [replace(example, split="test") for example in chain(*self._tests.values())]
        for start in self._starts.values():
            start.prepare(self._examples + unseen)
        done = [index + 1 for index, phase in enumerate(phases) if self._result(phase).exists()]
        stop = steps.index(until) if until else len(phases)
        for index in range(max(done, default=0), stop):
            self._train_phase(phases[index], phases[:index])

    def test(self) -> Path:
        """Run the recipe's tests on the weights as trained, and return the results file."""
        recipe, train = self.recipe, self._train_examples
        log.info("Testing on %s rows", f"{sum(map(len, self._tests.values())):,}")
        predict: Predict = partial(tf_idf_predictions, train=train)
        facts = {"device": "CPU"}
        if not recipe.tf_idf:
            predict = self._trained().predictions
            facts = msgspec.json.decode(self._result(recipe.phases[-1], _FACTS_FILE).read_bytes())
        path = Path(recipe.results or self.folder) / f"{recipe.name}.json"
        write_tested(path, predict, train=train, tests=self._tests, facts=facts)
        return path

    def check_exportable(self) -> None:
        if self.recipe.tf_idf or not self._starts[self.recipe.phases[-1].model].is_xlm_r:
            raise UmbrageError(
                "Only a model on XLM-R can become a bundle. Give the recipe tests, and leave out --output."
            )

    def export(self, destination: Path) -> None:
        phases, last = self.recipe.phases, self.recipe.phases[-1]
        start, embeddings = self._starts[last.model], self._embeddings(last.model, phases)
        exported = self.recipe.exported
        networks = {role: load_network(self._result(phase)) for role, phase in exported.items()}
        steps = self.recipe.packing.weight_steps
        if start.parent and "first" not in networks and self.recipe.changes_first_at_export:
            networks["first"] = network_from_bundle(start.parent)
        if blend := self.recipe.blend:
            move_toward(networks["first"], Bundle.open(bundle_folder(blend.bundle)), blend.share)
        sampler, table = self._sampler(last), Table(embeddings).to(DEVICE)
        for role, network in networks.items():
            quantiser = Quantiser(network.to(DEVICE), table, sampler)
            quantiser.start()
            if role in steps:
                quantiser.coarsen(steps[role])
            elif role in self.recipe.packing.same_steps and start.parent:
                quantiser.coarsen_like(_FROM_BUNDLE[role](start.parent))
            elif role in exported and exported[role].weight_step:
                quantiser.keep_coarse()
        export_bundle(
            networks,
            recipe=self.recipe,
            add_vocabulary=partial(start.add_vocabulary, embeddings=embeddings),
            add_parser=partial(_add_parser, start.parser),
            parent=start.parent,
            train=self._train_examples,
            dev=self._dev_examples(self.recipe.calibration.rows_per_set),
            destination=destination,
        )

    def parser(self) -> Parser:
        """The parser that this run has trained, in torch."""
        recipe = self.recipe
        if not recipe.phases or (start := self._starts[recipe.phases[-1].model]).model.head != "parser":
            raise UmbrageError(f"{self.folder} is not the run of a parser.")
        if not self._result(recipe.phases[-1]).exists():
            raise UmbrageError(f"The parser in {self.folder} has not finished training.")
        assert isinstance(start.tokenizer, Tokenizer)
        return self._trained().parser(start.tokenizer, window=recipe.window)

    @cached_property
    def _examples(self) -> list[Example]:
        return kept(self.folder / ROWS_FILE, list[Example], self._load_examples)

    @cached_property
    def _tests(self) -> dict[str, list[Example]]:
        def load() -> dict[str, list[Example]]:
            return {test.name: self._load_test(test) for test in self.recipe.tests}

        return (
            kept(self.folder / "tests.msgpack", dict[str, list[Example]], load) if self.recipe.tests else {}
        )

    @cached_property
    def _train_examples(self) -> list[Example]:
        return [example for example in self._examples if example.split == "train"]

    def _dev_examples(self, rows_per_set: int) -> list[Example]:
        by_set = defaultdict(list)
        for example in self._examples:
            if example.split == "dev":
                by_set[example.source].append(example)
        return [example for rows in by_set.values() for example in spread(rows, rows_per_set)]

    def _new_encoder(self, model: str) -> Encode:
        start, trees = self._starts[model], None
        if parser := start.parser:
            if self.recipe.augmentation != Augmentation():
                raise UmbrageError("Graph attention does not go with augmentation: each text is parsed once.")
            texts = list({each.text for each in chain(self._examples, *self._tests.values())})
            trees = kept(
                self.folder / f"trees-{model}.msgpack", dict[str, Tree], lambda: _trees(texts, start, parser)
            )
        return partial(encode, tokenizer=start.tokenizer, window=self.recipe.window, trees=trees)

    def _sampler(self, phase: Phase) -> WeightedSampler | EpochSampler:
        kind = EpochSampler if phase.batch_rows else WeightedSampler
        examples = [each for each in self._train_examples if phase.teacher or each.is_labelled]
        return kind(examples, self._encoder(phase.model), self.recipe, phase)

    def _result(self, phase: Phase, name: str = NETWORK_FILE) -> Path:
        return self.folder / "phases" / phase.name / name

    def _latest(self, model: str, earlier: Sequence[Phase]) -> Network:
        results = [self._result(phase) for phase in earlier if phase.model == model]
        return load_network(results[-1]) if results else self._starts[model].network()

    def _embeddings(self, model: str, earlier: Sequence[Phase]) -> Tensor:
        vectors = self._starts[model].embeddings
        for phase in earlier:
            if phase.model == model and self.recipe.models[model].embeddings == "tuned":
                vectors = with_changes(vectors, load_file(self._result(phase, _TABLE_FILE)))
        return vectors

    def _trained(self) -> Trained:
        phases, model = self.recipe.phases, self.recipe.phases[-1].model
        network = self._latest(model, phases)
        for layer in int8_layers(network).values():
            layer.quantising = phases[-1].rounding
        return Trained(network, Table(self._embeddings(model, phases)), self._encoder(model))

    def _train_phase(self, phase: Phase, earlier: list[Phase]) -> None:
        recipe, start, folder = self.recipe, self._starts[phase.model], self._result(phase).parent
        network, sampler, encoder = (
            self._latest(phase.model, earlier),
            self._sampler(phase),
            self._encoder(phase.model),
        )
        tuned = (
            sampler.token_ids()
            if isinstance(sampler, EpochSampler) and start.model.embeddings == "tuned"
            else ()
        )
        table = Table(self._embeddings(phase.model, earlier), tuned)
        lightning.seed_everything(recipe.seed, verbose=False)
        teacher = None
        if teaching := phase.teacher:
            model = teaching.model
            teacher = Teacher(
                self._latest(model, earlier), self._embeddings(model, earlier), network.shape, teaching
            )
        module = TrainingModule(network, table, sampler, teacher, phase, recipe.loss)
        dev = self._dev_examples(phase.dev_rows)
        best = KeepBest([encoder(example) for example in dev] if phase.checks else [], phase)
        callbacks: list[lightning.Callback] = [best]
        if phase.average_last:
            callbacks.append(AverageWeights(from_step=round(phase.steps * (1 - phase.average_last))))
        folder.mkdir(parents=True, exist_ok=True)
        network = train(module, steps=phase.steps, folder=folder, callbacks=callbacks)

        # Exact weights are tested as they are, and rounded only for export.
        packed = phase in recipe.exported.values() and bool(phase.weight_step or not start.is_exact)
        if packed:
            Quantiser(network.to(DEVICE), table.to(DEVICE), sampler).start()
        if tuned:
            save_file(
                {name: tensor.cpu() for name, tensor in table.state_dict().items()}, folder / _TABLE_FILE
            )
        (folder / _FACTS_FILE).write_bytes(
            msgspec.json.encode(phase_facts(start.model, module.global_step, best))
        )
        save_network(network, self._result(phase), packed=packed)
        (folder / "checkpoint.ckpt").unlink(missing_ok=True)
        if any(example.toxic is not None for example in dev):
            results = dev_auc(Trained(network, table, encoder), dev)
            (folder / "dev-auc.json").write_bytes(msgspec.json.encode(results))
            log.info("%s: mean dev AUC by exit: %s", phase.name, [round(auc, 4) for auc in results["mean"]])


def _run_in(path: Path) -> Run | None:
    return Run(stored_recipe(path), path) if (path / RECIPE_FILE).exists() else None


def _trees(texts: Sequence[str], start: Start, source: Path) -> dict[str, Tree]:
    log.info("Parsing %s texts", f"{len(texts):,}")
    run = _run_in(source)
    parser = run.parser() if run else open_parser(source, OnnxEngine, Workers(None))
    trees = parser.parse([start.tokenizer.tokenize(text).cleaned.text for text in texts])
    return dict(zip(texts, trees, strict=True))


def _add_parser(source: Path | None, bundle_folder: Path) -> ParserName | None:
    if source is None:
        return None
    if source.is_file():
        shutil.copyfile(source, bundle_folder / "parser.udpipe")
        return "parser.udpipe"
    if run := _run_in(source):
        run.export(bundle_folder / "parser")
    else:
        shutil.copytree(source, bundle_folder / "parser")
    return "parser"
