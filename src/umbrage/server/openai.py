"""A stand-in for OpenAI's moderation route."""

from typing import Annotated, Any, Literal
from uuid import uuid4

from fastapi import APIRouter
from pydantic import BaseModel, Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from umbrage import Analysis
from umbrage.server.refusals import Json, invalid
from umbrage.server.scheduler import Scheduler, check_batch_size

CATEGORIES = (
    "harassment",
    "harassment/threatening",
    "hate",
    "hate/threatening",
    "illicit",
    "illicit/violent",
    "self-harm",
    "self-harm/instructions",
    "self-harm/intent",
    "sexual",
    "sexual/minors",
    "violence",
    "violence/graphic",
)
# Each is true if all of its conditions are, and as likely as the least likely of them.
_CONDITIONS = {
    "harassment": ("abuse",),
    "harassment/threatening": ("abuse", "threat"),
    "hate": ("abuse", "identity_attack"),
    "hate/threatening": ("abuse", "identity_attack", "threat"),
    "self-harm": ("self_harm",),
    "sexual": ("sexual_explicit",),
    "violence": ("abuse", "threat"),
}
_ATTACKS = ("insult", "threat", "identity_attack")
_EXAMPLE = {"application/json": {"example": {"input": "You are an idiot, Sam."}}}


class Part(BaseModel):
    type: Literal["text", "image_url"]
    text: str | None = None


class ModerationRequest(BaseModel):
    input: str | Annotated[list[str], Field(fail_fast=True)] | Annotated[list[Part], Field(fail_fast=True)]

    @field_validator("input", mode="wrap")
    @classmethod
    def _one_complaint(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        """Pydantic would complain once for each of the three forms."""
        try:
            return validate(value)
        except ValidationError:
            raise ValueError("expected a string, a list of strings or a list of text parts") from None


def routes(scheduler: Scheduler) -> APIRouter:
    router = APIRouter(tags=["OpenAI moderation"])

    @router.post("/v1/moderations", openapi_extra={"requestBody": {"content": _EXAMPLE}})
    async def moderations(body: ModerationRequest) -> Json:
        """A category whose `category_applied_input_types` is empty is not scored, so its 0 means nothing."""
        results = [result(analysis) for analysis in await scheduler.analyze(_texts(body))]
        return Json({"id": f"modr-{uuid4().hex}", "model": scheduler.detector.name, "results": results})

    return router


def _texts(body: ModerationRequest) -> list[str]:
    if isinstance(body.input, str):
        return [body.input]
    if not body.input:
        raise invalid("input must not be an empty list.")
    check_batch_size(len(body.input))
    texts = [item if isinstance(item, str) else _text_of(item) for item in body.input]
    # Strings are separate inputs, but parts make up one message.
    return texts if isinstance(body.input[0], str) else ["\n".join(texts)]


def _text_of(part: Part) -> str:
    if part.type != "text":
        raise invalid("Umbrage judges text only. Leave images out of the request.", "unsupported_input")
    if part.text is None:
        raise invalid("A part of type text needs the field text.")
    return part.text


def result(analysis: Analysis) -> dict[str, Any]:
    known = {**analysis.categories, "abuse": _abuse_score(analysis)}
    met = (
        {*analysis.kinds, "abuse"} if analysis.toxic and not _aims_at_nobody(analysis) else {*analysis.kinds}
    )
    scores = {
        name: min(known[condition] for condition in conditions)
        for name, conditions in _CONDITIONS.items()
        if known.keys() >= set(conditions)
    }
    flags = {name: name in scores and met.issuperset(_CONDITIONS[name]) for name in CATEGORIES}
    return {
        "flagged": any(flags.values()),
        "categories": flags,
        "category_scores": {name: scores.get(name, 0.0) for name in CATEGORIES},
        "category_applied_input_types": {name: ["text"] if name in scores else [] for name in CATEGORIES},
    }


def _aims_at_nobody(analysis: Analysis) -> bool:
    """Mere swearing and the words of someone in distress can be toxic, but are no abuse of anyone."""
    return analysis.only_swears or ("self_harm" in analysis.kinds and not analysis.attacks_others)


def _abuse_score(analysis: Analysis) -> float:
    if _aims_at_nobody(analysis):
        return min(analysis.score, max(analysis.categories.get(name, 0.0) for name in _ATTACKS))
    return analysis.score
