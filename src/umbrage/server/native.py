"""Umbrage's own API: texts in, the whole `Analysis` out."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from umbrage import Analysis
from umbrage.detection.inputs import MAX_CHARACTERS
from umbrage.server.refusals import Json
from umbrage.server.scheduler import Scheduler, check_batch_size
from umbrage.server.settings import MAX_BATCH_TEXTS

# The scheduler enforces the limits, with a 413. Here they are only published.
Text = Annotated[str, Field(json_schema_extra={"maxLength": MAX_CHARACTERS})]


class OneText(BaseModel):
    model_config = ConfigDict(extra="forbid")
    text: Text = Field(examples=["You are an idiot, Sam."])


class Batch(BaseModel):
    model_config = ConfigDict(extra="forbid")
    texts: list[Text] = Field(
        examples=[["Merci, c'est très gentil.", "Halt die Klappe, du Idiot."]],
        json_schema_extra={"maxItems": MAX_BATCH_TEXTS},
        fail_fast=True,
    )


class BatchResults(BaseModel):
    results: list[Analysis]


def routes(scheduler: Scheduler) -> APIRouter:
    router = APIRouter(tags=["Umbrage"])

    @router.post("/v1/analyze", response_model=Analysis)
    async def analyze(body: OneText) -> Json:
        """Judge one text. Offsets count code points; in JavaScript, index `Array.from(text)`."""
        (analysis,) = await scheduler.analyze([body.text])
        return Json(analysis.to_dict())

    @router.post("/v1/analyze/batch", response_model=BatchResults)
    async def analyze_batch(body: Batch) -> Json:
        """Judge several texts. The results are in the order of the texts."""
        check_batch_size(len(body.texts))
        return Json({"results": [analysis.to_dict() for analysis in await scheduler.analyze(body.texts)]})

    return router
