"""What cleaning asks of a tokenizer, to choose between readings in any language without word lists."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from sentencepiece import SentencePieceProcessor


@dataclass(frozen=True, slots=True)
class Vocabulary:
    # The negative log probability of each piece of a text. It is infinite for an unknown piece.
    piece_costs: Callable[[str], list[float]]

    @classmethod
    def of(cls, pieces: SentencePieceProcessor) -> Self:
        unknown = pieces.unk_id()
        return cls(
            lambda text: [
                math.inf if id_ == unknown else -pieces.get_score(id_) for id_ in pieces.encode(text)
            ]
        )

    def cost(self, text: str) -> float:
        """How unlikely a spelling is. A common word costs about 10, and each further piece 5 to 10."""
        return sum(self.piece_costs(text))

    def knows(self, text: str) -> bool:
        return math.isfinite(self.cost(text))

    def count_pieces(self, text: str) -> int:
        return len(self.piece_costs(text))
