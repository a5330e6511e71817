import tracemalloc
from itertools import combinations
from random import Random

import networkx
import pytest

from umbrage.detection.syntax.trees import FARTHEST, ROOT, Tree, token_distances


def spaced_words(count):
    return [(4 * index, 4 * index + 3) for index in range(count)]


def test_a_worked_example():
    # "Ana dislikes Bob. Go", read as: Ana| |dis|likes| Bob|.| Go
    tree = Tree([(0, 3), (4, 12), (13, 16), (16, 17), (18, 20)], [1, ROOT, 1, 1, ROOT])
    offsets = [(0, 3), (3, 4), (4, 7), (7, 12), (12, 16), (16, 17), (17, 20)]
    assert token_distances(tree, offsets).tolist() == [
        [1, 1, 1, 1, 1, 1, 1, 1, 1],
        [1, 1, 1, 1, 1, 2, 2, 2, 1],
        [1, 1, 1, 1, 1, 1, 1, 1, 1],
        [1, 1, 1, 1, 1, 1, 1, 1, 1],
        [1, 1, 1, 1, 1, 1, 1, 1, 1],
        [1, 2, 1, 1, 1, 1, 2, 2, 1],
        [1, 2, 1, 1, 1, 2, 1, 2, 1],
        [1, 2, 1, 1, 1, 2, 2, 1, 1],
        [1, 1, 1, 1, 1, 1, 1, 1, 1],
    ]


@pytest.mark.parametrize("seed", range(20))
def test_distances_in_any_window_equal_those_of_a_graph_library(seed):
    rng = Random(seed)
    order = rng.sample(range(30), 30)
    heads = [ROOT] * 30
    for place, word in enumerate(order):
        if place and rng.random() < 0.9:
            heads[word] = rng.choice(order[max(0, place - 4) : place])
    graph = networkx.Graph((word, head) for word, head in enumerate(heads) if head != ROOT)
    graph.add_edges_from(combinations([word for word, head in enumerate(heads) if head == ROOT], 2))
    steps = dict(networkx.shortest_path_length(graph))
    window = range(*sorted(rng.sample(range(31), 2)))
    words = spaced_words(30)
    found = token_distances(Tree(words, heads), [words[word] for word in window])
    assert found[1:-1, 1:-1].tolist() == [[max(1, steps[a][b]) for b in window] for a in window]


def test_no_words_no_tokens_and_tokens_past_the_last_word():
    assert token_distances(Tree([], []), [(0, 1)]).tolist() == [[1] * 3] * 3
    assert token_distances(Tree([(0, 1)], [ROOT]), []).tolist() == [[1] * 2] * 2
    assert token_distances(Tree(spaced_words(3), [ROOT, 0, 1]), [(0, 0), (11, 12)])[1, 2] == 2


def test_a_window_of_a_long_text_needs_little_memory_and_far_words_stay_far():
    words = spaced_words(20_000)
    tree = Tree(words, [ROOT if index % 300 == 0 else index - 1 for index in range(len(words))])
    tracemalloc.start()
    distances = token_distances(tree, words[9_000:9_300])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert distances[1, -2] == FARTHEST
    assert peak < 10_000_000
