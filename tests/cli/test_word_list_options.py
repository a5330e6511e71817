import json

import pytest
from click.testing import CliRunner

from umbrage.cli import main


def umbrage(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def lists(tmp_path):
    (tmp_path / "allow.txt").write_text("bitch\n")
    (tmp_path / "block.csv").write_bytes('\ufeffgrobnik,\r\n\r\n"香蕉"\r\n'.encode())
    return "--allow", tmp_path / "allow.txt", "--block", tmp_path / "block.csv"


def test_check_uses_the_lists(lists):
    lines = umbrage("check", "--json", *lists, "a grobnik", "香蕉", "bitch").stdout.splitlines()
    assert [json.loads(line)["toxic"] for line in lines] == [True, True, False]


def test_a_comment_in_a_list_is_no_entry(tmp_path):
    (tmp_path / "block.txt").write_text("# Gardens\n#\n## Plants, trees\n#grobnik\n")
    lines = umbrage(
        "check", "--json", "--block", tmp_path / "block.txt", "Nice gardens", "so #grobnik"
    ).stdout
    assert [json.loads(line)["toxic"] for line in lines.splitlines()] == [False, True]


def test_check_masks(lists):
    assert umbrage("check", "--mask", *lists, "Thanks, grobnik", "Hello").stdout == "Thanks, *******\nHello\n"
    result = json.loads(umbrage("check", "--mask", "--json", *lists, "Thanks, grobnik").stdout)
    assert (result["text"], result["masked"], result["toxic"]) == ("Thanks, grobnik", "Thanks, *******", True)


def test_the_other_commands_use_the_lists(lists, tmp_path):
    posts, scanned = tmp_path / "posts.csv", tmp_path / "scanned.csv"
    posts.write_text("text\nWhat a nice grobnik\nThank you\n")
    assert "1 toxic" in umbrage("scan", posts, "-o", scanned, *lists).stderr
    assert "50" in umbrage("report", posts, "--json", *lists).stderr
    assert "scanned already" in umbrage("report", scanned, "--json", *lists).stderr
    assert "queue" in umbrage("moderate", "try", "What a nice grobnik", *lists).stdout.lower()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("grobnik".encode("utf-16"), "not UTF-8"),
        (b"grobnik\nrat, pig, cow", "line 2"),
        (b"https://spam.example", "links cannot be matched"),
    ],
)
def test_a_list_that_would_not_work_is_refused(tmp_path, content, cause):
    (tmp_path / "block.txt").write_bytes(content)
    result = umbrage("check", "--block", tmp_path / "block.txt", "hello")
    assert result.exit_code != 0
    assert cause in result.stderr
