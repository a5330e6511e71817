"""The compressed embedding table.

A token's vector is its cluster's centre plus a scaled remainder. The remainder is product-quantised:
each few dimensions are one byte, which picks an entry of that part's codebook.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

CODEBOOK_FILE = "embedding-codebooks.safetensors"
# Two files, each with half the columns, keep every file under GitHub's 50 MB.
CODE_FILES = ("embedding-codes-0.npy", "embedding-codes-1.npy")
EMBEDDING_FILES = (CODEBOOK_FILE, *CODE_FILES)


class EmbeddingTable:
    def __init__(self, folder: Path) -> None:
        arrays = load_file(folder / CODEBOOK_FILE)
        self._centres = arrays["centres"].astype(np.float32)
        self._clusters = arrays["clusters"]
        self._scales = arrays["scales"].astype(np.float32)
        parts, entries, part_width = arrays["codebooks"].shape
        self._entries = arrays["codebooks"].reshape(-1, part_width)
        self._first_entries = np.arange(parts) * entries
        self._codes = [np.load(folder / name, allow_pickle=False) for name in CODE_FILES]

    def __len__(self) -> int:
        return len(self._clusters)

    def lookup(self, ids: NDArray[np.integer]) -> NDArray[np.float32]:
        """Ids of any shape to vectors of that shape and one more axis."""
        codes = np.concatenate([half[ids] for half in self._codes], axis=-1)
        vectors = self._entries.take(codes + self._first_entries, axis=0).reshape(*ids.shape, -1)
        vectors *= self._scales[ids][..., None]
        vectors += self._centres[self._clusters[ids]]
        return vectors
