import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from umbrage import Detector
from umbrage.cli import main
from umbrage.corpus import Example, evaluation_examples
from umbrage.corpus.matching import fixed_sample
from umbrage.evaluation import bench, surroundings
from umbrage.evaluation.disguised import disguised_copy
from umbrage.evaluation.markdown import markdown_table
from umbrage.evaluation.verdicts import with_verdicts

DATA = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the data sets in ../shared/data")

LABELLED = """text,label,language
You are a stupid fucking idiot,1,en
Thanks for the helpful answer,0,en
Eres un idiota de mierda,1,es
Muchas gracias por tu ayuda,0,es
"""


def evaluate(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)])


def results(*arguments):
    outcome = evaluate(*arguments, "--json")
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


@pytest.fixture
def labelled(tmp_path):
    (tmp_path / "labels.csv").write_text(LABELLED, encoding="utf-8")
    return tmp_path / "labels.csv"


def test_a_labelled_file_is_measured_in_each_language(labelled):
    lines = results(labelled)["results"]
    assert [(line["language"], line["rows"], line["auc"]) for line in lines] == [
        ("all", 4, 1),
        ("en", 2, 1),
        ("es", 2, 1),
    ]
    assert "| AUC" in " ".join(evaluate(labelled).stdout.split())


def test_the_threshold_is_applied(labelled):
    overall = results(labelled, "--threshold", 0)["results"][0]
    assert (overall["precision"], overall["recall"], overall["false_alarms"]) == (0.5, 1, 1)


def test_languages_are_detected_when_the_file_names_none(tmp_path):
    rows = "Thank you for the helpful answer,0\nСпасибо большое за вашу помощь,0\n" * 20
    (tmp_path / "labels.csv").write_text("text,label\n" + rows, encoding="utf-8")
    lines = results(tmp_path / "labels.csv")["results"]
    assert [(line["language"], line["rows"]) for line in lines] == [("all", 40), ("en", 20), ("ru", 20)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--scorecard"),
        (["olid", "--scorecard"], "--scorecard"),
        (["olif"], "neither a file nor a data set"),
    ],
)
def test_mistakes_get_a_message(arguments, message):
    outcome = evaluate(*arguments)
    assert outcome.exit_code != 0
    assert message in outcome.stderr


def test_a_hate_only_set_is_measured_on_hate():
    unsure = Example("text", "mlma")
    not_hate = Example("text", "gahd", categories={"identity_attack": 0.0})
    assert [(each.source, each.toxic) for each in with_verdicts([unsure, not_hate])] == [("gahd", False)]


def test_disguises_go_to_the_marked_words_or_to_a_third_of_the_long_ones():
    def shout(word, _rng):
        return word.upper()

    assert disguised_copy(Example("such a fool", "a", spans=((7, 11),)), shout).text == "such a FOOL"
    copy = disguised_copy(Example("@someone so many long words https://example.org", "a"), shout)
    assert [word for word in copy.text.split() if word != word.lower()] in (["MANY"], ["LONG"], ["WORDS"])


def test_a_users_text_stays_inside_its_cell():
    table = markdown_table([{"language": "a|b\n\x1b<i>", "rows": 1200, "auc": None}])
    assert table.splitlines()[2].split() == ["|", r"a\|b", r"\<i>", "|", "1,200", "|", "–", "|"]


@needs_data
def test_a_catalogue_set():
    (line,) = results("offenseval-2020-da", "--split", "dev", "--data", DATA)["results"]
    assert line["language"] == "da"
    assert line["auc"] > 0.7
    assert "no test rows" in evaluate("ruddit", "--data", DATA).stderr


@needs_data
def test_the_scorecard_on_a_few_dev_rows(monkeypatch):
    def few_dev_rows(name, split, folder):
        assert split == "dev"
        wanted = ("jigsaw-multilingual", "olid", "tatoeba", "tbo", "toxic-spans", "ruddit")
        return fixed_sample(evaluation_examples(name, split, folder), 24) if name in wanted else []

    monkeypatch.setattr(bench, "evaluation_examples", few_dev_rows)
    monkeypatch.setattr(bench, "held_out_keys", lambda *_, **__: set())  # reading every set takes too long
    monkeypatch.setattr(surroundings, "POSTS_A_SET", 2)
    card = results("--scorecard", "--split", "dev", "--data", DATA)
    figures = {line["figure"]: line for line in card["figures"]}

    jigsaw = few_dev_rows("jigsaw-multilingual", "dev", DATA)
    detector = Detector()
    caught = [detector.analyze(each.text).toxic for each in jigsaw if each.toxic]
    assert card["sets"][0]["recall"] == pytest.approx(sum(caught) / len(caught))
    assert figures["Jigsaw multilingual, AUC"]["value"] == card["sets"][0]["auc"]
    assert figures["Tatoeba, flagged"]["met"] == (figures["Tatoeba, flagged"]["value"] <= 0.005)
    assert figures["Toxic Spans, character F1"]["value"] > 0
    assert not [name for name in figures if "HateCheck" in name or "mean AUC" in name]
