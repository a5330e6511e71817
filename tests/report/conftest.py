import csv
import json
from dataclasses import replace
from functools import partial

import pytest
from click.testing import CliRunner

from umbrage import Analysis, Span
from umbrage.cli import main
from umbrage.tables.results import result_cells
from umbrage.tables.values import cell_text

CLEAN = Analysis(0.1, False, {"insult": 0.1, "threat": 0.0}, None, None, (), (), 0.05, "en", "test 1")


def _post(text, words=None, target=None, columns=None, fingerprint="f1", **fields):
    """A scanned row. It is toxic if it has toxic `words`."""

    def spans(passage):
        return (
            (Span(text.index(passage), text.index(passage) + len(passage), passage, 0.9),) if passage else ()
        )

    analysis = CLEAN
    if words:
        kinds, aim = {"insult": 0.8, "threat": 0.2}, "individual" if target else None
        analysis = Analysis(
            0.9, True, kinds, bool(target), aim, spans(target), spans(words), 0.75, "en", "test 1"
        )
        fields = {"kinds": ("insult",), "extent": 1.0} | fields
    scan = {"umbrage_fingerprint": fingerprint, "umbrage_threshold": 0.5}
    return {"text": text, **(columns or {}), **result_cells(replace(analysis, **fields)), **scan}


@pytest.fixture
def post():
    return _post


@pytest.fixture
def save(tmp_path):
    def save(rows, name="posts.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            if name.endswith(".jsonl"):
                file.writelines(f"{json.dumps(row)}\n" for row in rows)
            else:
                csv.writer(file).writerows([rows[0], *(map(cell_text, row.values()) for row in rows)])
        return tmp_path / name

    return save


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def report(run):
    return partial(run, "report")


@pytest.fixture
def numbers(report):
    def numbers(*arguments):
        outcome = report(*arguments, "--json")
        assert outcome.exit_code == 0, outcome.output
        return json.loads(outcome.stdout)

    return numbers
