"""The review desk's routes. They only write verdicts: `umbrage moderate` has the tokens, and acts on them."""

import threading
from io import BytesIO
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi import Path as InPath
from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from starlette.responses import FileResponse, Response

from umbrage.errors import UmbrageError
from umbrage.moderation.store import Database, actions, claims, review, verdicts
from umbrage.moderation.store.labels import add_suggestion, labelled_rows
from umbrage.server.perspective import SuggestionHandler
from umbrage.server.refusals import Json, Refusal
from umbrage.server.settings import KEY_VARIABLE, Settings
from umbrage.tables.formats.write_text import stream_json_lines

RowId = Annotated[int, InPath(ge=1, lt=2**63)]
Number = Annotated[int, Field(ge=1, lt=2**63)]
Token = Annotated[str, Field(min_length=1, max_length=64)]
Moderator = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]

_MOST_AT_ONCE = 500


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Verdict(_Body):
    toxic: bool
    act: bool = False


class SignedVerdict(_Body):
    id: Token = Field(description="Random. A verdict that is sent again with the same ID counts once.")
    post: Number
    finding: verdicts.Finding
    approve: list[Number] = Field([], max_length=_MOST_AT_ONCE, description="The actions that may go ahead.")
    replaces: Token | None = Field(None, description="To correct a verdict, its ID.")


class Verdicts(_Body):
    moderator: Moderator
    verdicts: list[SignedVerdict] = Field(max_length=_MOST_AT_ONCE)


class Undo(_Body):
    moderator: Moderator
    ids: list[Token] = Field(max_length=_MOST_AT_ONCE)


class Outcome(BaseModel):
    conflicts: dict[str, str] = Field(description="Why a verdict was turned down, by its ID.")
    carried_out: list[str] = Field(description="The kinds of action that these posts have already led to.")


class Claim(_Body):
    moderator: Moderator
    seat: Token
    posts: list[Number] = Field(max_length=_MOST_AT_ONCE)


class Cause(_Body):
    source: str = Field(min_length=1)
    note: str = Field(max_length=10_000)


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
        return FileResponse(static / "review" / "index.html")

    @router.get("/v1/review")
    def overview(listing: Annotated[review.Listing, Depends()]) -> Json:
        """A page of posts, the latest actions, and how far each platform has been read."""
        return Json(review.overview(database, listing))

    @router.get("/v1/review/posts/{id}")
    def post(id: RowId) -> Json:
        """One post, with its verdicts and actions."""
        if not (found := review.items(database, [id])):
            raise Refusal(404, "That post is no longer stored.", "not_found")
        return Json(found[0])

    @router.post("/v1/review/verdicts")
    def give(body: Verdicts) -> Outcome:
        """Give or correct verdicts under a moderator's name. Approved actions are held for ten seconds."""
        given = [verdicts.Verdict(**verdict.model_dump()) for verdict in body.verdicts]
        conflicts = verdicts.give(database, given, body.moderator)
        return outcome([verdict.id for verdict in given], conflicts)

    @router.post("/v1/review/verdicts/undo")
    def take_back(body: Undo) -> Outcome:
        """Undo these verdicts, and restore what they called off. What has been carried out stays."""
        return outcome(body.ids, verdicts.undo(database, body.ids, body.moderator))

    def outcome(ids: list[str], conflicts: verdicts.Conflicts) -> Outcome:
        return Outcome(conflicts=conflicts, carried_out=actions.carried_out(database, ids))

    @router.post("/v1/review/claims")
    def claim(body: Claim) -> Json:
        """Take the first few of these posts that nobody else has, and see who has the others."""
        return Json(claims.claim(database, body.seat, body.moderator, body.posts))

    @router.post("/v1/review/posts/{id}", status_code=204)
    def decide(id: RowId, verdict: Verdict) -> None:
        """Give a verdict without a name. The waiting actions go ahead only with both `toxic` and `act`."""
        _refuse_if(verdicts.give_unsigned(database, id, toxic=verdict.toxic, act=verdict.act))

    @router.post("/v1/review/posts/{id}/undo", status_code=204)
    def undo(id: RowId) -> None:
        """Take back a verdict without a name, unless what it approved has been carried out."""
        _refuse_if(verdicts.undo_unsigned(database, id))

    @router.post("/v1/review/actions/{id}/retry", status_code=204)
    def retry(id: RowId) -> None:
        """Try an action again that the platform refused."""
        _refuse_if("" if actions.retry(database, id) else "Only a failed action can be tried again.")

    @router.post("/v1/review/actions/retry")
    def retry_alike(cause: Cause) -> dict[str, int]:
        """Try all actions again that failed for one of the causes under `failures`."""
        return {"retried": actions.retry_alike(database, cause.source, cause.note)}

    @router.get("/v1/review/labels", response_class=Response)
    def labels() -> Response:
        """All verdicts as labelled data, in JSON Lines."""
        stream_json_lines(labelled_rows(database), lines := BytesIO())
        return Response(lines.getvalue(), media_type="application/jsonl")

    return router


def _refuse_if(conflict: str) -> None:
    if conflict:
        raise Refusal(409, conflict, "conflict")
