"""XRBi-GAC's neural baselines, as heads that read word vectors.

The paper names them without their sizes. The recurrent ones get as many units as its own Bi-GRU, and the CNN
is Kim's (2014). Each takes the largest value of every feature over the text.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from umbrage.detection.outputs import TEXT_OUTPUTS


class CnnHead(nn.Module):
    def __init__(
        self, *, inputs: int, filters: int = 100, spans: tuple[int, ...] = (3, 4, 5), dropout: float = 0.1
    ) -> None:
        super().__init__()
        # Linear layers over runs of words: cuDNN's convolution plans anew for each length of batch.
        self.filters = nn.ModuleList(nn.Linear(span * inputs, filters) for span in spans)
        self.spans = spans
        self.text = nn.Sequential(nn.Dropout(dropout), nn.Linear(len(spans) * filters, TEXT_OUTPUTS))

    def forward(self, vectors: Tensor, mask: Tensor | None) -> tuple[Tensor, None]:
        """vectors: [rows, words, inputs]; mask: [rows, words], true on real words."""
        real = 1 if mask is None else mask[..., None]
        vectors = vectors * real  # past its end a row reads zeros, padded or not
        features = []
        for span, filters in zip(self.spans, self.filters, strict=True):
            runs = nn.functional.pad(vectors, (0, 0, 0, span - 1)).unfold(1, span, 1).flatten(2)
            features.append((filters(runs).relu() * real).amax(1))
        return self.text(torch.cat(features, dim=-1)).float(), None


class _RecurrentHead(nn.Module):
    cell: type[nn.LSTM] | type[nn.GRU]

    def __init__(self, *, inputs: int, units: int = 92, dropout: float = 0.1) -> None:
        super().__init__()
        self.recurrent = self.cell(inputs, units, batch_first=True, bidirectional=True)
        self.text = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * units, TEXT_OUTPUTS))

    def forward(self, vectors: Tensor, mask: Tensor | None) -> tuple[Tensor, None]:
        rows, words, _ = vectors.shape
        lengths = torch.full((rows,), words) if mask is None else mask.sum(1).cpu()
        # Recurrence compounds rounding errors, so it stays out of half precision.
        with torch.autocast(vectors.device.type, enabled=False):
            packed = pack_padded_sequence(vectors.float(), lengths, batch_first=True, enforce_sorted=False)
            states, _ = pad_packed_sequence(self.recurrent(packed)[0], padding_value=-torch.inf)
            return self.text(states.amax(0)), None


class BiLstmHead(_RecurrentHead):
    cell = nn.LSTM


class BiGruHead(_RecurrentHead):
    cell = nn.GRU
