"""Compressed files, archives, and the limits on nesting and unpacked size."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from umbrage import UmbrageError
from umbrage.tables import Question, ReadOptions, open_table
from umbrage.tables.formats import packing
from umbrage.tables.scanning import scan_file, scan_rows

FILES = Path(__file__).parent / "files"
CSV = b"id,text\n1,hi\n2,You fucking idiot\n"
NO_CLEAR_HEADER = b"Ann,Nice day for a walk\nBob,Thanks for all the help\nCy,See you on Monday\n"
CP1252 = "id,text\n1,Très bien\n".encode("cp1252")
CODECS = {
    "gz": (gzip.compress, gzip.decompress),
    "bz2": (bz2.compress, bz2.decompress),
    "xz": (lzma.compress, lzma.decompress),
    "zst": (
        lambda data: pa.compress(data, "zstd", asbytes=True),
        lambda data: pa.input_stream(io.BytesIO(data), "zstd").read(),
    ),
}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def texts(content, format, **options):
    with open_table(io.BytesIO(content), ReadOptions(format=format, **options)) as table:
        return [table.text(row) for row in table]


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_compressed_scan_is_the_plain_one(codec, format, tmp_path, detector):
    compress, decompress = CODECS[codec]
    content = CSV if format == "csv" else b'{"rows": [{"text": "hi"}, {"text": "You fucking idiot"}]}'
    (tmp_path / f"in.{format}").write_bytes(content)
    # In two parts, as parallel compressors write it.
    (tmp_path / f"in.{format}.{codec}").write_bytes(compress(content[:10]) + compress(content[10:]))
    for name in (format, f"{format}.{codec}"):
        scan_file(tmp_path / f"in.{name}", tmp_path / f"out.{name}", detector)
    plain = (tmp_path / f"out.{format}").read_bytes()
    assert decompress((tmp_path / f"out.{format}.{codec}").read_bytes()) == plain


@pytest.mark.parametrize("codec", [*CODECS, "zip"])
def test_damage_is_never_taken_for_the_end(codec):
    rows = b"text\n" + b"".join(b"row %d\n" % number for number in range(3000))
    packed = zipped({"a.csv": rows}) if codec == "zip" else CODECS[codec][0](rows)
    for content in (packed[: len(packed) // 2], rows):
        with pytest.raises(UmbrageError, match="damaged or cut short"):
            texts(content, "zip" if codec == "zip" else f"csv.{codec}")


def test_the_format_may_be_named_apart_from_the_compression(tmp_path):
    (tmp_path / "dump.gz").write_bytes(gzip.compress(CSV))
    with open_table(tmp_path / "dump.gz", ReadOptions(format="csv")) as table:
        assert table.columns == ["id", "text"]


def test_an_archives_tables_are_one_if_their_columns_are():
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "text"], [3, "ho"]):
        workbook.active.append(row)
    workbook.save(saved)
    files = {"a.csv": CSV, "b/c.xlsx": saved.getvalue(), "__MACOSX/._a.csv": b"\xff"}
    assert texts(zipped(files), "zip") == ["hi", "You fucking idiot", "ho"]
    files["users.csv"] = b"id,name\n1,Ann\n"
    with pytest.raises(Question, match=r"'users\.csv' \('id, name'\)"):
        texts(zipped(files), "zip")
    assert texts(zipped(files), "zip", sheet="a.csv") == ["hi", "You fucking idiot"]


@pytest.mark.parametrize(("unclear", "option"), [(NO_CLEAR_HEADER, "header_row"), (CP1252, "encoding")])
def test_an_archive_asks_which_file_before_it_asks_about_one(unclear, option):
    files = {"a.csv": CSV, "b/odd.csv": unclear}
    with pytest.raises(Question, match=r"^b/odd\.csv cannot .* unpack them") as first:
        texts(zipped(files), "zip")
    assert (first.value.option, [choice.value for choice in first.value.choices]) == ("sheet", list(files))
    with pytest.raises(Question, match=r"^b/odd\.csv: ") as second:
        texts(zipped(files), "zip", sheet="b/odd.csv")
    assert second.value.option == option
    with pytest.raises(Question, match=r"^a\.csv: ") as for_all:
        texts(zipped(dict.fromkeys(files, unclear)), "zip")
    assert for_all.value.option == option


def test_a_damaged_file_of_an_archive_is_named():
    with pytest.raises(UmbrageError, match=r"^b\.parquet: "):
        texts(zipped({"a.csv": CSV, "b.parquet": b"junk"}), "zip")


def test_a_data_sets_own_notes_are_not_taken_for_texts():
    files = {"a.csv": CSV, "README.txt": b"About these comments", "docs/Licence.txt": b"Free to use"}
    with open_table(io.BytesIO(zipped(files)), ReadOptions(format="zip")) as table:
        assert (len(list(table)), table.notes) == (2, ["Skipped README.txt, docs/Licence.txt."])


def test_an_archive_in_an_archive_is_not_opened():
    with pytest.raises(UmbrageError, match="no tables"):
        texts(zipped({"a.zip": zipped({"a.csv": CSV}), "a.csv.gz": gzip.compress(CSV)}), "zip")


@pytest.mark.parametrize("format", ["txt.gz", "txt.zst", "zip", "xlsx"])
def test_what_unpacks_past_the_limit_is_refused_before_its_first_row(format, monkeypatch):
    monkeypatch.setattr(packing, "ALWAYS_UNPACKED_BYTES", 2_000_000)
    rows = b"a\n" * 1_100_000
    content = CODECS[format[4:]][0](rows) if "." in format else zipped({"a.txt": rows})
    with (
        pytest.raises(UmbrageError, match="200 times"),
        open_table(io.BytesIO(content), ReadOptions(format=format)),
    ):
        pass


@pytest.mark.parametrize(("part", "megabytes"), [("xl/styles.xml", 31), ("xl/workbook.xml", 5)])
def test_a_workbook_with_a_huge_part_is_refused(part, megabytes):
    saved = io.BytesIO()
    openpyxl.Workbook().save(saved)
    with zipfile.ZipFile(saved) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    with pytest.raises(UmbrageError, match=f"{part} unpacks to more than"):
        texts(zipped(files | {part: b"<a>" + b"<b/>" * 250_000 * megabytes + b"</a>"}), "xlsx")


def test_a_deep_row_fails_alone(detector):
    with open_table(FILES / "deep_row.jsonl") as table:
        fine, deep, *_ = scan_rows(table, detector)
    assert (fine["umbrage_toxic"], deep["umbrage_toxic"]) == (False, None)
    assert "100 levels" in deep["umbrage_error"]


@pytest.mark.parametrize("format", ["json", "jsonl", "parquet"])
def test_nesting_works_up_to_the_limit(format, tmp_path, detector):
    def scan(levels):
        source = tmp_path / f"in.{format}"
        if format == "parquet":
            value = 1
            for _ in range(levels - 1):
                value = {"a": value}
            pq.write_table(pa.table({"text": ["hi"], "a": [value]}), source, store_schema=False)
        else:
            source.write_text('{"text": "hi", "a": ' * levels + "1.10" + "}" * levels)
        return scan_file(source, tmp_path / "out.jsonl", detector)

    assert scan(90).rows == 1
    with pytest.raises(UmbrageError, match=r"(?i)deep"):
        scan(300)
