"""The catalogue against the real files, where ../shared has them."""

import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from umbrage.corpus import load_set, selection, training_examples
from umbrage.corpus.catalogue import catalogue

DATA = Path(__file__).parents[3] / "shared" / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the data sets in ../shared/data")

# (rows, positives) where the loader is right to differ from a set's card.
OWN_COUNTS = {
    "convabuse": (4185, 578),  # a rater's second rating of a turn counts too
    "myhatespeech": (10140, 8301),  # malformed labels stay unlabelled
    "ruddit": (5710, 0),  # without deleted comments
    "solid-test": (5309, 1080),  # level B's rows have no level A label
    "tatoeba": (90720, 0),  # with English rows
}


@pytest.fixture(scope="module")
def sets():
    return {name: load_set(name, DATA) for name in catalogue()}


def test_counts_agree_with_the_cards(sets):
    for name, examples in sets.items():
        card = tomllib.loads((DATA / name / "card.toml").read_text(encoding="utf-8"))
        with_texts = {file.name for file in catalogue()[name].files if not file.adds_to}
        files = [file for file in card["files"] if file["name"] in with_texts]
        expected = (sum(file["rows"] for file in files), sum(file.get("positives", 0) for file in files))
        counted = (len(examples), sum(bool(each.toxic) for each in examples))
        assert counted == OWN_COUNTS.get(name, expected), name


def test_labels_are_coherent(sets):
    for name, examples in sets.items():
        for each in examples:
            assert each.toxic is not False or not (each.targeted or each.targets or each.spans), name
            assert each.targeted or not each.target_type, name
            for start, end in (each.spans or ()) + (each.targets or ()):
                assert 0 <= start < end <= len(each.text), name


def test_fixed_splits(sets):
    assert Counter(each.split for each in sets["jigsaw-multilingual"]) == {
        "train": 6000,
        "dev": 2000,
        "test": 6000,
    }
    olid = [each for each in sets["olid"] if each.split == "test"]
    assert Counter(each.targeted for each in olid) == {None: 620, True: 213, False: 27}
    assert [each.split == "test" for each in sets["tatoeba"][:1000]] == [False] * 500 + [True] * 500
    pairs = sets["multilingual-paradetox"]
    assert [each.split for each in pairs[::2]] == [each.split for each in pairs[1::2]]


def test_no_test_text_reaches_training(sets, monkeypatch):
    def bare(text):  # apart from match_key, so that a fault in it cannot hide here
        return re.sub(r"https?://\S+|@[a-z0-9_]+|[\s!-/:-@\[-`{-~]+", "", text.lower())

    monkeypatch.setattr(
        selection, "read_set", lambda data_set, _: sets[data_set.name]
    )  # saves a second reading
    training = training_examples(None, DATA)
    barred_sets = {name for name, each in catalogue().items() if each.restricted or each.role != "training"}
    held_out = {
        bare(each.text) for name in sets for each in sets[name] if each.split == "test" or name in barred_sets
    }
    seen = {bare(text) for each in training for text in (each.text, each.translation) if text}

    assert len(training) > 500_000
    assert not {each.source for each in training} & barred_sets
    assert not seen & held_out
