"""Each format in and out, through a real scan."""

import csv
import datetime
import io
import json
import zoneinfo
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from umbrage import UmbrageError
from umbrage.tables import open_table
from umbrage.tables.formats import WRITABLE
from umbrage.tables.formats.write_text import defused
from umbrage.tables.results import RESULT_COLUMNS, analysis_from_row, provenance_of_row
from umbrage.tables.scanning import ScanOptions, scan_file

TEXTS = [
    "You are a fucking idiot",
    'Two\r\n"lines", très 😀',
    "<r><t>x</t></r>",
    "nul\0 esc\x1b _x0041_",
    " a ",
]


@pytest.fixture
def scanned(tmp_path, detector):
    def scanned(content, source_format, output_format, **options):
        source, output = tmp_path / f"in.{source_format}", tmp_path / f"out.{output_format}"
        if isinstance(content, pa.Table):
            pq.write_table(content, source)
        else:
            source.write_bytes(content if isinstance(content, bytes) else content.encode())
        scan_file(source, output, detector, scan=ScanOptions(**options))
        return output

    return scanned


def rows(path):
    with open_table(path) as table:
        return list(table)


def json_lines(records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("first", WRITABLE)
@pytest.mark.parametrize("second", WRITABLE)
def test_any_format_scans_into_any_other_and_again(scanned, detector, first, second):
    once = scanned(json_lines({"id": "007", "text": text} for text in [*TEXTS, None]), "jsonl", first)
    *twice, missing = rows(scanned(once.read_bytes(), first, second))
    assert [list(row) for row in twice] == [["id", "text", *RESULT_COLUMNS]] * len(TEXTS)
    assert [(row["id"], row["text"]) for row in twice] == [("007", text) for text in TEXTS]
    for row, expected in zip(twice, detector.analyze_many(TEXTS), strict=True):
        found = analysis_from_row(row)
        assert found.score == pytest.approx(expected.score, abs=1e-4)
        assert found.categories == pytest.approx(expected.categories, abs=1e-4)
        assert (found.toxic, found.target_type, found.model) == (
            expected.toxic,
            expected.target_type,
            expected.model,
        )
        assert (found.kinds, found.groups) == (expected.kinds, expected.groups)
        assert found.extent == expected.extent
        assert provenance_of_row(row) == (detector.fingerprint, detector.threshold)
        assert [span.text for span in found.spans] == [span.text for span in expected.spans]
    assert analysis_from_row(missing) is None
    assert missing["umbrage_error"] == "The row has no text."


@pytest.mark.parametrize("format", WRITABLE)
def test_late_keys_and_lone_surrogates(scanned, format):
    records = [*[{"text": "hi"}] * 250, {"text": "you fucking \ud800 idiot", "late\udc00": "kept"}]
    last = rows(scanned(json_lines(records), "jsonl", format))[-1]
    assert list(last.values())[1] == "kept"
    assert last["text"] == ("you fucking \ud800 idiot" if "json" in format else r"you fucking \ud800 idiot")


@pytest.mark.parametrize(
    "cell",
    [
        "=1+1",
        "+1+1",
        "-2+3",
        "@SUM(A1)",
        "\t=1",
        "\r\n =1",
        "\0=1",
        "＝1+1",
        "+1-555-0100",
        "-A1",
        "+1 2+cmd|x!A0",
    ],
)
def test_a_formula_is_defused(cell):
    assert defused(cell) == "'" + cell


@pytest.mark.parametrize(
    "cell",
    ["007", "-4", "-1.5e3", "-1.234,50", "+5%", "+49 170 1234567", "+1 (555) 555-0100", "-", "a=b", "'=1"],
)
def test_what_cannot_run_is_unchanged(cell):
    assert defused(cell) == cell


def test_csv_has_no_formula_in_any_cell_or_heading(scanned):
    output = scanned("=head,text,n\nx;=1+1,=cmd(),-4\n", "csv", "csv").read_text()
    header, row = csv.reader(io.StringIO(output))
    assert (header[0], row[:3]) == ("'=head", ["x;=1+1", "'=cmd()", "-4"])
    assert '"x;=1+1"' in output


def test_csv_keeps_its_separator_mark_and_headings(scanned):
    output = scanned("\ufeff;a;a;Text \n1;2;3;hi\n", "csv", "csv").read_bytes().decode()
    assert output.startswith("\ufeff;a;a;Text ;umbrage_toxic;umbrage_score;")


def test_xlsx_stores_text_as_text_and_keeps_every_digit(scanned):
    utc = datetime.datetime(2024, 1, 2, 3, 4, tzinfo=datetime.UTC)
    cells = {
        "text": ("=1+1", "=1+1"),
        "=link": ("https://example.org", "https://example.org"),
        "id": (1234567890123456789, "1234567890123456789"),
        "n": (-4, -4),
        "price": (Decimal("1.10"), 1.1),
        "infinite": (float("inf"), "inf"),
        "day": (datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2)),
        "old": (datetime.date(1850, 1, 2), "1850-01-02"),
        "zoned": (utc, "2024-01-02T03:04:00+00:00"),
        "tags": (["a"], '["a"]'),
    }
    output = scanned(pa.table({name: [given] for name, (given, _) in cells.items()}), "parquet", "xlsx")
    header, row = openpyxl.load_workbook(output).active.rows
    assert [cell.value for cell in row[: len(cells)]] == [expected for _, expected in cells.values()]
    assert "f" not in {cell.data_type for cell in header + row}


def test_xlsx_refuses_a_cell_that_it_would_cut(scanned, tmp_path):
    with pytest.raises(UmbrageError, match="32,767 characters in a cell"):
        scanned(f"note,text\n{'a' * 32_768},hi\n", "csv", "xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_parquet_keeps_every_type(scanned):
    table = pa.table(
        {
            "text": pa.array(["hi", None] * 150).dictionary_encode(),
            "small": pa.array([1, None] * 150, pa.uint8()),
            "nanoseconds": pa.array([1_700_000_000_123_456_789, 0] * 150, pa.timestamp("ns", "UTC")),
            "far": pa.array([2**31 - 1, 0] * 150, pa.date32()),
            "price": pa.array([Decimal("1.10"), None] * 150, pa.decimal128(30, 2)),
            "nested": pa.array([{"at": [1]}, None] * 150, pa.struct({"at": pa.list_(pa.duration("ns"))})),
            "pairs": pa.array([[("a", 1)], []] * 150, pa.map_(pa.string(), pa.int32())),
            "raw": [b"\xff", b""] * 150,
        },
        metadata={"origin": "test", "org.apache.spark.sql.parquet.row.metadata": "{}"},
    )
    output = scanned(table, "parquet", "parquet")
    written = pq.read_table(output)
    assert written.select(table.column_names).equals(pq.read_table(output.with_name("in.parquet")))
    assert written.schema.metadata == {b"origin": b"test"}
    assert b"spark" not in b"".join(pq.read_metadata(output).metadata)
    assert written["umbrage_toxic"].to_pylist() == [False, None] * 150
    first = scanned(table, "parquet", "jsonl").read_text().splitlines()[0]
    assert '"nanoseconds": "2023-11-14 22:13:20.123456789Z"' in first
    assert '"price": 1.10' in first


def test_parquet_types_fit_every_row_of_json(scanned):
    first = {"text": "a", "id": 2**60, "n": 1, "mixed": 1, "huge": 10**30, "nested": {"a": 1}}
    last = {"text": "a", "id": 1, "n": 0.5, "mixed": "x", "huge": 1, "nested": None}
    found = pq.read_table(scanned(json_lines([first] * 250 + [last]), "jsonl", "parquet")).select(list(first))
    assert found.to_pylist()[-2:] == [
        {"text": "a", "id": 2**60, "n": 1.0, "mixed": "1", "huge": str(10**30), "nested": '{"a": 1}'},
        {"text": "a", "id": 1, "n": 0.5, "mixed": "x", "huge": "1", "nested": None},
    ]


def test_verbatim_csv_has_no_apostrophes(scanned):
    assert rows(scanned("text\n@ann hi\n", "csv", "csv", verbatim=True))[0]["text"] == "@ann hi"


def test_a_workbook_keeps_its_sheets_name_and_its_links(scanned):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as workbook:
        sheet = workbook.add_worksheet("March & April")
        sheet.write_column(0, 0, ["text", "hi", "You fucking idiot", "You stupid bastard"])
        sheet.write(0, 1, "link")
        sheet.write_url(2, 1, "https://example.org/a%20b?c=1&d=2#e", string="=open")
        sheet.write_formula(3, 1, '=HYPERLINK("https://example.org/f","open")', None, "open")
    sheet = openpyxl.load_workbook(scanned(saved.getvalue(), "xlsx", "xlsx", keep="toxic")).active
    assert sheet.title == "March & April"
    assert [
        (cell.value, cell.data_type, cell.hyperlink.target, cell.hyperlink.location)
        for cell in sheet["B"][1:]
    ] == [
        ("=open", "s", "https://example.org/a%20b?c=1&d=2", "e"),
        ("open", "s", "https://example.org/f", None),
    ]
    assert rows(scanned(saved.getvalue(), "xlsx", "parquet"))[1]["link"] == "=open"


def test_time_zones_need_no_database_of_the_systems(scanned):
    """Windows has none."""
    table = pa.table({"text": ["hi"], "at": pa.array([0], pa.timestamp("ms", "Asia/Kathmandu"))})
    zoneinfo.reset_tzpath([])
    try:
        assert rows(scanned(table, "parquet", "csv"))[0]["at"] == "1970-01-01T05:30:00+05:30"
    finally:
        zoneinfo.reset_tzpath()


@pytest.mark.parametrize("format", WRITABLE)
@pytest.mark.parametrize(("keep", "numbers"), [("toxic", [3, 299]), ("clean", [0, 130])])
def test_kept_rows_have_their_own_results(scanned, format, keep, numbers):
    texts = {0: "Thank you", 3: "You fucking idiot", 130: "Good morning", 299: "You stupid bastard"}
    table = pa.table({"n": range(300), "text": [texts.get(number) for number in range(300)]})
    kept = rows(scanned(table, "parquet", format, keep=keep))
    assert [(int(row["n"]), row["text"]) for row in kept] == [(number, texts[number]) for number in numbers]
    assert {analysis_from_row(row).toxic for row in kept} == {keep == "toxic"}
    assert rows(scanned(table.slice(0, 1), "parquet", format, keep="toxic")) == []
