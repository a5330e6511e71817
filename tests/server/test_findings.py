import io
import json
import shutil
import sys
from dataclasses import replace
from email import message_from_bytes
from pathlib import Path

import openpyxl
import pytest

from umbrage.server.findings import LISTED_TEXTS, Findings
from umbrage.server.refusals import Refusal
from umbrage.server.upload_scan import Upload, scan_upload
from umbrage.tables import ReadOptions
from umbrage.tables.results import error_cells, result_cells
from umbrage.tables.table import table_of

INSULT = "You are a complete idiot."
EXPORTS = Path(__file__).parents[1] / "tables" / "files"


@pytest.fixture
def scan(detector, tmp_path):
    """Gives the parts of the answer."""

    def scan(name, content, **options):
        (tmp_path / "upload").write_bytes(content)
        upload = Upload(tmp_path / "upload", name, ReadOptions(**options))
        answer = scan_upload(upload, detector, with_findings=True)
        form = message_from_bytes(
            f"Content-Type: {answer.media_type}\n\n".encode() + answer.body.read_bytes()
        )
        parts = {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        return parts | {"findings": json.loads(parts["findings"])}

    return scan


def texts(listing):
    return ["".join(piece["text"] for piece in entry["pieces"]) for entry in listing["texts"]]


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Posts")
    for row in (["March's posts"], [], ["id", "comment"], [1, INSULT], [2, "Thank you."]):
        sheet.append(row)
    book.save(content)
    return content.getvalue()


def test_threats_come_first_self_harm_stands_apart_and_copies_count_once(detector):
    plain = replace(detector.analyze(INSULT), kinds=("insult",), score=0.9, intensity=0.5)
    despair = replace(plain, kinds=("self_harm",), categories={"self_harm": 0.8})
    analyses = [
        *((f"insult {number}", plain) for number in range(LISTED_TEXTS)),
        *[("hate", replace(plain, intensity=0.9, kinds=("identity_attack",), groups=("jews",)))] * 3,
        ("threat", replace(plain, score=0.4, kinds=("threat",), categories={"threat": 0.3})),
        ("figure of speech", replace(plain, toxic=False, kinds=("threat",))),
        ("swearing despair", despair),
        ("quiet despair", replace(despair, toxic=False, categories={"self_harm": 0.9})),
    ]
    rows = [error_cells("No text."), *({"text": text, **result_cells(found)} for text, found in analyses)]
    table, findings = table_of(rows, ReadOptions(column="text")), Findings()
    for row in table:
        findings.add(table, row)

    found = findings.to_dict()
    assert texts(found["worst"])[:3] == ["threat", "hate", "insult 0"]
    assert [found["worst"]["texts"][1][name] for name in ("row", "copies")] == [LISTED_TEXTS + 2, 3]
    assert (found["worst"]["rows"], len(found["worst"]["texts"])) == (LISTED_TEXTS + 4, LISTED_TEXTS)
    assert texts(found["self_harm"]) == ["quiet despair", "swearing despair"]
    assert found["kinds"] == {"insult": LISTED_TEXTS, "identity_attack": 3, "threat": 1}
    assert found["groups"] == {"jews": 3}


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", f"1;{INSULT}\n2;Très bien.\n".encode("cp1252"), {"header_row": 0, "encoding": "cp1252"}),
        ("a.JSONL", json.dumps({"post": {"body": INSULT, "id": "\ud83d"}}).encode(), {}),
        ("a.xlsx", workbook(), {}),
    ],
    ids=["headless", "nested", "workbook"],
)
def test_a_table_of_any_shape_gets_findings_and_a_report(scan, name, content, options):
    parts = scan(name, content, **options)
    assert texts(parts["findings"]["worst"]) == [INSULT]
    assert parts["findings"]["why_no_report"] is None
    assert b"idiot" in parts["report"]


def test_a_zipped_export_names_its_authors(scan, tmp_path):
    archive = shutil.make_archive(tmp_path / "slack", "zip", EXPORTS / "slack_export")
    worst = scan("Slack export.zip", Path(archive).read_bytes())["findings"]["worst"]["texts"]
    assert sorted(entry["row"] for entry in worst) == [3, 5]
    assert all(entry["author"] and entry["time"] for entry in worst)


def test_without_the_report_extra_the_scan_says_how_to_get_it(scan, monkeypatch):
    monkeypatch.delitem(sys.modules, "umbrage.report", raising=False)
    monkeypatch.setitem(sys.modules, "jinja2", None)
    parts = scan("a.txt", INSULT.encode())
    assert "report" not in parts and INSULT.encode() in parts["table"]
    assert "pip install '.[report]'" in parts["findings"]["why_no_report"]


@pytest.mark.parametrize("column", ["empty", "missing"])
def test_a_column_without_texts_is_answered_with_the_others(scan, column):
    with pytest.raises(Refusal) as refused:
        scan("a.csv", b"empty,text\n,Hello\n", column=column)
    choices = [{"value": "empty", "sample": ""}, {"value": "text", "sample": "Hello"}]
    assert refused.value.details == {"question": {"option": "column", "choices": choices}}
