"""The review queue. It only writes verdicts: `umbrage moderate`, which has the tokens, acts on them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter
from fastapi import Path as InPath
from pydantic import BaseModel, ConfigDict
from starlette.responses import FileResponse, Response

from umbrage.errors import UmbrageError
from umbrage.moderation.store import Database, review
from umbrage.moderation.store.labels import add_suggestion, labelled_rows
from umbrage.server.perspective import SuggestionHandler
from umbrage.server.refusals import Json, Refusal
from umbrage.server.settings import KEY_VARIABLE, Settings
from umbrage.tables.formats.write_text import stream_json_lines

RowId = Annotated[int, InPath(ge=1, lt=2**63)]


class Verdict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    toxic: bool
    act: bool = False


def open_database(path: Path, retention_days: int | None, settings: Settings) -> Database:
    if not settings.api_key:
        raise UmbrageError(
            "The review queue shows people's posts and can suspend them, so it needs an API key. "
            f"Put a long random one in the environment variable {KEY_VARIABLE}."
        )
    database = Database(path, retention_days)
    threading.Thread(target=database.keep_forgetting, daemon=True).start()
    return database


def suggestion_keeper(database: Database) -> SuggestionHandler:
    return lambda suggestion: add_suggestion(database, suggestion.text, suggestion.scores)


def routes(database: Database, static: Path) -> APIRouter:
    router = APIRouter(tags=["Review"])

    @router.get("/review", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(static / "review.html")

    @router.get("/v1/review")
    def overview() -> Json:
        """The oldest posts in the queue, the latest actions, and how far each platform has been read."""
        return Json(review.overview(database))

    @router.post("/v1/review/posts/{id}", status_code=204)
    def decide(id: RowId, verdict: Verdict) -> None:
        """Give a verdict. The actions that wait for approval go ahead only with both `toxic` and `act`."""
        with _conflicts():
            review.decide(database, id, toxic=verdict.toxic, act=verdict.act)

    @router.post("/v1/review/posts/{id}/undo", status_code=204)
    def undo(id: RowId) -> None:
        """Take a verdict back, unless what it approved has been carried out."""
        with _conflicts():
            review.undo(database, id)

    @router.post("/v1/review/actions/{id}/retry", status_code=204)
    def retry(id: RowId) -> None:
        """Try an action again that the platform refused."""
        with _conflicts():
            review.retry(database, id)

    @router.get("/v1/review/labels", response_class=Response)
    def labels() -> Response:
        """All verdicts as labelled data, in JSON Lines."""
        stream_json_lines(labelled_rows(database), lines := BytesIO())
        return Response(lines.getvalue(), media_type="application/jsonl")

    return router


@contextmanager
def _conflicts() -> Iterator[None]:
    try:
        yield
    except review.ConflictError as error:
        raise Refusal(409, str(error), "conflict") from None
