import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from umbrage import Detector
from umbrage.cli import main
from umbrage.stats.metrics import precision_at, verdict_metrics
from umbrage.stats.prevalence import Confusion
from umbrage.stats.thresholds import Goal, Point, TradeOff

INSULTS = [f"You are a stupid fucking {word}" for word in ("idiot", "moron", "loser", "asshole")]
THANKS = [f"Thanks for the helpful {word}" for word in ("answer", "link", "review", "photo")]


def drawn(random, rows, prevalence=0.3):
    labels = random.random(rows) < prevalence
    return labels, 1 / (1 + np.exp(-random.normal(np.where(labels, 1.0, -1.5))))


def test_the_choice_is_the_best_threshold_that_meets_the_wish():
    labels, scores = drawn(np.random.default_rng(0), 400)
    scores = scores.round(2)  # ties must fall on one side together
    points = TradeOff(labels, scores).points
    every = [verdict_metrics(labels, scores, threshold) for threshold in np.unique(scores)]
    for point in points:
        measured = verdict_metrics(labels, scores, point.threshold)
        assert (point.precision.share, point.recall.share) == (measured["precision"], measured["recall"])
        assert point.threshold not in scores
    chosen = Goal(recall=0.8).best(points)
    assert chosen.false_alarms.share == min(each["false_alarms"] for each in every if each["recall"] >= 0.8)
    chosen = Goal(precision=0.9).best(points)
    assert chosen.precision.share >= 0.9
    assert chosen.recall.share >= max(each["recall"] for each in every if each["precision"] >= 0.91)
    assert Goal(precision=0.99, recall=0.99).best(points) is None


@pytest.mark.parametrize(
    ("measure", "wanted", "prevalence"),
    [("precision", 0.8, None), ("recall", 0.8, None), ("precision", 0.4, 0.05)],
)
def test_on_new_texts_the_choice_is_near_the_wish_and_the_cautious_one_meets_it(measure, wanted, prevalence):
    random = np.random.default_rng(0)
    future = drawn(random, 100_000, prevalence or 0.3)
    reached = {False: [], True: []}
    for _ in range(100):
        points = TradeOff(*drawn(random, 600), prevalence).points
        for cautious, values in reached.items():
            flagged = future[1] >= Goal(**{measure: wanted}, cautious=cautious).best(points).threshold
            values.append(future[0][flagged].mean() if measure == "precision" else flagged[future[0]].mean())
    assert np.mean(reached[False]) == pytest.approx(wanted, abs=0.02)
    assert np.mean(np.array(reached[True]) >= wanted) >= 0.95


@pytest.mark.parametrize("false_alarms", [0.002, 0.02, 0.2])
def test_the_interval_of_precision_at_a_prevalence_covers_the_truth(false_alarms):
    random, truth = np.random.default_rng(0), precision_at(0.02, 0.7, false_alarms)
    draws = zip(random.binomial(100, 0.7, 2000), random.binomial(400, false_alarms, 2000), strict=True)
    estimates = [
        Point(0.5, Confusion(hit, 100 - hit, wrong, 400 - wrong), 0.02).precision for hit, wrong in draws
    ]
    assert np.mean([each.low <= truth <= each.high for each in estimates]) > 0.93


def test_too_little_evidence_meets_no_wish():
    labels, scores = np.arange(100) >= 50, np.linspace(0.01, 0.99, 100)
    assert Goal(precision=0.9).best(TradeOff(labels, scores).points).recall.share == 1
    # Fifty clean rows cannot show the one false alarm in a thousand that this needs.
    assert Goal(precision=0.9).best(TradeOff(labels, scores, 0.01).points) is None
    lucky_top = (np.arange(100) % 5 == 0) | (np.arange(100) > 96)
    assert Goal(precision=0.7).best(TradeOff(lucky_top, scores).points) is None


def calibrate(*arguments):
    return CliRunner().invoke(main, ["calibrate", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def labelled(tmp_path):
    lines = [f"{text};toxic" for text in INSULTS] + [f"{text};ok" for text in THANKS]
    (tmp_path / "labels.csv").write_text("\n".join(["Comment;Label", *lines * 4]))
    return tmp_path / "labels.csv"


def test_it_writes_a_bundle_and_a_plot(labelled, tmp_path, detector):
    plot, bundle = tmp_path / "plot.svg", tmp_path / "bundle"
    result = json.loads(
        calibrate(labelled, "--precision", "90%", "-o", bundle, "--plot", plot, "--json").stdout
    )
    threshold = result["chosen"]["threshold"]
    assert result["chosen"]["counts"] == {"caught": 16, "missed": 0, "false_alarms": 0, "passed": 16}
    assert (result["current"]["threshold"], result["cautious"]) == (detector.threshold, None)
    assert f"Chosen: {threshold:g}" in plot.read_text()
    tuned = Detector(bundle)
    assert (tuned.threshold, tuned.name) == (threshold, f"{detector.name}+threshold.{threshold}")
    assert [each.toxic for each in tuned.analyze_many(INSULTS + THANKS)] == [True] * 4 + [False] * 4
    assert "no empty folder" in calibrate(labelled, "--recall", "0.5", "-o", bundle).stderr


def test_a_wish_that_cannot_be_met_is_said_and_writes_no_bundle(labelled, tmp_path):
    outcome = calibrate(labelled, "--precision", "0.9", "--prevalence", "0,01", "-o", tmp_path / "bundle")
    assert outcome.exit_code == 1
    assert (
        "No threshold meets the goal. The most that these rows support is a precision of 24.4%"
        in outcome.stderr
    )
    assert list(tmp_path.iterdir()) == [labelled]


def test_it_needs_neither_torch_nor_the_report_extra(labelled):
    program = (
        "import sys; sys.modules.update(torch=None, matplotlib=None); from umbrage.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "calibrate", str(labelled), "--recall", "0.9"]
    printed = subprocess.check_output(command, text=True)
    assert "100% (80.6% to 100%)" in printed
    assert "more labelled rows are needed" in printed
    refusal = subprocess.run(
        [*command, "--plot", str(labelled.with_suffix(".png"))], capture_output=True, text=True
    )
    assert "pip install '.[report]'" in refusal.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--precision 0.9"),
        (["--precision", "90"], "0.9 or 90%"),
        (["--recall", "nan"], "0.9 or 90%"),
        (["--recall", "most"], "not a valid"),
        (["--recall", "0.9", "--prevalence", "1"], "below 1"),
        (["--recall", "0.9", "--plot", "plot.csv"], ".png"),
    ],
)
def test_a_mistake_is_named(labelled, arguments, cause):
    outcome = calibrate(labelled, *arguments)
    assert outcome.exit_code == 2
    assert cause in outcome.stderr


def test_too_few_rows_of_a_class_are_refused(tmp_path):
    (tmp_path / "few.csv").write_text("text,label\nHello there,0\nYou idiot,1\n")
    assert "the file has 1 and 1" in calibrate(tmp_path / "few.csv", "--recall", "0.9").stderr
