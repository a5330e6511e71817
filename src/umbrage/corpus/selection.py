"""Which rows a model may learn from, and which it is tested on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from umbrage.corpus.catalogue import DataSet, Task, find_set, sets_for
from umbrage.corpus.duplicates import merge_duplicates
from umbrage.corpus.example import Example, Split
from umbrage.corpus.loader import load_set, read_set
from umbrage.corpus.matching import fixed_sample, match_key
from umbrage.corpus.model_labels import has_model_labels, read_model_labels, text_digest, with_model_label
from umbrage.corpus.sources import locate
from umbrage.errors import UmbrageError

KEPT_OUT_SAMPLE = 2000


def training_examples(
    names: Sequence[str] | None,
    folder: Path | None = None,
    *,
    accept_terms: bool = False,
    allow_restricted: bool = False,
    unlabelled: bool = False,
) -> list[Example]:
    """The labelled train and dev rows of the named sets, each text once, with nothing that is held out.

    None names every set that the shipped model may use. Every set for the same task as a named one is read,
    because any of them may hold another's test rows. `unlabelled` adds the train rows that have no label,
    for a teacher to label.
    """
    if names is None:
        names = [each.name for each in sets_for("toxicity", "text") if _is_shipped(each, unlabelled)]
    for name in names:
        check_trainable(find_set(name), allow_restricted)
    candidates, held_out = _read_catalogue(names, folder, accept_terms, allow_restricted)
    model_labels = read_model_labels(names)

    keyed, without_labels = [], []
    for example in candidates:
        if example.is_labelled or text_digest(example.text) in model_labels:
            keyed.append((match_key(example.text), example))
        elif unlabelled and example.split == "train":
            without_labels.append(example)
    held_out_texts = {match_key(example.text) for example in held_out}
    dev_keys = {key for key, example in keyed if example.split == "dev"}
    barred = {"dev": held_out_texts, "train": held_out_texts | dev_keys}
    merged = merge_duplicates(
        (key, _without_barred_translation(example, barred[example.split]))
        for key, example in keyed
        if key not in barred[example.split]
    )
    examples = [
        with_model_label(example, label)
        if (label := model_labels.get(text_digest(example.text)))
        else example
        for example in merged
    ]
    if unlabelled:
        translations = {match_key(example.translation) for example in held_out if example.translation}
        examples += _new_texts(without_labels, barred["train"] | translations, {key for key, _ in keyed})
    return examples


def held_out_keys(
    folder: Path | None = None, *, accept_terms: bool = False, allow_restricted: bool = False
) -> set[str]:
    """The `match_key` of every text that must not be trained or tuned on, for filtering other data."""
    _, held_out = _read_catalogue((), folder, accept_terms, allow_restricted)
    return {match_key(example.text) for example in held_out}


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


def _is_shipped(data_set: DataSet, unlabelled: bool) -> bool:
    is_needed = unlabelled or data_set.task == "toxicity" or has_model_labels(data_set.name)
    return is_needed and data_set.role == "training" and not data_set.restricted


def _read_catalogue(
    names: Sequence[str], folder: Path | None, accept_terms: bool, allow_restricted: bool
) -> tuple[list[Example], list[Example]]:
    """The named sets' train and dev rows, and every row that is held out."""
    named = [find_set(name) for name in names]
    # Plain text must not repeat a test of toxicity. Its sets are large, and are read only when named.
    tasks: list[Task] = ["toxicity" if each.task == "text" else each.task for each in named] or ["toxicity"]
    data_sets = sets_for(*tasks) + [each for each in named if each.task == "text"]
    folder = locate(data_sets, folder, accept_terms=accept_terms)
    candidates, held_out = [], []
    for data_set in data_sets:
        wholly = data_set.role != "training" or (data_set.restricted and not allow_restricted)
        for example in read_set(data_set, folder):
            if wholly or example.split == "test":
                held_out.append(example)
            elif data_set.name in names:
                candidates.append(example)
    return candidates, held_out


def _new_texts(examples: list[Example], barred: set[str], known: set[str]) -> list[Example]:
    """One example for each text that is not yet known, by preference a pair. Neither side may be barred."""
    is_barred = cache(lambda english: match_key(english) in barred)  # many languages share an English side
    chosen: dict[str, Example] = {}
    for example in examples:
        key = match_key(example.text)
        if key in barred or key in known or (example.translation and is_barred(example.translation)):
            continue
        if key not in chosen or (example.translation and not chosen[key].translation):
            chosen[key] = example
    return list(chosen.values())


def _without_barred_translation(example: Example, barred: set[str]) -> Example:
    if example.translation and match_key(example.translation) in barred:
        return replace(example, translation=None)
    return example
