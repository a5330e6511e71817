import csv
import json

import pytest

from umbrage.stats.prevalence import Confusion, double_sampling, rogan_gladen
from umbrage.tables import open_table

INSULT, THANKS = "You are a stupid fucking idiot", "Thanks for the helpful answer"


@pytest.fixture
def corpus(post, save):
    """The first 100 of its 1,000 rows are flagged."""
    return save([post(f"@text é{n}", "text" if n < 100 else None) for n in range(1000)])


def sample_of(flagged, passed):
    """Four in five of its flagged rows are toxic, and one in ten of the rest."""
    rows = [{"text": f"'@text e\u0301{n} ", "label": n % 5 > 0} for n in range(flagged)]
    return rows + [{"text": f"@text é{n}", "label": n % 10 == 0} for n in range(100, 100 + passed)]


def test_a_random_sample_of_the_corpus_corrects_its_share(corpus, save, numbers):
    corrected = numbers(corpus, "--labelled", save(sample_of(20, 180), "sample.csv"))["corrected"]
    assert corrected["share"] == pytest.approx(0.1 * 0.8 + 0.9 * 0.1)
    assert corrected["high"] == double_sampling(100, 1000, Confusion(16, 18, 4, 162)).high


def test_a_lopsided_sample_needs_its_sampling_named_and_costs_no_report(
    corpus, save, report, numbers, tmp_path
):
    sample = save(sample_of(100, 100), "sample.csv")
    outcome = report(corpus, "--labelled", sample, "-o", tmp_path / "report.json")
    assert outcome.exit_code == 1
    assert "--sampling by-verdict" in outcome.stderr
    written = json.loads((tmp_path / "report.json").read_text())
    assert (written["corrected"], written["prevalence"]["flagged"]) == (None, 100)
    corrected = numbers(corpus, "--labelled", sample, "--sampling", "by-verdict")["corrected"]
    assert (corrected["share"], corrected["recall"]) == (pytest.approx(0.17), None)


def test_a_sample_from_elsewhere_gives_the_error_rates(save, numbers, report, corpus):
    labels = [(INSULT, 1)] * 30 + [(THANKS, 1)] * 10 + [(THANKS, 0)] * 40
    sample = save([{"text": text, "label": label} for text, label in labels], "sample.csv")
    raw = save([{"text": text} for text in [f"{INSULT}!"] * 3 + [f"{THANKS}!"] * 7], "raw.csv")
    corrected = numbers(raw, "--labelled", sample)["corrected"]
    assert corrected["share"] == pytest.approx(0.3 / 0.75)
    assert corrected["low"] == rogan_gladen(3, 10, Confusion(30, 10, 0, 40)).low
    assert "scanned by 'test 1'" in report(corpus, "--labelled", sample, "--json").stderr


def is_toxic(text):
    """A fifth of the corpus: 90 of its flagged rows, and 110 of the others."""
    return 10 <= int(text.split("é")[1]) < 210


def rows_of(path):
    with open_table(path) as table:
        return list(table)


@pytest.fixture
def drawn(corpus, run, tmp_path):
    def drawn(*options, name="drawn.csv"):
        outcome = run("sample", corpus, "-o", tmp_path / name, *options)
        assert outcome.exit_code == 0, outcome.output
        return rows_of(tmp_path / name)

    return drawn


@pytest.mark.parametrize("name", ["drawn.csv", "drawn.xlsx", "drawn.jsonl.gz", "drawn.parquet"])
def test_a_sample_is_blind_and_repeatable(drawn, name):
    rows = drawn("-n", 50, name=name)
    assert len({row["text"] for row in rows}) == 50
    assert {row.get("label") or None for row in rows} == {None}
    assert len({tuple(value for key, value in row.items() if key != "text") for row in rows}) == 1
    assert rows == drawn("-n", 50, name=f"again-{name}") != drawn("-n", 50, "--seed", 1, name=f"other-{name}")


@pytest.mark.parametrize(("options", "flagged"), [([], 40), (["--by-verdict"], 100)])
def test_a_drawn_sample_corrects_the_share_with_no_options(drawn, corpus, save, numbers, options, flagged):
    rows = [row | {"label": is_toxic(row["text"])} for row in drawn(*options)]
    corrected = numbers(corpus, "--labelled", save(rows, "sample.csv"))["corrected"]
    assert corrected["low"] < 0.2 < corrected["high"] and not corrected["rough"]
    assert corrected["sampling"] == ("by-verdict" if options else "random")
    assert corrected["sample"]["caught"] + corrected["sample"]["false_alarms"] == pytest.approx(
        flagged, abs=12
    )
    half = save(rows[:200] + [row | {"label": ""} for row in rows[200:]], "half.csv")
    assert numbers(corpus, "--labelled", half)["corrected"]["sample"]["rows"] == 200


@pytest.mark.parametrize("options", [[], ["--by-verdict"]])
@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (lambda toxic, n: not toxic, "swapped"),
        (lambda toxic, n: toxic if n < 29 else "", "at least 30"),
        (lambda toxic, n: toxic or "", "label the clean rows 0"),
        (lambda toxic, n: toxic or ("" if n > 20 else 0), "Label every row from the top"),
    ],
)
def test_bad_labels_give_no_estimate(drawn, corpus, save, report, options, label, cause):
    rows = [row | {"label": label(is_toxic(row["text"]), n)} for n, row in enumerate(drawn(*options))]
    outcome = report(corpus, "--labelled", save(rows, "sample.csv"), "--json")
    assert outcome.exit_code == 1
    assert cause in outcome.stderr
    assert json.loads(outcome.stdout)["corrected"] is None


def test_a_sample_that_was_drawn_for_other_rows_or_verdicts_is_refused(drawn, corpus, post, save, report):
    sample = save([row | {"label": is_toxic(row["text"])} for row in drawn("--by-verdict")], "sample.csv")
    assert "other verdicts" in report(corpus, "--labelled", sample, "--json", "--threshold", 0.05).stderr
    assert "another corpus" in report(save([post("Hi")], "other.csv"), "--labelled", sample, "--json").stderr


def test_sampling_never_overwrites_labels(drawn, corpus, run, tmp_path):
    rows = drawn()
    assert "may hold labels" in run("sample", corpus, "-o", tmp_path / "drawn.csv", "--seed", 1).stderr
    assert rows_of(tmp_path / "drawn.csv") == rows


@pytest.mark.parametrize("options", [[], ["--by-verdict"]])
def test_a_small_raw_file_is_drawn_whole_and_stays_text(save, run, tmp_path, options):
    raw = save([{"comment": text, "id": 1} for text in (INSULT, THANKS, "=SUM(1, 2) is three", "")])
    assert "3 of 3" in run("sample", raw, "-o", tmp_path / "drawn.csv", *options).stderr
    with (tmp_path / "drawn.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["text"] for row in csv.DictReader(file)} == {INSULT, THANKS, "'=SUM(1, 2) is three"}


def test_groups_with_equal_true_shares_are_equal_once_corrected(post, save, numbers):
    """Half of each is toxic. The model flags 56% of the one and 38% of the other."""
    rows, labels = [], []
    for language, flagged, size in (("en", 56, 1000), ("zh", 38, 1000), ("fr", 50, 100)):
        for n in range(size):
            text = f"bad {language} {n}"
            rows.append(post(text, "bad" * (n % 100 < flagged), None, {"forum": language}, language=language))
            labels += [{"text": text, "label": n % 100 < 50}] * (n < size / 5)
    found = numbers(save(rows), "--by", "forum", "--labelled", save(labels, "sample.csv"))
    for table in (found["languages"], found["by"]["forum"]):
        assert [line["share"] for line in table["groups"]] == [0.56, 0.38, 0.5]
        english, chinese, french = (line["corrected"] for line in table["groups"])
        assert (english["share"], chinese["share"], french) == (pytest.approx(0.5), pytest.approx(0.5), None)


def test_a_text_in_many_rows_lends_its_labels_to_each_of_their_groups(post, save, numbers):
    rows = [post("lol", columns={"forum": forum}) for forum in "ab" for _ in range(500)]
    found = numbers(
        save(rows), "--by", "forum", "--labelled", save([{"text": "lol", "label": 0}] * 200, "s.csv")
    )
    assert all(70 < line["corrected"]["sample"]["rows"] < 130 for line in found["by"]["forum"]["groups"])
