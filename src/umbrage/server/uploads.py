"""A table in, the same table out with its results: `umbrage scan` for the web page."""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import IO, Annotated

from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import FileResponse

from umbrage import Detector, UmbrageError
from umbrage.server.metrics import Metrics
from umbrage.server.processes import in_other_process
from umbrage.server.refusals import busy, invalid, too_large
from umbrage.server.settings import MAX_RUNNING_SCANS, MAX_UPLOAD_CHARACTERS, MAX_UPLOAD_ROWS
from umbrage.tables import ReadOptions, open_table
from umbrage.tables.formats import WRITABLE, input_type
from umbrage.tables.scanning import ScanSummary, scan_file
from umbrage.tables.values import size_of

SCAN_PATH = "/v1/scan"
SUMMARY_HEADER = "Umbrage-Summary"
_BYTES = "application/octet-stream"
_BINARY = {_BYTES: {"schema": {"type": "string", "format": "binary"}}}
# Clients and proxies refuse long headers, and a column's name is as long as the file makes it.
_SUMMARY_CHARACTERS = 200


def routes(detector: Detector, metrics: Metrics) -> APIRouter:
    router = APIRouter(tags=["Umbrage"])
    places = asyncio.Semaphore(MAX_RUNNING_SCANS)

    async def private_folder() -> AsyncIterator[Path]:
        """It is removed once the answer is sent, or the request has failed."""
        if places.locked():
            raise busy("The server is scanning other files. Try again when they are done.")
        async with places:
            with tempfile.TemporaryDirectory(prefix="umbrage-") as folder:
                yield Path(folder)

    @router.post(
        SCAN_PATH,
        response_class=FileResponse,
        responses={200: {"content": _BINARY, "description": f"The table. {SUMMARY_HEADER} has the counts."}},
        openapi_extra={"requestBody": {"required": True, "content": _BINARY}},
    )
    async def scan(
        request: Request,
        folder: Annotated[Path, Depends(private_folder)],
        format: Annotated[str, Query(min_length=1, examples=["csv"])],
        column: str | None = None,
        encoding: Annotated[str, Query(pattern="^[ -~]+$")] = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        header_row: Annotated[int | None, Query(ge=0, le=MAX_UPLOAD_ROWS)] = None,
    ) -> FileResponse:
        """Add the results to every row of a file. The parameters are the options of `umbrage scan`."""
        options = ReadOptions(
            format=format,
            column=column,
            encoding=encoding,
            delimiter=delimiter,
            sheet=sheet,
            header_row=header_row,
        )
        upload = folder / "upload"
        with upload.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        output, summary = await in_other_process(_scan, upload, detector, options)
        metrics.count_texts(total=summary.rows - summary.failed, toxic=summary.toxic)
        headers = {SUMMARY_HEADER: _summary_header(summary)}
        return FileResponse(output, filename=output.name, media_type=_BYTES, headers=headers)

    return router


def _scan(path: Path, detector: Detector, options: ReadOptions) -> tuple[Path, ScanSummary]:
    """Gives the scanned file, which lies beside the upload. Whatever parses an upload belongs in here."""
    try:
        with path.open("rb") as upload:
            kind = input_type(upload, options).format
            output = path.with_name(f"scanned.{kind if kind in WRITABLE else 'csv'}")
            _check_size(upload, options)
            upload.seek(0)
            return output, scan_file(upload, output, detector, options)
    except UmbrageError as error:
        raise invalid(str(error), "unreadable_file") from None


def _check_size(upload: IO[bytes], options: ReadOptions) -> None:
    """A compressed file's bytes say little of the work in it."""
    characters = 0
    with open_table(upload, options) as table:
        for number, row in enumerate(table, 1):
            characters += size_of(row)
            if number > MAX_UPLOAD_ROWS or characters > MAX_UPLOAD_CHARACTERS:
                raise too_large(
                    f"An upload may hold {MAX_UPLOAD_ROWS:,} rows and {MAX_UPLOAD_CHARACTERS:,} characters. "
                    "The command `umbrage scan` has no such limit."
                )


def _summary_header(summary: ScanSummary) -> str:
    return json.dumps(
        {
            "rows": summary.rows,
            "toxic": summary.toxic,
            "failed": summary.failed,
            "text_column": summary.text_column[:_SUMMARY_CHARACTERS],
            "notes": [note[:_SUMMARY_CHARACTERS] for note in summary.notes],
        }
    )
