"""The compressed embedding table.

A token's vector is its cluster's centre plus a scaled remainder. The remainder is product-quantised:
each few dimensions are one byte, which picks an entry of that part's codebook. Rare tokens may have a
coarser code of their own.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

CODEBOOK_FILE = "embedding-codebooks.safetensors"
# The common tokens' codes and the rare ones'; or, where none is rare, half of the columns each.
# Either way no file passes GitHub's 50 MB.
CODE_FILES = ("embedding-codes-0.npy", "embedding-codes-1.npy")
EMBEDDING_FILES = (CODEBOOK_FILE, *CODE_FILES)


class _Remainders:
    def __init__(self, codebooks: NDArray[np.float32], codes: NDArray[np.uint8]) -> None:
        parts, entries, part_width = codebooks.shape
        self._entries, self._first_entries = codebooks.reshape(-1, part_width), np.arange(parts) * entries
        self._codes, self._width = codes, parts * part_width

    def __getitem__(self, rows: NDArray[np.integer]) -> NDArray[np.float32]:
        parts = self._entries.take(self._codes[rows] + self._first_entries, axis=0)
        return parts.reshape(*rows.shape, self._width)


class EmbeddingTable:
    def __init__(self, folder: Path) -> None:
        arrays = load_file(folder / CODEBOOK_FILE)
        self._centres = arrays["centres"].astype(np.float32)
        self._clusters = arrays["clusters"]
        self._scales = arrays["scales"].astype(np.float32)
        codes = [np.load(folder / name, allow_pickle=False) for name in CODE_FILES]
        self._is_rare = arrays.get("is_rare", np.zeros(len(self), bool))
        if "is_rare" in arrays:
            self._rare = _Remainders(arrays["rare_codebooks"].astype(np.float32), codes.pop())
        self._common = _Remainders(arrays["codebooks"], np.hstack(codes) if len(codes) > 1 else codes[0])
        # A rare token's place among the common ones is a neighbour's, whose vector is then replaced.
        self._common_rows, self._rare_rows = (~self._is_rare).cumsum() - 1, self._is_rare.cumsum() - 1

    def __len__(self) -> int:
        return len(self._clusters)

    def lookup(self, ids: NDArray[np.integer]) -> NDArray[np.float32]:
        """Ids of any shape to vectors of that shape and one more axis."""
        vectors = self._common[self._common_rows[ids]]
        if (rare := self._is_rare[ids]).any():
            vectors[rare] = self._rare[self._rare_rows[ids[rare]]]
        vectors *= self._scales[ids][..., None]
        vectors += self._centres[self._clusters[ids]]
        return vectors
