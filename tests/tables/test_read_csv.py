import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage import UmbrageError
from umbrage.tables import ReadOptions, RowError, open_table

ROWS = [{"id": "007", "text": "Hello, you"}, {"id": "008", "text": "Très bien"}]


def opened(content, format="csv", **options):
    data = content if isinstance(content, bytes) else content.encode()
    return open_table(io.BytesIO(data), ReadOptions(format=format, **options))


def rows(content, **options):
    with opened(content, **options) as table:
        return list(table)


def texts(content, **options):
    with opened(content, **options) as table:
        return [table.text(row) for row in table]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n007,"Hello, you"\n008,Très bien',
        '\ufeff"id","text"\r\n007,"Hello, you"\r\n008,Très bien\r\n',
        'id,text\r007,"Hello, you"\r008,Très bien\r',
        "id;text\n007;Hello, you\n008;Très bien\n",
        "id\ttext\n007\tHello, you\n008\tTrès bien\n",
        "id|text\n007|Hello, you\n008|Très bien\n",
        "sep=~\nid~text\n007~Hello, you\n008~Très bien\n",
        'id, text\n007, "Hello, you"\n008, Très bien\n',
        'id ,text \n\n007,"Hello, you"\n   \n,\n008,Très bien\n,\n',
        'id,text,\n007,"Hello, you",\n008,Très bien,\n',
        ',,\n,id,text\n,007,"Hello, you"\n,008,Très bien\n',
        "Comments, March 2024\nid;text\n007;Hello, you\n008;Très bien\n",
        'Comments\nid,text\n007,"Hello, you"\n008,Très bien\n',
        'Export,\n,\nid,text\n007,"Hello, you"\n008,Très bien\n',
        'Exported by,Ann\nRows,2\nid,text\n007,"Hello, you"\n008,Très bien\n',
        'Comment:,for review\n\nid,text\n007,"Hello, you"\n008,Très bien\n',
        '"Best" of March\nid,text\n007,"Hello, you"\n008,Très bien\n',
    ],
)
def test_every_way_of_saving_gives_the_same_rows(content):
    assert rows(content) == ROWS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text\nHello, you\nWell, well\n", ["Hello, you", "Well, well"]),
        ("text\nnice, post\nno; never\n", ["nice, post", "no; never"]),
        ('Comment\n"Two\nlines"\n"Hi" she said\na,"b"\n', ["Two\nlines", '"Hi" she said', 'a,"b"']),
        ("My export\n\ntext\nHello, you\nWell, well\n", ["Hello, you", "Well, well"]),
        ('My export\n""\ncomment\nHello there\n', ["Hello there"]),
        ("# Exported: today\n# By: Ann\ncomment\nHello there\n", ["Hello there"]),
        ("My export\nText\nHello there\n", ["Hello there"]),
        ("Comments, March\nid,text\n1, hi\n", [" hi"]),
        ("text\ncomment\npost\n", ["comment", "post"]),
        ("ID,Comment Text\n1,hi\n", ["hi"]),
        ("Nr;Kommentar\n1;hallo\n", ["hallo"]),
        ("comments,body\n12,hi\n", ["hi"]),
        ("comment,text\nchecked,hi\n", ["hi"]),
        (",text\n0,hi\n1,ho\n", ["hi", "ho"]),
        ("who,said\nAnn Lee,what a fine day\n", ["what a fine day"]),
        ("n,who,said\n1,张三,今天天气真是太好了\n", ["今天天气真是太好了"]),
        ("kind,said\ncomment,what a fine day\npost,and so it is\n", ["what a fine day", "and so it is"]),
        ("No.,What did you think of it?\n1,it was all right\n", ["it was all right"]),
        ("1,what a fine day\n2,and so it is\n", ["what a fine day", "and so it is"]),
        ("1,comment,what a fine day\n2,post,and so it is\n", ["what a fine day", "and so it is"]),
        ("id,text\n1,a\0b\n", ["a\0b"]),
        ('id,text\n1,"Hi" she said\n2,ok\n', ['"Hi" she said', "ok"]),
    ],
)
def test_finds_the_texts(content, expected):
    assert texts(content) == expected


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("title,body,comment\na,b,c\n", "--column.*'body'.*'comment'"),
        ("text,text\na,b\n", "--column.*'text'.*'text_2'"),
        ("q,a\nis it a fine day,it is a fine day\n", "--column"),
        ("ann,idiot\nbob,what a fine day\ncy,hi\n", "--header-row 0"),
        ("comment,you idiot\npost,what a fine day\ncomment,hi\n", "--header-row 0"),
        ("You idiot\nHello there\ntext\nfine\n", "--header-row 0"),
        ("You idiot\nHello there\n", "--header-row 0"),
        ("ann,you idiot\nbob,what a fine day it is\n", "--header-row 0"),
        ('id,text\n1,fine\n2,"never closed\n3,lost\n', "line 3"),
        ('id,text\n1,"never closed\n2,"next, text"\n', "line 2"),
        ("id,text\n1,très\n".encode("cp1252"), "--encoding"),
        ("id,text\n1,hi\n".encode("utf-16"), "--encoding"),
    ],
)
def test_asks_where_it_cannot_know(content, advice):
    with pytest.raises(UmbrageError, match=advice):
        texts(content)


def test_options_settle_what_is_ambiguous():
    assert texts("You idiot\nHello, there\n", header_row=0) == ["You idiot", "Hello, there"]
    assert texts("Your view\nfine\n", column="your_view") == ["fine"]
    assert texts("a\n\nYour view\nfine\n", header_row=3) == ["fine"]
    assert texts("My export\nYour view\nfine\n", column="Your view") == ["fine"]
    assert texts("text,text\na,b\n", column="text_2") == ["b"]
    assert texts("id:text\n1:a,b\n", delimiter=":") == ["a,b"]
    assert texts("id\ttext\n1\ttrès\n".encode("utf-16"), encoding="utf-16") == ["très"]


@pytest.mark.parametrize(
    "options",
    [{"column": "nope"}, {"encoding": "nope"}, {"delimiter": "ab"}, {"header_row": 9}, {"format": "xls"}],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(UmbrageError, match=next(iter(options)).replace("_", "-")):
        texts("id,text\n1,hi\n", **options)


def test_quotes_in_an_unquoted_tsv_swallow_nothing():
    content = 'id\ttext\n1\t"open\n2\tclose"\n3\t"never closed\n4\t"real\nbreak"\n'
    assert texts(content, format="tsv") == ['"open', 'close"', '"never closed', "real\nbreak"]


def test_ragged_rows_keep_their_cells_and_get_no_text():
    with opened("id,text,n\n1,fine,3\n2\n3,nice, you idiot,4\n") as table:
        _, short, long = table
        assert short == {"id": "2", "text": None, "n": None}
        assert list(long.values()) == ["3", "nice", " you idiot", "4"]
        with pytest.raises(RowError, match="no text"):
            table.text(short)
        with pytest.raises(RowError, match="Row 4 has 4 cells"):
            table.text(long)


def test_blank_and_repeated_headings_lose_no_cell():
    assert rows("a,,a,a_2,text\n1,2,3,4,hi\n") == [
        {"a": "1", "column_2": "2", "a_3": "3", "a_2": "4", "text": "hi"}
    ]


def test_a_cell_past_the_csv_modules_limit_is_read():
    assert texts(f"id,text\n1,{'a' * 300_000}\n2,hi\n") == ["a" * 300_000, "hi"]


def test_an_endless_line_is_refused():
    with pytest.raises(UmbrageError, match="Line 2 is longer"):
        rows("text\n" + "a" * 40_000_001)


def test_empty_files():
    assert rows("") == rows("id,text\n") == []


def test_lines_break_only_at_line_ends():
    assert texts("\ufeffa,b\r\n\n \nc\u2028d\x0ce\rtext", format="txt") == ["a,b", "c\u2028d\x0ce", "text"]


CELLS = st.lists(st.sampled_from([*'ab1 ,;|\t"\n\r\0é😀', "text", "post"]), max_size=8).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=6), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(pairs, delimiter):
    expected = [{"id": str(number), "text": text, "note": note} for number, (text, note) in enumerate(pairs)]
    file = io.StringIO()
    writer = csv.DictWriter(file, ["id", "text", "note"], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(expected)
    assert rows(file.getvalue()) == expected
