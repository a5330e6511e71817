"""Dependency trees, which a bundle with graph attention reads beside the tokens."""

from collections.abc import Callable, Sequence
from functools import partial

from umbrage.detection.batching import Workers
from umbrage.detection.bundle import Bundle
from umbrage.detection.engine import Distances, Engine
from umbrage.detection.syntax.network_parser import open_parser
from umbrage.detection.syntax.trees import Tree, token_distances
from umbrage.detection.tokenizer import Tokenizer, Tokens


def tree_distances_for(
    bundle: Bundle, tokenizer: Tokenizer, engine_type: type[Engine], workers: Workers
) -> Callable[[Sequence[Tokens]], list[Callable[[slice], Distances]]]:
    """The reader's one hook: it parses texts, and gives each a way to get any window's distances."""
    parser = open_parser(bundle.folder / str(bundle.manifest.parser), engine_type, workers)

    def of_texts(texts: Sequence[Tokens]) -> list[Callable[[slice], Distances]]:
        trees = parser.parse([tokens.cleaned.text for tokens in texts])
        return [
            partial(_distances, tree, tokenizer.offsets(tokens))
            for tree, tokens in zip(trees, texts, strict=True)
        ]

    return of_texts


def _distances(tree: Tree, offsets: list[tuple[int, int]], place: slice) -> Distances:
    return token_distances(tree, offsets[place])
