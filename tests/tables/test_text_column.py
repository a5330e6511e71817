"""A wrong column gives "0 toxic", so wherever two would do, the user is asked."""

import io
from pathlib import Path

import pytest

from umbrage.tables import Question, ReadOptions, open_table

FILES = Path(__file__).parent / "files"
FIRST_TEXT = "Is the garden open on Saturday?"


def texts(source, **options):
    source = io.BytesIO(source.encode()) if isinstance(source, str) else source
    with open_table(source, ReadOptions(format="csv", **options)) as table:
        return [table.text(row) for row in table]


def question(source):
    with pytest.raises(Question) as asked:
        texts(source)
    return asked.value


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("post_and_comment.csv", "Comment Message", "Post"),
        ("constant_content.csv", "Feedback", "Content"),
        ("links_under_post.csv", "reply", "post"),
    ],
)
def test_a_known_heading_does_not_beat_the_real_comments(name, right, wrong):
    asked = question(FILES / name)
    assert (asked.option, [choice.value for choice in asked.choices]) == ("column", [right, wrong])
    assert asked.choices[0].sample == FIRST_TEXT
    assert FIRST_TEXT in str(asked)
    assert texts(FILES / name, column=asked.choices[0].value)[0] == FIRST_TEXT


@pytest.mark.parametrize(
    "content",
    [
        "text,reply\nwhat a fine day,you are an idiot\nand so it is,no it is not\n",
        "post,said\nwww.a.example,idiot\nwww.b.example,nice\nwww.c.example,moron\n",
        "content,said\nVideo,idiot\nVideo,so nice\nVideo,moron\n",
    ],
)
def test_two_columns_of_texts_need_a_choice(content):
    assert len(question(content).choices) == 2


@pytest.mark.parametrize(
    "other",
    [
        "Our winter update is out",
        "Monday 4 March 2024 at 10:0{}",
        "https://example.org/{}",
        "so fine a day {}",
        "Ann Lee{}",
    ],
)
def test_titles_dates_links_copies_and_names_are_no_rivals(other):
    content = "comment,other\n" + "".join(f"so fine a day {row},{other.format(row)}\n" for row in range(4))
    assert texts(content)[0] == "so fine a day 0"


def test_several_columns_are_one_text():
    assert texts("Title,Body\na,b\n,c\n", column=["title", "body"]) == ["a\n\nb", "c"]


def test_a_row_that_looks_like_a_header_is_data():
    found = texts(FILES / "late_header.csv")
    assert (len(found), found[0]) == (6, FIRST_TEXT)


@pytest.mark.parametrize("cells", ["comment,idiot,NA", "text,idiot,many", "post,comment,", "body,text,none"])
@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("header", ["type,said,ups\n", "Kind of post,What was said,Up votes\n", ""])
def test_no_row_of_data_is_dropped_above_one_that_looks_like_a_header(cells, place, gap, header):
    lines = [f"link,what a fine day {number},{number}\n" for number in range(5)]
    lines.insert(place, f"{gap}{cells}\n")
    try:
        with open_table(io.BytesIO((header + "".join(lines)).encode()), ReadOptions(format="csv")) as table:
            assert sum("fine day" in str(row) for row in table) == 5
    except Question as asked:
        assert (asked.option, place) == ("header_row", 0)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("très bien", "cp1252"), ("привет всем", "cp1251"), ("こんにちは", "cp932"), ("très bien", "utf-16")],
)
def test_the_question_of_the_encoding_shows_each_reading(text, encoding):
    asked = question(io.BytesIO(f"id,text\n1,{text}\n".encode(encoding)))
    assert asked.option == "encoding"
    assert text in dict(asked.choices)[encoding]
