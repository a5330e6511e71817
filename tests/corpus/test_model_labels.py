import pytest

from umbrage.corpus import Example, evaluation_examples, model_labels, training_examples
from umbrage.corpus.catalogue import find_set
from umbrage.corpus.model_labels import ModelLabel, read_model_labels, text_digest, with_model_label
from umbrage.corpus.selection import check_trainable

HATE = ModelLabel("ihg4:gay", ((0, 4),), ((5, 9),))


def labelled(label, **people):
    return with_model_label(Example("they suck", "a", "dev", **people), label)


def test_people_win_and_the_model_fills_the_rest():
    example = labelled(HATE, toxic=True, categories={"insult": 0.4}, spans=((0, 9),))
    assert (example.source, example.split, example.toxic_share) == ("model-labelled", "dev", None)
    assert (example.categories["insult"], example.spans) == (0.4, ((0, 9),))
    assert (example.categories["threat"], example.groups, example.targets) == (0, ("gay",), ((0, 4),))


def test_the_model_names_no_group_or_target_that_people_ruled_out():
    example = labelled(HATE, categories={"identity_attack": 0.0}, targeted=False)
    assert (example.toxic, example.groups, example.targets, example.target_type) == (True, None, None, None)


def test_a_disagreement_is_met_halfway():
    missed = labelled(ModelLabel("m", None, None), toxic=True, toxic_share=0.8)
    assert (missed.toxic, missed.toxic_share, missed.categories) == (True, 0.4, {"self_harm": 1})
    seen = labelled(HATE, toxic=False)
    assert (seen.toxic, seen.toxic_share, seen.categories["insult"], seen.spans) == (False, 0.5, 1, ((5, 9),))


def test_only_training_gets_the_labels(declare, tmp_path, monkeypatch):
    monkeypatch.setattr(model_labels, "FOLDER", tmp_path)
    declare("main", {"dev": [("you fool", 1)], "test": [("tested", 0)]})
    declare("plain", {"train": [("a fool, a fool", ""), ("unread", "")]}, task="text", dev_rows=0)
    (tmp_path / "main.tsv").write_text(
        f"{text_digest('you fool')}\tip2\t0-3\t?\n{text_digest('tested')}\tip2\t\t0-6\n"
    )
    (tmp_path / "plain.tsv").write_text(f"{text_digest('a fool, a fool')}\tin2\t\t2-6,10-14\n")

    examples = training_examples(None, tmp_path)

    assert [(each.text, each.source, each.split, each.targets, each.spans) for each in examples] == [
        ("you fool", "model-labelled", "dev", ((0, 3),), None),
        ("a fool, a fool", "model-labelled", "train", (), ((2, 6), (10, 14))),
    ]
    assert evaluation_examples("main", "dev", tmp_path) == [Example("you fool", "main", "dev", toxic=True)]
    assert evaluation_examples("main", "test", tmp_path) == [Example("tested", "main", "test", toxic=False)]


@pytest.mark.parametrize("name", sorted(path.stem for path in model_labels.FOLDER.glob("*.tsv")))
def test_the_labels_of_the_package_follow_the_rubric(name):
    check_trainable(find_set(name), allow_restricted=False)
    assert all(labelled(label).toxic is not None for label in read_model_labels([name]).values())
