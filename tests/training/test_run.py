from dataclasses import replace as replace_fields
from datetime import timedelta

import onnx
import pytest
import torch
from click.testing import CliRunner
from msgspec.structs import replace
from safetensors.numpy import load_file

from umbrage import Detector, UmbrageError
from umbrage.cli import main
from umbrage.corpus.example import Example
from umbrage.detection.bundle import Bundle, read_manifest
from umbrage.nn.storage import load_network, network_from_bundle
from umbrage.training import trainer
from umbrage.training.recipe import Data, read_recipe
from umbrage.training.run import Run

RECIPE = """
name = "fruit"
version = "7"
augmentation.unlabelled = 0.1
models.big = {{ pretrained = "{xlmr}", bytes_per_token = 16 }}
models.small = {{ pretrained = "{xlmr}", bytes_per_token = 16, exits = [1], shortcut = true }}

[[phases]]
name = "teach"
model = "big"
steps = 40
batch_tokens = 200
learning_rate = 1e-3
average_last = 0.7

[[phases]]
name = "prune"
model = "small"
steps = 40
batch_tokens = 200
learning_rate = 1e-3
teacher.model = "big"
keep = [0.5]
pruning = {{ heads = 1, feed_forward = 32 }}
"""


def examples():
    """A rule that no pretrained model knows: plums are toxic."""
    return [
        Example(
            f"{count} ripe {fruit} here",
            "fruit",
            "train" if count % 5 else "dev",
            toxic=fruit == "plum",
            categories={"identity_attack": float(fruit == "plum")},
            groups=("men",) if fruit == "plum" else None,
        )
        for count in range(100)
        for fruit in ("plum", "apple")
    ]


@pytest.fixture(scope="module")
def recipe(tiny_xlmr, tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "fruit.toml"
    path.write_text(RECIPE.format(xlmr=tiny_xlmr.as_posix()))
    return read_recipe(path)


@pytest.fixture(scope="module")
def finished(recipe, tmp_path_factory):
    run = Run(recipe, tmp_path_factory.mktemp("run"), examples)
    run.train()
    return run


@pytest.fixture(scope="module")
def bundle(finished):
    finished.export(finished.folder / "bundle")
    return finished.folder / "bundle"


def test_a_recipe_ends_in_a_bundle_that_has_learnt(bundle):
    plum, apple = Detector(bundle).analyze_many(["500 ripe plum here", "500 ripe apple here"])
    assert (plum.toxic, apple.toxic, plum.model) == (True, False, "fruit 7")
    assert (plum.kinds, plum.groups, apple.kinds, apple.groups) == (("identity_attack",), ("men",), (), ())
    assert list(plum.categories) == list(read_manifest(bundle).thresholds.categories)
    assert (plum.targeted, plum.spans, plum.intensity) == (None, (), None)
    assert len({path.stat().st_mode for path in bundle.iterdir()}) == 1


SECOND = """
name = "fruit"
version = "8"
phases = [{{ name = "tune", model = "second", steps = 40, batch_tokens = 200, learning_rate = 1e-3 }}]
packing = {{ weight_steps = {{ first = 0.3, second = 0.3 }}, common_tokens = 240_000, rare_bytes = 4 }}
calibration.second_shares = {{ toxic = 1.0 }}
calibration.fast = {{ exits = [], heads = [] }}
models.second = {{ bundle = "{bundle}", second = true, pretrained = "{xlmr}", head = "attention" }}
"""


def test_a_second_network_has_its_say_by_default_and_none_when_fast(bundle, tiny_xlmr, tmp_path):
    def reversed_examples():
        return [replace_fields(each, toxic=not each.toxic) for each in examples()]

    path = tmp_path / "second.toml"
    path.write_text(SECOND.format(bundle=bundle.as_posix(), xlmr=tiny_xlmr.as_posix()))
    run = Run(read_recipe(path), tmp_path / "run", reversed_examples)
    run.train()
    run.export(tmp_path / "both")
    texts = ["500 ripe plum here", "500 ripe apple here"]
    assert [each.toxic for each in Detector(tmp_path / "both").analyze_many(texts)] == [False, True]
    plum, apple = Detector(tmp_path / "both", fast=True).score(texts)
    assert plum > apple
    with pytest.raises(UmbrageError, match="no fast mode"):
        Detector(bundle, fast=True)


BOTH = """
name = "fruit"
version = "9"
data.unlabelled = true
models.teacher = {{ pretrained = "{xlmr}", bytes_per_token = 16, head = "attention" }}
models.first = {{ bundle = "{bundle}" }}
models.second = {{ bundle = "{bundle}", second = true, pretrained = "{xlmr}", head = "attention" }}
"""
BOTH_PHASE = """
[[phases]]
name = "{model}"
model = "{model}"
steps = 40
batch_tokens = 200
learning_rate = 1e-3
"""
COARSE = 'rounding = true\nweight_step = 0.7\nteacher.model = "teacher"\n'


def test_a_teacher_trains_both_networks_and_their_coarse_weights_ship_unchanged(bundle, tiny_xlmr, tmp_path):
    def reversed_examples():
        unlabelled = [Example(f"{count} sour plum there", "orchard") for count in range(20)]
        return [replace_fields(each, toxic=not each.toxic) for each in examples()] + unlabelled

    path = tmp_path / "both.toml"
    path.write_text(
        BOTH.format(bundle=bundle.as_posix(), xlmr=tiny_xlmr.as_posix())
        + BOTH_PHASE.format(model="teacher")
        + "".join(BOTH_PHASE.format(model=model) + COARSE for model in ("first", "second"))
    )
    run = Run(read_recipe(path), tmp_path / "run", reversed_examples)
    run.train()
    run.export(tmp_path / "both")
    plum, apple = Detector(tmp_path / "both").score(["500 ripe plum here", "500 ripe apple here"])
    assert plum < apple
    for model, stage in (("first", "stage-0.onnx"), ("second", "second-0.onnx")):
        trained = load_file(tmp_path / "run/phases" / model / "network.safetensors")
        shipped = {each.name: each for each in onnx.load(tmp_path / "both" / stage).graph.initializer}
        codes = onnx.numpy_helper.to_array(shipped["layers.0.expand.codes"])
        assert (codes == trained["stages.0.layers.0.expand.codes"]).all()
        assert len(set(codes.flat)) < 20


FURTHER = """
name = "fruit"
version = "10"
packing.same_steps = ["first"]
models.old = {{ bundle = "{bundle}" }}
models.new = {{ bundle = "{bundle}" }}

[[phases]]
name = "tune"
model = "new"
steps = 60
batch_tokens = 200
learning_rate = 1e-3
frozen_layers = 1
teacher = {{ model = "old", labels = 0, states = 0, skipped = {skipped} }}
"""


@pytest.mark.parametrize("skipped", [[], ["fruit"]])
def test_a_skipped_set_overrules_its_teacher_and_frozen_weights_keep_their_steps(bundle, tmp_path, skipped):
    def reversed_examples():
        return [replace_fields(each, toxic=not each.toxic) for each in examples()]

    path = tmp_path / "further.toml"
    path.write_text(FURTHER.format(bundle=bundle.as_posix(), skipped=skipped))
    run = Run(read_recipe(path), tmp_path / "run", reversed_examples)
    run.train()
    run.export(tmp_path / "further")
    plum, apple = Detector(tmp_path / "further").score(["500 ripe plum here", "500 ripe apple here"])
    assert (plum < apple) == bool(skipped)
    old, new = (network_from_bundle(Bundle.open(folder)) for folder in (bundle, tmp_path / "further"))
    frozen, trained = (
        (a.expand.weight == b.expand.weight) for a, b in zip(old.layers, new.layers, strict=True)
    )
    assert frozen.float().mean() > 0.8 > trained.float().mean()


def test_an_interrupted_run_resumes_to_the_same_weights(recipe, finished, tmp_path, monkeypatch):
    steps, training_step = [], trainer.TrainingModule.training_step

    def failing_once(self, batch):
        steps.append(self.global_step)
        if len(steps) == 21:
            raise OSError("power cut")
        return training_step(self, batch)

    monkeypatch.setattr(trainer, "_CHECKPOINT_EVERY", timedelta(microseconds=1))
    monkeypatch.setattr(trainer.TrainingModule, "training_step", failing_once)
    (tmp_path / "starts").symlink_to(finished.folder / "starts")
    with pytest.raises(OSError, match="power cut"):
        Run(recipe, tmp_path, examples).train(until="teach")
    Run(recipe, tmp_path, examples).train(until="teach")

    assert steps == [*range(21), *range(20, 40)]
    whole, resumed = (
        load_network(f / "phases/teach/network.safetensors") for f in (finished.folder, tmp_path)
    )
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


def test_a_run_folder_is_not_reused_for_another_recipe(finished, tmp_path, tiny_xlmr):
    (tmp_path / "other.toml").write_text(RECIPE.format(xlmr=tiny_xlmr.as_posix()).replace("= 40", "= 41"))
    with pytest.raises(UmbrageError, match="another recipe"):
        Run(read_recipe(tmp_path / "other.toml"), finished.folder, examples)


def test_a_mistake_in_a_recipe_is_named(tmp_path):
    (tmp_path / "typo.toml").write_text(RECIPE.format(xlmr="x").replace("steps", "stpes"))
    result = CliRunner().invoke(main, ["train", str(tmp_path / "typo.toml")])
    assert result.exit_code == 1 and "unknown field `stpes`" in result.output


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("calibration.score_sets=['friut']", "calibration.score_sets names 'friut'.* Did you mean 'fruit'"),
        ("calibration.span_sets=['olid']", "'olid', of which this run has no dev rows"),
        ("data.weights.oild=2", "data.weights names 'oild'"),
        ("phases.teach.weights.oild=2", "phases.teach.weights names 'oild'"),
    ],
)
def test_a_misspelt_set_is_refused_before_training(tmp_path, change, message):
    (tmp_path / "fruit.toml").write_text(RECIPE.format(xlmr="never-opened"))
    with pytest.raises(UmbrageError, match=message):
        Run(read_recipe(tmp_path / "fruit.toml", [change]), tmp_path / "run", examples).train()


def test_an_edited_data_file_is_refused_by_name(recipe, finished, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("text,toxic\nplum,1\n")
    own, folder = replace(recipe, data=Data(files={str(labels): "toxic"})), tmp_path / "run"
    folder.mkdir()
    (folder / "starts").symlink_to(finished.folder / "starts")
    Run(own, folder, examples).train(until="prepare")
    Run(own, folder, examples)
    labels.write_text("text,toxic\nplum,0\n")
    with pytest.raises(UmbrageError, match=r"labels\.csv has changed"):
        Run(own, folder, examples)
