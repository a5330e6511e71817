from itertools import product
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage.stats import metrics


@settings(derandomize=True, max_examples=50, database=None, deadline=None)
@given(*[st.lists(st.integers(0, 5), min_size=1)] * 2)
def test_auc_is_the_share_of_pairs_in_the_right_order(positives, negatives):
    expected = fmean((p > n) + (p == n) / 2 for p, n in product(positives, negatives))
    gold = [True] * len(positives) + [False] * len(negatives)
    assert metrics.auc(gold, positives + negatives) == pytest.approx(expected)


def test_verdict_metrics():
    assert metrics.verdict_metrics([1, 1, 1, 0, 0], [0.9, 0.4, 0.1, 0.5, 0.2], 0.5) == pytest.approx(
        {
            "rows": 5,
            "toxic_rows": 3,
            "auc": 0.5,
            "precision": 1 / 2,
            "recall": 1 / 3,
            "f1": 0.4,
            "macro_f1": 0.4,
            "false_alarms": 1 / 2,
        }
    )


def test_what_one_class_cannot_decide_is_none():
    result = metrics.verdict_metrics([0, 0], [0.9, 0.1], 0.5)
    assert {name for name, value in result.items() if value is not None} == {
        "rows",
        "toxic_rows",
        "false_alarms",
    }
    assert metrics.mean_of_all([1.0, None]) is None
    assert metrics.pearson([0.1, 0.9], [0.0, 0.0]) is None


def test_a_missing_answer_is_wrong_and_is_no_class():
    assert metrics.macro_f1(["a", "a", "b"], ["a", None, "b"]) == pytest.approx((2 / 3 + 1) / 2)


def test_calibration_error_weighs_bins_by_their_rows():
    assert metrics.calibration_error([1, 1, 0, 0], [1.0, 0.95, 0.9, 0.2]) == pytest.approx((0.85 + 0.2) / 4)


def test_precision_at_a_prevalence():
    assert metrics.precision_at(0.02, recall=0.98, false_alarms=0.02) == pytest.approx(0.5)


def test_character_f1_is_averaged_over_texts():
    pairs = [(((0, 4),), ((2, 6),)), ((), ()), ((), ((0, 1),))]
    assert metrics.character_f1(pairs) == pytest.approx((0.5 + 1 + 0) / 3)


def test_overlap_f1_does_not_count_passages_that_only_touch():
    pairs = [(((0, 4), (10, 12)), ((3, 5),)), (((0, 2),), ((2, 4),))]
    assert metrics.overlap_f1(pairs) == pytest.approx(0.4)
    assert metrics.overlap_f1([(((0, 2),), ())]) == 0
