"""Scanning an uploaded file. All of this runs in another process, and writes only beside the upload."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple

from umbrage import Detector, UmbrageError
from umbrage.server.findings import Findings
from umbrage.server.refusals import Refusal, invalid, too_large
from umbrage.server.settings import MAX_UPLOAD_CHARACTERS, MAX_UPLOAD_ROWS
from umbrage.tables import Question, ReadOptions, Table, open_table
from umbrage.tables.formats import WRITABLE, input_type
from umbrage.tables.scanning import ScanSummary, scan_file
from umbrage.tables.values import encodable, is_blank, json_text, size_of

BYTES = "application/octet-stream"
_OFFERED_CHOICES = 200

_Part = tuple[str, str, IO[bytes]]  # of a form: its name, its file's name and its content


@dataclass(frozen=True)
class Upload:
    path: Path
    name: str  # the user's own name for the file, which is never used as a path
    options: ReadOptions


class Answer(NamedTuple):
    body: Path
    media_type: str
    summary: ScanSummary


def scan_upload(upload: Upload, detector: Detector, *, with_findings: bool) -> Answer:
    """The scanned table; `with_findings`, a form that holds it beside the findings and the report."""
    findings = Findings()
    with _refusing_unreadable(), upload.path.open("rb") as source:
        file_type = input_type(upload.name, upload.options)
        options = replace(upload.options, format=str(file_type))
        output = upload.path.with_name(
            f"scanned.{file_type.format if file_type.format in WRITABLE else 'csv'}"
        )
        with open_table(source, options) as table:
            columns = _which_column(table)
            with _refusing_unreadable(columns):
                text_columns = [".".join(path) for path in table.text_paths]
            _check_size(table)
        source.seek(0)
        try:
            summary = scan_file(source, output, detector, options, on_row=findings.add)
        except UmbrageError as error:
            raise _unreadable(error, columns if findings.rows and not findings.judged else None) from None
    if not with_findings:
        return Answer(output, BYTES, summary)

    report, why_no_report = _report(output, text_columns, upload.name)
    found = findings.to_dict() | {"columns": _choices(columns), "why_no_report": why_no_report}
    with output.open("rb") as scanned:
        parts: list[_Part] = [
            ("findings", "findings.json", BytesIO(json_text(found).encode())),
            ("table", output.name, scanned),
        ]
        if report:
            parts.append(("report", "report.html", BytesIO(encodable(report).encode())))
        form = upload.path.with_name("answer")
        return Answer(form, _write_form(form, parts), summary)


def _check_size(table: Table) -> None:
    """A compressed file's bytes say little of the work in it."""
    characters = 0
    for number, row in enumerate(table, 1):
        characters += size_of(row)
        if number > MAX_UPLOAD_ROWS or characters > MAX_UPLOAD_CHARACTERS:
            raise too_large(
                f"An upload may hold {MAX_UPLOAD_ROWS:,} rows and {MAX_UPLOAD_CHARACTERS:,} characters. "
                "The command `umbrage scan` has no such limit."
            )


def _which_column(table: Table) -> Question:
    """Offers every column, for when the one that was named or detected is not the text."""

    def sample(column: str) -> Any:
        return next((row[column] for row in table.sample if not is_blank(row.get(column))), "")

    return Question("", "column", [(column, sample(column)) for column in table.columns[:_OFFERED_CHOICES]])


def _choices(question: Question) -> list[dict[str, str]]:
    return [choice._asdict() for choice in question.choices[:_OFFERED_CHOICES]]


@contextmanager
def _refusing_unreadable(question: Question | None = None) -> Iterator[None]:
    try:
        yield
    except UmbrageError as error:
        raise _unreadable(error, question) from None


def _unreadable(error: UmbrageError, question: Question | None) -> Refusal:
    refusal = invalid(str(error), "unreadable_file")
    if question := error if isinstance(error, Question) else question:
        refusal.details = {"question": {"option": question.option, "choices": _choices(question)}}
    return refusal


def _report(scanned: Path, text_columns: list[str], title: str) -> tuple[str | None, str | None]:
    """The report, or else why there is none. Neither a missing extra nor an odd table costs the scan."""
    try:
        from umbrage.report import report_page

        return report_page(scanned, ReadOptions(column=text_columns), title=title), None
    except UmbrageError as error:
        return None, str(error).replace(str(scanned), title)


def _write_form(path: Path, parts: list[_Part]) -> str:
    """Writes named files as multipart/form-data, which a browser takes apart itself. Gives the media type."""
    boundary = secrets.token_hex()
    with path.open("wb") as form:
        for name, filename, content in parts:
            disposition = f'Content-Disposition: form-data; name="{name}"; filename="{filename}"'
            form.write(f"--{boundary}\r\n{disposition}\r\nContent-Type: {BYTES}\r\n\r\n".encode())
            shutil.copyfileobj(content, form)
            form.write(b"\r\n")
        form.write(f"--{boundary}--\r\n".encode())
    return f"multipart/form-data; boundary={boundary}"
