"""Detoxify's network, XLM-R base, as its users run it and as they might tune it.

Its weights are random here: trained ones would not change its speed, and this needs no download.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import umbrage  # noqa: F401  # first, since it switches ONNX Runtime's telemetry off

# isort: split
import onnxruntime
import torch
from joblib import cpu_count
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentencepiece import SentencePieceProcessor
from transformers import XLMRobertaConfig, XLMRobertaForSequenceClassification

from umbrage.detection.bundle import SHIPPED_BUNDLE
from umbrage.detection.tokenizer import TOKENIZER_FILE

_BATCH = 32
_PAD = 1


class Detoxify:
    def __init__(self, device="cpu", bundle=SHIPPED_BUNDLE):
        config = XLMRobertaConfig(vocab_size=250_002, max_position_embeddings=514, num_labels=16)
        self.network = XLMRobertaForSequenceClassification(config).eval().to(device)
        self._pieces = SentencePieceProcessor(str(bundle / TOKENIZER_FILE))

    def run(self, texts):
        rows = [torch.tensor([0, *(i + 1 for i in ids[:510]), 2]) for ids in self._pieces.encode(texts)]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=_PAD)
        return self._forward(ids, (ids != _PAD).long())

    def _forward(self, ids, mask):
        with torch.inference_mode():
            return self.network(ids.to(self.network.device), mask.to(self.network.device)).logits.cpu()

    def seconds(self, texts, every, first):
        """The time for all the texts in length-sorted batches, from timing every nth batch."""
        ordered = sorted(texts, key=lambda text: len(self._pieces.encode(text)))
        batches = [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]
        sample = batches[first::every]
        self.run(sample[0])
        start = time.perf_counter()
        for batch in sample:
            self.run(batch)
        return (time.perf_counter() - start) * self._tokens(batches) / self._tokens(sample)

    def _tokens(self, batches):
        return sum(len(batch) * min(512, len(self._pieces.encode(batch[-1])) + 2) for batch in batches)


class TunedDetoxify(Detoxify):
    """ONNX Runtime with dynamic per-channel int8."""

    def __init__(self):
        super().__init__()
        example = torch.full((2, 9), 5)
        axes = {0: "rows", 1: "tokens"}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cpu_count()
        with TemporaryDirectory() as folder:
            exact, int8 = Path(folder, "exact.onnx"), Path(folder, "int8.onnx")
            program = torch.onnx.export(
                self.network, (example, torch.ones_like(example)), dynamic_shapes=(axes, axes), verbose=False
            )
            for node in program.model.graph:  # the quantiser infers shapes again and trips over these
                for value in node.outputs:
                    value.shape = None if not value.is_graph_output() else value.shape
            for value in program.model.graph.initializers.values():
                value.shape = value.type = None
            program.save(exact)
            quantize_dynamic(exact, int8, ["MatMul"], per_channel=True, weight_type=QuantType.QInt8)
            self._session = onnxruntime.InferenceSession(int8, options)

    def _forward(self, ids, mask):
        return self._session.run(None, {"input_ids": ids.numpy(), "attention_mask": mask.numpy()})
