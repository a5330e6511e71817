"""The rows that a recipe asks for."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from umbrage.corpus.catalogue import catalogue, find_set
from umbrage.corpus.duplicates import merge_duplicates
from umbrage.corpus.example import Example
from umbrage.corpus.loader import load_set
from umbrage.corpus.matching import fixed_sample, hash_fraction, match_key
from umbrage.corpus.selection import check_trainable, held_out_keys, training_examples
from umbrage.corpus.written import written_examples
from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.evaluation.experiments import test_examples
from umbrage.evaluation.labelled_file import read_labelled_file
from umbrage.training.data.translations import with_english_opinions
from umbrage.training.recipe import Data, Recipe, bundle_folder


def recipe_examples(recipe: Recipe, folder: Path | None, *, accept_terms: bool) -> list[Example]:
    """Train and dev rows, without the texts of the recipe's tests or, if it has none, of any set's."""
    data = recipe.data
    rules = {"accept_terms": accept_terms, "allow_restricted": data.allow_restricted}
    added = [
        example
        for path, label in data.files.items()
        for example in read_labelled_file(Path(path), label=label).examples
    ]
    if recipe.tests:
        tests = (test_examples(test, folder, accept_terms) for test in recipe.tests)
        barred = {match_key(example.text) for examples in tests for example in examples}
        keyed = ((match_key(each.text), each) for each in _named_sets(data, folder, accept_terms) + added)
        examples, added = merge_duplicates(pair for pair in keyed if pair[0] not in barred), []
    else:
        unlabelled = data.unlabelled or bool(data.translations_by)
        examples = training_examples(data.sets, folder, unlabelled=unlabelled, **rules)
        examples = [each for each in examples if each.is_labelled or data.weights.get(each.source) != 0]
        if data.translations_by:
            examples = with_english_opinions(examples, Detector(bundle_folder(data.translations_by)))
        examples = [each for each in examples if each.is_labelled or data.unlabelled]
        barred = held_out_keys(folder, **rules) if added or data.written_draws else set()
    if data.written_draws:
        added += written_examples(draws=data.written_draws, seed=recipe.seed)
    if added:  # even a short written sentence can match a test or dev row by chance
        barred |= {match_key(each.text) for each in examples if each.split == "dev"}
        examples += [example for example in added if match_key(example.text) not in barred]
    return _narrowed(examples, data)


def check_named_sets(recipe: Recipe, examples: Sequence[Example]) -> None:
    """A misspelt set would be passed over in silence, and with it a weight or a whole calibration."""
    known = {example.source for example in examples} | catalogue().keys()
    with_dev_rows = {example.source for example in examples if example.split == "dev"}
    for key, names in recipe.named_sets().items():
        for name in names:
            if name not in known:
                hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, known, 1))
                raise UmbrageError(f"{key} names {name!r}, and there is no such set.{hint}")
            if key.startswith("calibration") and name not in with_dev_rows:
                raise UmbrageError(f"{key} names {name!r}, of which this run has no dev rows.")


def _named_sets(data: Data, folder: Path | None, accept_terms: bool) -> list[Example]:
    if data.sets is None:
        raise UmbrageError("A recipe with tests must name its sets in data.sets.")
    for name in data.sets:
        check_trainable(find_set(name), data.allow_restricted)
    examples = (each for name in data.sets for each in load_set(name, folder, accept_terms=accept_terms))
    return [example for example in examples if example.split != "test" and example.is_labelled]


def _narrowed(examples: list[Example], data: Data) -> list[Example]:
    if data.languages:  # a table of your own may not say
        examples = [example for example in examples if example.language in (None, *data.languages)]
    if data.labels:
        examples = [each for example in examples if (each := _with_chosen_labels(example, data)).is_labelled]
    if data.dev_share:
        examples = [
            replace(example, split="dev" if hash_fraction(example.text) >= 1 - data.dev_share else "train")
            for example in examples
        ]
    if data.rows:
        train = fixed_sample((example for example in examples if example.split == "train"), data.rows)
        examples = train + [example for example in examples if example.split != "train"]
    return examples


def _with_chosen_labels(example: Example, data: Data) -> Example:
    if example.source not in data.labels:
        return example
    labels = {name: getattr(example, name) for name in data.labels[example.source]}
    return Example(example.text, example.source, example.split, example.language, **labels)
