import gzip
import http.client
import io
import json
from contextlib import closing

import openpyxl
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from umbrage.tables.scanning import scan_file

TABLE = "id;Kommentar ü;text\n007;x;You are a complete idiot.\n008;y;Thank you.\n009;z;\n"


def scan(server, content, **options):
    return server.post("/v1/scan", data=content, params=options)


def leftovers(server):
    return list(server.temporary.glob("umbrage-*"))


def test_an_upload_comes_back_as_the_command_would_write_it(server, detector, tmp_path, wait_until):
    (tmp_path / "in.csv").write_text(TABLE, "utf-8")
    scan_file(tmp_path / "in.csv", tmp_path / "out.csv", detector)

    response = scan(server, TABLE.encode(), format="CSV")
    assert response.content == (tmp_path / "out.csv").read_bytes()
    summary = json.loads(response.headers["Umbrage-Summary"])
    assert [summary[name] for name in ("rows", "toxic", "failed", "text_column")] == [3, 1, 1, "text"]
    wait_until(lambda: not leftovers(server))


def test_reading_options_are_passed_on(server):
    response = scan(server, TABLE.encode("cp1252"), format="csv", encoding="cp1252", column="kommentar ü")
    assert json.loads(response.headers["Umbrage-Summary"])["text_column"] == "Kommentar ü"


def test_a_name_tells_the_format_and_a_doubt_comes_with_choices(server):
    content = gzip.compress(b"title,reply\nIs it open today?,You are a complete idiot.\n")
    question = scan(server, content, name="March 2024.CSV.gz").json()["error"]["question"]
    assert question["option"] == "column"
    assert {"value": "title", "sample": "Is it open today?"} in question["choices"]
    response = scan(server, content, name="March 2024.CSV.gz", column=["title", "reply"])
    assert json.loads(response.headers["Umbrage-Summary"])["text_column"] == "title + reply"


def test_a_workbook_stays_a_workbook(server):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["comment"], ["You are a complete idiot."]):
        book.active.append(row)
    book.save(content)
    response = scan(server, content.getvalue(), format="xlsx")
    header, row = openpyxl.load_workbook(io.BytesIO(response.content)).active.values
    assert row[header.index("umbrage_toxic")] is True


def test_plain_text_comes_back_as_csv(server):
    response = scan(server, b"one\ntwo\n", format="txt")
    assert response.headers["Content-Disposition"].endswith('.csv"')
    assert len(response.text.splitlines()) == 3


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"%PDF", {"format": "pdf"}, "no format 'pdf'"),
        (b"text\nhi\n", {}, "format"),
        (TABLE.encode("cp1252"), {"format": "csv"}, "--encoding"),
        (TABLE.encode(), {"format": "csv", "column": "body"}, "no column named 'body'"),
        (TABLE.encode(), {"format": "csv", "encoding": "\0"}, "encoding"),
        (b"not a workbook", {"format": "xlsx"}, "workbook"),
    ],
)
def test_an_unreadable_file_gets_the_cause_and_is_not_kept(server, content, options, cause):
    response = scan(server, content, **options)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
    assert str(server.temporary) not in response.text
    assert not leftovers(server)


@pytest.mark.parametrize("texts", [["hi"] * 100_001, ["a" * 90_000] * 1_200], ids=["rows", "characters"])
def test_a_small_file_that_unpacks_past_the_limits_is_refused(server, texts):
    content = io.BytesIO()
    pq.write_table(pa.table({"text": texts}), content)
    assert scan(server, content.getvalue(), format="parquet").status_code == 413


def test_scans_are_limited_and_their_processes_end_when_their_clients_leave(server, wait_until):
    rows = "".join(f"remark {number}\n" for number in range(5_000))
    address = server.url.removeprefix("http://")
    abandoned = 'umbrage_requests_total{route="/v1/scan",status="499"}'
    with (
        closing(http.client.HTTPConnection(address)) as one,
        closing(http.client.HTTPConnection(address)) as two,
    ):
        for connection in (one, two):
            connection.request("POST", "/v1/scan?format=txt", rows)
        wait_until(lambda: len(list(server.temporary.glob("umbrage-*/.*.partial"))) == 2)
        assert scan(server, b"hi", format="txt").status_code == 429
        workers = psutil.Process(server.process.pid).children()
        assert len(workers) == 2
    wait_until(lambda: server.metric(abandoned) == 2)
    assert not any(worker.is_running() for worker in workers)
    assert not leftovers(server)
    assert scan(server, b"hi", format="txt").status_code == 200
