import random
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as reference

from umbrage.corpus import Example
from umbrage.errors import UmbrageError
from umbrage.evaluation import experiments
from umbrage.evaluation.experiments import Prediction, paired_gain, read_results, write_results

DATA = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the data sets in ../shared/data")


@pytest.fixture
def results(tmp_path):
    def written_and_read(examples, predictions, **settings):
        path = tmp_path / "new" / "results.json"
        write_results(path, system="system", settings=settings, tests={"test": (examples, predictions)})
        return read_results(path)

    return written_and_read


def rows(field, gold, predicted):
    examples = [Example(f"text {n}", "olid", **{field: label}) for n, label in enumerate(gold)]
    return examples, [Prediction(**{field: label}) for label in predicted]


@pytest.mark.parametrize("seed", range(10))
def test_class_figures_agree_with_scikit_learn(results, seed):
    chance, classes = random.Random(seed), ["individual", "group", "other"]
    present = classes[: chance.randint(2, 3)]
    gold, predicted = chance.choices(present, k=60), chance.choices(classes[: chance.randint(1, 3)], k=60)
    among = {"labels": present, "zero_division": 0}
    precision, recall, f1, _ = reference.precision_recall_fscore_support(
        gold, predicted, average="macro", **among
    )
    assert results(*rows("target_type", gold, predicted)).tests["test"][
        "target_type"
    ].figures == pytest.approx(
        {
            "accuracy": reference.accuracy_score(gold, predicted),
            "weighted_f1": reference.f1_score(gold, predicted, average="weighted", **among),
            "macro_f1": f1,
            "equation_18_f1": 2 * precision * recall / (precision + recall),
        },
        abs=1e-6,
    )


def test_only_labelled_rows_count_and_no_answer_is_wrong(results):
    scores = results(*rows("targeted", [True, False, None, True], [np.True_, None, True, True])).tests["test"]
    assert list(scores) == ["targeted"]
    assert (scores["targeted"].rows, scores["targeted"].figures["macro_f1"]) == (3, 0.5)


def test_labels_of_one_class_give_no_score(results):
    assert results(*rows("targeted", [True, True], [True, False])).tests["test"] == {}


def test_each_language_has_its_figures_and_no_text_is_kept(results, tmp_path):
    examples = [
        Example("a secret", "olid", language=code, toxic=toxic)
        for code in ("es", "it")
        for toxic in (True, False)
    ]
    predictions = [Prediction(toxic) for toxic in (True, False, False, True)]
    read = results(examples, predictions, dev_losses=np.array([0.5, 0.25]))
    assert {code: each["accuracy"] for code, each in read.tests["test"]["toxic"].languages.items()} == {
        "es": 1,
        "it": 0,
    }
    assert read.settings == {"dev_losses": [0.5, 0.25]}
    assert "secret" not in (tmp_path / "new" / "results.json").read_text()


def test_an_entity_needs_its_exact_span_and_type(results):
    text = "Ana Ruiz left Acme for Rome"
    gold = ((0, 8, "person"), (14, 18, "corporation"), (23, 27, "location"))
    predicted = [Prediction(entities=((0, 3, "person"), (13, 18, "group"), (23, 27, "location")))]
    english = results([Example(text, "tweetner7", entities=gold)], predicted).tests["test"]
    assert english["all_entities"].counts.tolist() == [[1, 3, 3]]
    assert english["persons_and_organisations"].figures["entity_f1"] == 0.5

    gold = ((14, 18, "organisation"), (23, 27, "loc"))
    other = results([Example(text, "aqmar-ner", entities=gold)], predicted).tests["test"]
    assert {task: score.counts.tolist() for task, score in other.items()} == {
        "persons_and_organisations": [[1, 1, 2]]
    }


def test_attachment_is_counted_over_words_and_unparsed_ones_are_wrong(results):
    scores = results(*rows("heads", [(1, -1, 1, 1), (-1,)], [(1, -1, 0), (-1,)])).tests["test"]
    assert scores["heads"].figures == {"uas": 0.6}


def test_the_interval_is_that_of_paired_rows(results):
    chance = np.random.default_rng(0)
    gold = chance.random(2000) < 0.3
    worse = gold ^ (chance.random(2000) < 0.3)
    better = np.where(chance.random(2000) < 0.1, gold, worse)
    first, second = (results(*rows("toxic", gold.tolist(), each.tolist())) for each in (better, worse))

    differences = (better == gold).astype(int) - (worse == gold)
    lead, reach = differences.mean(), 1.96 * differences.std() / np.sqrt(2000)
    gain = paired_gain(first, second, ["test"], "toxic", "accuracy")
    assert gain == pytest.approx((lead, lead - reach, lead + reach), abs=0.001)
    assert paired_gain(first, first, ["test"], "toxic", "macro_f1") == (0, 0, 0)


def test_different_rows_are_not_paired(results):
    first, second = (results(*rows("toxic", gold, gold)) for gold in ([True, False], [False, True]))
    with pytest.raises(UmbrageError, match="different rows"):
        paired_gain(first, second, ["test"], "toxic", "macro_f1")


def test_another_format_is_refused(tmp_path):
    (tmp_path / "later.json").write_text('{"format": 2, "system": "", "settings": {}, "tests": {}}')
    with pytest.raises(UmbrageError, match="format"):
        read_results(tmp_path / "later.json")


@needs_data
def test_the_papers_tests_have_their_published_sizes():
    def size(name, **choice):
        return len(experiments.test_examples(experiments.Test("test", name, **choice), DATA))

    assert size("jigsaw-multilingual", splits=("train", "dev")) == 8000
    assert size("hasoc-2019") == 3321
    assert size("hasoc-2019", languages=("de",)) == 850
    assert size("olid", rows=100) == 100
    with pytest.raises(UmbrageError, match="olid has no test rows in de"):
        size("olid", languages=("de",))
