"""Recipe files, and the rows and batches that they ask for."""

from collections import Counter
from itertools import islice
from pathlib import Path

import pytest
import torch
from msgspec.structs import replace

from umbrage import UmbrageError
from umbrage.corpus.example import Example
from umbrage.corpus.matching import match_key
from umbrage.evaluation import experiments
from umbrage.training.data.encoding import EncodedRow, text_labels
from umbrage.training.data.examples import recipe_examples
from umbrage.training.data.sampling import EpochSampler
from umbrage.training.recipe import read_recipe

ROOT = Path(__file__).parents[2]
PAPERS, DATA = ROOT / "recipes" / "papers", ROOT.parent / "shared" / "data"


def test_every_recipe_reads_and_is_named_as_its_file():
    paths = [*PAPERS.glob("*.toml"), *PAPERS.parent.glob("graph-trial*.toml")]
    assert len(paths) == 18
    assert [read_recipe(path).name for path in paths] == [path.stem for path in paths]


def test_xrbi_gac_has_the_settings_of_the_papers_table_3():
    recipe = read_recipe(PAPERS / "jigsaw-xrbi-gac.toml")
    (phase,) = recipe.phases
    assert (phase.batch_rows, phase.dropout, phase.plain_adam, recipe.window + 2) == (16, 0.1, True, 256)
    assert (phase.learning_rate, phase.head_learning_rate, recipe.loss.focal_weight) == (1e-5, 1e-5, 1.2)
    baseline = read_recipe(PAPERS / "jigsaw-xlm-r.toml")
    assert (baseline.data, baseline.phases, baseline.tests) == (recipe.data, recipe.phases, recipe.tests)


def test_mloffense_differs_from_its_baseline_only_in_the_graph():
    graph, ordinary = (read_recipe(PAPERS / f"{name}.toml") for name in ("mloffense", "deepoffense"))
    without = replace(graph.models["main"], graph=None, parser=None)
    assert replace(graph, name="deepoffense", models={"main": without}) == ordinary != graph


def test_a_change_reaches_into_a_phase_by_its_name():
    recipe = read_recipe(PAPERS / "mloffense.toml", ["phases.train.steps=7", "models.main.graph.limits=[3]"])
    (phase,) = recipe.phases
    assert (phase.steps, phase.batch_rows, recipe.models["main"].graph.limits) == (7, 32, (3,))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("models.main.parser=runs/other", "--set models.main.parser"),
        ("phases.trian.steps=1", "missing required field"),
        ("phases.train.batch_tokens=64", "either `batch_tokens` or `batch_rows`"),
        ("augmentation.disguise=0.1", "need `batch_tokens`"),
        ("models.main.head='cnn'", "need each other"),
        ("phases=3", "Expected `array`"),
    ],
)
def test_a_bad_change_is_named(change, message):
    with pytest.raises(UmbrageError, match=message):
        read_recipe(PAPERS / "mloffense.toml", [change])


@pytest.mark.parametrize(("base", "message"), [("own.toml", "its own base"), ("gone.toml", "no recipe")])
def test_a_bad_base_is_named(tmp_path, base, message):
    (tmp_path / "own.toml").write_text(f'base = "{base}"')
    with pytest.raises(UmbrageError, match=message):
        read_recipe(tmp_path / "own.toml")


def test_a_pass_has_equal_classes_and_resumes_where_it_stopped():
    recipe = read_recipe(PAPERS / "hasoc-xlm-r.toml")
    examples = [Example(str(number), "set", toxic=number < 32) for number in range(160)]
    passes = EpochSampler(
        examples, lambda each: EncodedRow([int(each.text)], text_labels(each)), recipe, recipe.phases[0]
    )
    batches = [batch.ids for batch in islice(passes.batches_from(0, workers=0), 20)]
    seen = Counter(torch.cat(batches[:16]).flatten().tolist())
    assert seen == {number: 4 if number < 32 else 1 for number in range(160)}
    assert torch.equal(next(passes.batches_from(19, workers=0)).ids, batches[19])


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the data sets")
def test_a_papers_rows_are_english_with_one_label_and_no_test_text(tmp_path):
    recipe = read_recipe(PAPERS / "hasoc-xlm-r.toml", ["data.rows=4000"])
    test = experiments.test_examples(recipe.tests[0], DATA)
    examples = recipe_examples(recipe, DATA, accept_terms=False)
    assert (len(test), sum(each.split == "train" for each in examples)) == (3321, 4000)
    assert {(each.language, each.targeted, len(each.categories)) for each in examples} == {("en", None, 0)}
    assert not {match_key(each.text) for each in examples} & {match_key(each.text) for each in test}

    (tmp_path / "own.csv").write_text(
        f"comment_text,toxic,insult\nA new one,1,0\n{match_key(test[0].text)},1,1\n"
    )
    changes = ["data.sets=[]", f"data.files={{'{tmp_path / 'own.csv'}'='toxic'}}"]
    own = recipe_examples(read_recipe(PAPERS / "hasoc-xlm-r.toml", changes), DATA, accept_terms=False)
    assert [(each.text, each.toxic) for each in own] == [("A new one", True)]
