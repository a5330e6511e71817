"""Perspective's requests, read as leniently as Perspective read them."""

import json
from typing import Annotated, Any, TypeVar

import pyjson5
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from umbrage.server.refusals import invalid, malformed

# Far more than a real request has. They keep a made-up one from costing more than its text does.
_MAX_ATTRIBUTES = 100
_MAX_ITEMS = 10_000

Item = TypeVar("Item")
# Google's parser took a lone value for a list of one.
Repeated = Annotated[
    list[Item],
    Field(max_length=_MAX_ITEMS, fail_fast=True),
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
]


def _few_attributes(value: Any) -> Any:
    if isinstance(value, dict) and len(value) > _MAX_ATTRIBUTES:
        raise ValueError(f"more than {_MAX_ATTRIBUTES} attributes")
    return value


ByAttribute = Annotated[dict[str, Item], BeforeValidator(_few_attributes)]


class Message(BaseModel):
    """Fields may be in camelCase or snake_case, and null is the same as absent."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        if fields is None or fields == []:  # PHP writes an empty object as []
            return {}
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


class TextEntry(Message):
    text: str = ""
    type: str = "PLAIN_TEXT"


class Context(Message):
    entries: Repeated[Any] = []
    article_and_parent_comment: Any = None


class AttributeParameters(Message):
    score_type: str = "PROBABILITY"
    score_threshold: float = Field(0, allow_inf_nan=False)


class Score(Message):
    value: float = Field(0, ge=0, le=1)  # protocol buffers leave a zero out
    type: str = "PROBABILITY"


class SpanScore(Message):
    """Without offsets it covers the whole comment."""

    begin: int = Field(0, ge=0)
    end: int | None = Field(None, ge=0)
    score: Score


class AttributeScores(Message):
    summary_score: Score | None = None
    span_scores: Repeated[SpanScore] = []


class CommentRequest(Message):
    comment: TextEntry = TextEntry()
    context: Context = Context()
    languages: Repeated[str] = []
    do_not_store: bool = False
    client_token: str = ""
    community_id: str = ""


class AnalyzeCommentRequest(CommentRequest):
    requested_attributes: ByAttribute[AttributeParameters] = {}
    span_annotations: bool = False
    drop_unsupported_attributes: bool = False


class SuggestCommentScoreRequest(CommentRequest):
    attribute_scores: ByAttribute[AttributeScores] = {}


Request = TypeVar("Request", bound=CommentRequest)


def parse(body: bytes, kind: type[Request]) -> Request:
    try:
        return kind.model_validate(_decoded(body))
    except ValidationError as error:
        raise malformed(error.errors()) from None


def _decoded(body: bytes) -> Any:
    try:
        try:
            return json.loads(body, strict=False)
        except json.JSONDecodeError:
            return pyjson5.decode(body.decode())  # Perspective's own quick start has unquoted keys
    except (ValueError, RecursionError, pyjson5.Json5Exception):
        raise invalid("Invalid JSON payload received.") from None
