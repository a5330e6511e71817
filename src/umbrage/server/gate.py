"""What every request passes through: the access rules, the limits, safe headers and the metrics."""

import asyncio
import logging
import time
import traceback

from anyio import CancelScope
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from umbrage.server.access import check_access
from umbrage.server.metrics import Metrics
from umbrage.server.processes import WORKER_FRAMES
from umbrage.server.refusals import Refusal, error_response, too_large
from umbrage.server.scheduler import Scheduler
from umbrage.server.settings import MAX_BODY_BYTES, MAX_BODY_PAUSE_SECONDS, MAX_UPLOAD_BYTES, Settings
from umbrage.server.uploads import SCAN_PATH

# These wait in the scheduler's lanes.
_JUDGING_PATHS = {
    *("/v1/analyze", "/v1/analyze/batch", "/v1/moderate"),
    *("/v1/moderations", "/v1alpha1/comments:analyze"),
}
# These change nothing, so they can stop wherever they are. /batch may only lose a suggestion with its caller.
_CANCELLED_PATHS = {*_JUDGING_PATHS, "/batch"}
_CLIENT_LEFT = 499  # as nginx counts it
_POLICY = "default-src 'self'{}; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"

log = logging.getLogger("umbrage.server")


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, scheduler: Scheduler, metrics: Metrics) -> None:
        self._app = app
        self._settings = settings
        self._scheduler = scheduler
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        path, headers, started = scope["path"], Headers(scope=scope), time.perf_counter()
        status = None

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), *_safe_headers(path)]
            await send(message)

        try:
            check_access(scope, headers, self._settings)
            limit = MAX_UPLOAD_BYTES if path == SCAN_PATH else MAX_BODY_BYTES
            declared = int(headers.get("content-length", 0))
            receive_within_limit = _limited(receive, declared, limit)
            if path in _JUDGING_PATHS:
                self._scheduler.check_room(declared)
            if path in _CANCELLED_PATHS or path.startswith(SCAN_PATH):
                await _while_wanted(self._app, scope, receive_within_limit, answer)
            else:
                await self._app(scope, receive_within_limit, answer)
        except ClientDisconnect:
            pass
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else _logged(error)
            if status is None:
                await error_response(path, refusal)(scope, receive, answer)
        finally:
            # The route's pattern and not the path, which is the caller's to fill.
            route: str = path if path in _JUDGING_PATHS else getattr(scope.get("route"), "path", "other")
            self._metrics.count_request(route, status or _CLIENT_LEFT, time.perf_counter() - started)


async def _while_wanted(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Runs the app, and cancels it if the caller leaves before the answer is whole."""
    watcher: asyncio.Task[None] | None = None

    async def cancel_on_leaving() -> None:
        await receive()  # after the body, the only message is that the caller has left
        request.cancel()

    async def receive_and_watch() -> Message:
        nonlocal watcher
        message = await receive()
        if not watcher and not message.get("more_body"):
            watcher = asyncio.create_task(cancel_on_leaving())
        return message

    async def send_and_stop_watching(message: Message) -> None:
        if watcher and message["type"] == "http.response.body" and not message.get("more_body"):
            watcher.cancel()
        await send(message)

    with CancelScope() as request:
        try:
            await app(scope, receive_and_watch, send_and_stop_watching)
        finally:
            if watcher:
                watcher.cancel()


def _safe_headers(path: str) -> list[tuple[bytes, bytes]]:
    return [
        # Swagger UI starts from an inline script.
        (b"content-security-policy", _POLICY.format(" 'unsafe-inline'" if path == "/docs" else "").encode()),
        (b"x-content-type-options", b"nosniff"),
        (b"cache-control", b"no-store"),
    ]


def _limited(receive: Receive, declared: int, limit: int) -> Receive:
    """A chunked body declares no size, so the bytes are counted too."""
    received, complete = 0, False

    def check(size: int) -> None:
        if size > limit:
            raise too_large(f"The request is larger than the limit of {limit:,} bytes.")

    async def receive_within_limit() -> Message:
        nonlocal received, complete
        if complete:
            return await receive()
        try:
            # Otherwise a stalled client would keep its place, and hold up a shutdown, for ever.
            async with asyncio.timeout(MAX_BODY_PAUSE_SECONDS):
                message = await receive()
        except TimeoutError:
            raise Refusal(
                408, "The request's body stopped arriving.", "timeout", {"Connection": "close"}
            ) from None
        received += len(message.get("body", b""))
        complete = not message.get("more_body")
        check(received)
        return message

    check(declared)
    return receive_within_limit


def _logged(error: Exception) -> Refusal:
    """An error's own message may quote a user's text, so only its type and place are logged."""
    frames = [*traceback.format_tb(error.__traceback__), *getattr(error, WORKER_FRAMES, ())]
    log.error("Unexpected %s at:\n%s", type(error).__name__, "".join(frames))
    return Refusal(500, "The server failed. Its log says where.", "internal_error")
