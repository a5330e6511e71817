import datetime

import openpyxl
import pytest
import xlsxwriter

from umbrage import UmbrageError
from umbrage.tables import ReadOptions, open_table


def save(path, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def rows(path, **options):
    with open_table(path, ReadOptions(**options)) as table:
        return list(table)


def test_cells_keep_their_types(tmp_path):
    row = {
        "id": "007",
        "whole": 3,
        "part": -2.5,
        "flag": True,
        "day": datetime.date(2024, 1, 2),
        "moment": datetime.datetime(2024, 1, 2, 3, 4, 5),
        "clock": datetime.time(3, 4),
        "length": datetime.timedelta(hours=30),
        "gap": None,
        "text": "=) hello",
    }
    assert rows(save(tmp_path / "a.xlsx", one=[list(row), list(row.values())])) == [row]


def test_what_another_program_saves(tmp_path):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write(0, 0, "A title")
        sheet.write_row(2, 1, ["code", "sum", "sign", "styled", "text"])
        sheet.write(4, 1, 7, workbook.add_format({"num_format": "000"}))
        sheet.write_formula(4, 2, "=1+1", None, 2)
        sheet.write(4, 3, "=D nice")
        sheet.write_rich_string(4, 4, "a ", workbook.add_format({"bold": True}), "b")
        sheet.write(4, 5, "one\r\ntwo\x1b _x0041_")
    assert rows(path) == [
        {"code": "007", "sum": 2, "sign": "=D nice", "styled": "a b", "text": "one\r\ntwo\x1b _x0041_"}
    ]


def test_a_long_sheet_is_read_whole(tmp_path):
    expected = [{"id": number, "text": f"text {number}"} for number in range(3000)]
    path = save(tmp_path / "a.xlsx", one=[["id", "text"], *(list(row.values()) for row in expected)])
    assert rows(path) == expected


def test_the_sheet_with_the_texts_is_chosen(tmp_path):
    path = save(
        tmp_path / "a.xlsx", notes=[["Read me"]], hidden=[["text"], ["x"]], data=[["text"], ["a"]], empty=[]
    )
    assert rows(path) == [{"text": "a"}]


def test_two_sheets_of_texts_need_a_choice(tmp_path):
    path = save(tmp_path / "a.xlsx", May=[["text"], ["a"]], June=[["text"], ["b"]])
    with pytest.raises(UmbrageError, match=r"--sheet.*'May'.*'June'"):
        rows(path)
    assert rows(path, sheet="june") == [{"text": "b"}]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
@pytest.mark.parametrize("content", [b"", b"id,text\n1,a\n", b"PK\x05\x06" + bytes(18)])
def test_another_kind_of_file_is_refused(tmp_path, suffix, content):
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(content)
    with pytest.raises(UmbrageError, match="damaged"):
        rows(path)
