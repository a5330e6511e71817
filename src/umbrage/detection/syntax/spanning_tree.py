"""The maximum spanning tree of a directed graph, by Chu, Liu and Edmonds' algorithm.

Not from a library: networkx takes too long for a sentence, and the compiled bindings are under the GPL.
"""

import numpy as np
from numpy.typing import NDArray


def best_heads(arcs: NDArray[np.floating]) -> NDArray[np.intp]:
    """Each node's head in the best tree. `arcs[dependent, head]` are scores; the root, 0, heads itself."""
    scores = np.nan_to_num(arcs.astype(np.float64))
    np.fill_diagonal(scores, -np.inf)
    scores[0] = -np.inf
    heads = scores.argmax(1)
    contracted = []
    while len(cycle := _cycle(heads)):
        # The cycle's first node stands for all of it. The others lose their arcs, and so point at the root.
        gains = scores[cycle] - scores[cycle, heads[cycle], None]
        outgoing = scores[:, cycle]
        contracted.append((cycle, heads[cycle], cycle[gains.argmax(0)], cycle[outgoing.argmax(1)]))
        scores[cycle] = scores[:, cycle] = -np.inf
        scores[cycle[0]], scores[:, cycle[0]] = gains.max(0), outgoing.max(1)
        scores[np.ix_(cycle, cycle)] = -np.inf
        heads = scores.argmax(1)
    for cycle, inner_heads, best_dependent, best_head in reversed(contracted):
        outer_head = heads[cycle[0]]
        heads = np.where(heads == cycle[0], best_head, heads)
        heads[cycle] = inner_heads
        heads[best_dependent[outer_head]] = outer_head
    return heads


def _cycle(heads: NDArray[np.intp]) -> NDArray[np.intp]:
    """The nodes of one cycle, or none."""
    far = heads
    for _ in range(len(heads).bit_length()):
        far = far[far]  # after this many doublings, every node has reached the root or a cycle
    nodes: list[np.intp] = []
    node = far.max()
    while node and node not in nodes:
        nodes.append(node)
        node = heads[node]
    return np.array(nodes, np.intp)
