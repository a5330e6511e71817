import openpyxl
import pytest

from umbrage.errors import UmbrageError
from umbrage.evaluation.labelled_file import read_labelled_file


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="labels.csv", **columns):
        (tmp_path / name).write_bytes(content.encode())
        return read_labelled_file(tmp_path / name, **columns)

    return read_content


def verdicts(file):
    return [(each.text, each.toxic) for each in file.examples]


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("1", "0"),
        ("1,0", "0.00"),
        ("TRUE", " False "),
        ("WAHR", "FALSCH"),
        ("y", "No"),
        ("Toxic", "Not Toxic"),
        ("hate_speech", "non-hateful"),
        ("OFF", "NOT"),
    ],
)
def test_label_spellings(read, yes, no):
    file = read(f"\ufeffOur labels\r\n\r\nComment;Is Toxic\r\nyou fool;{yes}\r\n\r\ngood day;{no}\r\n")
    assert verdicts(file) == [("you fool", True), ("good day", False)]


def test_typed_cells(read, tmp_path):
    expected = [("you fool", True), ("good day", False)]
    lines = '{"text": "you fool", "label": true}\n{"text": "good day", "label": 0}\n'
    assert verdicts(read(lines, "labels.jsonl")) == expected
    workbook = openpyxl.Workbook()
    for row in [("text", "label"), ("you fool", 1.0), ("good day", False)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "labels.xlsx")
    assert verdicts(read_labelled_file(tmp_path / "labels.xlsx")) == expected


@pytest.mark.parametrize("label", ["2", "-1", "0.7", "10", "positive", "maybe"])
def test_an_unclear_label_is_named(read, label):
    with pytest.raises(UmbrageError, match=f"'{label}'"):
        read(f"text,label\nyou fool,{label}\ngood day,0\n")


@pytest.mark.parametrize("column", ["is_clean", "Not toxic", "approved"])
def test_yes_in_a_column_of_clean_texts_is_not_toxic(read, column):
    file = read(f"text,{column}\nyou fool,no\ngood day,1\n", label=column)
    assert verdicts(file) == [("you fool", True), ("good day", False)]


@pytest.mark.parametrize("header", ["text,label,toxic", "text,first,second"])
def test_the_label_column_is_never_a_guess(read, header):
    with pytest.raises(UmbrageError, match="--label"):
        read(f"{header}\nyou fool,1,0\n")


def test_rows_left_out_are_counted(read):
    file = read(f"text,label,Lang\nyou fool,1,EN\nno label,,en\n,0,en\n{'a' * 100_001},1,en\n")
    assert [(each.text, each.language) for each in file.examples] == [("you fool", "en")]
    assert sum(note.startswith("Left out 1 row.") for note in file.notes) == 3


@pytest.mark.parametrize("content", ["", "text,label\n", "text,label\nno label,\n"])
def test_a_file_with_nothing_to_measure(read, content):
    with pytest.raises(UmbrageError, match=r"empty|no row"):
        read(content)
