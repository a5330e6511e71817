"""The catalogue of data sets, and one loader for them all."""

from umbrage.corpus.catalogue import DataSet, find_set
from umbrage.corpus.example import Example
from umbrage.corpus.loader import load_set
from umbrage.corpus.matching import match_key
from umbrage.corpus.selection import evaluation_examples, held_out_keys, training_examples

__all__ = [
    "DataSet",
    "Example",
    "evaluation_examples",
    "find_set",
    "held_out_keys",
    "load_set",
    "match_key",
    "training_examples",
]
