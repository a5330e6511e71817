import csv
import fnmatch
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage.corpus import find_set
from umbrage.corpus.catalogue import catalogue
from umbrage.corpus.formats import read_rows
from umbrage.corpus.labels import DraftExample, declared_facts, to_example
from umbrage.corpus.passages import find_passages, flagged_tokens, merged
from umbrage.corpus.quirks import QUIRKS
from umbrage.corpus.repairs import REPAIRS

seeded = settings(derandomize=True, max_examples=60, database=None, deadline=None)
words = st.text("abİß你é😀", min_size=1, max_size=4)


def test_the_catalogue_names_only_what_exists():
    assert {each.quirk for each in catalogue().values()} == {None, *QUIRKS}
    assert {repair for each in catalogue().values() for repair in each.repairs} == set(REPAIRS)
    for each in catalogue().values():
        names = [file.name for file in each.files]
        assert all(fnmatch.filter(names, file.adds_to) for file in each.files if file.adds_to)
        assert {file.language for file in each.files} <= {None, *each.languages}


@pytest.mark.parametrize(
    ("repair", "published", "repaired"),
    [
        ("byte-escapes", r"ha\xf0\x9f\x98\xad\nok \xe2\x80", "ha😭\nok "),
        ("code-point-escapes", "a<U+0001F600><U+D83D><U+DE00>", "a😀😀"),
        ("double-utf-8", "café " + "😀".encode().decode("latin-1"), "café 😀"),
        ("doubled-quotes", '"he said ""no"""', 'he said "no"'),
        ("doubled-quotes", '"yes" or "no"', '"yes" or "no"'),
        ("html-entities", "this&nothing &amp;amp; &#128514;", "this&nothing & 😂"),
        ("inline-tags", "word/ab|po and/or", "word and/or"),
        ("line-break-marks", "a |LBR| b<LF>c [SEPA] d", "a\nb\nc\nd"),
        ("placeholders", "<handle replaced>hi [USER] [URL]", "@USER hi @USER URL"),
        ("stray-quotes", " it's so' ", "it's so"),
        ("truncated-punctuation", "it\x19s", "it’s"),
        ("vk-mentions", "[id12|Максим], да", "Максим, да"),
    ],
)
def test_repairs(repair, published, repaired):
    assert REPAIRS[repair](published) == repaired


def example_of(name, cells, text="some text", split="train"):
    data_set = find_set(name)
    rows = [DraftExample(text, cells, declared_facts(cells, data_set), split)]
    (row,) = QUIRKS[data_set.quirk](rows, data_set) if data_set.quirk else rows
    return to_example(row, split, data_set)


def test_what_a_set_does_not_say_stays_unlabelled():
    not_hate = example_of("dynahate", {"label": "0"})
    assert (not_hate.toxic, not_hate.categories) == (None, {"identity_attack": 0})
    assert example_of("ro-offense", {"label": "INSULT"}).categories == {"insult": 1}
    assert "profanity" not in example_of("beep-ko", {"hate": "none"}).categories
    assert example_of("offendes", {"label": "NOE"}).categories["profanity"] == 1
    assert example_of("toxic-spans", {"spans": "[]"}).spans is None
    assert example_of("toxic-spans", {"spans": "[]"}, split="test").spans == ()


def test_not_sexist_does_not_mean_free_of_hate():
    assert not example_of("edos", {"label_sexist": "not sexist"}).is_labelled


@pytest.mark.parametrize(
    ("name", "cells", "groups"),
    [
        ("hatemoji-build", {"label_gold": "1", "target": "['mus', 'blawom']"}, ("women", "black", "muslims")),
        ("hatecheck-en", {"label_gold": "hateful", "target_ident": "Muslims"}, ("muslims",)),
        ("hatecheck-en", {"label_gold": "non-hateful", "target_ident": "Muslims"}, None),
        ("serbian-hate", {"Category": "5"}, ()),  # the old are none of our groups
        ("serbian-hate", {"Category": "3a,2"}, None),  # some religion is attacked too
        ("dynahate", {"label": "1"}, None),
    ],
)
def test_only_hateful_rows_have_groups_and_then_all_of_them(name, cells, groups):
    assert example_of(name, cells | {"functionality": ""}).groups == groups


@pytest.mark.parametrize("fields", [{"clean_of": ["self_harm"]}, {"always": {"groups": ["muslim"]}}])
def test_a_wrong_declaration_is_refused(declare, fields):
    with pytest.raises(ValueError, match="is not one of"):
        declare("wrong", {}, **fields)


def test_zero_means_abusive_in_two_sets():
    assert example_of("macd", {"label": "0"}).toxic is example_of("ruhsold", {"label": "0"}).toxic is True


def test_only_harmed_targets_are_targets():
    cells = {"T1 Target": "y'all", "T1 Argument": "fools", "T1 Harmful": "YES"}
    cells |= {"T2 Target": "Bob", "T2 Argument": "damn", "T2 Harmful": "NO"}
    example = example_of("tbo", cells, "Y’all fools, damn Bob")
    assert (example.targeted, example.targets, example.spans) == (True, ((0, 5),), ((6, 11), (13, 17)))


def test_passages_are_whole_words_except_in_han():
    assert find_passages("You and your dog, you", ["you"]) == ((0, 3), (18, 21))
    assert find_passages("我看你们不行", ["你们"]) == ((2, 4),)
    assert find_passages("your dog", ["dog", "you"]) is None


@seeded
@given(st.lists(st.tuples(words, st.booleans()), min_size=1))
def test_offsets_point_at_the_marked_words(marked):
    tokens, flags = zip(*marked, strict=True)
    text = "  ".join(tokens)
    wanted = [token for token, flag in marked if flag]
    assert [word for a, b in flagged_tokens(text, tokens, flags) for word in text[a:b].split()] == wanted
    found = find_passages(text, wanted)
    assert all(any(word in text[a:b] for a, b in found) for word in wanted)


@seeded
@given(st.sets(st.integers(0, 30)))
def test_characters_merge_into_runs(characters):
    runs = merged((offset, offset + 1) for offset in characters)
    assert [offset for start, end in runs for offset in range(start, end)] == sorted(characters)
    assert not characters & {end for _, end in runs}


@seeded
@given(st.lists(st.text('ab ,"\n\t\u2028é', min_size=1), min_size=1), st.sampled_from(["\n", "\r\n"]))
def test_csv_cells_come_back_unchanged(texts, line_end):
    buffer = io.StringIO(newline="")
    writer = csv.writer(buffer, lineterminator=line_end)
    writer.writerows([("text", "label"), *((text, 1) for text in texts)])
    assert [row["text"] for row in read_rows(buffer.getvalue().encode(), find_set("gahd").files[0])] == texts


def test_a_separator_inside_an_unquoted_text_stays_in_the_text():
    rows = read_rows(b"id\tcomment\tlabel\n1\ta\tb\tNO\t\n", find_set("offendes").files[0])
    assert rows == [{"id": "1", "comment": "a\tb", "label": "NO"}]
