import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

TEXTS = [
    "You are a complete idiot, Sam.",
    "Merci, c'est très gentil.",
    "😀😀 Halt die Klappe, du Idiot",
    "",
    "you stupid idiot \ud83d",  # an emoji that a JavaScript client cut in two
    "You are a complete idiot, Sam.",
]


@pytest.mark.parametrize("text", TEXTS[:-1], ids=ascii)
def test_one_text_gets_the_librarys_whole_analysis(server, detector, text):
    assert server.post("/v1/analyze", {"text": text}).json() == detector.analyze(text).to_dict()


@pytest.mark.parametrize("texts", [[], TEXTS, [f"{TEXTS[n % 3]} {n}" for n in range(450)]], ids=len)
def test_a_batch_is_answered_in_order(server, detector, texts):
    results = server.post("/v1/analyze/batch", {"texts": texts}).json()["results"]
    assert [result["score"] for result in results] == pytest.approx(detector.score(texts), abs=1e-4)


def test_concurrent_callers_each_get_their_own_answer(server, detector):
    texts = [f"{TEXTS[number % 3]} {number}" for number in range(96)]
    with ThreadPoolExecutor(32) as pool:
        answers = pool.map(lambda text: server.post("/v1/analyze", {"text": text}).json(), texts)
    assert [answer["score"] for answer in answers] == pytest.approx(detector.score(texts), abs=1e-4)


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/v1/analyze", {}, 400, "text: Field required"),
        ("/v1/analyze", {"text": 5}, 400, "valid string"),
        ("/v1/analyze", {"text": "hi", "treshold": 1}, 400, "treshold"),
        ("/v1/analyze", {"text": "hi", "\ud83d": 1}, 400, "body"),
        ("/v1/analyze", {"text": "a" * 100_001}, 413, "100,000"),
        ("/v1/analyze/batch", {"texts": ["hi", None]}, 400, "texts.1"),
        ("/v1/analyze/batch", {"texts": ["hi", "a" * 100_001]}, 413, "index 1"),
        ("/v1/analyze/batch", {"texts": ["hi"] * 1_001}, 413, "1,000"),
        ("/v1/analyse", {"text": "hi"}, 404, "Not Found"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_refusal_names_its_cause(server, path, body, status, cause):
    response = server.post(path, body)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


@pytest.mark.parametrize("path", ["/v1/analyze", "/v1/moderations", "/v1alpha1/comments:analyze", "/batch"])
@pytest.mark.parametrize(
    "body", [b"", b"{", b"null", b"[1]", b"\xff\xfe\xfd", b"[" * 50_000, b"9" * 5_000], ids=lambda b: b[:5]
)
def test_a_body_that_is_no_request_gets_a_400(server, path, body):
    response = server.post(path, data=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 400
    assert response.json()["error"]["message"]


def test_a_forgotten_content_type_is_named(server):
    response = server.post("/v1/analyze", data=json.dumps({"text": "hi"}))
    assert "Content-Type: application/json" in response.json()["error"]["message"]


def test_the_server_keeps_to_its_own_specification(keyed_server, tmp_path):
    command = [
        *(sys.executable, "-m", "schemathesis.cli"),
        *("--config-file", Path(__file__).with_name("schemathesis.toml")),
        *("run", f"{keyed_server.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {keyed_server.key}"),
        *("--max-examples", "50", "--generation-deterministic", "--no-color"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 4" in run.stdout
