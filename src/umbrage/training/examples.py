"""The rows that a recipe asks for."""

from pathlib import Path

from umbrage.corpus.example import Example
from umbrage.corpus.matching import match_key
from umbrage.corpus.selection import held_out_keys, training_examples
from umbrage.corpus.written import written_examples
from umbrage.training.recipe import Recipe


def recipe_examples(recipe: Recipe, folder: Path | None, *, accept_terms: bool) -> list[Example]:
    data = recipe.data
    rules = {"accept_terms": accept_terms, "allow_restricted": data.allow_restricted}
    examples = training_examples(data.sets, folder, **rules)
    if data.written_draws:
        # A short written sentence can match a test or dev row by chance.
        barred = held_out_keys(folder, **rules) | {
            match_key(each.text) for each in examples if each.split == "dev"
        }
        written = written_examples(draws=data.written_draws, seed=recipe.seed)
        examples += [example for example in written if match_key(example.text) not in barred]
    return examples
