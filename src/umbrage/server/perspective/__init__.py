"""A stand-in for Perspective (Comment Analyzer v1alpha1)."""

from fastapi import APIRouter, Request
from starlette.responses import Response

from umbrage.server.perspective.batch import answer_batch
from umbrage.server.perspective.comments import Comments, Suggestion, SuggestionHandler
from umbrage.server.perspective.discovery import discovery_document
from umbrage.server.refusals import Json
from umbrage.server.scheduler import Scheduler
from umbrage.server.settings import Settings

__all__ = ["Suggestion", "SuggestionHandler", "routes"]


def routes(scheduler: Scheduler, settings: Settings, on_suggestion: SuggestionHandler | None) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    comments = Comments(scheduler, on_suggestion)

    async def call(request: Request) -> Response:
        return Json(await comments.methods[request.scope["path"]](await request.body()))

    for path in comments.methods:
        router.post(path)(call)

    @router.get("/$discovery/rest")
    async def discovery(request: Request) -> Response:
        return Json(discovery_document(str(request.base_url)))

    @router.post("/batch")
    async def batch(request: Request) -> Response:
        return await answer_batch(request, comments, settings)

    return router
