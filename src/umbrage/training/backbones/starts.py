"""What a recipe's model starts from: its tokenizer, its embedding table and its first weights."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from umbrage.corpus.example import Example
from umbrage.detection.bundle import SHIPPED_BUNDLE, Bundle
from umbrage.detection.tokenizer import AnyTokenizer, Tokenizer
from umbrage.errors import UmbrageError
from umbrage.nn.network import Network, Shape
from umbrage.nn.storage import (
    embedding_matrix,
    load_network,
    network_from_bundle,
    save_network,
    second_from_bundle,
)
from umbrage.papers.word_vectors import WordTokenizer, save_word_vectors, word_matrix
from umbrage.training.backbones.compression import compress_embeddings
from umbrage.training.backbones.hub_tokenizer import HUB_TOKENIZER_FILE, HubTokenizer
from umbrage.training.backbones.pretrained import Pretrained
from umbrage.training.export import copy_vocabulary
from umbrage.training.inference import DEVICE
from umbrage.training.recipe import Model, Recipe, bundle_folder

log = logging.getLogger(__name__)

NETWORK_FILE = "network.safetensors"


class Start:
    def __init__(self, model: Model, recipe: Recipe, folder: Path) -> None:
        self.model, self._recipe, self._folder = model, recipe, folder
        # Exact weights are large, so they are read where they were published and not copied here.
        self.is_exact = model.embeddings != "compressed"
        self._last_file = folder / ("ready" if self.is_exact else NETWORK_FILE)

    @cached_property
    def parent(self) -> Bundle | None:
        return Bundle.open(bundle_folder(self.model.bundle)) if self.model.bundle else None

    @property
    def parser(self) -> Path | None:
        """Where the trees come from, if the model has graph attention."""
        if self.model.parser:
            return Path(self.model.parser)
        parent = self.parent
        return parent.folder / parent.manifest.parser if parent and parent.manifest.parser else None

    @property
    def is_xlm_r(self) -> bool:
        return (
            Pretrained(self.model.pretrained).is_xlm_r if self.model.pretrained else bool(self.model.bundle)
        )

    def prepare(self, examples: Sequence[Example]) -> None:
        """`examples` are all the rows that the model will read, the tests' included."""
        if self._last_file.exists():
            return
        log.info("Preparing the model %r", self._folder.name)
        self._folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(self._recipe.seed)
        if self.parent:
            copy_vocabulary(self.parent.folder, self._folder)
        elif self.model.pretrained:
            self._save_pretrained_vocabulary(Pretrained(self.model.pretrained))
        else:
            source = self.model.word_vectors
            save_word_vectors(
                self._folder,
                train_texts=[each.text for each in examples if each.split == "train"],
                all_texts=[each.text for each in examples],
                vectors_file=None if source == "trained" else source,
            )
        if self.is_exact:
            self._last_file.touch()
        else:
            save_network(self._new_network(), self._last_file, packed=True)

    def network(self) -> Network:
        torch.manual_seed(self._recipe.seed)
        return self._new_network() if self.is_exact else load_network(self._last_file)

    @cached_property
    def embeddings(self) -> Tensor:
        if self.model.pretrained and self.model.embeddings == "tuned":
            return Pretrained(self.model.pretrained).embeddings()
        return (word_matrix if self.model.word_vectors else embedding_matrix)(self._folder)

    @cached_property
    def tokenizer(self) -> AnyTokenizer:
        if self.model.word_vectors:
            return WordTokenizer(self._folder)
        kind = HubTokenizer if (self._folder / HUB_TOKENIZER_FILE).exists() else Tokenizer
        return kind(self._folder, self._recipe.cleaning)

    def add_vocabulary(self, destination: Path, embeddings: Tensor) -> None:
        """`embeddings` is the table as training left it."""
        if self.model.pretrained and self.model.embeddings == "tuned":
            Pretrained(self.model.pretrained).save_tokenizer(destination)
            self._compress(embeddings, destination)
        else:
            copy_vocabulary(self._folder, destination)

    def _save_pretrained_vocabulary(self, pretrained: Pretrained) -> None:
        if not pretrained.is_xlm_r and self.model.embeddings != "tuned":
            raise UmbrageError(f'{self.model.pretrained} is not an XLM-R, so it needs embeddings = "tuned".')
        if self.model.embeddings == "shipped":
            if pretrained.width != Bundle.open(SHIPPED_BUNDLE).manifest.network["width"]:
                raise UmbrageError('embeddings = "shipped" fits only XLM-R base.')
            copy_vocabulary(SHIPPED_BUNDLE, self._folder)
            return
        pretrained.save_tokenizer(self._folder)
        if self.model.embeddings == "compressed":
            self._compress(pretrained.embeddings(), self._folder)

    def _compress(self, embeddings: Tensor, folder: Path) -> None:
        log.info("Compressing the embedding table")
        compress_embeddings(embeddings.to(DEVICE), folder, bytes_per_token=self.model.bytes_per_token)

    def _new_network(self) -> Network:
        model = self.model
        if self.parent and not model.pretrained:
            if model.second:
                return second_from_bundle(self.parent)
            return network_from_bundle(self.parent, graph=model.graph, shortcut=model.shortcut)
        if not model.pretrained:
            return Network(
                Shape(width=self.embeddings.shape[1], layers=0, heads=0, feed_forward=0, head=model.head)
            )
        names = ("layers", "exits", "graph", "head", "head_width", "capsules", "routing_rounds", "shortcut")
        pretrained = Pretrained(model.pretrained)
        network = pretrained.network(**{name: getattr(model, name) for name in names})
        if model.second:
            pretrained.adapt(network, self.embeddings)
        return network
