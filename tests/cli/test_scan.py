import gzip
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from umbrage.cli import main

CSV = "id;Comment\n007;Thank you\n008;You are a fucking idiot\n009;\n"
FILES = Path(__file__).parents[1] / "tables/files"
SCAN = [sys.executable, "-m", "umbrage", "scan"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes and limits")


@pytest.fixture(autouse=True)
def in_a_folder_with_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(CSV)


def scan(*arguments, **options):
    return CliRunner().invoke(main, ["scan", *arguments], **options)


def test_prints_json_lines_and_a_summary_apart():
    result = scan("in.csv")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["id"], row["umbrage_toxic"]) for row in rows] == [
        ("007", False),
        ("008", True),
        ("009", None),
    ]
    assert (
        result.stderr
        == "Scanned 3 rows of the column 'Comment': 1 toxic. No verdict for 1: see umbrage_error.\n"
    )
    assert scan("in.csv", "--quiet").stderr == ""


def test_a_pipe_gives_what_the_file_does():
    subprocess.run([*SCAN, "-", "--format", "csv", "-o", "piped.csv"], input=CSV.encode(), check=True)
    scan("in.csv", "-o", "out.csv")
    assert Path("piped.csv").read_bytes() == Path("out.csv").read_bytes()
    assert scan("-", "--format", "csv", input=CSV).stdout == scan("in.csv").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a FILE"),
        (["missing.csv"], "does not exist"),
        (["-"], "--format"),
        (["in.csv", "-o", "./in.csv"], "same file"),
        (["in.csv", "-o", "out.pdf"], "--output-format"),
        (["in.csv", "-o", "missing/out.csv"], "does not exist"),
        (["in.csv", "-o", "out.csv", "--column", "body"], "'id', 'Comment'"),
        (["in.csv", "--output-format", "xlsx"], "-o"),
        (["--ray", "in.csv"], "need -o"),
        (["*.tsv", "-o", "out"], "No file matches"),
        (["in.csv", "--fields", "score,nope"], "no field 'nope'"),
        (["in.csv", "--extent", "0.5"], "needs --keep"),
        (["in.csv", "-o", "out.parquet.gz"], "compressed already"),
        ([".", "-o", "out.csv"], "in the input folder"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing(arguments, message):
    result = scan(*arguments)
    assert result.exit_code in (1, 2)
    assert message in result.stderr
    assert (list(Path().iterdir()), Path("in.csv").read_text()) == ([Path("in.csv")], CSV)


def test_one_bad_file_does_not_stop_the_others_and_the_job_resumes():
    Path("bad.csv").write_bytes(b"text\ntr\xe8s\n")
    first = scan("bad.csv", "in.csv", "-o", "out")
    assert first.exit_code == 1
    assert "1 of 2 files failed" in first.stderr
    assert Path("out/in.csv").exists()
    Path("bad.csv").write_text("text\nmended\n")
    assert "Resumed after row 3" in scan("bad.csv", "in.csv", "-o", "out").stderr
    assert sorted(path.name for path in Path("out").iterdir()) == ["bad.csv", "in.csv"]


@pytest.mark.parametrize("content", ["", "id,text\n", "id,text\n1,\n2, \n"])
@pytest.mark.parametrize("output", ["-", "out.csv"])
def test_a_file_with_no_verdict_is_an_error(content, output):
    Path("in.csv").write_text(content)
    result = scan("in.csv", "-o", output)
    assert result.exit_code == 1
    assert "no row" in result.stderr.lower()
    assert list(Path().iterdir()) == [Path("in.csv")]


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_a_folder_scan_takes_shards_and_exports_and_names_all_that_it_skips():
    shutil.copytree(FILES / "slack_export", "in/slack")
    shutil.copy(FILES / "RC_garden.zst", "in")
    Path("in/part-0.txt.gz").write_bytes(gzip.compress(b"hi\n"))
    Path("in/empty.jsonl").touch()
    Path("in/.git").mkdir()
    for name in ("photo.jpg", "app.js", ".git/a.csv"):
        Path("in", name).write_text("x")
    result = scan("in", "-o", "out", "--quiet")
    assert result.exit_code == 0
    assert files_in("out") == [
        "RC_garden.zst",
        "empty.jsonl",
        "part-0.jsonl.gz",
        "slack/general/2024-03-02.json",
    ]
    skipped = [".git", "app.js", "photo.jpg", "slack/channels.json", "slack/users.json"]
    assert result.stderr.splitlines() == [
        f"Skipped {Path('in', name)}: it is no table of texts." for name in skipped
    ]


def test_an_exports_folder_can_be_one_table():
    result = scan(str(FILES / "slack_export"), "--keep", "toxic", "--fields", "score")
    assert [json.loads(line)["author"] for line in result.stdout.splitlines()] == ["grump9"] * 2
    assert "Kept 2. Read it as Slack messages. Skipped channels.json, users.json." in result.stderr


def test_a_pattern_keeps_the_layout_below_its_first_wildcard():
    for name in ("in/a/part.csv", "in/b/c/part.csv", "in/b/other.csv"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(CSV)
    assert scan("in/**/part.*", "-o", "out", "--output-format", "jsonl.zst").exit_code == 0
    assert files_in("out") == ["a/part.jsonl.zst", "b/c/part.jsonl.zst"]
    assert scan("in/*/other.csv").stdout == scan("in.csv").stdout


def test_the_masked_text_is_added_only_when_asked_for():
    assert scan("in.csv", "-o", "masked.parquet", "--mask", "--fields", "toxic").exit_code == 0
    clean, toxic, blank = pq.read_table("masked.parquet")["umbrage_masked"].to_pylist()
    assert (clean, len(toxic), blank) == ("Thank you", len("You are a fucking idiot"), None)
    assert "*****" in toxic
    assert "idiot" not in toxic
    assert "umbrage_masked" not in scan("masked.parquet").stdout


def test_a_title_and_a_body_are_judged_together():
    Path("in.csv").write_text("title,body\nYou fucking idiot,\nHello,You fucking idiot\n")
    assert "'title + body': 2 toxic" in scan("in.csv", "--column", "title", "--column", "body").stderr


@posix_only
def test_a_closed_pipe_is_quiet():
    Path("in.txt").write_text("hi\n" * 300)
    with subprocess.Popen([*SCAN, "in.txt"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


KILLED_AT_ROW_80 = """
import os, signal
from umbrage import Detector
from umbrage.tables.scanning import scan_file

def kill(summary):
    if summary.rows == 80:
        os.kill(os.getpid(), signal.SIGKILL)

scan_file("in.txt", "out.csv", Detector(), progress=kill)
"""


@posix_only
def test_a_killed_scan_resumes_to_the_same_output():
    Path("in.txt").write_text("".join(f"idiot {number}\n" for number in range(100)))
    assert subprocess.run([sys.executable, "-c", KILLED_AT_ROW_80]).returncode == -9
    assert not Path("out.csv").exists()
    assert "Resumed after row" in scan("in.txt", "-o", "out.csv").stderr
    scan("in.txt", "-o", "whole.csv")
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()


@posix_only
@pytest.mark.parametrize("format", ["csv", "parquet", "xlsx"])
def test_no_room_is_a_clear_error_and_loses_nothing(format):
    import resource

    table = "text,blob\n" + "".join(f"hi,{random.Random(row).randbytes(2000).hex()}\n" for row in range(50))
    Path("in.csv").write_text(table)
    output = Path(f"out.{format}")
    output.write_text("earlier")
    result = subprocess.run(
        [*SCAN, "in.csv", "-o", output],
        capture_output=True,
        text=True,
        # A limit on file size fails a write just where a full disk does.
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: There is no room to write {output}")
    assert result.stderr.count("\n") == 1
    assert (output.read_text(), Path("in.csv").read_text()) == ("earlier", table)
    assert "Resumed after row" in scan("in.csv", "-o", str(output)).stderr


def test_a_job_tells_apart_files_of_one_name():
    for folder, content in (("good", CSV.encode()), ("bad", b"text\n\xff")):
        Path("in", folder).mkdir(parents=True)
        Path("in", folder, "day.csv").write_bytes(content)
    assert f"{Path('bad/day.csv')}: Error" in scan("in", "-o", "out").stderr


def test_a_final_slash_names_a_folder_for_one_file_too():
    assert scan("in.csv", "-o", "out/").exit_code == 0
    assert "umbrage_score" in Path("out/in.csv").read_text()
