"""Compressing an embedding table into the form that `detection.embeddings` reads."""

from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor

from umbrage.detection.embeddings import CODE_FILES, CODEBOOK_FILE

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
    parts = (remainders / scales[:, None]).unflatten(1, (bytes_per_token, -1)).transpose(0, 1).contiguous()
    codebooks = [_k_means(part, _CODEBOOK_ENTRIES) for part in parts]
    codes = torch.stack([_nearest(*pair).byte() for pair in zip(parts, codebooks, strict=True)], dim=1)

    arrays = {
        "centres": centres,
        "clusters": clusters.short(),
        "scales": scales,
        "codebooks": torch.stack(codebooks),
    }
    (folder / CODEBOOK_FILE).write_bytes(save({name: array.cpu().numpy() for name, array in arrays.items()}))
    for name, half in zip(CODE_FILES, codes.chunk(len(CODE_FILES), dim=1), strict=True):
        np.save(folder / name, half.contiguous().cpu().numpy())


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
