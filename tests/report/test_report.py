import json
from collections import Counter

import pytest

from umbrage import Analysis, Span
from umbrage.detection.display import marked_pieces
from umbrage.report import figures
from umbrage.report.examples import SHOWN_CHARACTERS, Reservoir
from umbrage.report.names import target_names
from umbrage.stats.prevalence import Confusion, double_sampling, rogan_gladen
from umbrage.tables.results import analysis_from_row, error_cells
from umbrage.tables.scanning import scan_file

INSULT, THANKS = "You are a stupid fucking idiot", "Thanks for the helpful answer"


@pytest.fixture
def posts(post):
    def columns(forum, day):
        return {"Forum": forum, "day": day}

    return [
        post("Sam is an idiot", "idiot", "Sam", columns("News", "31/01/2024")),
        post("SAM, moron", "moron", "SAM", columns("news ", "01/02/2024"), intensity=1.0),
        post("you fool", "fool", "you", columns("News", "01/02/2024"), categories={"threat": 0.5}),
        post("merde", "merde", None, columns("Sport", ""), language="fr", score=0.6),
        post("Good game", columns=columns("Sport", "31/01/2024")),
        post("Hello", columns=columns("", "01/02/2024"), language=None, score=0.3),
        {"text": "", **columns("Sport", "01/02/2024"), **error_cells("The row has no text.")},
    ]


def counts(lines, *names):
    return [tuple(line[name] for name in ("name", *names, "flagged")) for line in lines]


@pytest.mark.parametrize("name", ["posts.csv", "posts.jsonl"])
def test_every_figure_of_a_scanned_file(posts, save, numbers, name):
    found = numbers(save(posts, name), "--by", "forum", "--time", "Day")
    expected = {"rows": 6, "flagged": 4, "share": 2 / 3, "low": 0.3, "high": 0.903}
    assert found["prevalence"] == pytest.approx(expected, abs=0.001)
    assert (found["rows_left_out"], found["models"], found["corrected"]) == (1, ["test 1"], None)
    assert counts(found["categories"]) == [("insult", 3), ("threat", 1)]
    assert found["intensity"]["mean"] == 3.25 / 4
    assert [each["flagged"] for each in found["intensity"]["bins"][7:]] == [3, 0, 1]
    assert counts(found["targets"]["types"]) == [("individual", 3), ("nobody", 1)]
    assert counts(found["targets"]["named"]) == [("sam", 2)]
    assert counts(found["targets"]["pronouns"]) == [("you", 1)]
    languages = [("English", 4, 3), ("Not detected", 1, 0), ("French", 1, 1)]
    assert counts(found["languages"]["groups"], "rows") == languages
    assert counts(found["by"]["Forum"]["groups"], "rows") == [("News", 3, 3), ("Sport", 2, 1), (None, 1, 0)]
    assert counts(found["time"]["periods"], "rows") == [("2024-01-31", 2, 1), ("2024-02-01", 3, 2)]
    assert found["time"]["undated_rows"] == 1
    assert "Left out 1 row. The row has no text." in found["notes"]


def test_retyped_headings_and_values_change_nothing(posts, post, save, numbers):
    shouted = [{name.upper(): cell for name, cell in row.items()} for row in posts]
    assert numbers(save(shouted)) == numbers(save(posts))
    rows = [post("Hello", columns={"forum": each}) for each in ("Café", "Café", "Cafe\u0301", "ＣＡＦÉ.")]
    assert counts(numbers(save(rows), "--by", "forum")["by"]["forum"]["groups"], "rows") == [("Café", 4, 0)]


def test_empty_results_as_r_saves_them_change_nothing(posts, save, numbers):
    resaved = [{name: "NA" if cell is None else cell for name, cell in row.items()} for row in posts]
    assert numbers(save(resaved)) == numbers(save(posts))


def test_a_threshold_applies_to_the_saved_scores(posts, save, numbers):
    flagged = [numbers(save(posts), "--threshold", each)["prevalence"]["flagged"] for each in (0.2, 0.7)]
    assert flagged == [5, 3]


def test_a_target_counts_once_a_text_however_it_is_spelt():
    spans = [Span(0, 0, text, 1) for text in ("The Mods", "mods", "@Ann, @bo @ann", "the", "El Salvador")]
    assert target_names(spans) == {"mods", "@ann", "@bo", "el salvador"}


def test_groups_past_the_limit_are_counted_together(posts, save, numbers, monkeypatch):
    monkeypatch.setattr(figures, "MOST_GROUPS", 1)
    others = numbers(save(posts), "--by", "forum")["by"]["Forum"]["others"]
    assert (others["groups"], others["rows"], others["flagged"]) == (2, 3, 1)


def test_a_column_inside_a_record(post, save, numbers):
    rows = [post("Hello", columns={"user": user}) for user in ({"name": "a"}, {"name": "a"}, None)]
    groups = numbers(save(rows, "posts.jsonl"), "--by", "user.name")["by"]["user.name"]["groups"]
    assert counts(groups, "rows") == [("a", 2, 0), (None, 1, 0)]


def test_a_raw_file_gives_what_its_scan_gives(save, numbers, detector, tmp_path):
    texts = [INSULT, THANKS, "@sam is a fucking moron", "See you tomorrow", ""]
    raw = save([{"text": text, "day": f"2024-01-{day:02}"} for day, text in enumerate(texts, 1)])
    expected = numbers(raw, "--time", "day")
    assert (expected["prevalence"]["rows"], expected["prevalence"]["flagged"]) == (4, 2)
    for suffix in ("csv", "parquet", "xlsx"):
        scan_file(raw, tmp_path / f"scanned.{suffix}", detector)
        found = numbers(tmp_path / f"scanned.{suffix}", "--time", "day")
        assert found | {name: expected[name] for name in ("file", "threshold", "notes")} == expected


def test_unclear_dates_stop_a_raw_file_before_any_model_loads(save, report, tmp_path):
    outcome = report(
        save([{"text": THANKS, "day": "01/02/2024"}]), "--json", "--time", "day", "--model", tmp_path
    )
    assert outcome.exit_code == 1
    assert "--date-order dmy" in outcome.stderr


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


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "posts.csv"], "same file"),
        (["-o", "report.pdf"], ".html or .json"),
        (["-o", "missing/report.html"], "does not exist"),
        (["--json", "--by", "author"], "no column named 'author'"),
        (["--json", "--time", "text"], "no dates"),
        (["--json", "--period", "day"], "needs --time"),
        (["--json", "--labelled", "posts.csv"], "In the labelled sample"),
        ([], "-o report.html"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(posts, save, report, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    before = save(posts).read_bytes()
    outcome = report("posts.csv", *arguments)
    assert outcome.exit_code != 0
    assert cause in outcome.stderr
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_a_file_with_no_verdict_is_refused(posts, save, report):
    assert "no row with a verdict" in report(save(posts[-1:]), "--json").stderr


def test_without_examples_no_text_is_in_the_page(posts, save, report, tmp_path):
    report(save(posts), "-o", tmp_path / "report.html", "--examples", 0)
    assert "idiot" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_examples_are_drawn_from_the_whole_file(post):
    reservoir, analysis = Reservoir(300), analysis_from_row(post("Hello"))
    for number in range(3000):
        reservoir.offer(str(number // 1000), analysis)
    thirds = Counter(excerpt.pieces[0].text for excerpt in reservoir.excerpts())
    assert thirds.total() == 300
    assert min(thirds[third] for third in "012") > 70


@pytest.mark.parametrize(("before", "after"), [("", ""), ("'", ""), ("😀 " * 900, " x" * 900)])
def test_marks_stay_on_their_words(before, after):
    start = len(before.lstrip("'")) + 5
    analysis = Analysis(1, True, {}, None, None, (), (Span(start, start + 5, "idiot", 1),), None, None, "")
    found = marked_pieces(f"{before}@sam idiot{after}", analysis, most_characters=SHOWN_CHARACTERS)
    assert [piece.text for piece in found if piece.toxic] == ["idiot"]
    assert sum(len(piece.text) for piece in found) < 610
