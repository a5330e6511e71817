import json
import pickle

import pytest
from click.testing import CliRunner

from umbrage import Detector
from umbrage.cli import main

TEXTS = ["You are a stupid idiot.", "Thanks for the quick reply!", "Eres un imbécil.", "明天见。"]


@pytest.fixture(scope="module")
def fast():
    return Detector(fast=True)


def test_it_judges_by_its_own_name_and_fingerprint(fast, detector):
    analyses = list(fast.analyze_many(TEXTS))
    assert [each.toxic for each in analyses] == [True, False, True, False]
    assert [each.score for each in analyses] == fast.score(TEXTS).tolist() != detector.score(TEXTS).tolist()
    assert "insult" in analyses[0].kinds and "idiot" in analyses[0].spans[0].text
    assert analyses[0].model == f"{detector.name} fast"
    assert fast.fingerprint != detector.with_threshold(fast.threshold).fingerprint


def test_it_gives_nothing_for_the_heads_that_it_lacks(fast):
    assert "targets" not in fast.heads
    assert fast.analyze("The referee is a stupid idiot.").targets == ()


def test_it_stays_fast_when_pickled(fast):
    assert pickle.loads(pickle.dumps(fast)).score(TEXTS).tolist() == fast.score(TEXTS).tolist()


def test_a_scan_gives_the_librarys_scores(fast, tmp_path):
    source, output = tmp_path / "shard.jsonl", tmp_path / "scanned.jsonl"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    result = CliRunner().invoke(main, ["scan", str(source), "-o", str(output), "--fast", "--fields", "score"])
    assert result.exit_code == 0, result.output
    scores = [json.loads(line)["umbrage_score"] for line in output.read_bytes().splitlines()]
    assert scores == fast.score(TEXTS).tolist()


def test_calibrating_it_leaves_the_defaults_threshold_alone(fast, detector, tmp_path):
    rows = [f"{text} {count},{1 - place % 2}" for count in range(20) for place, text in enumerate(TEXTS)]
    (tmp_path / "labels.csv").write_text("\n".join(["text,toxic", *rows]), encoding="utf-8")
    arguments = [str(tmp_path / "labels.csv"), "--fast", "--recall", "0.9", "-o", str(tmp_path / "own")]
    result = CliRunner().invoke(main, ["calibrate", *arguments])
    assert result.exit_code == 0 and "own --fast" in result.output, result.output
    assert Detector(tmp_path / "own", fast=True).threshold != fast.threshold
    assert Detector(tmp_path / "own").threshold == detector.threshold
