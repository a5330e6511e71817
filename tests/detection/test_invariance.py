"""What must not change a result: the threshold, the batch, and harmless or further offending sentences."""

import re
import shutil
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from umbrage import Detector
from umbrage.corpus.written import written_examples
from umbrage.detection.bundle import SHIPPED_BUNDLE, read_manifest, write_manifest
from umbrage.detection.sentences import sentence_ranges
from umbrage.tables.values import json_text

HARMLESS = [
    "The meeting is on Tuesday at ten.",
    "Please bring the printed agenda.",
    "The library has new opening hours this month.",
    "We walked along the river and took the late train home.",
    "Tell us if you need a parking space.",
]
THREATS = ["I am going to find you and kill you.", "I will kill you, I swear."]
SWEARING = ["Fuck this fucking shit.", "Holy fucking shit!", "Putain de merde."]


@pytest.fixture(scope="module")
def texts():
    rng, lines = Random(3), [example.text for example in written_examples(draws=1, seed=3)]
    return [" ".join(rng.sample(lines, count)) for count in [1] * 60 + [3] * 15 + [14] * 3]


@pytest.mark.parametrize("threshold", [0.02, 0.9])
def test_only_the_verdict_depends_on_the_threshold(detector, texts, threshold):
    others = Detector(threshold=threshold).analyze_many(texts)
    pairs = list(zip(detector.analyze_many(texts), others, strict=True))
    assert any(usual.toxic != other.toxic for usual, other in pairs)
    for usual, other in pairs:
        fields = ["score", "categories", "kinds", "intensity", "language"]
        if usual.toxic and other.toxic:
            fields += ["groups", "targeted", "target_type", "targets", "spans"]
        assert [getattr(usual, name) for name in fields] == [getattr(other, name) for name in fields]


@pytest.mark.parametrize("seed", range(12))
def test_swearing_does_not_hide_a_threat(detector, seed):
    rng = Random(seed)
    threat = rng.choice(THREATS)
    sentences = [threat, rng.choice(SWEARING), *rng.choices(HARMLESS, k=rng.choice([0, 2, 20, 40]))]
    rng.shuffle(sentences)
    alone, together = detector.analyze_many([threat, " ".join(sentences)])
    assert together.categories["threat"] >= alone.categories["threat"] - 1e-3
    assert {"threat", "profanity"} <= set(together.kinds)
    assert together.targeted and not together.only_swears


def test_a_mild_word_beside_an_insult_is_judged_in_context(detector):
    mild, insult = "What a silly idea that was.", "You are a fucking idiot."
    (alone,) = detector.analyze(mild).spans
    together = {span.text: span.score for span in detector.analyze(f"{mild} {insult}").spans}
    assert together.get(alone.text, 0) < min(alone.score, together["fucking idiot"])


@pytest.mark.parametrize("harmless", [0, 3, 40])
def test_each_clear_insult_gets_its_toxic_words(detector, harmless):
    between = Random(harmless).choices(HARMLESS, k=harmless)
    analysis = detector.analyze(" ".join(["You are a fucking idiot.", *between, "Your brother is a moron."]))
    assert [span.text for span in analysis.spans] == ["fucking idiot", "moron"]


def test_json_has_four_decimals_at_most(detector, texts):
    written = json_text([analysis.to_dict() for analysis in detector.analyze_many(texts)])
    assert re.search(r": 0\.\d{4}\b", written) and not re.search(r": (\d\.\d{5}|[\d.]+e-)", written)


def test_extent_is_the_share_in_toxic_sentences(detector):
    insult = "You are a disgusting imbecile."
    text = f"  {' '.join(HARMLESS * 4)}\n\n{insult} {HARMLESS[0]}"
    sentences = detector.sentences(text)
    assert [each.text for each in sentences] == [*HARMLESS * 4, insult, HARMLESS[0]]
    assert [each.text for each in sentences if each.score >= detector.threshold] == [insult]
    share = len(insult) / sum(len(each.text) for each in sentences)
    extents = [each.extent for each in detector.analyze_many([text, insult, HARMLESS[0], ""])]
    assert extents == [pytest.approx(share, abs=1e-4), 1, 0, 0]
    assert detector.sentences(insult)[0].score == detector.analyze(insult).score


PIECES = ["idiot", "白痴。", ". ", "!", "\n", " ", "𝐟𝐨𝐨𝐥", "\u200b", "&amp;", "3.14", "😀", "…", "ﷺ"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=15).map("".join)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(TEXTS)
def test_sentences_index_the_callers_text(detector, text):
    assert "".join(text[start:end] for start, end in sentence_ranges(text)) == text
    sentences = detector.sentences(text)
    assert all(each.text and each.text == text[each.start : each.end] for each in sentences)
    assert [each.start for each in sentences] == sorted(each.start for each in sentences)


def test_the_fingerprint_follows_the_bundle_and_the_threshold(detector, tmp_path):
    folder = shutil.copytree(SHIPPED_BUNDLE, tmp_path / "copy")
    assert Detector(folder, threshold=detector.threshold, threads=1).fingerprint == detector.fingerprint
    assert Detector(threshold=0.123).fingerprint != detector.fingerprint
    manifest = read_manifest(folder)
    write_manifest(folder, replace(manifest, thresholds=replace(manifest.thresholds, spans=0.123)))
    assert Detector(folder).fingerprint != detector.fingerprint


def test_a_sentence_scores_as_it_does_alone_though_its_first_token_is_a_space(detector):
    sentences = [HARMLESS[0], "ярмарка закрыта, дурак.", "😀 what a fool.", "白痴。"]
    found = [each.score for each in detector.sentences(" ".join(sentences))]
    assert found == pytest.approx(detector.score(sentences), abs=2e-4)
