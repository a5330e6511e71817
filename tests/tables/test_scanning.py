import io
import json
import shutil
import tracemalloc
from pathlib import Path

import pytest
from msgspec.structs import replace

from umbrage import Detector, UmbrageError
from umbrage.detection.bundle import Bundle, write_manifest
from umbrage.tables import ReadOptions, open_table
from umbrage.tables.formats import WRITABLE
from umbrage.tables.scanning import ScanOptions, job, scan_file, scan_rows, scan_to_stream
from umbrage.tables.scanning.workspace import workspace, workspace_folder

LINES = [f"Comment {number} is {'fucking stupid' if number % 3 else 'fine'}" for number in range(30)]


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in.txt"
    path.write_text("\n".join(LINES))
    return path


def stop_at_row_20(source, output, detector):
    def stop(summary):
        if summary.rows == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scan_file(source, output, detector, progress=stop)


def test_a_bad_row_fails_alone(detector):
    records = [{"text": "a" * 5_000_001}, {}, {"text": "You are a fucking idiot"}]
    output = io.BytesIO()
    summary = scan_to_stream(
        io.BytesIO(json.dumps(records).encode()), output, detector, ReadOptions(format="json")
    )
    long, missing, fine = map(json.loads, output.getvalue().splitlines())
    assert "5,000,000" in long["umbrage_error"]
    assert long["text"] == records[0]["text"]
    assert [row["umbrage_toxic"] for row in (long, missing, fine)] == [None, None, True]
    assert (missing["umbrage_score"], fine["umbrage_error"]) == (None, None)
    assert (summary.rows, summary.toxic, summary.failed) == (3, 1, 2)


def test_huge_cells_do_not_pile_up_while_the_detector_reads_ahead(tmp_path, detector):
    path = tmp_path / "in.csv"
    path.write_text("text,blob\n" + f"hi,{'a' * 500_000}\n" * 100)
    detector.analyze("hi")
    tracemalloc.start()
    try:
        with open_table(path) as table:
            assert sum(1 for _ in scan_rows(table, detector)) == 100
        assert tracemalloc.get_traced_memory()[1] < 25_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_the_input_is_not_overwritten_through_a_link(source, detector, link):
    output = source.with_name("out.csv")
    getattr(output, link)(source)
    with pytest.raises(UmbrageError, match="same file"):
        scan_file(source, output, detector)
    with output.open("ab") as stream, pytest.raises(UmbrageError, match="same file"):
        scan_to_stream(source, stream, detector)
    assert source.read_text() == "\n".join(LINES)


def test_an_earlier_output_keeps_its_link_and_permissions(source, detector):
    real, output = source.with_name("real.csv"), source.with_name("out.csv")
    real.touch(mode=0o600)
    output.symlink_to(real)
    scan_file(source, output, detector)
    assert output.is_symlink()
    assert real.read_text().startswith("text,umbrage_toxic")
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("format", WRITABLE)
def test_a_stopped_scan_resumes_to_the_same_bytes(source, detector, format):
    whole, output = source.with_name(f"whole.{format}"), source.with_name(f"out.{format}")
    scan_file(source, whole, detector)
    output.write_text("earlier")
    stop_at_row_20(source, output, detector)
    assert output.read_text() == "earlier"
    assert scan_file(source, output, detector).resumed == 20
    assert output.read_bytes() == whole.read_bytes()
    assert set(source.parent.iterdir()) == {source, whole, output}


def test_a_result_that_was_cut_short_is_made_again(source, detector):
    output = source.with_name("out.csv")
    stop_at_row_20(source, output, detector)
    journal = workspace_folder(output) / "results.jsonl"
    journal.write_bytes(journal.read_bytes()[:-1])
    assert scan_file(source, output, detector).resumed == 19


def test_results_of_other_texts_are_not_reused(source, detector):
    output = source.with_name("out.csv")
    stop_at_row_20(source, output, detector)
    source.write_text("\n".join([*LINES[:5], "Another text", *LINES[6:]]))
    assert scan_file(source, output, detector).resumed == 5


def test_results_at_another_threshold_are_not_reused(source, detector):
    output = source.with_name("out.csv")
    stop_at_row_20(source, output, detector)
    summary = scan_file(source, output, Detector(threshold=0))
    assert (summary.resumed, summary.toxic) == (0, len(LINES))


def test_two_scans_cannot_write_one_output(source, detector):
    output = source.with_name("out.csv")
    with workspace(output, "another scan", []) as (_, draft):
        draft.write_text("first")
        with pytest.raises(UmbrageError, match="Another scan"):
            scan_file(source, output, detector)
    assert output.read_text() == "first"


def test_a_folder_keeps_its_layout(tmp_path):
    for name in ("in/a.CSV", "in/day/b.txt", "in/_SUCCESS", "in/.hidden.csv", "in/~$a.xlsx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    tasks, skipped = job.plan([tmp_path / "in"], tmp_path / "out", ReadOptions(), ScanOptions(), None)
    assert [task.output for task in tasks] == [tmp_path / "out/a.CSV", tmp_path / "out/day/b.jsonl"]
    assert [path.name for path in skipped] == [".hidden.csv", "_SUCCESS", "~$a.xlsx"]


@pytest.mark.parametrize(
    ("sources", "output", "message"),
    [
        (["a.txt", "a.jsonl"], "out", "both be written"),
        (["a.txt", "b.csv"], ".", "one of the inputs"),
        (["a.txt", "b.csv"], "out.csv", "is a folder"),
        (["."], "out", "in the input folder"),
    ],
)
def test_a_job_that_would_lose_a_file_is_refused(tmp_path, sources, output, message):
    for name in ("a.txt", "a.jsonl", "b.csv"):
        (tmp_path / name).touch()
    with pytest.raises(UmbrageError, match=message):
        job.plan([tmp_path / name for name in sources], tmp_path / output, ReadOptions(), ScanOptions(), None)


def judged(texts, detector, **options):
    with open_table(io.BytesIO(json.dumps(texts).encode()), ReadOptions(format="json")) as table:
        return list(scan_rows(table, detector, scan=ScanOptions(**options)))


def test_the_score_alone_is_the_same_score(detector):
    whole = judged([*LINES[:3], None], detector)
    alone = judged([*LINES[:3], None], detector, fields=["Score", "umbrage_toxic"])
    assert list(alone[0]) == ["text", "umbrage_score", "umbrage_toxic", "umbrage_error"]
    assert alone == [pytest.approx({name: row[name] for name in alone[0]}, abs=2e-4) for row in whole]


def test_a_long_document_is_kept_by_its_extent(detector):
    insult = "You are a fucking idiot. "
    document = "The garden opens at ten on Saturday. " * 20 + insult
    assert len(judged([document, insult], detector, keep="toxic")) == 2
    for keep, kept in (("toxic", insult), ("clean", document)):
        rows = judged([document, insult], detector, keep=keep, extent=0.5, fields=["score"])
        assert [row["text"] for row in rows] == [kept]


def test_a_document_may_be_longer_than_the_librarys_limit(detector):
    (row,) = judged(["Thank you." + " " * 200_000 + "You are a fucking idiot."], detector)
    assert row["umbrage_toxic"]
    assert row["umbrage_spans"][0]["start"] > 200_000


def test_a_scan_resumes_in_any_chunk_and_with_another_filter(source, detector, monkeypatch):
    monkeypatch.setattr("umbrage.tables.scanning.judging._CHUNK_ROWS", 7)
    whole, output = source.with_name("whole.csv"), source.with_name("out.csv")
    scan_file(source, whole, detector, scan=ScanOptions(keep="clean"))
    stop_at_row_20(source, output, detector)
    assert scan_file(source, output, detector, scan=ScanOptions(keep="clean")).resumed == 20
    assert output.read_bytes() == whole.read_bytes()


def test_results_of_another_bundle_with_the_same_name_are_not_reused(source, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "released/bundle-format-1", tmp_path / "model")
    stop_at_row_20(source, tmp_path / "out.csv", Detector(tmp_path / "model"))
    manifest = Bundle.open(tmp_path / "model").manifest
    write_manifest(
        tmp_path / "model", replace(manifest, thresholds=replace(manifest.thresholds, spans=0.123))
    )
    assert scan_file(source, tmp_path / "out.csv", Detector(tmp_path / "model")).resumed == 0
