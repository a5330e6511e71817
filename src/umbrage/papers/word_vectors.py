"""Words and their fastText vectors, for XRBi-GAC's CNN, Bi-LSTM and Bi-GRU baselines."""

import struct
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
from torch import Tensor

from umbrage.detection.cleaning.xrbi_gac import clean_as_xrbi_gac
from umbrage.detection.tokenizer import Tokens
from umbrage.errors import UmbrageError
from umbrage.extras import needs_extra

WORDS_FILE, VECTORS_FILE = "words.txt", "word-vectors.npy"

_WORD = regex.compile(r"\w+|\S")
_UNKNOWN, _START, _END = range(3)  # their vectors are zero
_FIRST_WORD = _END + 1
# A tenth of the usual subword table, which is sized for billions of words.
_SETTINGS = {"vector_size": 100, "epochs": 5, "min_count": 1, "bucket": 200_000, "seed": 0}


class WordTokenizer:
    """Stands in for `detection.Tokenizer`, with the paper's cleaning."""

    def __init__(self, folder: Path) -> None:
        words = (folder / WORDS_FILE).read_text("utf-8").split()
        self._ids = {word: index for index, word in enumerate(words, _FIRST_WORD)}

    def tokenize(self, text: str) -> Tokens:
        cleaned = clean_as_xrbi_gac(text)
        return Tokens(cleaned, [self._ids.get(word, _UNKNOWN) for word in _WORD.findall(cleaned.text)])

    def offsets(self, tokens: Tokens) -> list[tuple[int, int]]:
        return [word.span() for word in _WORD.finditer(tokens.cleaned.text)]

    def framed(self, ids: list[int]) -> list[int]:
        return [_START, *ids, _END]


def save_word_vectors(
    folder: Path,
    *,
    train_texts: Iterable[str],
    all_texts: Iterable[str],
    vectors_file: str | Path | None = None,
) -> None:
    """Store a vector for each word of the texts: from fastText's .bin or .vec file, or else newly trained.

    Only `train_texts` are learnt from. Other words are built from their subwords, which a .vec file lacks.
    """
    sentences = [_words(text) for text in train_texts]
    source = _trained(sentences) if vectors_file is None else _loaded(Path(vectors_file))
    words = [word for word in sorted(set(chain(*sentences, *map(_words, all_texts)))) if word in source]
    matrix = np.zeros((_FIRST_WORD + len(words), source.vector_size), np.float32)
    for index, word in enumerate(words, _FIRST_WORD):
        matrix[index] = source[word]
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / VECTORS_FILE, matrix)
    (folder / WORDS_FILE).write_text("\n".join(words), "utf-8")


def word_matrix(folder: Path) -> Tensor:
    """One row for each of `WordTokenizer`'s ids."""
    return torch.from_numpy(np.load(folder / VECTORS_FILE))


def _words(text: str) -> list[str]:
    return _WORD.findall(clean_as_xrbi_gac(text).text)


def _trained(sentences: list[list[str]]) -> Any:
    if not any(sentences):
        raise UmbrageError("The training texts hold no words to learn vectors from.")
    return _gensim().FastText(sentences, **_SETTINGS).wv


def _loaded(path: Path) -> Any:
    models = _gensim()
    load = (
        models.fasttext.load_facebook_vectors
        if ".bin" in path.suffixes
        else models.KeyedVectors.load_word2vec_format
    )
    try:
        return load(str(path.resolve()))  # resolved, so that gensim cannot take it for a URL
    except (OSError, ValueError, EOFError, NotImplementedError, struct.error) as error:
        raise UmbrageError(f"{path} could not be read as fastText's .bin or .vec file: {error}") from error


def _gensim() -> Any:
    with needs_extra("papers"):
        from gensim import models
    return models
