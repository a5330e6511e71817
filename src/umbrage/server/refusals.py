"""Errors, each in the shape that the clients of its route expect."""

from collections.abc import Mapping, Sequence
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from umbrage.tables.values import json_text

_GOOGLE_PATHS = ("/v1alpha1/", "/$discovery/", "/batch")
_OPENAI_PATH = "/v1/moderations"
_GOOGLE_STATUSES = {
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
}
_OPENAI_TYPES = {429: "rate_limit_error", 500: "server_error"}


class Json(JSONResponse):
    """Unlike the usual response, it can carry the half of an emoji that a client cut in two."""

    def render(self, content: Any) -> bytes:
        return json_text(content).encode()


class Refusal(HTTPException):
    def __init__(
        self, status: int, message: str, code: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, message, headers)
        self.code = code
        self.details: dict[str, Any] = {}  # further fields of the error, for programs

    def __reduce__(self) -> tuple[Any, ...]:
        """So that a job in another process can refuse."""
        return Refusal, (self.status_code, self.detail, self.code, self.headers), vars(self)


def invalid(message: str, code: str = "invalid_request") -> Refusal:
    return Refusal(400, message, code)


def too_large(message: str) -> Refusal:
    return Refusal(413, message, "too_large")


def busy(message: str) -> Refusal:
    return Refusal(429, message, "rate_limit_exceeded", {"Retry-After": "1"})


def unauthorized(message: str, code: str) -> Refusal:
    return Refusal(401, message, code, {"WWW-Authenticate": "Bearer"})


def malformed(problems: Sequence[Mapping[str, Any]]) -> Refusal:
    """From pydantic's list of errors. It names the place and leaves the caller's text out."""
    problem = problems[0]
    if problem["type"] == "json_invalid" or isinstance(problem.get("input"), bytes):
        return invalid("The body must be valid JSON, sent with Content-Type: application/json.")
    if problem["type"] == "extra_forbidden":
        return invalid(f"This route has no field {problem['loc'][-1]!r}. /docs lists the fields.")
    return invalid(f"{'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}.")


def error_response(path: str, error: HTTPException) -> Json:
    status, message = error.status_code, error.detail
    code = error.code if isinstance(error, Refusal) else "invalid_request"
    if path.startswith(_GOOGLE_PATHS):
        body = _google_error(status, message, code)
        return Json({"error": body}, body["code"], error.headers)
    body = {"message": message, "code": code, **(error.details if isinstance(error, Refusal) else {})}
    if path == _OPENAI_PATH:
        body |= {"type": _OPENAI_TYPES.get(status, "invalid_request_error"), "param": None}
    return Json({"error": body}, status, error.headers)


def _google_error(status: int, message: str, code: str) -> dict[str, Any]:
    if status == 400:
        detail = {
            "@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
            "errorType": code.upper(),
        }
    else:
        detail = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": code.upper()}
    if code == "invalid_api_key":
        status, detail["reason"] = 400, "API_KEY_INVALID"
    elif code == "missing_api_key":
        status = 403
    return {
        "code": status,
        "message": message,
        "status": _GOOGLE_STATUSES.get(status, "INVALID_ARGUMENT"),
        "details": [detail],
    }
