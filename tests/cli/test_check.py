import json

import click
import pytest
from click.testing import CliRunner

from umbrage import Analysis, Span
from umbrage.cli import main
from umbrage.cli.check import describe


def check(*arguments, **options):
    return CliRunner().invoke(main, ["check", *arguments], **options)


def test_json_gives_the_librarys_results(detector):
    texts = ["You are a fucking idiot", "", "Merci \udc80\u2028beaucoup"]
    lines = check("--json", *texts).stdout.splitlines()
    assert [json.loads(line) for line in lines] == [
        {"text": text, **detector.analyze(text).to_dict()} for text in texts
    ]


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_reads_one_text_a_line_from_standard_input(arguments):
    lines = check(
        *arguments, input="\ufeffThank you\r\n\nYou are a fucking idiot\n".encode()
    ).stdout.splitlines()
    assert lines[0].startswith("ok")
    assert lines[0].endswith("  Thank you")
    assert lines[1].startswith("toxic")


def test_undecodable_input_names_the_option():
    assert "--encoding" in check(input=b"tr\xe8s").stderr
    assert "très" in check("--encoding", "cp1252", input=b"tr\xe8s").stdout


def test_a_text_past_the_limit_fails_alone():
    result = check("--json", "a" * 100_001, "hi")
    refused, fine = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, fine["toxic"]) == (1, False)
    assert "100,000" in refused["error"]


def test_highlights_words_and_obeys_no_code_in_the_text():
    text = "Sam\x1b[2J is an\r\nidiot\u202e\x9b"
    analysis = Analysis(
        score=0.9,
        toxic=True,
        categories={"insult": 0.8, "threat": 0.1},
        kinds=("insult",),
        targeted=True,
        target_type="individual",
        targets=(Span(0, 7, "Sam\x1b[2J", 0.9),),
        spans=(Span(15, 20, "idiot", 0.9),),
        intensity=0.6,
        language="en",
        model="test",
    )
    shown = describe(text, analysis)
    assert click.style("idiot", fg="red", bold=True, underline=False) in shown
    assert click.unstyle(shown).splitlines() == [
        r"toxic 0.90  Sam\x1b[2J is an\r\nidiot\u202e\x9b",
        "            kind      insult 0.80",
        '            words     "idiot"',
        r'            aimed at  a person: "Sam\x1b[2J"',
        "            intensity 0.60",
    ]


@pytest.mark.parametrize("threshold", ["2", "nan"])
def test_a_wrong_threshold_is_a_usage_error(threshold):
    assert check("--threshold", threshold, "hi").exit_code == 2
