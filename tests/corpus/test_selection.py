from collections import Counter

import pytest

from umbrage.corpus import Example, evaluation_examples, held_out_keys, load_set, match_key, training_examples
from umbrage.corpus.duplicates import merge_duplicates
from umbrage.errors import UmbrageError


def rows(count, word="text"):
    return [(f"{word} {number}", number % 2) for number in range(count)]


def splits(examples):
    return Counter(example.split for example in examples)


@pytest.mark.parametrize(
    "copy",
    [
        "@bob YOU are, a fool!! https://t.co/x1",
        "@USER you are a fool URL",
        "<user> youare a fool 🙄",
        "ｙｏｕ are a fool",
    ],
)
def test_copies_of_a_text_match(copy):
    assert match_key(copy) == match_key("You are a fool.")


@pytest.mark.parametrize(
    ("one", "other"), [("🔪", "🌹"), ("कल", "काल"), ("@a 你好", "@a 再见"), ("room 1", "room 2")]
)
def test_different_texts_do_not_match(one, other):
    assert match_key(one) != match_key(other)


def test_nothing_held_out_reaches_training(declare, tmp_path):
    leaks = ["Own test!", "@bob other TEST", "kept  out", "suite case", "restricted row https://x.org"]
    declare(
        "main",
        {
            "train": [(text, 1) for text in [*leaks, "A dev row.", "wanted"]],
            "dev": [("a dev row", 0), ("own test", 1), *rows(200)],
            "test": [("own test", 1)],
        },
    )
    declare("other", {"test": [("other test", 1)]})
    declare("kept", {"train": [("kept out", 1)]}, role="kept-out")
    declare("suite", {"train": [("suite case", 1)]}, role="test-only")
    declare("restricted", {"dev": [("restricted row", 1)]}, terms="research-only")

    examples = training_examples(None, tmp_path)

    assert [each.text for each in examples if each.split == "train"] == ["wanted"]
    assert {each.text for each in examples if each.split == "dev"} == {"a dev row", *dict(rows(200))}
    assert held_out_keys(tmp_path) == set(map(match_key, leaks))
    assert training_examples(["main"], tmp_path) == examples
    assert len(evaluation_examples("main", "dev", tmp_path)) == 201


def test_restricted_sets_train_only_on_request_and_test_sets_never(declare, tmp_path):
    declare("restricted", {"train": rows(5)}, terms="non-commercial")
    declare("kept", {"train": rows(5, "kept")}, role="kept-out")
    with pytest.raises(UmbrageError, match="non-commercial"):
        training_examples(["restricted"], tmp_path)
    assert training_examples(["restricted"], tmp_path, allow_restricted=True)
    assert not training_examples(None, tmp_path, allow_restricted=True)
    with pytest.raises(UmbrageError, match="kept-out"):
        training_examples(["kept"], tmp_path, allow_restricted=True)
    with pytest.raises(UmbrageError, match="The sets are: restricted, kept"):
        training_examples(["olif"], tmp_path)


def test_missing_splits_are_made_by_hash(declare, tmp_path):
    declare("whole", {"all": rows(2000)})
    declare("reordered", {"all": [(text.upper(), label) for text, label in reversed(rows(2000))]})
    declare("no-dev", {"train": rows(2000), "test": rows(10, "test")})
    declare("only-dev", {"dev": rows(1600), "test": rows(10, "test")})
    whole = load_set("whole", tmp_path)

    assert splits(whole) == pytest.approx({"train": 1600, "dev": 200, "test": 200}, abs=60)
    assert [each.split for each in whole] == [each.split for each in load_set("reordered", tmp_path)][::-1]
    assert splits(load_set("no-dev", tmp_path)) == pytest.approx(
        {"train": 1900, "dev": 100, "test": 10}, rel=0.25
    )
    assert splits(load_set("only-dev", tmp_path)) == {"train": 600, "dev": 1000, "test": 10}


def test_a_kept_out_set_is_tested_on_a_sample(declare, tmp_path):
    declare("kept", {"train": rows(2500)}, role="kept-out")
    assert len(evaluation_examples("kept", "test", tmp_path)) == 2000
    assert evaluation_examples("kept", "dev", tmp_path) == []


def merged(*examples):
    return merge_duplicates((match_key(each.text), each) for each in examples)


def test_duplicates_pool_their_labels_but_not_offsets_into_another_spelling():
    assert merged(
        Example("you fool", "a", toxic=True, categories={"insult": 1.0}),
        Example("you fool", "b", toxic=True, spans=((4, 8),)),
        Example("@x YOU FOOL", "c", targets=((3, 6),), intensity=0.8),
    ) == [Example("you fool", "b", toxic=True, categories={"insult": 1.0}, spans=((4, 8),), intensity=0.8)]


def test_the_majority_decides_between_duplicates():
    clean = Example("ez", "a", toxic=False)
    assert merged(Example("EZ", "b", toxic=True, spans=((0, 2),)), clean, clean) == [clean]


def test_twins_that_differ_by_an_emoji_both_stay():
    assert len(merged(Example("for you 🔪", "a", toxic=True), Example("for you 🌹", "a", toxic=False))) == 2
