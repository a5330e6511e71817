"""Google's batch format: whole HTTP requests as the parts of one multipart body."""

import asyncio
import io
import re
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from http.client import HTTPException, parse_headers
from urllib.parse import unquote, urlsplit
from uuid import uuid4

from starlette.datastructures import Headers, QueryParams
from starlette.requests import Request
from starlette.responses import Response

from umbrage.server.access import check_key, offered_key
from umbrage.server.perspective.comments import Comments
from umbrage.server.refusals import Json, Refusal, error_response, invalid, too_large
from umbrage.server.settings import Settings

MAX_CALLS = 100
# So that one batch does not fill the queue by itself.
_CALLS_AT_ONCE = 16


@dataclass(frozen=True)
class _Call:
    content_id: str
    method: str
    path: str
    key: str
    body: bytes


async def answer_batch(request: Request, comments: Comments, settings: Settings) -> Response:
    """Each call succeeds or fails alone."""
    calls = [_call(part) for part in _parts(request.headers.get("content-type", ""), await request.body())]
    outer_key = offered_key(request.headers, request.query_params)
    turns = asyncio.Semaphore(min(_CALLS_AT_ONCE, settings.large_queue_depth))

    async def answer(call: _Call) -> Response:
        try:
            check_key(call.key or outer_key, settings)
            if call.method != "POST" or call.path not in comments.methods:
                raise Refusal(404, "Method not found.", "not_found")
            async with turns:
                return Json(await comments.methods[call.path](call.body))
        except Refusal as refusal:
            return error_response(request.scope["path"], refusal)

    responses = await asyncio.gather(*map(answer, calls))
    boundary = f"batch_{uuid4().hex}"
    parts = (_written(call, response, boundary) for call, response in zip(calls, responses, strict=True))
    return Response(
        b"".join(parts) + f"--{boundary}--\r\n".encode(), media_type=f"multipart/mixed; boundary={boundary}"
    )


def _parts(content_type: str, body: bytes) -> list[bytes]:
    """No key has been seen yet, so this avoids the email parser, which would follow any depth of nesting."""
    header = Message()
    header["Content-Type"] = content_type
    boundary = header.get_boundary()
    if header.get_content_type() != "multipart/mixed" or not boundary:
        raise invalid("A batch must be multipart/mixed, with a boundary.")
    # Google's Python client ends its lines with a bare LF.
    delimiter = rb"(?m)^--" + re.escape(boundary.encode()) + rb"(?:--)?[ \t]*\r?$\n?"
    parts = re.split(delimiter, body, maxsplit=MAX_CALLS + 2)[1:-1]
    if len(parts) > MAX_CALLS:
        raise too_large(f"A batch may hold at most {MAX_CALLS} calls.")
    if not parts:
        raise invalid("The batch holds no complete call.")
    return parts


def _call(part: bytes) -> _Call:
    stream = io.BytesIO(part)
    try:
        content_id = parse_headers(stream).get("Content-ID", "")
        method, target, *_ = stream.readline().decode().split()
        url = urlsplit(target)
        headers = Headers(dict(parse_headers(stream).items()))
    except (ValueError, HTTPException):
        raise invalid("Each part of a batch must hold an HTTP request.") from None
    return _Call(
        content_id=" ".join(content_id.split()).strip("<>"),  # a long header arrives folded
        method=method,
        path=unquote(url.path),
        key=offered_key(headers, QueryParams(url.query)),
        body=stream.read(),
    )


def _written(call: _Call, response: Response, boundary: str) -> bytes:
    status = HTTPStatus(response.status_code)
    lines = [
        f"--{boundary}",
        "Content-Type: application/http",
        f"Content-ID: <response-{call.content_id}>",
        "",
        f"HTTP/1.1 {status.value} {status.phrase}",
        *(f"{name}: {value}" for name, value in response.headers.items()),
        "",
        "",
    ]
    return "\r\n".join(lines).encode() + bytes(response.body) + b"\r\n"
