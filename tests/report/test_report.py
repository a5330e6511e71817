from collections import Counter
from importlib.metadata import version
from random import Random

import pytest

from umbrage import Analysis, Span
from umbrage.detection.display import marked_pieces
from umbrage.report import counter, figures
from umbrage.report.page import SHOWN_CHARACTERS
from umbrage.report.reservoir import Reservoir
from umbrage.tables.results import error_cells
from umbrage.tables.scanning import scan_file

INSULT, THANKS = "You are a stupid fucking idiot", "Thanks for the helpful answer"


@pytest.fixture
def posts(post):
    def columns(forum, day):
        return {"Forum": forum, "day": day}

    return [
        post("Sam is an idiot", "idiot", "Sam", columns("News", "31/01/2024")),
        post("SAM, moron", "moron", "SAM", columns("news ", "01/02/2024"), intensity=1.0),
        post("you fool", "fool", "you", columns("News", "01/02/2024"), kinds=("threat",)),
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
    assert (found["fingerprints"], found["threshold"], found["mixed"]) == (["f1"], 0.5, None)
    assert found["package"] == f"umbrage {version('umbrage')}"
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
        assert found | {name: expected[name] for name in ("file", "files", "notes")} == expected


def test_unclear_dates_stop_a_raw_file_before_any_model_loads(save, report, tmp_path):
    outcome = report(
        save([{"text": THANKS, "day": "01/02/2024"}]), "--json", "--time", "day", "--model", tmp_path
    )
    assert outcome.exit_code == 1
    assert "--date-order dmy" in outcome.stderr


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


def test_a_reservoir_draws_from_the_whole_stream():
    reservoir = Reservoir(300, Random(0))
    for number in range(3000):
        reservoir.offer(number // 1000)
    thirds = Counter(reservoir.kept)
    assert thirds.total() == 300
    assert min(thirds[third] for third in range(3)) > 70


def test_counts_stay_exact_when_they_leave_the_memory(post, save, numbers, monkeypatch):
    random = Random(0)
    authors = [f"{random.choice('uUU')}ser{int(random.paretovariate(0.5))}" for _ in range(500)]
    path = save(
        [post("you fool", "fool" * (n % 2), columns={"author": each}) for n, each in enumerate(authors)]
    )
    expected = numbers(path)
    assert len(expected["by"]["author"]["groups"]) == len({author.lower() for author in authors})
    monkeypatch.setattr(counter, "_MOST_IN_MEMORY", 7)
    assert numbers(path) == expected


def test_long_values_that_differ_anywhere_stay_distinct(post, save, numbers):
    values = [f"{'a' * 300}{middle}{'z' * 300}" for middle in "1122"]
    groups = numbers(save([post("Hi", columns={"url": each}) for each in values]), "--by", "url")["by"]["url"]
    assert len({line["name"] for line in groups["groups"] if line["rows"] == 2}) == 2


def test_kinds_are_the_models_own_and_self_harm_is_apart(post, save, numbers, report, tmp_path):
    def scores(insult, self_harm):
        return {"insult": insult, "self_harm": self_harm}

    path = save(
        [
            post("low fool", "fool", categories=scores(0.3, 0.0), kinds=("insult",)),
            post("high fool", "fool", categories=scores(0.7, 0.6), kinds=()),
            post("despair, damn", "damn", categories=scores(0.1, 0.9), kinds=("self_harm",)),
            post("despair", categories=scores(0.1, 0.3), kinds=("self_harm",)),
            post("Hello", categories=scores(0.1, 0.0)),
        ]
    )
    found = numbers(path)
    assert counts(found["categories"]) == [("insult", 1)]
    assert (found["self_harm"]["flagged"], found["self_harm"]["rows"], found["extent"]["mean"]) == (2, 5, 1)
    assert found["prevalence"]["flagged"] == 3
    report(path, "-o", tmp_path / "report.html")
    assert "despair" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_model_without_a_head_gives_no_zeros(posts, save, numbers):
    found = numbers(save(posts), "--time", "day")
    assert (found["self_harm"], found["identity_groups"]) == (None, None)
    assert found["time"]["periods"][0]["identity_groups"] is None


def test_identity_groups_overall_and_over_time(post, save, numbers):
    attacks = [("women",), ("women", "muslims"), (), ("muslims",), ("women",)]
    days = ["2024-01-01"] * 3 + ["2024-01-02", ""]
    rows = [post("vile", "vile", None, {"time": d}, groups=g) for d, g in zip(days, attacks, strict=True)]
    found = numbers(save(rows))
    assert counts(found["identity_groups"], "share") == [("women", 0.6, 3), ("muslims", 0.4, 2)]
    by_day = [period["identity_groups"] for period in found["time"]["periods"]]
    assert by_day == [{"women": 2, "muslims": 1}, {"women": 0, "muslims": 1}]


def test_one_date_from_1970_is_set_apart(post, save, numbers):
    days = ["1970-01-01"] + [f"2024-01-{1 + n % 30:02}" for n in range(2999)]
    found = numbers(save([post("Hello", columns={"time": day}) for day in days]))
    time = found["time"]
    assert (time["period"], len(time["periods"]), time["stray_rows"], time["undated_rows"]) == (
        "day",
        30,
        1,
        0,
    )
    assert found["prevalence"]["rows"] == 3000
    assert "1970-01-01" in found["notes"][0]


@pytest.mark.parametrize(("before", "after"), [("", ""), ("'", ""), ("😀 " * 900, " x" * 900)])
def test_marks_stay_on_their_words(before, after):
    start = len(before.lstrip("'")) + 5
    analysis = Analysis(1, True, {}, None, None, (), (Span(start, start + 5, "idiot", 1),), None, None, "")
    found = marked_pieces(f"{before}@sam idiot{after}", analysis, most_characters=SHOWN_CHARACTERS)
    assert [piece.text for piece in found if piece.toxic] == ["idiot"]
    assert sum(len(piece.text) for piece in found) < 610
