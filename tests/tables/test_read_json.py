import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage import UmbrageError
from umbrage.tables import ReadOptions, RowError, open_table
from umbrage.tables.formats import json_cursor
from umbrage.tables.values import json_text


def opened(content, format="json", **options):
    return open_table(io.BytesIO(content.encode()), ReadOptions(format=format, **options))


def texts(content, **options):
    with opened(content, **options) as table:
        return [table.text(row) for row in table]


@pytest.mark.parametrize(
    "content",
    [
        '[{"text": "a"}, {"text": "b"}]',
        '\ufeff [\r\n{"TEXT": "a"},\r\n{"TEXT": "b"},\r\n]\r\n',
        '["a", "b"]',
        '{"text": "a"}\n{"text": "b"}\n',
        '{"guild": {"id": 1}, "tags": ["x"], "messages": [{"content": "a"}, {"content": "b"}], "count": 2}',
        '{"message": "OK", "users": [{"name": "x"}], "data": [{"body": "a"}, {"body": "b"}]}',
        '[{"id": 1, "data": {"text": "a"}}, {"id": 2, "data": {"text": "b"}}]',
    ],
)
def test_finds_the_records(content):
    assert texts(content) == ["a", "b"]


def test_one_record_is_one_row():
    assert texts('{"text": "a", "tags": ["x"]}') == ["a"]


def test_two_lists_of_texts_need_a_choice():
    content = '{"posts": [{"text": "a"}], "replies": [{"text": "b"}]}'
    with pytest.raises(UmbrageError, match=r"--sheet.*'posts'.*'replies'"):
        texts(content)
    assert texts(content, sheet="Replies") == ["b"]


def test_a_nested_text_is_named_with_dots():
    assert texts('{"text": "a", "quoted": {"text": "b"}}', format="jsonl", column="quoted.text") == ["b"]


@pytest.mark.parametrize("format", ["json", "jsonl"])
def test_numbers_and_odd_characters_come_back_as_they_were(format):
    line = (
        '{"id": 123456789012345678901234567890, "n": [1.10, 1e5, 0.12345678901234567890, 1e999, -0.0, NaN], '
        '"text": "é \\ud800 \\u0000 \\u2028 \\u009b"}'
    )
    with opened(line, format=format) as table:
        assert [json_text(row) for row in table] == [line]


@pytest.mark.parametrize("value", ["null", '""', '" "', "NaN", '["a"]', '{"a": 1}'])
def test_a_cell_without_text_is_an_error_of_its_row(value):
    with opened(f'{{"text": "a"}}\n{{"text": {value}}}\n{{"id": 1}}', format="jsonl") as table:
        for row in list(table)[1:]:
            with pytest.raises(RowError):
                table.text(row)


def test_a_bad_line_is_kept_and_fails_alone():
    with opened('{"text": "a"}\n{"text": "cut\n{"text": 42}\n', format="jsonl") as table:
        first, bad, last = table
        assert (table.text(first), table.text(last)) == ("a", "42")
        assert bad == {"umbrage_unread_line": '{"text": "cut'}
        with pytest.raises(RowError, match="Line 2 is not valid JSON"):
            table.text(bad)


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        ('[{"text": "a"},\n{"text": "b"}', "json", "Line 2.*cut short"),
        ('[{"text": "a"},\n\n{"text" "b"}]', "json", "Line 3"),
        ('[{"text": "a"}]\n[{"text": "b"}]', "json", "line 2"),
        ("[" * 100_000, "json", "deeply nested"),
        ('[\n{"text": "a"},\n{"text": "b"}\n]', "jsonl", "--format json"),
    ],
    ids=range(5),
)
def test_damage_is_located(content, format, message):
    with pytest.raises(UmbrageError, match=message):
        texts(content, format=format)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None)
@given(st.lists(VALUES, max_size=5), st.integers(1, 9), st.sampled_from([None, 30]))
def test_no_place_where_the_buffer_ends_changes_a_value(values, chunk, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_cursor, "_CHUNK_CHARACTERS", chunk)
        assert list(json_cursor.JsonCursor(io.StringIO(json.dumps(values, indent=indent))).items()) == values
