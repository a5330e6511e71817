"""Sets that are published a word a line."""

import random

import pytest

from umbrage.corpus.catalogue import find_set
from umbrage.corpus.formats import read_rows
from umbrage.corpus.labels import DraftExample
from umbrage.corpus.sentences import add_tagged_names, add_tree, entities_of


def read(content, like, amend):
    rows = [
        DraftExample(cells["text"], cells, {}, "train")
        for cells in read_rows(content.encode(), find_set(like).files[0])
    ]
    for row in rows:
        amend(row)
    return rows


def tree(text, *lines):
    words = "".join(f"{number}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t_\n" for number, form, head in lines)
    [row] = read(f"# newpar\n# text ={text}\n{words}\n", "ud-en-ewt", add_tree)
    return [text[start:end] for start, end in row.facts["words"]], row.facts["heads"]


def test_a_tree_lies_over_the_raw_text_without_elided_words():
    lines = [(1, "x", 3), (2, "=", 3), ("2.1", "is", "_"), (3, "x", 0), (4, "#", 3)]
    assert tree("x = x#", *lines) == (["x", "=", "x", "#"], (2, 2, -1, 2))


@pytest.mark.parametrize(
    ("token", "words", "shares"),
    [
        ("don't", ["do", "n't"], ["do", "n't"]),
        ("zum", ["zu", "dem"], ["zu", "m"]),
        ("do", ["de", "o"], ["d", "o"]),
        ("à", ["a", "a"], ["à", "à"]),
    ],
)
def test_the_words_of_a_token_share_out_its_characters(token, words, shares):
    lines = [("1-2", token, "_"), (1, words[0], 3), (2, words[1], 3), (3, "end", 0)]
    assert tree(f"{token} end", *lines) == ([*shares, "end"], (2, 2, -1))


def test_tweets_lose_their_placeholders_and_keep_their_names():
    content = (
        "#\tO\n{@Ana Ruiz@}\tB-person\nNew\tB-location\nYork\tI-location\n{{URL}}\tO\n\n{{USERNAME}}\tO\n"
    )
    first, second = read(content, "tweetner7", add_tagged_names)
    assert (first.text, first.facts["entities"]) == (
        "# Ana Ruiz New York URL",
        ((2, 10, "person"), (11, 19, "location")),
    )
    assert (second.text, second.facts["entities"]) == ("@USER", ())


def test_any_names_come_back_from_their_tags():
    chance = random.Random(1)
    for _ in range(200):
        tags, names = [], []
        for _ in range(6):
            length, kind = chance.randint(1, 3), chance.choice(["person", "group", None])
            if kind:
                names.append((2 * len(tags), 2 * (len(tags) + length) - 1, kind))
            tags += [f"B-{kind}"] + [f"I-{kind}"] * (length - 1) if kind else ["O"] * length
        assert entities_of([(2 * n, 2 * n + 1) for n in range(len(tags))], tags) == tuple(names)


def test_a_stray_inside_tag_begins_a_name():
    assert entities_of([(0, 1), (2, 3)], ["B-PER", "I-ORG"]) == ((0, 1, "person"), (2, 3, "organisation"))
