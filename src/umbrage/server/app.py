"""Putting the routes together. To add some, write a module with `routes()` and include it here."""

from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles

from umbrage import Detector, Policy
from umbrage.moderation.store import Database
from umbrage.server import native, openai, perspective, review, uploads, words
from umbrage.server.gate import Gate
from umbrage.server.metrics import Metrics
from umbrage.server.parameters import refuse_unknown_parameters
from umbrage.server.refusals import error_response, malformed
from umbrage.server.scheduler import Scheduler
from umbrage.server.settings import Settings

STATIC = Path(__file__).parent / "static"
_DESCRIPTION = "Toxicity detection in 100 languages, with stand-ins for Perspective and OpenAI moderation."


class Problem(BaseModel):
    message: str
    code: str


class Error(BaseModel):
    error: Problem


class Health(BaseModel):
    status: Literal["ok"]
    model: str
    threshold: float
    needs_key: bool
    has_review_queue: bool


def create_app(
    detector: Detector,
    settings: Settings,
    *,
    policy: Policy | None = None,
    on_suggestion: perspective.SuggestionHandler | None = None,
    database: Database | None = None,
) -> FastAPI:
    """The server as an ASGI app. `policy` decides at /v1/moderate, and `database` turns the review queue on.

    `on_suggestion` gets the corrections sent to `comments:suggestscore`, on a worker thread. Without it they
    go to `database`, or else are checked and dropped.
    """
    if database:
        on_suggestion = on_suggestion or review.suggestion_keeper(database)
    metrics = Metrics()
    scheduler = Scheduler(detector, settings, metrics)
    app = FastAPIOffline(
        title="Umbrage",
        version=version("umbrage"),
        description=_DESCRIPTION,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},
        responses={"4XX": {"model": Error, "description": "Refused. The message says why."}},
        exception_handlers={HTTPException: _refuse, RequestValidationError: _refuse_malformed},
        redirect_slashes=False,
        # Traces would carry URLs and errors, and so keys and texts, to any collector set up on the host.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    exact = [Depends(refuse_unknown_parameters)]
    app.include_router(native.routes(scheduler, policy or Policy()), dependencies=exact)
    app.include_router(perspective.routes(scheduler, settings, on_suggestion))
    app.include_router(openai.routes(scheduler))
    app.include_router(uploads.routes(detector, metrics), dependencies=exact)
    if database:
        app.include_router(review.routes(database, STATIC), dependencies=exact)
    app.include_router(_own_routes(detector, settings, metrics, has_review_queue=bool(database)))
    app.include_router(words.routes())
    app.mount("/static", StaticFiles(directory=STATIC))

    app.add_middleware(Gate, settings=settings, scheduler=scheduler, metrics=metrics)
    if settings.allowed_origins:
        # Outside the gate: a preflight carries no key, and an allowed page should be able to read a refusal.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allowed_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["Retry-After", uploads.SUMMARY_HEADER],
        )
    if settings.api_key:
        _publish_key_scheme(app)
    return app


def _own_routes(
    detector: Detector, settings: Settings, metrics: Metrics, *, has_review_queue: bool
) -> APIRouter:
    router = APIRouter(tags=["Operation"])

    @router.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @router.head("/health", include_in_schema=False)
    @router.get("/health", openapi_extra={"security": []})
    async def health() -> Health:
        """Answers once the model is loaded, however full the queue is. It needs no key."""
        return Health(
            status="ok",
            model=detector.name,
            threshold=detector.threshold,
            needs_key=bool(settings.api_key),
            has_review_queue=has_review_queue,
        )

    @router.get("/metrics", include_in_schema=False)
    async def prometheus() -> Response:
        return metrics.response()

    return router


def _publish_key_scheme(app: FastAPI) -> None:
    """The gate checks the key, so FastAPI knows nothing of it."""
    describe = app.openapi

    def describe_with_key() -> dict[str, Any]:
        spec = describe()
        spec["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        return spec | {"security": [{"key": []}]}

    app.openapi = describe_with_key  # type: ignore[method-assign]


async def _refuse(request: Request, error: HTTPException) -> Response:
    return error_response(request.scope["path"], error)


async def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    return await _refuse(request, malformed(error.errors()))
