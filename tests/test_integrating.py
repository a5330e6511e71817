"""The Python examples of docs/integrating.md, run with the real libraries."""

import asyncio
import re
import shutil
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs/integrating.md").read_text(encoding="utf-8")
OPENING, *SECTIONS = PAGE.split("\n## ")


def code_of(section):
    return re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]


@pytest.fixture(scope="module")
def run():
    """Runs the example under a heading, and gives the names that it made."""
    start = {"__name__": "__main__"}
    exec(code_of(OPENING), start)

    def run(heading):
        (section,) = (each for each in SECTIONS if each.startswith(heading))
        exec(code_of(section), names := dict(start))
        return names

    return run


def assert_scored(scores):
    thanks, insult, missing = scores
    assert missing == 0 < thanks < 0.5 < insult


@pytest.mark.parametrize(
    ("heading", "table"), [("pandas", "frame"), ("polars", "frame"), ("Hugging Face", "rows")]
)
def test_tables(run, heading, table):
    assert_scored(run(heading)[table]["score"])


@pytest.mark.skipif(shutil.which("java") is None, reason="Spark needs java on PATH")
def test_spark(run, monkeypatch, tmp_path):
    from pyspark.sql import SparkSession

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # starts sooner
    settings = {"spark.ui.enabled": False, "spark.driver.bindAddress": "127.0.0.1"}
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as spark:
        java = spark.sparkContext._gateway.proc
        rows = run("Spark")["frame"].collect()
    java.stdin.close()  # or it would hold its memory until the last test ends
    java.wait()
    assert_scored(row.score for row in rows)


def test_asyncio(run):
    is_toxic = run("asyncio")["is_toxic"]

    async def both():
        return await asyncio.gather(is_toxic("Thank you!"), is_toxic("You are a stupid idiot."))

    assert asyncio.run(both()) == [False, True]


def test_chatbot(run):
    answer = run("A chatbot")["answer"]
    assert answer("You are a stupid idiot.", pytest.fail) == "Please put that more kindly."
    assert answer("Hello", lambda _: "Good morning!") == "Good morning!"
    assert answer("Hello", lambda _: "Good morning, you fucking idiot.").endswith("******* *****.")
