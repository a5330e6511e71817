"""The kinds of fault that users of other detectors report. The cases are kept beside the repository."""

import json
from pathlib import Path

import pytest

CASES_FILE = Path(__file__).parents[2] / "shared" / "cases.jsonl"
CASES = [json.loads(line) for line in CASES_FILE.read_bytes().splitlines()] if CASES_FILE.exists() else []


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}: {case['text'][-40:]}")
def test_case(detector, case):
    analysis = detector.analyze(case["text"])
    targets = " ".join(target.text for target in analysis.targets)
    if case["toxic"] is not None:
        assert analysis.toxic == case["toxic"]
    if "category" in case:
        assert analysis.categories[case["category"]] >= 0.5
    if "span" in case:
        assert any(case["span"] in span.text for span in analysis.spans)
    if "targeted" in case:
        assert bool(analysis.targeted) == case["targeted"]
    if "target" in case:
        assert case["target"] in targets
        assert analysis.target_type == case["target_type"]
    if "not_target" in case:
        assert case["not_target"] not in targets
