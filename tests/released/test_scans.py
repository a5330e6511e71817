"""Files that version 0.2.0 scanned, in each kind of format."""

from pathlib import Path

import pytest

from umbrage.tables import open_table
from umbrage.tables.results import RESULT_COLUMNS, analysis_from_row, provenance_of_row
from umbrage.tables.scanning import scan_file

SCANS = sorted((Path(__file__).parent / "scans-0.2").iterdir())


@pytest.mark.parametrize("path", SCANS, ids=lambda path: path.suffix)
def test_an_old_scan_reads_back_whole(path):
    with open_table(path) as table:
        rows = list(table)
        assert table.text(rows[1]) == "You are a fucking idiot, Sam"
    clean, insult, threat, blank = map(analysis_from_row, rows)
    assert (clean.toxic, clean.kinds, threat.kinds, blank) == (False, (), ("threat",), None)
    assert (insult.toxic, insult.kinds, insult.groups, insult.extent) == (
        True,
        ("insult", "profanity"),
        (),
        None,
    )
    assert (insult.score, insult.categories["severe"]) == pytest.approx(
        (0.899527183257334, 0.04546140068356899)
    )
    assert len(insult.categories) == 6
    assert [span.text for span in insult.targets + insult.spans] == ["You", "Sam", "fucking idiot"]
    assert (insult.target_type, insult.language, insult.model) == (
        "individual",
        "en",
        "umbrage-multilingual 2",
    )
    assert provenance_of_row(rows[1]) == (None, None)


@pytest.mark.parametrize("path", SCANS, ids=lambda path: path.suffix)
def test_scanned_again_its_columns_keep_their_places(path, tmp_path, detector):
    scan_file(path, tmp_path / path.name, detector)
    with open_table(path) as old, open_table(tmp_path / path.name) as new:
        assert new.columns == ["id", "date", "title", "comment", *RESULT_COLUMNS]
        assert new.columns[: len(old.columns)] == old.columns
