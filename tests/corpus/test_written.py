"""The rubric's codes, and the model-written lines that use them."""

from collections import Counter

import pytest

from umbrage.corpus import Example, written
from umbrage.corpus.rubric import labelled_by_code
from umbrage.corpus.written import written_examples
from umbrage.detection.analysis import CATEGORIES
from umbrage.errors import UmbrageError


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Replaces the package's lines with made-up ones."""
    monkeypatch.setattr(written, "FOLDER", tmp_path)

    def write_lines(folder, *lines):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "en.txt").write_text("\n".join(lines), encoding="utf-8")

    return write_lines


@pytest.mark.parametrize(
    ("code", "toxic", "share", "kinds", "groups"),
    [
        ("o", False, None, set(), None),
        ("r", False, 0.3, set(), None),
        ("m", False, None, {"self_harm"}, None),
        ("fmn1", True, 0.75, {"profanity", "self_harm"}, None),
        ("tp5", True, None, {"threat", "severe"}, None),
        ("ihg4:muslims,women", True, None, {"insult", "identity_attack"}, ("women", "muslims")),
        ("ihg3:none", True, None, {"insult", "identity_attack"}, ()),
        ("ihg3", True, None, {"insult", "identity_attack"}, None),
    ],
)
def test_a_code_labels_every_category(code, toxic, share, kinds, groups):
    example = labelled_by_code(Example("text", "test"), code, None, None)
    assert (example.toxic, example.toxic_share, example.groups) == (toxic, share, groups)
    assert example.categories == {name: name in kinds for name in CATEGORIES}


def test_hate_is_not_known_to_be_free_of_insult():
    assert "insult" not in labelled_by_code(Example("text", "test"), "hg3", None, None).categories


@pytest.mark.parametrize(
    "line", ["ip a", "ip6 a", "mn2 a", "ip2:women a", "hg3:muslim a", "hg3: a", "o", "ip2 [a", "o {missing}"]
)
def test_a_malformed_line_is_named(write, line):
    write("contrasts", "o fine", line)
    with pytest.raises(UmbrageError, match=r"contrasts/en\.txt, line 2"):
        written_examples(draws=1, seed=0)


def test_each_folder_is_a_source_and_only_contrasts_are_drawn(write):
    for folder in ("contrasts", "comments"):
        write(folder, "ip2 [you] <fool>")
    write("rare", *(f"m line {number}" for number in range(2000)))

    examples = written_examples(draws=3, seed=0)

    sources = Counter(each.source for each in examples)
    assert sources == {"model-written": 3, "model-written-comments": 1, "model-written-rare": 2000}
    assert sum(each.split == "dev" for each in examples) == pytest.approx(160, abs=35)
    assert (examples[3].text, examples[3].targets, examples[3].spans) == ("you fool", ((0, 3),), ((4, 8),))


def test_a_hateful_line_takes_the_groups_of_the_items_drawn(write):
    lines = ["ihg3 [{group}] are <vile>", "o {group} are fine", "hg3:none {group} <age badly>"]
    write("contrasts", "group = nuns=religious,women / they", *lines)
    assert {each.text: each.groups for each in written_examples(draws=20, seed=0)} == {
        "nuns are vile": ("women", "religious"),
        "they are vile": None,
        "nuns are fine": None,
        "they are fine": None,
        "nuns age badly": (),
        "they age badly": (),
    }


def test_every_line_of_the_package_loads():
    examples = written_examples(draws=1, seed=0)
    folders = [path for path in written.FOLDER.iterdir() if path.is_dir()]
    assert len({each.source for each in examples}) == len(folders)
    for each in examples:
        assert all(start < end <= len(each.text) for start, end in (each.targets or ()) + (each.spans or ()))
