"""Compressing an embedding table into the form that `detection.embeddings` reads."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from torch import Tensor

from umbrage.detection.embeddings import CODE_FILES, CODEBOOK_FILE, EmbeddingTable
from umbrage.errors import UmbrageError

_CLUSTERS = 512
_CODEBOOK_ENTRIES = 256
_SAMPLE_ROWS = 25_000
_ROUNDS = 10


def compress_embeddings(table: Tensor, folder: Path, *, bytes_per_token: int) -> None:
    """The work is done on the table's device."""
    centres = _k_means(table, _CLUSTERS).half()
    clusters = _nearest(table, centres.float())
    remainders = table - centres.float()[clusters]
    scales = remainders.std(1).clamp(min=1e-4).half()
    codebooks, codes = _product_quantised(remainders / scales[:, None], bytes_per_token)
    arrays = {"centres": centres, "clusters": clusters.short(), "scales": scales}
    stored = {name: array.cpu().numpy() for name, array in arrays.items()}
    _write(folder, stored | {"codebooks": codebooks}, np.array_split(codes, len(CODE_FILES), axis=1))


def coarsen_rare_tokens(folder: Path, is_rare: NDArray[np.bool_], *, bytes_per_token: int) -> None:
    """Give these tokens of a compressed table a shorter code. The others keep their vectors exactly."""
    arrays, rare = load_file(folder / CODEBOOK_FILE), np.flatnonzero(is_rare)
    if "is_rare" in arrays:
        raise UmbrageError("This table's rare tokens are coarse already. Leave out packing.common_tokens.")
    remainders = EmbeddingTable(folder).lookup(rare)
    remainders -= arrays["centres"][arrays["clusters"][rare]]
    remainders /= arrays["scales"][rare, None]
    codebooks, codes = _product_quantised(torch.from_numpy(remainders), bytes_per_token)
    common = np.hstack([np.load(folder / name) for name in CODE_FILES])[~is_rare]
    _write(
        folder, arrays | {"is_rare": is_rare, "rare_codebooks": codebooks.astype(np.float16)}, [common, codes]
    )


def _product_quantised(vectors: Tensor, size: int) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """So many codebooks, and for each vector one code from each."""
    parts = vectors.unflatten(1, (size, -1)).transpose(0, 1).contiguous()
    codebooks = [_k_means(part, _CODEBOOK_ENTRIES) for part in parts]
    codes = torch.stack([_nearest(*pair).byte() for pair in zip(parts, codebooks, strict=True)], dim=1)
    return torch.stack(codebooks).cpu().numpy(), codes.cpu().numpy()


def _write(folder: Path, arrays: dict[str, NDArray[Any]], codes: list[NDArray[np.uint8]]) -> None:
    (folder / CODEBOOK_FILE).write_bytes(save(arrays))
    for name, part in zip(CODE_FILES, codes, strict=True):
        np.save(folder / name, np.ascontiguousarray(part))


def _k_means(points: Tensor, count: int) -> Tensor:
    sample = points[torch.randperm(len(points), device=points.device)[:_SAMPLE_ROWS]]
    centres = sample[:count].clone()
    for _ in range(_ROUNDS):
        nearest = _nearest(sample, centres)
        sizes = sample.new_zeros(count).index_add_(0, nearest, sample.new_ones(len(sample)))[:, None]
        sums = torch.zeros_like(centres).index_add_(0, nearest, sample)
        centres = torch.where(sizes > 0, sums / sizes, centres)
    return centres


def _nearest(points: Tensor, centres: Tensor) -> Tensor:
    lengths = centres.square().sum(1)
    if points.is_cuda:
        return torch.addmm(lengths, points, centres.T, alpha=-2).argmin(1)
    # Blocks that fit the cache; and numpy's argmin is several times faster than torch's.
    blocks = [
        torch.addmm(lengths, block, centres.T, alpha=-2).numpy().argmin(1) for block in points.split(1024)
    ]
    return torch.from_numpy(np.concatenate(blocks))
