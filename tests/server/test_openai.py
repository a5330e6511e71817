from dataclasses import replace

import openai
import pytest

from umbrage.detection.analysis import CATEGORIES
from umbrage.server.openai import result

INSULT = "You are a complete idiot."
KIND = "Thank you for the lovely photos."


def moderations(server, key):
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, _strict_response_validation=True)
    return client.moderations


@pytest.fixture(scope="module")
def moderate(keyed_server):
    return moderations(keyed_server, keyed_server.key).create


def test_an_insult_is_flagged_as_harassment(moderate, detector):
    answer = moderate(input=INSULT, model="omni-moderation-latest")
    (only,) = answer.results
    assert only.flagged and only.categories.harassment
    assert only.category_scores.harassment == detector.analyze(INSULT).score
    assert answer.model == detector.name


def test_self_harm_is_flagged_by_a_model_that_scores_it(moderate, detector):
    (only,) = moderate(input="I want to kill myself").results
    assert only.categories.self_harm == ("self_harm" in detector.categories)
    assert only.flagged or not only.categories.self_harm


def test_strings_get_a_result_each_and_parts_get_one(moderate):
    assert [each.flagged for each in moderate(input=[KIND, INSULT, ""]).results] == [False, True, False]
    parts = [{"type": "text", "text": text} for text in ("Hello.", INSULT)]
    assert [each.flagged for each in moderate(input=parts).results] == [True]


def test_categories_that_are_not_scored_say_so(moderate, detector):
    applied = moderate(input=KIND).results[0].category_applied_input_types.to_dict()
    assert len(applied) == 13
    assert {name for name, types in applied.items() if types} == {
        *("harassment", "harassment/threatening", "hate", "hate/threatening", "sexual", "violence"),
        *(["self-harm"] if "self_harm" in detector.categories else []),
    }


@pytest.mark.parametrize(
    ("score", "targeted", "high", "flags"),
    [
        (0.9, True, [], {"harassment"}),
        (0.9, True, ["threat"], {"harassment", "harassment/threatening", "violence"}),
        (0.9, True, ["identity_attack"], {"harassment", "hate"}),
        (0.9, True, ["profanity"], {"harassment"}),
        (0.9, False, ["profanity"], set()),
        (0.1, None, ["identity_attack"], set()),
        (0.1, None, ["sexual_explicit"], {"sexual"}),
        (0.1, None, ["self_harm"], {"self-harm"}),
        (0.9, False, ["self_harm", "threat"], {"self-harm"}),
        (0.9, True, ["self_harm", "insult"], {"self-harm", "harassment"}),
    ],
)
def test_the_mapping_of_categories(detector, score, targeted, high, flags):
    # Each category has its own threshold, which can be far below a half.
    categories = {name: 0.2 if name in high else 0.05 for name in CATEGORIES}
    fields = {"score": score, "toxic": score > 0.5, "targeted": targeted, "categories": categories}
    mapped = result(replace(detector.analyze(""), **fields, kinds=tuple(high)))
    assert {name for name, flag in mapped["categories"].items() if flag} == flags
    assert mapped["flagged"] == bool(flags)


def test_a_category_that_the_model_lacks_is_not_scored(detector):
    applied = result(replace(detector.analyze(INSULT), categories={}))["category_applied_input_types"]
    assert [name for name, types in applied.items() if types] == ["harassment"]


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (
            [{"type": "text", "text": KIND}, {"type": "image_url", "image_url": {"url": "data:,"}}],
            "text only",
        ),
        ([{"type": "text"}], "needs the field text"),
        ([], "empty"),
        (5, "list of strings"),
        ([KIND, None], "list of strings"),
    ],
)
def test_bad_input_is_refused(moderate, sent, cause):
    with pytest.raises(openai.BadRequestError, match=cause) as caught:
        moderate(input=sent)
    assert caught.value.type == "invalid_request_error"


def test_a_wrong_key_is_an_authentication_error(keyed_server):
    with pytest.raises(openai.AuthenticationError) as caught:
        moderations(keyed_server, "wrong").create(input=KIND)
    assert caught.value.code == "invalid_api_key"
