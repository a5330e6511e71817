"""A stand-in for Perspective (Comment Analyzer v1alpha1)."""

from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import Response

from umbrage.server.access import check_key, offered_key
from umbrage.server.perspective.batch import answer_batch
from umbrage.server.perspective.comments import (
    ANALYZE_PATH,
    SUGGEST_PATH,
    Comments,
    Suggestion,
    SuggestionHandler,
)
from umbrage.server.perspective.discovery import discovery_document
from umbrage.server.refusals import Json
from umbrage.server.scheduler import Scheduler
from umbrage.server.settings import Settings

__all__ = ["Suggestion", "SuggestionHandler", "routes"]

_COMMENT = {"comment": {"text": "You are an idiot, Sam."}}
_GOOGLE_ERROR: dict[int | str, Any] = {"4XX": {"description": "Refused, in the shape of Google's errors."}}


def routes(scheduler: Scheduler, settings: Settings, on_suggestion: SuggestionHandler | None) -> APIRouter:
    router = APIRouter(tags=["Perspective"], responses=_GOOGLE_ERROR)
    comments = Comments(scheduler, on_suggestion)

    @router.post(ANALYZE_PATH, openapi_extra=_body(_COMMENT | {"requestedAttributes": {"TOXICITY": {}}}))
    async def analyze_comment(request: Request) -> Json:
        """Score a comment on the requested attributes."""
        return Json(await comments.analyze(await request.body()))

    scores = {"attributeScores": {"TOXICITY": {"summaryScore": {"value": 1}}}}

    @router.post(SUGGEST_PATH, openapi_extra=_body(_COMMENT | scores))
    async def suggest_score(request: Request) -> Json:
        """Send a corrected score. Only a server with a review queue keeps it."""
        return Json(await comments.suggest_score(await request.body()))

    @router.get("/$discovery/rest", openapi_extra={"security": []})
    async def discovery(request: Request) -> Json:
        """The description from which Google's clients build their methods. It needs no key."""
        if key := offered_key(request.headers, request.query_params):
            check_key(key, settings)  # so that a client with a wrong key fails at its start
        return Json(discovery_document(str(request.base_url)))

    @router.post("/batch", response_class=Response, openapi_extra=_body("", "multipart/mixed", "string"))
    async def batch(request: Request) -> Response:
        """Up to 100 calls in Google's batch format."""
        return await answer_batch(request, comments, settings)

    return router


def _body(example: Any, media_type: str = "application/json", kind: str = "object") -> dict[str, Any]:
    """For /docs. These routes read their bodies themselves, more leniently than FastAPI would."""
    content = {media_type: {"schema": {"type": kind}, "example": example}}
    return {"requestBody": {"required": True, "content": content}}
