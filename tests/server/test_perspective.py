import json
import os
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
import requests
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.testclient import TestClient

from umbrage.server import Settings, Suggestion, create_app
from umbrage.server.perspective.sentences import sentences

ANALYZE = "/v1alpha1/comments:analyze"
SUGGEST = "/v1alpha1/comments:suggestscore"
INSULT = "You are a complete idiot."
KIND = "Thank you for the lovely photos."
CORAL_FEEDBACK = {
    "comment": {"text": INSULT},
    "context": {
        "entries": [{"text": json.dumps({"url": "https://news.example/story", "coral_comment_id": "7"})}]
    },
    "attributeScores": {"TOXICITY": {"summaryScore": {"value": 1}}},
    "languages": ["en"],
    "communityId": "Coral:https://news.example/",
    "clientToken": "comment:7",
}


def asking(text=INSULT, attributes=None, **fields):
    return {"comment": {"text": text}, "requestedAttributes": attributes or {"TOXICITY": {}}, **fields}


def summary(answer, attribute="TOXICITY"):
    return answer["attributeScores"][attribute]["summaryScore"]["value"]


def google_client(server, key):
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=key,
        discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        cache_discovery=False,
    )


@pytest.fixture
def client(keyed_server):
    with google_client(keyed_server, keyed_server.key) as built:
        yield built


def test_googles_client_gets_each_attribute_under_the_name_it_used(client, detector):
    analysis = detector.analyze(INSULT)
    main = {
        "TOXICITY": analysis.score,
        "SEVERE_TOXICITY": analysis.categories["severe"],
        **{
            name.upper(): analysis.categories[name]
            for name in ("identity_attack", "insult", "profanity", "threat")
        },
    }
    expected = main | {f"{name}_EXPERIMENTAL": score for name, score in main.items()}
    expected |= {"SEXUALLY_EXPLICIT": analysis.categories["sexual_explicit"], "TOXICITY@6": analysis.score}
    body = asking(INSULT, {name: {} for name in expected}, clientToken="mine")

    scores = {name: {"value": value, "type": "PROBABILITY"} for name, value in expected.items()}
    assert client.comments().analyze(body=body).execute() == {
        "attributeScores": {
            name: {"summaryScore": score, "spanScores": [{"begin": 0, "end": len(INSULT), "score": score}]}
            for name, score in scores.items()
        },
        "languages": [analysis.language],
        "detectedLanguages": [analysis.language],
        "clientToken": "mine",
    }


def test_googles_client_sends_a_full_batch_in_which_one_call_fails_alone(client, detector):
    texts = {
        f"call {number} with a name that is long enough to be folded": f"{INSULT} {number}"
        for number in range(99)
    }
    answers = {}
    batch = client.new_batch_http_request(lambda name, answer, error: answers.update({name: error or answer}))
    for name, text in (texts | {"empty": ""}).items():
        batch.add(client.comments().analyze(body=asking(text)), request_id=name)
    batch.execute()

    assert answers.pop("empty").reason == "Comment must be non-empty."
    assert [summary(answers[name]) for name in texts] == pytest.approx(
        detector.score(texts.values()), abs=1e-4
    )


def test_googles_node_client_discovers_without_a_key_and_analyzes_with_it(keyed_server, detector):
    folder = Path(__file__).with_name("google_client")
    if not (folder / "node_modules").exists():
        pytest.skip("needs Google's Node client, which `make test` installs where npm is on PATH")
    command = ["node", "analyze.js", keyed_server.url, keyed_server.key, INSULT]
    # Without the environment's proxy settings, it can reach only the test's server.
    run = subprocess.run(
        command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert summary(json.loads(run.stdout)) == detector.analyze(INSULT).score


def test_a_batch_past_the_limit_is_refused(client):
    batch = client.new_batch_http_request()
    for _ in range(101):
        batch.add(client.comments().analyze(body=asking()))
    with pytest.raises(HttpError, match="at most 100"):
        batch.execute()


def test_each_call_of_a_batch_needs_the_key(keyed_server):
    targets = [f"{ANALYZE}?key={quote(keyed_server.key)}", f"{ANALYZE}?key=wrong", ANALYZE]
    body = "".join(
        f"--b\r\n\r\nPOST {target} HTTP/1.1\r\n\r\n{json.dumps(asking())}\r\n" for target in targets
    )
    answer = requests.post(
        f"{keyed_server.url}/batch", body + "--b--", headers={"Content-Type": "multipart/mixed; boundary=b"}
    )
    assert [line.split()[1] for line in answer.text.splitlines() if line.startswith("HTTP/")] == [
        "200",
        "400",
        "403",
    ]


def test_a_wrong_key_gets_googles_error(keyed_server):
    with pytest.raises(HttpError, match="API key not valid") as caught:
        google_client(keyed_server, "wrong")
    assert caught.value.status_code == 400


@pytest.mark.parametrize(
    ("text", "held"), [(INSULT, True), ("Halt die Klappe, du dummer Idiot.", True), (KIND, False)]
)
def test_coral_holds_an_insult_whatever_language_it_claims(keyed_server, text, held):
    body = asking(text, languages=["en"], doNotStore=True)
    answer = requests.post(f"{keyed_server.url}{ANALYZE}?key={keyed_server.key}", json=body).json()
    assert (summary(answer) > 0.8) == held
    assert answer["languages"] == ["en"]


def test_sentences_are_scored_apart_with_utf16_offsets(server, detector):
    answer = server.post(ANALYZE, asking(f"😀 {KIND} {INSULT}", spanAnnotations=True)).json()
    spans = answer["attributeScores"]["TOXICITY"]["spanScores"]
    assert [(span["begin"], span["end"]) for span in spans] == [(0, 36), (36, 61)]
    assert [span["score"]["value"] for span in spans] == pytest.approx(
        detector.score([f"😀 {KIND} ", INSULT])
    )


@pytest.mark.parametrize(
    "expected",
    [
        ["Pi is 3.14, see example.org/?q=1. ", "Really?! ", '"Yes." ', "No"],
        ["你好。", "「真的吗？」", "是的！"],
        ["هل أنت بخير؟ ", "نعم"],
        ["\n one\r\n\n", "two.\n"],
        [" "],
    ],
)
def test_sentence_ends(expected):
    assert [sentence.text for sentence in sentences("".join(expected))] == expected


@settings(derandomize=True, deadline=None)
@given(st.text('a😀é .!。\n"\ud83d', min_size=1))
def test_sentences_tile_the_text_in_utf16_units(text):
    units = text.encode("utf-16-le", "surrogatepass")
    found = sentences(text)
    assert "".join(sentence.text for sentence in found) == text
    for sentence in found:
        assert sentence.begin < sentence.end
        assert (
            units[2 * sentence.begin : 2 * sentence.end].decode("utf-16-le", "surrogatepass") == sentence.text
        )


def test_scores_below_the_threshold_are_left_out(server, detector):
    score = detector.analyze(INSULT).score
    attributes = {"TOXICITY": {"scoreThreshold": score}, "THREAT": {"score_threshold": 0.99}}
    assert list(server.post(ANALYZE, asking(INSULT, attributes)).json()["attributeScores"]) == ["TOXICITY"]
    assert list(server.post(ANALYZE, asking(KIND, attributes)).json()) == ["languages", "detectedLanguages"]


@pytest.mark.parametrize(
    "body",
    [
        '{comment: {text: "TEXT"}, languages: ["en"], requestedAttributes: {TOXICITY:{}} }',
        '{"comment": {"text": "TEXT", "type": "PLAIN_TEXT"}, "requested_attributes": {"TOXICITY": {}},'
        ' "span_annotations": true, "doNotStore": "true", "session_id": "1", "community_id": 5}',
        '{"comment": {"text": "TEXT"}, "requestedAttributes": {"TOXICITY": null}, "languages": null}',
        '{"comment": {"text": "TEXT"}, "requestedAttributes": {"TOXICITY": []}, "languages": "xx"}',
        '{"comment": {"text": "TEXT"}, "requestedAttributes": {"TOXICITY": {"scoreType": "PROBABILITY"},'
        ' "SPAM": {}}, "dropUnsupportedAttributes": true}',
    ],
)
def test_loosely_written_requests_are_understood(server, detector, body):
    answer = server.post(
        "/v1alpha1/comments%3Aanalyze?key=any&alt=json", data=body.replace('TEXT"', f'{INSULT}"', 1)
    )
    assert list(answer.json()["attributeScores"]) == ["TOXICITY"]
    assert summary(answer.json()) == detector.analyze(INSULT).score


@pytest.mark.parametrize(
    "text", ["12345", " ", "idiot \ud83d", "é" * 10_240], ids=lambda text: ascii(text[:7])
)
def test_an_odd_comment_still_gets_a_score_and_a_language(server, text):
    answer = server.post(ANALYZE, asking(text, spanAnnotations=True)).json()
    assert 0 <= summary(answer) <= 1
    assert len(answer["languages"]) == 1


@pytest.mark.parametrize(
    ("body", "error_type", "message"),
    [
        (asking(""), "COMMENT_EMPTY", "Comment must be non-empty."),
        (
            asking("é" * 10_241),
            "COMMENT_TOO_LONG",
            "Comment text was too many bytes. Value (20482) exceeded limit (20480).",
        ),
        ({"comment": {"text": "hi"}}, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (asking("hi", {"FLIRTATION": {}}), "INVALID_REQUEST", "Unknown requested attribute: FLIRTATION"),
        (
            asking("hi", {"TOXCITY": {}}, dropUnsupportedAttributes=True),
            "INVALID_REQUEST",
            "Unknown requested attribute: TOXCITY",
        ),
        (
            asking("hi", {"INSULT": {"scoreType": "RAW"}}),
            "INVALID_REQUEST",
            "Requested score type RAW is not supported by attribute INSULT",
        ),
        (
            asking(comment={"text": "hi", "type": "HTML"}),
            "INVALID_REQUEST",
            "Currently, only 'PLAIN_TEXT' comments are supported",
        ),
        (
            asking(
                context={"entries": [{"text": "a"}], "articleAndParentComment": {"article": {"text": "b"}}}
            ),
            "INVALID_REQUEST",
            "Context can have either entries or article_and_parent_comment, but both fields were populated.",
        ),
    ],
)
def test_errors_are_perspectives(server, body, error_type, message):
    response = server.post(ANALYZE, body)
    detail = {"@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error", "errorType": error_type}
    assert response.status_code == 400
    assert response.json() == {
        "error": {"code": 400, "status": "INVALID_ARGUMENT", "message": message, "details": [detail]}
    }


def test_a_suggestion_is_accepted_with_nowhere_to_keep_it(client):
    answer = client.comments().suggestscore(body=CORAL_FEEDBACK).execute()
    assert answer == {"clientToken": "comment:7", "requestedLanguages": ["en"]}


@pytest.mark.parametrize("offsets", [{}, {"end": 3}, {"begin": 4}])
def test_a_suggested_span_may_omit_its_offsets(server, offsets):
    scores = {"TOXICITY": {"spanScores": [{**offsets, "score": {"value": 1}}]}}
    assert server.post(SUGGEST, CORAL_FEEDBACK | {"attributeScores": scores}).status_code == 200


def test_suggestions_reach_the_callback_unless_they_forbid_storing(detector):
    kept = []
    app = TestClient(create_app(detector, Settings(), on_suggestion=kept.append), "http://localhost")
    approval = {"attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}}}
    for changes in ({}, {"doNotStore": True}, approval):
        assert app.post(SUGGEST, json=CORAL_FEEDBACK | changes).status_code == 200
    assert kept == [
        Suggestion(INSULT, {"toxicity": score}, "Coral:https://news.example/", "comment:7")
        for score in (1, 0)
    ]


@pytest.mark.parametrize(
    "scores",
    [
        {},
        {"TOXICITY": {}},
        {"SPAM": {"summaryScore": {"value": 1}}},
        {"TOXICITY": {"summaryScore": {"value": 2}}},
        {"TOXICITY": {"spanScores": [{"begin": 3, "end": 3, "score": {"value": 1}}]}},
        {"TOXICITY": {"spanScores": [{"begin": 0, "end": 999, "score": {"value": 1}}]}},
    ],
)
def test_a_malformed_suggestion_is_refused(server, scores):
    response = server.post(SUGGEST, CORAL_FEEDBACK | {"attributeScores": scores})
    assert response.json()["error"]["status"] == "INVALID_ARGUMENT"
