import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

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
    step = 1 + len(texts) // 50
    assert len(results) == len(texts)
    assert [result["score"] for result in results[::step]] == pytest.approx(
        detector.score(texts[::step]), abs=1e-4
    )


def test_concurrent_callers_each_get_their_own_answer(server, detector):
    texts = [f"{TEXTS[number % 3]} {number}" for number in range(96)]
    with ThreadPoolExecutor(32) as pool:
        answers = pool.map(lambda text: server.post("/v1/analyze", {"text": text}).json(), texts)
    assert [answer["score"] for answer in answers] == pytest.approx(detector.score(texts), abs=1e-4)


def test_concurrent_callers_each_get_their_own_threshold_and_mask(server, detector):
    options = [{"threshold": threshold, "mask": mask} for threshold in (0, None, 1) for mask in (False, True)]
    with ThreadPoolExecutor(len(options)) as pool:
        answers = pool.map(lambda own: server.post("/v1/analyze/batch", {"texts": TEXTS, **own}), options)
    for own, answer in zip(options, answers, strict=True):
        same = detector if own["threshold"] is None else detector.with_threshold(own["threshold"])
        results = answer.json()["results"]
        assert [each["toxic"] for each in results] == [each.toxic for each in same.analyze_many(TEXTS)]
        masked = same.mask_many(TEXTS) if own["mask"] else [None] * len(TEXTS)
        assert [each.get("masked") for each in results] == masked


def test_utf16_offsets_cut_the_same_words_out_of_a_javascript_string(server):
    random = Random(0)
    words = ["😀", "𝒳", "é", "好", "\ud83d", "you stupid idiot,", "Sam", "𝐢𝐝𝐢𝐨𝐭"]
    texts = [" ".join(random.choices(words, k=6)) for _ in range(30)]
    results = server.post("/v1/analyze/batch", {"texts": texts, "offsets": "utf16"}).json()["results"]
    spans = [
        (text, span)
        for text, each in zip(texts, results, strict=True)
        for span in each["spans"] + each["targets"]
    ]
    assert any(text[span["start"] : span["end"]] != span["text"] for text, span in spans)
    for text, span in spans:
        units = text.encode("utf-16-le", "surrogatepass")[2 * span["start"] : 2 * span["end"]]
        assert units.decode("utf-16-le", "surrogatepass") == span["text"]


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
        ("/v1/analyze", {"text": "hi", "threshold": 50}, 400, "threshold"),
        ("/v1/analyze", {"text": "hi", "threshold": True}, 400, "threshold"),
        ("/v1/analyze", {"text": "hi", "offsets": "bytes"}, 400, "utf16"),
        ("/v1/analyze?threshold=0.2", {"text": "hi"}, 400, "'threshold'. Options belong in the JSON body"),
        ("/v1/analyze/batch?mask", {"texts": []}, 400, "'mask'"),
        ("/v1/moderate", {"text": "hi", "chanel": "teens"}, 400, "chanel"),
        ("/v1/moderate", {"text": "hi", "earlier_offences": -1}, 400, "earlier_offences"),
        ("/v1/scan?format=csv&colum=a", None, 400, "'colum'. Choose from: format"),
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


def test_the_key_and_a_pages_parameters_are_no_unknown_ones(server):
    assert server.post("/v1/analyze?key=any", {"text": "hi"}).status_code == 200
    assert server.request("GET", "/?from=a-link").status_code == 200


def test_the_specification_lists_the_stand_ins_with_examples_that_work(server):
    paths = server.request("GET", "/openapi.json").json()["paths"]
    assert {"/$discovery/rest", "/batch"} < paths.keys()
    for path in ("/v1/moderations", "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"):
        example = paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]
        assert server.post(path, example).status_code == 200


def test_the_server_keeps_to_its_own_specification(keyed_server, tmp_path):
    command = [
        *(sys.executable, "-m", "schemathesis.cli"),
        *("--config-file", Path(__file__).with_name("schemathesis.toml")),
        *("run", f"{keyed_server.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {keyed_server.key}"),
        *("--include-tag", "Umbrage", "--include-tag", "Operation"),  # the stand-ins are lenient on purpose
        *("--max-examples", "30", "--generation-deterministic", "--no-color"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 5" in run.stdout
