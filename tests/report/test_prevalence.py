from pathlib import Path

import numpy as np
import pytest

from umbrage import UmbrageError
from umbrage.corpus import evaluation_examples
from umbrage.stats.intervals import percent, wilson
from umbrage.stats.prevalence import Confusion, double_sampling, looks_random, rogan_gladen

DATA = Path(__file__).parents[3] / "shared" / "data"
DRAWS = 2000
CORPUS_ROWS = 20_000
LEAST_COVERAGE = 0.935  # 95%, less three standard errors of this many draws


def cells(prevalence, recall, false_alarms):
    toxic, clean = prevalence * np.array([recall, 1 - recall]), np.array([false_alarms, 1 - false_alarms])
    return np.concatenate([toxic, (1 - prevalence) * clean])


def coverage(chances, sampling, size):
    """How often the corrected and the raw interval hold the true share, over fresh corpora and samples."""
    random = np.random.default_rng(0)
    truth = chances[:2].sum()
    strata = {"random": [[1, 1, 1, 1]], "by-verdict": [[1, 0, 1, 0], [0, 1, 0, 1]]}.get(
        sampling, [[1, 1, 0, 0], [0, 0, 1, 1]]
    )
    estimator = rogan_gladen if sampling == "by-label" else double_sampling
    corrected = raw = 0
    for _ in range(DRAWS):
        flagged = Confusion(*random.multinomial(CORPUS_ROWS, chances)).flagged
        sample = sum(
            random.multinomial(size // len(strata), chances * each / (chances @ each)) for each in strata
        )
        try:
            estimate = estimator(flagged, CORPUS_ROWS, Confusion(*sample.tolist()))
        except UmbrageError:
            continue  # counts as a miss
        corrected += estimate.low <= truth <= estimate.high
        raw += wilson(flagged, CORPUS_ROWS).low <= truth <= wilson(flagged, CORPUS_ROWS).high
    return corrected / DRAWS, raw / DRAWS


@pytest.mark.parametrize("sampling", ["random", "by-verdict", "by-label"])
@pytest.mark.parametrize("prevalence", [0.005, 0.02, 0.1, 0.4])
@pytest.mark.parametrize("size", [150, 600])
def test_the_corrected_interval_covers_the_true_share(sampling, prevalence, size):
    corrected, raw = coverage(cells(prevalence, recall=0.75, false_alarms=0.06), sampling, size)
    assert corrected >= LEAST_COVERAGE
    assert raw < 0.01


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the data sets in ../shared/data")
def test_it_covers_the_true_share_on_resampled_olid_rows(detector):
    examples = evaluation_examples("olid", "dev", DATA)[:200]
    labels, scores = [each.toxic for each in examples], detector.score(each.text for each in examples)
    counts = Confusion.of(labels, (scores >= detector.threshold).tolist())
    for prevalence in (0.03, 0.25):
        # Drawing rows with replacement, with the toxic ones weighted to this share, is a multinomial draw.
        chances = cells(prevalence, counts.caught / counts.toxic, counts.false_alarms / counts.clean)
        for sampling in ("random", "by-verdict", "by-label"):
            assert coverage(chances, sampling, 400)[0] >= LEAST_COVERAGE, (prevalence, sampling)


@pytest.mark.parametrize(
    ("flagged", "rows", "sample", "bounds"),
    [
        (4060, 11284, Confusion(178, 1, 1, 358), (0.349, 0.372)),
        (51, 2971, Confusion(32, 1, 0, 20), (0, 0.053)),
        (51, 509, Confusion(23, 18, 8, 187), (0.037, 0.195)),
    ],
)
def test_lang_and_reiczigels_worked_examples(flagged, rows, sample, bounds):
    assert rogan_gladen(flagged, rows, sample)[1:] == pytest.approx(bounds, abs=0.001)


def test_double_sampling_weighs_each_verdict_and_beats_the_labels_alone():
    estimate = double_sampling(10_000, 100_000, Confusion(45, 9, 5, 441))
    assert estimate.share == pytest.approx(0.1 * 45 / 50 + 0.9 * 9 / 450)
    alone = wilson(54, 500)
    assert estimate.high - estimate.low < 0.7 * (alone.high - alone.low)


@pytest.mark.parametrize(
    ("estimator", "sample", "cause"),
    [
        (rogan_gladen, Confusion(0, 0, 5, 50), "both toxic and clean"),
        (rogan_gladen, Confusion(5, 45, 45, 5), "beats chance"),
        (rogan_gladen, Confusion(480, 20, 250, 250), "unlike the corpus"),
        (double_sampling, Confusion(1, 0, 0, 2), "at least 30"),
        (double_sampling, Confusion(3, 296, 0, 1), "swapped"),
        (double_sampling, Confusion(30, 0, 20, 0), "no row that the model passes"),
    ],
)
def test_a_sample_that_cannot_tell_gives_no_figure(estimator, sample, cause):
    with pytest.raises(UmbrageError, match=cause):
        estimator(100, 1000, sample)


@pytest.mark.parametrize("share", [0.002, 0.05, 0.5])
def test_random_samples_look_random_and_enriched_ones_do_not(share):
    def passes(flagged):
        return looks_random(round(share * CORPUS_ROWS), CORPUS_ROWS, Confusion(flagged, 0, 0, 300 - flagged))

    assert np.mean([passes(count) for count in np.random.default_rng(0).binomial(300, share, DRAWS)]) > 0.98
    assert not passes(round(300 * (share + 0.15)))


def test_wilson_and_its_spelling():
    assert wilson(8, 10) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)
    assert (wilson(0, 7).low, wilson(7, 7).high) == (0, 1)
    shares = (0, 0.000001, 0.00456, 0.00999, 0.1234, 1)
    assert list(map(percent, shares)) == ["0%", "0.0001%", "0.46%", "1%", "12.3%", "100%"]
