"""Services' exports. The messages in `files` are model-written, in the layouts of real exports."""

import io
import json
import re
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from umbrage import UmbrageError
from umbrage.tables import ReadOptions, RowError, open_table
from umbrage.tables.scanning import scan_file, scan_rows

FILES = Path(__file__).parent / "files"
AUTHORS = ["wren_k", "tobi44", "grump9", "mira_s", "grump9", "wren_k"]
UTC_TIME = "2024-03-02T09:02:00+00:00"
# The authors, and the time and channel of the third message.
EXPORTS = {
    "telegram_result.json": (AUTHORS, UTC_TIME, "Garden club"),
    "telegram_full_result.json": (AUTHORS, UTC_TIME, "Garden club"),
    "messenger_message_1.json": (AUTHORS, UTC_TIME, "Garden club"),
    "whatsapp_chat.txt": (AUTHORS, "3/2/24, 09:02", None),
    "slack_export": (AUTHORS, UTC_TIME, "general"),
    "slack_export/general/2024-03-02.json": (AUTHORS, UTC_TIME, "general"),
    "RS_garden.ndjson": (AUTHORS, UTC_TIME, "gardenclub"),
    "RC_garden.zst": (AUTHORS, UTC_TIME, "gardenclub"),
    "RC_garden.ndjson.gz": (AUTHORS, UTC_TIME, "gardenclub"),
    "twarc2_pages.jsonl": (AUTHORS, "2024-03-02T09:02:00.000Z", None),
    "tweets.js": ([None] * 6, UTC_TIME, None),
    "outbox.json": (["wren_k"] * 6, "2024-03-02T09:02:00Z", None),
    "disqus.xml": (AUTHORS, "2024-03-02T09:02:00Z", "Open day"),
    "wordpress.xml": (AUTHORS, "2024-03-02 09:02:00", "Open day"),
}


def messages(source, **options):
    with open_table(source, ReadOptions(**options)) as table:
        columns = [table.message_column(role) for role in ("author", "time", "channel")]
        return [(row.get("text"), *map(row.get, columns)) for row in table]


def read(content, format="json"):
    content = content if isinstance(content, str) else json.dumps(content)
    return messages(io.BytesIO(content.encode()), format=format)


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_its_messages_with_no_options(name, detector, tmp_path):
    authors, time, channel = EXPORTS[name]
    found = messages(FILES / name)
    assert [author for _, author, *_ in found] == authors
    assert found[2][2:] == (time, channel)
    scan_file(FILES / name, tmp_path / "out.csv", detector)
    with open_table(tmp_path / "out.csv") as scanned:
        assert scanned.text_column == "text"
        rows = list(scanned)
    assert [row["umbrage_toxic"] for row in rows] == ["false", "false", "true", "false", "true", "false"]
    assert [row.get("author") for row in rows] == authors


@pytest.mark.parametrize(
    "name", [name for name in EXPORTS if re.search(r"^[^/]*\.(\w*jsonl?|txt|js|xml)$", name)]
)
def test_line_ends_a_byte_order_mark_and_the_names_case_change_nothing(name, tmp_path):
    saved = tmp_path / name.upper()
    saved.write_bytes(b"\xef\xbb\xbf" + (FILES / name).read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert messages(saved) == messages(FILES / name)


def test_texts_are_as_their_authors_wrote_them():
    def texts(name):
        return [text for text, *_ in messages(FILES / name)]

    assert texts("messenger_message_1.json")[5] == "Καλημέρα σε όλους 😀"
    assert texts("telegram_result.json")[3] == "I can bring spare gloves."
    assert texts("whatsapp_chat.txt")[3] == "I can bring:\nspare gloves\na rake"
    assert texts("outbox.json")[0] == texts("disqus.xml")[0] == "Is the garden open on Saturday?"
    assert texts("RS_garden.ndjson")[0] == "Is the garden open on Saturday?\n\nWe have a new shed."
    assert texts("RS_garden.ndjson")[4] == "shut up, you pathetic moron"
    assert messages(FILES / "telegram_full_result.json")[3][3] == "Seed swap"


def test_a_conversation_gives_a_row_for_each_turn(detector):
    with open_table(FILES / "openai_chat.jsonl") as table:
        rows = list(scan_rows(table, detector))
    assert len(rows) == 7
    assert [(row["record"], row["author"]) for row in rows if row["umbrage_toxic"]] == [
        (2, "assistant"),
        (3, "user"),
    ]


def test_conversations_in_other_spellings(tmp_path):
    parts = [{"type": "text", "text": "a"}, {"type": "image_url"}, {"type": "text", "text": "b"}]
    assert read([{"messages": [{"role": "user", "content": parts}]}]) == [("a\n\nb", "user", None, None)]
    assert read([{"conversations": [{"from": "gpt", "value": "a"}]}]) == [("a", "gpt", None, None)]
    record = {"model": "m", "prompt": "p", "conversation": [{"role": "user", "content": "a"}] * 2}
    pq.write_table(pa.Table.from_pylist([record]), tmp_path / "a.parquet")
    with open_table(tmp_path / "a.parquet") as table:
        assert [(row["model"], table.text(row)) for row in table] == [("m", "a")] * 2
    with open_table(tmp_path / "a.parquet", ReadOptions(column="prompt")) as table:
        assert list(table) == [record]


def test_discord_keeps_its_own_columns():
    message = {"id": "1", "timestamp": UTC_TIME, "content": "hi", "author": {"id": "2", "name": "ann"}}
    export = {"guild": {"id": "0"}, "channel": {"name": "general"}, "messages": [message], "messageCount": 1}
    assert read(export) == [("hi", "ann", UTC_TIME, "general")]
    with open_table(io.BytesIO(json.dumps(export).encode()), ReadOptions(format="json")) as table:
        assert next(iter(table)).items() >= message.items()


def test_youtube_comments_and_not_the_videos_formats():
    comment = {
        "id": "a",
        "parent": "root",
        "text": "hi",
        "author": "@ann",
        "author_id": "U",
        "timestamp": 1709370120,
    }
    video = {
        "title": "Open day",
        "formats": [{"url": "x"}],
        "description": "All about it",
        "comments": [comment],
    }
    assert read(video) == [("hi", "@ann", UTC_TIME, "Open day")]


def test_tweets_in_other_layouts():
    tweet = {"id": "1", "author_id": "7", "text": "hi", "created_at": UTC_TIME}
    user = {"id": "7", "username": "ann"}
    old = {
        "id_str": "1",
        "full_text": "hi",
        "created_at": "Sat Mar 02 09:02:00 +0000 2024",
        "user": {"screen_name": "ann"},
    }
    for line in ({"data": tweet, "includes": {"users": [user]}}, tweet | {"author": user}, old):
        assert read(line, "jsonl") == [("hi", "ann", UTC_TIME, None)]
    sent = {"messageCreate": {"senderId": "7", "text": "a &amp; b", "createdAt": UTC_TIME}}
    direct = json.dumps([{"dmConversation": {"conversationId": "7-8", "messages": [sent]}}])
    assert read(f"window.YTD.direct_messages.part0 = {direct}", "js") == [("a & b", "7", UTC_TIME, "7-8")]


def test_a_removed_comment_and_a_broken_line_get_no_verdict():
    comment = {"subreddit": "a", "created_utc": "1709370120", "link_id": "t3_a", "body": "[removed]"}
    with open_table(
        io.BytesIO(f"{json.dumps(comment)}\n{{cut".encode()), ReadOptions(format="jsonl")
    ) as table:
        for row, problem in zip(table, ["no text", "not valid JSON"], strict=True):
            with pytest.raises(RowError, match=problem):
                table.text(row)


def test_a_mended_messenger_file_is_not_mended_again():
    message = {"sender_name": "Zoë", "timestamp_ms": 1709370120000, "content": "très 好"}
    assert read({"messages": [message], "title": "CafÃ©"}) == [("très 好", "Zoë", UTC_TIME, "Café")]


def test_an_encrypted_messenger_chat():
    message = {"senderName": "Zoë", "timestamp": 1709370120000, "text": "hi", "type": "text"}
    assert read({"threadName": "Café", "messages": [message]}) == [("hi", "Zoë", UTC_TIME, "Café")]


def test_a_telegram_chat_may_be_longer_than_a_row(monkeypatch):
    monkeypatch.setattr("umbrage.tables.formats.json_cursor.MAX_ROW_CHARACTERS", 1000)
    chat = {"name": "a", "messages": [{"type": "message", "from_id": "u", "text": "hi " * 50}] * 2000}
    assert len(read({"chats": {"list": [chat]}, "left_chats": {"list": [chat]}})) == 4000


@pytest.mark.parametrize(
    "start",
    [
        "3/2/24, 09:02 - ",
        "02.03.24, 09:02 - ",
        "2024-03-02 09:02 - ",
        "3/2/24, 9:02\u202fAM - ",
        "02/03/2024, 9:02 a.\xa0m. - ",
        "2.3.2024 klo 9.02 - ",
        "2024/3/2 上午9:02 - ",
        "2024. 3. 2. 오전 9:02 - ",
        "٢\u200f/٣\u200f/٢٠٢٤، ٩:٠٢ ص - ",
        "[02/03/2024, 09:02:00] ",
        "\u200e[3/2/24 9:02:00 p.m.] ",
    ],
)
def test_whatsapp_in_any_phones_spelling(start):
    lines = ["Ann added you", "Ann-Marie 🤓: a: b - c\n\nd", "+12 345:.", "Bo: <Media omitted>"]
    found = read("".join(f"{start}{line}\n" for line in lines), "txt")
    assert [message[:2] for message in found] == [
        ("a: b - c\n\nd", "Ann-Marie 🤓"),
        (".", "+12 345"),
        (None, "Bo"),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["hello", "3/2/24, 09:02 - Ann: pasted", "you idiot"],
        ["2024-03-02 09:02 - you idiot", "2024-03-02 09:03 - see https://example.org"],
    ],
)
def test_other_text_files_keep_one_text_a_line(lines):
    assert [text for text, *_ in read("\n".join(lines), "txt")] == lines


@pytest.mark.parametrize(
    ("name", "inside", "beside"),
    [
        ("whatsapp_chat.txt", "_chat.txt", "shared.csv"),
        ("tweets.js", "data/tweets.js", "data/account.js"),
        ("outbox.json", "archive/outbox.json", "archive/actor.json"),
        ("messenger_message_1.json", "activity/messages/inbox/club_1/message_1.json", "ads/topics.json"),
    ],
)
def test_an_export_is_read_from_its_archive(name, inside, beside, tmp_path):
    for path, content in ((inside, (FILES / name).read_bytes()), (beside, b"[]"), ("media/a.jpg", b"")):
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / path).write_bytes(content)
    archive = shutil.make_archive(tmp_path / "export", "zip", tmp_path / "in")
    assert messages(archive) == messages(tmp_path / "in") == messages(FILES / name)
    with open_table(archive) as table:
        assert beside in table.notes[-1]


def test_slack_from_an_uploaded_archive_of_several_channels(tmp_path):
    shutil.copytree(FILES / "slack_export", tmp_path / "in")
    shutil.copytree(tmp_path / "in/general", tmp_path / "in/random")
    upload = io.BytesIO(Path(shutil.make_archive(tmp_path / "export", "zip", tmp_path / "in")).read_bytes())
    found = [(author, channel) for _, author, _, channel in messages(upload, format="zip")]
    assert found == [(author, channel) for channel in ("general", "random") for author in AUTHORS]


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        ("<html><p>hi</p></html>", "xml", "Disqus or WordPress"),
        ("<rss><channel><item><title>News</title></item></channel></rss>", "xml", "no comments"),
        ("", "xml", "not valid XML"),
        ("<disqus>\n<post><message>a</post>", "xml", "line 2"),
        ("<disqus>" + "<post>" * 5000, "xml", "deeply nested"),
        (
            '<!DOCTYPE d [<!ENTITY e SYSTEM "other.xml">]><disqus><post>&e;</post></disqus>',
            "xml",
            "not valid XML",
        ),
        ("let a = [1]", "js", "X archive"),
    ],
    ids=range(7),
)
def test_what_is_no_export_is_refused(content, format, message):
    with pytest.raises(UmbrageError, match=message):
        read(content, format)


@pytest.mark.parametrize("column", ["text", "comment"])
def test_a_layout_does_not_overlook_a_text_that_someone_added(column):
    post = {"subreddit": "a", "created_utc": 1, "title": "Hello", "is_self": False, column: "you idiot"}
    with open_table(io.BytesIO(json.dumps([post]).encode()), ReadOptions(format="json")) as table:
        assert [(row, table.text(row)) for row in table] == [(post, "you idiot")]
