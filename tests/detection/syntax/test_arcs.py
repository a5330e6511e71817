from random import Random

import networkx
import numpy as np
import pytest

from umbrage.detection.syntax.arcs import DEPENDENT, HEAD, PARSER_OUTPUTS, Start, decode_tree, word_tokens
from umbrage.detection.syntax.spanning_tree import best_heads
from umbrage.detection.syntax.trees import ROOT, Tree
from umbrage.papers.tree_labels import tree_labels


def places(cut_text):
    """Where each part between bars lies in the text without them. Parts of only a space are left out."""
    found, start = [], 0
    for part in cut_text.split("|"):
        if part != " ":
            found.append((start, start + len(part)))
        start += len(part)
    return found


def perfect_features(labels):
    features = np.zeros((len(labels) + 2, PARSER_OUTPUTS), np.float32)
    for place, (start, head) in enumerate(labels, 1):
        features[place, int(start)] = 9
        if not np.isnan(head):
            features[place, DEPENDENT.start + int(head)] = 9
    features[:, HEAD][:, : len(features)] = np.eye(len(features))
    return features


def is_forest(heads):
    return networkx.is_arborescence(networkx.DiGraph((head, word) for word, head in enumerate(heads)))


@pytest.mark.parametrize("seed", range(30))
def test_the_spanning_tree_is_that_of_a_graph_library(seed):
    rng = np.random.default_rng(seed)
    arcs = rng.normal(size=(2 + seed % 12,) * 2)
    arcs += arcs.T * (seed % 3)  # words that want each other make cycles, and cycles of cycles
    arcs[:, 0] -= seed % 5
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from((h, d, score + 99) for (d, h), score in np.ndenumerate(arcs) if 0 < d != h)
    expected = {d: h for h, d in networkx.maximum_spanning_arborescence(graph).edges}
    assert dict(enumerate(best_heads(arcs).tolist())) == {0: 0, **expected}


def test_scores_that_are_not_numbers_still_give_a_tree():
    assert is_forest(best_heads(np.full((5, 5), np.nan))[1:] - 1)


def test_labels_on_a_worked_example():
    words, heads = places("I| |do|n't| |(|care|)|."), [4, 4, 4, 4, ROOT, 4, 4]
    offsets = places("I| don|'|t| (|ca|re|).")
    expected = [[1, 6], [1, 6], [1, 6], [0, np.nan], [1, 6], [1, 0], [0, np.nan], [Start.SIBLINGS, 6]]
    np.testing.assert_array_equal(tree_labels(words, heads, offsets), expected)
    np.testing.assert_array_equal(tree_labels(words, heads, offsets[:2]), [[1, np.nan], [1, np.nan]])


@pytest.mark.parametrize(
    ("words", "tokens", "heads"),
    [
        ("I| |do|n't| |(|care|)|.", "I| don|'|t| (|ca|re|).", [4, 4, 4, 4, ROOT, 4, 4]),
        ("我们|的|猫|在|家|睡觉", "|我们的|猫|在家|睡|觉", [2, 0, 5, 4, 5, ROOT]),
        ("東京|に|は|行か|ない|。", "|東京|には|行|かない|。", [3, 0, 0, ROOT, 3, 3]),
        ("Go|.| |Stop", "Go|.| Stop", [ROOT, 0, ROOT]),
    ],
)
def test_a_perfect_parser_gives_the_gold_tree_back(words, tokens, heads):
    words, offsets = places(words), places(tokens)
    features = perfect_features(tree_labels(words, heads, offsets))
    assert decode_tree(features, offsets, words) == Tree(words, heads)


def test_words_are_found_without_gold_ones():
    offsets = places("Ana| dis|likes| Bob|.")
    labels = tree_labels(places("Ana| |dislikes| |Bob|."), [1, ROOT, 1, 1], offsets)
    assert decode_tree(perfect_features(labels), offsets) == Tree(
        places("Ana| dislikes| Bob|."), [1, ROOT, 1, 1]
    )


@pytest.mark.parametrize("seed", range(30))
def test_any_features_and_any_cuts_give_a_tree(seed):
    rng = Random(seed)
    words, offsets = (
        places("".join(rng.choice(["a", "a", "a|"]) for _ in range(rng.randint(0, 30))) + "a")
        for _ in range(2)
    )
    features = np.random.default_rng(seed).normal(size=(len(offsets) + 5, PARSER_OUTPUTS))
    given, found = decode_tree(features, offsets, words), decode_tree(features, offsets)
    assert len(given.heads) == len(words) and is_forest(given.heads)
    assert len(found.heads) == len(found.words) and is_forest(found.heads)
    assert [0, *(end for _, end in found.words)] == [*(start for start, _ in found.words), offsets[-1][1]]
    tokens = word_tokens(words, offsets)
    assert tokens == sorted(tokens)


def test_nothing_to_parse():
    features = np.zeros((3, PARSER_OUTPUTS))
    assert decode_tree(features, []) == decode_tree(features, [(0, 1)], []) == Tree([], [])
    assert decode_tree(features, [], [(0, 1)]) == Tree([(0, 1)], [ROOT])
    assert tree_labels([], [], []).shape == (0, 2)
