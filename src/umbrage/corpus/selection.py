"""Which rows a model may learn from, and which it is tested on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from umbrage.corpus.catalogue import DataSet, find_set, sets_for
from umbrage.corpus.duplicates import merge_duplicates
from umbrage.corpus.example import Example, Split
from umbrage.corpus.loader import load_set, read_set
from umbrage.corpus.matching import fixed_sample, match_key
from umbrage.corpus.sources import locate
from umbrage.errors import UmbrageError

KEPT_OUT_SAMPLE = 2000


def training_examples(
    names: Sequence[str] | None,
    folder: Path | None = None,
    *,
    accept_terms: bool = False,
    allow_restricted: bool = False,
) -> list[Example]:
    """The labelled train and dev rows of the named sets, each text once, with nothing that is held out.

    None names every set that the shipped model may use. Every set for the same task as a named one is read,
    because any of them may hold another's test rows.
    """
    if names is None:
        names = [
            each.name for each in sets_for("toxicity") if each.role == "training" and not each.restricted
        ]
    for name in names:
        check_trainable(find_set(name), allow_restricted)
    candidates, held_out = _read_catalogue(names, folder, accept_terms, allow_restricted)

    keyed = [(match_key(example.text), example) for example in candidates if example.is_labelled]
    dev_keys = {key for key, example in keyed if example.split == "dev"}
    barred = {"dev": held_out, "train": held_out | dev_keys}
    return merge_duplicates(
        (key, _without_barred_translation(example, barred[example.split]))
        for key, example in keyed
        if key not in barred[example.split]
    )


def held_out_keys(
    folder: Path | None = None, *, accept_terms: bool = False, allow_restricted: bool = False
) -> set[str]:
    """The `match_key` of every text that must not be trained or tuned on, for filtering other data."""
    return _read_catalogue((), folder, accept_terms, allow_restricted)[1]


def evaluation_examples(
    name: str, split: Split, folder: Path | None = None, *, accept_terms: bool = False
) -> list[Example]:
    """One split's labelled rows, or a kept-out set's sample. No dev row repeats a test row of the set."""
    examples = load_set(name, folder, accept_terms=accept_terms)
    chosen = [example for example in examples if example.split == split and example.is_labelled]
    if chosen and split != "test":
        test_keys = {match_key(example.text) for example in examples if example.split == "test"}
        chosen = [example for example in chosen if match_key(example.text) not in test_keys]
    return fixed_sample(chosen, KEPT_OUT_SAMPLE) if find_set(name).role == "kept-out" else chosen


def check_trainable(data_set: DataSet, allow_restricted: bool) -> None:
    if data_set.role != "training":
        raise UmbrageError(f"{data_set.name} is {data_set.role}: it tests models and never trains them.")
    if data_set.restricted and not allow_restricted:
        raise UmbrageError(
            f"{data_set.name} is {data_set.terms}, and a model trained on it may be too. "
            "Leave it out, or set allow_restricted for an experiment."
        )


def _read_catalogue(
    names: Sequence[str], folder: Path | None, accept_terms: bool, allow_restricted: bool
) -> tuple[list[Example], set[str]]:
    """The named sets' train and dev rows, and the keys of all that is held out."""
    data_sets = sets_for(*[find_set(name).task for name in names] or ["toxicity"])
    folder = locate(data_sets, folder, accept_terms=accept_terms)
    candidates, held_out = [], set()
    for data_set in data_sets:
        wholly = data_set.role != "training" or (data_set.restricted and not allow_restricted)
        for example in read_set(data_set, folder):
            if wholly or example.split == "test":
                held_out.add(match_key(example.text))
            elif data_set.name in names:
                candidates.append(example)
    return candidates, held_out


def _without_barred_translation(example: Example, barred: set[str]) -> Example:
    if example.translation and match_key(example.translation) in barred:
        return replace(example, translation=None)
    return example
