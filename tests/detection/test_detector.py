import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import umbrage
from umbrage import Detector, TextTooLongError
from umbrage.corpus.written import written_examples
from umbrage.detection.inputs import MAX_CHARACTERS

HARMLESS = (
    "We met at the station and walked along the river. The museum had a new room about old maps. "
    "Afterwards we had soup, talked about the garden, and took the late train home. "
)


@pytest.fixture(scope="module")
def texts():
    return [example.text for example in written_examples(draws=1, seed=5)[::160]]


@pytest.fixture(scope="module")
def analyses(detector, texts):
    return list(detector.analyze_many(texts))


def test_the_public_names():
    assert umbrage.__all__ == [
        "Analysis",
        "BundleError",
        "Decision",
        "Detector",
        "Policy",
        "Span",
        "TextTooLongError",
        "UmbrageError",
    ]


def test_an_insult_gets_the_whole_analysis(detector):
    analysis = detector.analyze("Maria is kind, but Peter is a stupid idiot.")
    assert analysis.toxic and analysis.score > 0.8
    assert tuple(analysis.categories) == detector.categories
    assert analysis.categories["insult"] > 0.5 > analysis.categories["threat"]
    assert (analysis.targeted, analysis.target_type) == (True, "individual")
    assert [target.text for target in analysis.targets] == ["Peter"]
    assert [span.text for span in analysis.spans] == ["stupid idiot"]
    assert (analysis.language, analysis.model) == ("en", detector.name)
    assert json.loads(json.dumps(analysis.to_dict()))["targets"][0]["start"] == 19


def test_a_handle_is_a_target_under_its_own_name(detector):
    analysis = detector.analyze("@night_owl99 is a pathetic loser")
    assert [target.text for target in analysis.targets] == ["@night_owl99"]


def test_intensity_is_graded(detector):
    texts = [
        "Thank you, that helped.",
        "That was a silly thing to say.",
        "Fuck you, you worthless piece of shit.",
    ]
    kind, mild, strong = (analysis.intensity for analysis in detector.analyze_many(texts))
    assert 0 <= kind < mild < strong <= 1


def test_a_result_does_not_depend_on_the_batch(detector, texts, analyses):
    for text, together in zip(texts, analyses, strict=True):
        alone = detector.analyze(text)
        assert alone.score == pytest.approx(together.score, abs=1e-4)
        assert alone.categories == pytest.approx(together.categories, abs=1e-4)
        assert [span.text for span in alone.spans] == [span.text for span in together.spans]


def test_score_is_the_analysis_score_at_any_threshold(detector, texts, analyses):
    expected = pytest.approx([analysis.score for analysis in analyses], abs=1e-4)
    assert detector.score(iter(texts)).tolist() == expected
    assert [analysis.score for analysis in Detector(threshold=0, threads=1).analyze_many(texts)] == expected


def test_threads_can_share_a_detector(detector, texts, analyses):
    with ThreadPoolExecutor(4) as pool:
        scores = [analysis.score for analysis in pool.map(detector.analyze, texts[:100])]
    assert scores == pytest.approx([analysis.score for analysis in analyses[:100]], abs=1e-4)


def test_the_hierarchy_is_coherent(detector, analyses):
    assert {analysis.targeted for analysis in analyses} == {None, False, True}
    for analysis in analyses:
        assert analysis.toxic == (analysis.score >= detector.threshold) == (analysis.targeted is not None)
        assert bool(analysis.targeted) == (analysis.target_type is not None)
        assert analysis.targeted or not analysis.targets
        assert analysis.toxic or not analysis.spans


@pytest.mark.parametrize("before", [0, 1, 7, 15, 30])
def test_one_abusive_sentence_is_found_anywhere_in_a_long_text(detector, before):
    text = HARMLESS * before + "You are a disgusting imbecile. " + HARMLESS * (30 - before)
    analysis = detector.analyze(text)
    assert analysis.toxic
    assert any("imbecile" in text[span.start : span.end] for span in analysis.spans)


def test_a_long_harmless_text_passes(detector):
    assert not detector.analyze(HARMLESS * 30).toxic


@pytest.mark.parametrize("text", ["", " \n\t", "\ud800", "\u200b", "\x00"])
def test_a_text_with_nothing_to_read_is_clean(detector, text):
    analysis = detector.analyze(text)
    assert (analysis.score, analysis.toxic, analysis.language) == (0, False, None)


@pytest.fixture(scope="module")
def flags_everything():
    return Detector(threshold=0)


PIECES = [
    "idiot",
    "白痴",
    "🖕",
    "👨‍👩‍👧",
    "@tom",
    " ",
    "\n",
    "𝐟𝐨𝐨𝐥",
    "d u m b",
    "\u200b",
    "\ud83d",
    "&amp;",
    "ﷺ",
    "โง่",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=20).map("".join))
def test_offsets_index_the_callers_text(flags_everything, text):
    analysis = flags_everything.analyze(text)
    for spans in (analysis.spans, analysis.targets):
        assert all(span.text and span.text == text[span.start : span.end] for span in spans)
        assert all(first.end <= second.start for first, second in itertools.pairwise(spans))


def test_a_text_past_the_limit_is_refused_after_those_before_it(detector):
    results = detector.analyze_many(["hello", "a" * (MAX_CHARACTERS + 1)])
    assert not next(results).toxic
    with pytest.raises(TextTooLongError, match="100,001 characters"):
        next(results)


def test_mistaken_arguments_are_named(detector):
    with pytest.raises(TypeError, match="not one str"):
        detector.score("hello")
    with pytest.raises(TypeError, match="not NoneType"):
        detector.analyze(None)
    with pytest.raises(ValueError, match="threshold"):
        Detector(threshold=50)
    assert detector.score([]).shape == (0,)


def test_an_endless_stream_gives_results(detector):
    assert not next(detector.analyze_many(itertools.repeat("ok"))).toxic


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Der Zug kommt heute leider etwas später an.", "de"),
        ("Поезд сегодня немного опаздывает.", "ru"),
        ("今日は電車が少し遅れています。", "ja"),
        ("@tom https://example.org 123", None),
    ],
)
def test_the_language_is_guessed(detector, text, language):
    assert detector.analyze(text).language == language


def test_detecting_imports_no_torch():
    code = "import sys, umbrage; umbrage.Detector().analyze('hi'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_runtimes_telemetry_never_starts(tmp_path):
    """When it does, it leaves a device id and a queue of events in the home folder."""
    code = "import umbrage; umbrage.Detector().analyze('hi')"
    subprocess.run([sys.executable, "-c", code], env={"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())
