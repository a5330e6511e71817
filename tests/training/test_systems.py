"""The papers' recipes from start to end, on a tiny encoder and rules that it can learn in seconds."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from sentencepiece import SentencePieceTrainer
from transformers import XLMRobertaConfig, XLMRobertaModel

from umbrage import Detector, UmbrageError
from umbrage.corpus.example import Example
from umbrage.detection.batching import Workers
from umbrage.detection.bundle import read_manifest
from umbrage.detection.engine import OnnxEngine
from umbrage.detection.syntax.network_parser import open_parser
from umbrage.errors import BundleError
from umbrage.evaluation.experiments import read_results
from umbrage.evaluation.rethreshold import copy_with_threshold
from umbrage.training.recipe import read_recipe
from umbrage.training.run import Run

PAPERS = Path(__file__).parents[2] / "recipes" / "papers"
NAMES, FRUITS = ("Ana", "Bob", "Kim"), ("plum", "pear")


def sentences(split):
    """Plums are toxic, the first word is a person, and every word hangs from the verb."""
    examples = []
    for count in range(40) if split == "train" else range(0, 40, 7):
        for name in NAMES:
            for fruit in FRUITS:
                text = f"{name} eats {count} {fruit} ."
                words = tuple((text.index(word), text.index(word) + len(word)) for word in text.split())
                toxic = fruit == "plum"
                labels = {"toxic": toxic, "targeted": toxic, "entities": ((0, 3, "person"),)}
                examples.append(
                    Example(text, "fruit", split, "en", words=words, heads=(1, -1, 1, 1, 1), **labels)
                )
    return examples


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """With a vocabulary so small that it compresses at once."""
    folder = tmp_path_factory.mktemp("encoder")
    with (folder / "sentencepiece.bpe.model").open("wb") as file:
        texts = (each.text for each in sentences("train"))
        SentencePieceTrainer.train(
            sentence_iterator=texts, model_writer=file, vocab_size=50, hard_vocab_limit=False, minloglevel=2
        )
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    config = XLMRobertaConfig(
        vocab_size=600, max_position_embeddings=514, type_vocab_size=1, initializer_range=0.1, **sizes
    )
    XLMRobertaModel(config).save_pretrained(folder)
    return folder


def finished(name, folder, *changes, dev=None):
    recipe = read_recipe(PAPERS / f"{name}.toml", [f"results='{folder}'", *changes])
    rows = sentences("train") + (dev or sentences("dev"))
    run = Run(recipe, folder, lambda: rows, lambda _: sentences("test"))
    run.train()
    return run


def tiny(encoder, steps=150):
    model = f"models.main={{pretrained='{encoder}', layers=1, bytes_per_token=64}}"
    return model, f"phases.train={{steps={steps}, learning_rate=5e-4, head_learning_rate=2e-3}}"


def figures(run, test, task):
    return read_results(run.test()).tests[test][task].figures


@pytest.fixture(scope="module")
def parser(encoder, tmp_path_factory):
    changes = ("models.main.embeddings='compressed'", "phases.train.batch_tokens=200")
    return finished("parser", tmp_path_factory.mktemp("parser"), *tiny(encoder), *changes)


@pytest.fixture(scope="module")
def mloffense(encoder, parser, tmp_path_factory):
    graph = f"models.main={{parser='{parser.folder}', graph.limits=[1]}}"
    run = finished("mloffense", tmp_path_factory.mktemp("mloffense"), *tiny(encoder), graph)
    run.export(run.folder / "bundle")
    return run


def test_the_parser_learns_and_reads_a_text_by_the_sentence(parser, mloffense):
    assert figures(parser, "ud-en-ewt", "heads")["uas"] > 0.95
    texts = ["Ana eats 7 plum . Bob eats 14 pear .", ""]
    exported = open_parser(mloffense.folder / "bundle" / "parser", OnnxEngine, Workers(1))
    two, none = exported.parse(texts)
    assert (two.heads, none.heads) == ([1, -1, 1, 1, 1, 6, -1, 6, 6, 6], [])
    assert parser.parser().parse(texts) == [two, none]


def test_mloffense_learns_its_tasks_and_answers_no_other(mloffense):
    scores = read_results(mloffense.test()).tests["olid"]
    assert set(scores) == {"toxic", "targeted", "persons_and_organisations"}
    assert (
        scores["toxic"].figures["macro_f1"] == scores["persons_and_organisations"].figures["entity_f1"] == 1
    )


def test_a_graph_bundle_parses_raw_text_by_itself(mloffense, tmp_path):
    copy_with_threshold(mloffense.folder / "bundle", tmp_path / "moved", 0.5)
    detector = Detector(tmp_path / "moved")
    texts = ["Kim eats 3 plum .", "Kim eats 3 pear .", "", "\ud83d", "Ana eats 7 pear . " * 120]
    plum, pear, *_ = analyses = list(detector.analyze_many(texts))
    assert (plum.toxic, [span.text for span in plum.targets], pear.toxic) == (True, ["Kim"], False)
    assert plum.language is None  # it has seen one language, which must not be its guess for all
    np.testing.assert_allclose(
        [detector.analyze(text).score for text in texts], [each.score for each in analyses], atol=1e-6
    )

    with pytest.raises(UmbrageError, match="dependency parser"):
        Detector(tmp_path / "moved" / "parser")
    (tmp_path / "moved" / "parser" / "stage-0.onnx").write_bytes(b"")
    with pytest.raises(BundleError, match="damaged"):
        Detector(tmp_path / "moved")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_graph_bundle_runs_on_a_gpu(mloffense):
    detector = Detector(mloffense.folder / "bundle", device="cuda")
    plum, pear = detector.analyze_many(["Kim eats 3 plum .", "Kim eats 3 pear ."])
    assert (plum.toxic, pear.toxic) == (True, False)


def test_training_goes_on_from_a_graph_bundle_with_its_own_parser(mloffense, tmp_path):
    changes = [
        f"models.main.bundle='{mloffense.folder / 'bundle'}'",
        "phases.train={steps=2, batch_tokens=200}",
    ]
    recipe = read_recipe(PAPERS.parent / "graph-trial-ordinary.toml", changes)
    Run(recipe, tmp_path, lambda: sentences("train") + sentences("dev")).train()
    assert json.loads((tmp_path / "phases" / "train" / "dev-auc.json").read_text())["mean"] == [1]


def test_a_missing_parser_is_named(encoder, tmp_path):
    with pytest.raises(UmbrageError, match="no parser at"):
        finished("mloffense", tmp_path, *tiny(encoder), f"models.main.parser='{tmp_path / 'none'}'")


def test_xrbi_gac_becomes_a_bundle_with_the_papers_cleaning(encoder, tmp_path):
    run = finished("hasoc-xrbi-gac", tmp_path, *tiny(encoder, steps=60))
    assert figures(run, "hasoc", "toxic")["equation_18_f1"] == 1
    run.export(tmp_path / "bundle")
    assert read_manifest(tmp_path / "bundle").cleaning == "xrbi-gac"
    plain, noisy, clean = Detector(tmp_path / "bundle").score(
        ["ana eats 3 plum", "ANA eats 3 PLUM ★ http://a.example", "ana eats 3 pear"]
    )
    assert plain == noisy > 0.5 > clean


def test_training_stops_and_keeps_the_best_weights_when_dev_loss_rises(encoder, tmp_path):
    opposite = [Example(each.text, "fruit", "dev", toxic=not each.toxic) for each in sentences("dev")]
    phase = "phases.train={steps=400, checks=100, patience=12}"
    stopped = finished("hasoc-xlm-r", tmp_path / "stopped", *tiny(encoder), phase, dev=opposite)
    facts = json.loads(stopped.test().read_text())["settings"]
    assert facts["steps"] == facts["best_step"] + 4 * 12 < 400

    phase = f"phases.train={{steps={facts['best_step']}, checks=0}}"
    short = finished("hasoc-xlm-r", tmp_path / "short", *tiny(encoder), phase, dev=opposite)
    for name in ("network.safetensors", "table-changes.safetensors"):
        assert len({(run.folder / "phases" / "train" / name).read_bytes() for run in (stopped, short)}) == 1


@pytest.mark.parametrize("name", ["jigsaw-logistic-regression", "jigsaw-cnn"])
def test_a_baseline_is_tested_but_makes_no_bundle(name, tmp_path):
    run = finished(name, tmp_path, *(["phases.train.steps=300"] if "cnn" in name else []))
    assert figures(run, "jigsaw", "toxic")["macro_f1"] == 1
    with pytest.raises(UmbrageError, match="Only a model on XLM-R"):
        run.check_exportable()
