"""The catalogue against the real files, where ../shared has them."""

import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from umbrage.corpus import load_set, model_labels, selection, training_examples
from umbrage.corpus.catalogue import catalogue, sets_for

DATA = Path(__file__).parents[3] / "shared" / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the data sets in ../shared/data")

# (rows, positives) where the loader is right to differ from a set's card.
OWN_COUNTS = {
    "convabuse": (4185, 578),  # a rater's second rating of a turn counts too
    "diasafety": (22415, 0),  # posts and replies; "unsafe" is not toxic
    "gab-hate-corpus": (27546, 3377),  # vulgar posts are toxic too
    "germeval-2026": (19694, 815),  # without "other" talk of violence
    "kosbi": (6844, 108),  # only open prejudice against an identity group
    "myhatespeech": (10140, 8301),  # malformed labels stay unlabelled
    "nusa-translation": (26400, 0),  # with the Indonesian side
    "ruddit": (5710, 0),  # without deleted comments
    "solid-test": (5309, 1080),  # level B's rows have no level A label
    "tatoeba": (90720, 0),  # with English rows
    "uli": (19507, 10044),  # gendered abuse, or explicit or aggressive
    "xpersona": (52082, 0),  # a row for each turn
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
            assert each.groups is None or each.is_hateful, name
            assert "self_harm" not in each.categories, name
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
        return re.sub(r"https?://\S+|@[a-z0-9_]+|[\s!-/:-@\[-`{-~]", "", text.lower())

    monkeypatch.setattr(
        selection, "read_set", lambda data_set, _: sets[data_set.name]
    )  # saves a second reading
    training = training_examples(None, DATA)
    barred_sets = {name for name, each in catalogue().items() if each.restricted or each.role != "training"}
    toxicity = [each for data_set in sets_for("toxicity") for each in sets[data_set.name]]
    held_out = {bare(each.text) for each in toxicity if each.split == "test" or each.source in barred_sets}
    seen = {bare(text) for each in training for text in (each.text, each.translation) if text}

    assert len(training) > 500_000
    assert not {each.source for each in training} & barred_sets
    sources = {each.source for each in training} - {model_labels.SOURCE}
    assert {catalogue()[source].task for source in sources} == {"toxicity"}
    assert not seen & held_out


def test_translations_share_a_split_and_name_their_english_side(sets):
    javanese, minangkabau, indonesian, sundanese = (
        [each.split for each in sets["nusa-translation"] if each.language == code]
        for code in ("jv", "min", "id", "su")
    )
    assert Counter(javanese) == Counter(minangkabau) == Counter(indonesian) == Counter(sundanese)
    assert sum(bool(each.translation) for each in sets["xed-subtitles"]) == 108639  # as its card says
    assert all(each.translation for name in ("ntrex-128", "tatoeba-challenge") for each in sets[name])


def test_every_sentence_is_one_tree_over_its_text(sets):
    for data_set in sets_for("syntax"):
        for each in sets[data_set.name]:
            assert len(each.words) == len(each.heads) and each.heads.count(-1) == 1
            assert max(each.heads) < len(each.words) and list(each.words) == sorted(each.words)
            covered = "".join(each.text[start:end] for start, end in dict.fromkeys(each.words))
            assert "".join(covered.split()) == "".join(each.text.split())
    assert sum(len(each.words) for each in sets["ud-en-ewt"]) == 50241  # as its card says


def test_parallel_treebanks_are_split_alike(sets):
    arabic, hindi, thai = ([each.split for each in sets[f"ud-{code}-pud"]] for code in ("ar", "hi", "th"))
    assert arabic == hindi == thai and set(arabic) == {"train", "dev", "test"}


@pytest.mark.parametrize(
    ("name", "persons", "organisations"),
    [("aqmar-ner", 1469, 451), ("uner-zh-gsdsimp", 2598, 1374), ("mahaner", 750, 434)],
)
def test_names_agree_with_the_cards(sets, name, persons, organisations):
    types = Counter(entity[2] for each in sets[name] for entity in each.entities)
    assert (types["person"], types["organisation"]) == (persons, organisations)
