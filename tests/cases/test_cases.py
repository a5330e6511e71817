"""Model-written texts that stand for kinds of fault: other detectors' (cases.jsonl) and ours (faults.jsonl).

They are tests, never training data. A case marked "unsolved" is one that the bundled model gets wrong.
"""

import json
from pathlib import Path

import pytest

CASES = [
    pytest.param(case, marks=[pytest.mark.xfail(reason="needs a better model")] if "unsolved" in case else [])
    for path in sorted(Path(__file__).parent.glob("*.jsonl"))
    for case in map(json.loads, path.read_bytes().splitlines())
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}: {case['text'][-40:]}")
def test_case(detector, case):
    analysis = detector.analyze(case["text"])
    targets = " ".join(target.text for target in analysis.targets)
    if case["toxic"] is not None:
        assert analysis.toxic == case["toxic"]
    if "category" in case:
        assert case["category"] in analysis.kinds
    if "not_category" in case:
        assert case["not_category"] not in analysis.kinds
    if "group" in case:
        assert case["group"] in analysis.groups
    if "language" in case:
        assert analysis.language in (case["language"], None)
    if "span" in case:
        assert any(case["span"] in span.text for span in analysis.spans)
    if "targeted" in case:
        assert bool(analysis.targeted) == case["targeted"]
    if "target" in case:
        assert case["target"] in targets
        assert analysis.target_type == case["target_type"]
    if "not_target" in case:
        assert case["not_target"] not in targets
