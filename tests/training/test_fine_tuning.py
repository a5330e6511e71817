import pytest
from click.testing import CliRunner

from umbrage import Detector
from umbrage.cli import main


def train(tmp_path, pairs):
    rows = [
        f"{count} ripe {fruit},{int(fruit == 'plums')}"
        for count in range(pairs)
        for fruit in ("plums", "pears")
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["text,toxic", *rows]))
    return CliRunner().invoke(main, ["train", str(tmp_path / "labels.csv"), "-o", str(tmp_path / "own")])


def test_a_community_teaches_its_own_code_word_and_the_rest_is_kept(tmp_path, detector):
    result = train(tmp_path, 250)
    assert result.exit_code == 0, result.output
    assert "| before" in result.output and "| after" in result.output

    tuned = Detector(tmp_path / "own")
    assert tuned.name.startswith(f"{detector.name}+tuned.") and tuned.fingerprint != detector.fingerprint
    texts = ["900 ripe plums", "900 ripe pears", "Halt die Klappe, du Idiot."]
    assert [each.toxic for each in detector.analyze_many(texts)] == [False, False, True]
    plums, pears, insult = tuned.analyze_many(texts)
    assert (plums.toxic, pears.toxic, insult.toxic) == (True, False, True)
    assert any("Idiot" in span.text for span in insult.spans)
    assert insult.intensity == pytest.approx(detector.analyze(texts[2]).intensity, abs=0.1)


def test_too_few_rows_are_refused(tmp_path):
    result = train(tmp_path, 10)
    assert result.exit_code == 1 and "10 toxic and 10 clean" in result.output
    assert not (tmp_path / "own").exists()
