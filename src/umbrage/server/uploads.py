"""A table in, the same table out with its results: `umbrage scan` for the web page."""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import FileResponse

from umbrage import Detector
from umbrage.server.metrics import Metrics
from umbrage.server.processes import in_other_process
from umbrage.server.refusals import busy
from umbrage.server.settings import MAX_RUNNING_SCANS, MAX_UPLOAD_ROWS
from umbrage.server.upload_scan import BYTES, Upload, scan_upload
from umbrage.tables import ReadOptions
from umbrage.tables.scanning import ScanSummary

SCAN_PATH = "/v1/scan"
SUMMARY_HEADER = "Umbrage-Summary"
_BINARY = {BYTES: {"schema": {"type": "string", "format": "binary"}}}
_ANSWER = {
    "content": _BINARY | {"multipart/form-data": {}},
    "description": f"The table, or the form that `findings` asks for. {SUMMARY_HEADER} has the counts.",
}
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
        responses={200: _ANSWER},
        openapi_extra={"requestBody": {"required": True, "content": _BINARY}},
    )
    async def scan(
        request: Request,
        folder: Annotated[Path, Depends(private_folder)],
        format: Annotated[str | None, Query(min_length=1, examples=["csv"])] = None,
        name: Annotated[str, Query(description="The file's name, which may tell its format.")] = "the upload",
        findings: Annotated[
            bool, Query(description="Also answer with the worst texts and the report.")
        ] = False,
        column: Annotated[list[str] | None, Query()] = None,
        encoding: Annotated[str, Query(pattern="^[ -~]+$")] = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        header_row: Annotated[int | None, Query(ge=0, le=MAX_UPLOAD_ROWS)] = None,
    ) -> FileResponse:
        """Add the results to every row of a file. The other parameters are the options of `umbrage scan`."""
        options = ReadOptions(
            format=format,
            column=column,
            encoding=encoding,
            delimiter=delimiter,
            sheet=sheet,
            header_row=header_row,
        )
        upload = Upload(folder / "upload", name, options)
        with upload.path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        body, media_type, summary = await in_other_process(
            scan_upload, upload, detector, with_findings=findings
        )
        metrics.count_texts(total=summary.rows - summary.failed, toxic=summary.toxic)
        headers = {SUMMARY_HEADER: _summary_header(summary)}
        return FileResponse(body, filename=body.name, media_type=media_type, headers=headers)

    return router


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
