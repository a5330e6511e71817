import pickle
import shutil

import joblib
import pytest

from umbrage import Detector, UmbrageError
from umbrage.detection.bundle import SHIPPED_BUNDLE


def test_a_pickle_holds_the_settings_and_not_the_model():
    detector = Detector(threshold=0.7, threads=1, block=["grobnik"], allow=["fat bastard"])
    pickled = pickle.dumps(detector)
    again = pickle.loads(pickled)
    assert len(pickled) < 1_000
    assert (again.fingerprint, again.threshold) == (detector.fingerprint, 0.7)
    assert again.analyze("a grobnik") == detector.analyze("a grobnik")
    assert pickle.loads(pickled) is again  # so a worker loads the model once


def test_joblib_workers_give_the_same_scores(detector):
    parts = [["You are an idiot"], ["Thank you"]]
    scores = joblib.Parallel(n_jobs=2)(joblib.delayed(detector.score)(part) for part in parts)
    assert [each.tolist() for each in scores] == [detector.score(part).tolist() for part in parts]


def test_a_pickle_finds_its_bundle_from_another_folder(tmp_path, monkeypatch):
    shutil.copytree(SHIPPED_BUNDLE, tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    detector = Detector("model")
    monkeypatch.chdir(tmp_path.parent)
    assert pickle.loads(pickle.dumps(detector)).fingerprint == detector.fingerprint


def test_a_pickle_of_another_model_is_refused(detector):
    pickled = pickle.dumps(detector).replace(detector.fingerprint.encode(), b"0" * len(detector.fingerprint))
    with pytest.raises(UmbrageError, match="another model"):
        pickle.loads(pickled)


def test_another_threshold_is_as_if_it_had_been_given_at_first(detector):
    before, fresh, shared = detector.fingerprint, Detector(threshold=0.99), detector.with_threshold(0.99)
    assert shared.fingerprint == fresh.fingerprint != before == detector.fingerprint
    assert shared.analyze("You are a fool") == fresh.analyze("You are a fool")
    with pytest.raises(ValueError, match="from 0 to 1"):
        detector.with_threshold(2)
