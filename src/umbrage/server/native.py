"""Umbrage's own API: texts in, the whole `Analysis` or a policy's decision out."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from umbrage import Analysis, Policy
from umbrage.detection.inputs import MAX_CHARACTERS
from umbrage.policy.decision import ActionKind
from umbrage.server.refusals import Json
from umbrage.server.scheduler import Judgement, Scheduler, check_batch_size
from umbrage.server.settings import MAX_BATCH_TEXTS
from umbrage.server.utf16 import utf16_offsets

# The scheduler enforces the limits, with a 413. Here they are only published.
Text = Annotated[str, Field(json_schema_extra={"maxLength": MAX_CHARACTERS})]
# In JSON, 2.0 is a whole number too.
_WHOLE = BeforeValidator(
    lambda value: int(value) if isinstance(value, float) and value.is_integer() else value
)
# A Discord ID is too long for a number in JavaScript, so an ID may come as either.
Name = str | Annotated[int, _WHOLE]
Names = Name | Annotated[list[Name], Field(max_length=1_000, fail_fast=True)] | None


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    threshold: float | None = Field(
        None, ge=0, le=1, description="The score from which a text is toxic. The default is the server's."
    )
    mask: bool = Field(False, description="Adds `masked`: the text with its toxic words starred.")
    offsets: Literal["code_points", "utf16"] = Field(
        "code_points", description="What `start` and `end` count. JavaScript, Java and C# need `utf16`."
    )


class OneText(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "You are an idiot, Sam."}]})
    text: Text


class Batch(Options):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"texts": ["Merci, c'est très gentil.", "Halt die Klappe, du Idiot."]}]
        }
    )
    texts: list[Text] = Field(json_schema_extra={"maxItems": MAX_BATCH_TEXTS}, fail_fast=True)


class Post(OneText):
    channel: Names = Field(None, description="Where it was written: a name or an ID, or several.")
    roles: Names = Field(None, description="The author's roles.")
    earlier_offences: Annotated[int, Field(ge=0, lt=2**31), _WHOLE] = Field(
        0, description="The author's, within `offence_days`."
    )


# The answers are built from `to_dict`. These classes describe them in /docs.
@dataclass(frozen=True)
class Result(Analysis):
    """An analysis. It has `masked` only if the request has `mask`."""

    masked: str | None = None


class BatchResults(BaseModel):
    results: list[Result]


class Action(BaseModel):
    kind: ActionKind
    message: str | None = None
    minutes: int | None = None
    channel: str | None = None


class Moderation(BaseModel):
    actions: list[Action]
    after_approval: list[Action]
    queued: bool
    rules: list[str]
    reason: str
    offence: bool
    self_harm: bool
    analysis: Result


def routes(scheduler: Scheduler, policy: Policy) -> APIRouter:
    router = APIRouter(tags=["Umbrage"])

    async def judge(texts: list[str], options: Options) -> list[Judgement]:
        return await scheduler.judge(texts, threshold=options.threshold, mask=options.mask)

    @router.post("/v1/analyze", response_model=Result)
    async def analyze(body: OneText) -> Json:
        """Judge one text."""
        (judgement,) = await judge([body.text], body)
        return Json(_result(body.text, judgement, body))

    @router.post("/v1/analyze/batch", response_model=BatchResults)
    async def analyze_batch(body: Batch) -> Json:
        """Judge several texts. The results are in the order of the texts."""
        check_batch_size(len(body.texts))
        judged = zip(body.texts, await judge(body.texts, body), strict=True)
        return Json({"results": [_result(text, judgement, body) for text, judgement in judged]})

    @router.post("/v1/moderate", response_model=Moderation)
    async def moderate(body: Post) -> Json:
        """Judge a post and apply the server's policy. Nothing is carried out or kept."""
        (judgement,) = await judge([body.text], body)
        decision = policy.decide(
            judgement.analysis, channel=body.channel, roles=body.roles, earlier_offences=body.earlier_offences
        )
        return Json({**decision.to_dict(), "analysis": _result(body.text, judgement, body)})

    return router


def _result(text: str, judgement: Judgement, options: Options) -> dict[str, Any]:
    result = judgement.analysis.to_dict()
    if options.offsets == "utf16":
        in_utf16 = utf16_offsets(text)
        for span in (*result["spans"], *result["targets"]):
            span.update(start=in_utf16(span["start"]), end=in_utf16(span["end"]))
    if options.mask:
        result["masked"] = judgement.masked
    return result
