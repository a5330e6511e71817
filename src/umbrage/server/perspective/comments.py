"""Perspective's two methods. Its clients match on the wording of errors, so that is Perspective's own."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from umbrage.server.perspective import attributes
from umbrage.server.perspective.messages import (
    AnalyzeCommentRequest,
    AttributeScores,
    CommentRequest,
    SuggestCommentScoreRequest,
    parse,
)
from umbrage.server.perspective.sentences import Passage, sentences, whole
from umbrage.server.refusals import invalid
from umbrage.server.scheduler import Scheduler

ANALYZE_PATH = "/v1alpha1/comments:analyze"
SUGGEST_PATH = "/v1alpha1/comments:suggestscore"
MAX_COMMENT_BYTES = 20_480
# Each span of each attribute is an object in the answer; this is every sentence that the main ones can have.
_MAX_SPAN_SCORES = 75_000
_UNDETERMINED_LANGUAGE = "und"


@dataclass(frozen=True)
class Suggestion:
    """What a moderator says a comment's scores should be. Coral sends 1 for rejected and 0 for approved."""

    text: str
    scores: Mapping[str, float]  # by "toxicity" or a category's name; never empty
    community_id: str
    client_token: str


SuggestionHandler = Callable[[Suggestion], None]


class Comments:
    def __init__(self, scheduler: Scheduler, on_suggestion: SuggestionHandler | None) -> None:
        self.methods = {ANALYZE_PATH: self.analyze, SUGGEST_PATH: self.suggest_score}
        self._scheduler = scheduler
        self._on_suggestion = on_suggestion
        # A user's own model may lack some categories.
        self._scored = attributes.scores_of(scheduler.detector.analyze("")).keys()

    async def analyze(self, body: bytes) -> dict[str, Any]:
        request = parse(body, AnalyzeCommentRequest)
        text = _checked_text(request)
        names = self._requested(request)
        passages = sentences(text) if request.span_annotations else [whole(text)]
        if len(passages) * len(names) > _MAX_SPAN_SCORES:
            raise invalid("The comment has too many sentences for this many attributes.")
        analyses = await self._scheduler.analyze(
            [text, *(passage.text for passage in passages)] if len(passages) > 1 else [text]
        )
        summary, *by_passage = map(attributes.scores_of, analyses)
        scores = {
            attribute: _attribute_scores(
                summary[name],
                {passage: own[name] for passage, own in zip(passages, by_passage or [summary], strict=True)},
                request.requested_attributes[attribute].score_threshold,
            )
            for attribute, name in names.items()
        }
        detected = [analyses[0].language or _UNDETERMINED_LANGUAGE]
        return _without_empty(
            attributeScores=_without_empty(**scores),
            languages=request.languages or detected,
            detectedLanguages=detected,
            clientToken=request.client_token,
        )

    def _requested(self, request: AnalyzeCommentRequest) -> dict[str, str]:
        """Our name for each attribute to answer, under the key that the caller used."""
        if not request.requested_attributes:
            raise invalid("Missing requested_attributes", "no_requested_attributes")
        names = {}
        for attribute, parameters in request.requested_attributes.items():
            droppable = request.drop_unsupported_attributes and attributes.existed(attribute)
            if droppable and attributes.our_name(attribute) not in self._scored:
                continue
            names[attribute] = self._scored_name(attribute)
            _check_score_type(parameters.score_type, attribute)
        return names

    def _scored_name(self, attribute: str) -> str:
        name = attributes.our_name(attribute)
        if name is None or name not in self._scored:
            raise invalid(f"Unknown requested attribute: {attribute}")
        return name

    async def suggest_score(self, body: bytes) -> dict[str, Any]:
        request = parse(body, SuggestCommentScoreRequest)
        text = _checked_text(request)
        if not request.attribute_scores:
            raise invalid("Missing attribute_scores")
        scores = {}
        for attribute, suggested in request.attribute_scores.items():
            name = self._scored_name(attribute)
            _check_suggested(suggested, attribute, whole(text))
            if suggested.summary_score:
                scores[name] = suggested.summary_score.value
        if self._on_suggestion and scores and not request.do_not_store:
            suggestion = Suggestion(text, scores, request.community_id, request.client_token)
            await asyncio.to_thread(self._on_suggestion, suggestion)
        return _without_empty(clientToken=request.client_token, requestedLanguages=request.languages)


def _checked_text(request: CommentRequest) -> str:
    comment = request.comment
    if not comment.text:
        raise invalid("Comment must be non-empty.", "comment_empty")
    size = len(comment.text.encode(errors="surrogatepass"))
    if size > MAX_COMMENT_BYTES:
        raise invalid(
            f"Comment text was too many bytes. Value ({size}) exceeded limit ({MAX_COMMENT_BYTES}).",
            "comment_too_long",
        )
    if comment.type == "HTML":
        raise invalid("Currently, only 'PLAIN_TEXT' comments are supported")
    if comment.type not in ("PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise invalid("Unknown text type")
    if request.context.entries and request.context.article_and_parent_comment:
        raise invalid(
            "Context can have either entries or article_and_parent_comment, but both fields were populated."
        )
    return comment.text


def _check_score_type(score_type: str, attribute: str) -> None:
    if score_type not in ("PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
        raise invalid(f"Requested score type {score_type} is not supported by attribute {attribute}")


def _check_suggested(suggested: AttributeScores, attribute: str, comment: Passage) -> None:
    if not suggested.summary_score and not suggested.span_scores:
        raise invalid(f"Attribute {attribute} needs a summary score or span scores.")
    if suggested.summary_score:
        _check_score_type(suggested.summary_score.type, attribute)
    for span in suggested.span_scores:
        _check_score_type(span.score.type, attribute)
        end = comment.end if span.end is None else span.end
        if not span.begin < end <= comment.end:
            raise invalid(f"A span of attribute {attribute} is empty or lies outside the comment.")


def _attribute_scores(summary: float, spans: Mapping[Passage, float], threshold: float) -> dict[str, Any]:
    return _without_empty(
        summaryScore=_probability(summary) if summary >= threshold else None,
        spanScores=[
            {"begin": passage.begin, "end": passage.end, "score": _probability(score)}
            for passage, score in spans.items()
            if score >= threshold
        ],
    )


def _probability(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


def _without_empty(**fields: Any) -> dict[str, Any]:
    """Google's JSON leaves out what is empty."""
    return {name: value for name, value in fields.items() if value}
