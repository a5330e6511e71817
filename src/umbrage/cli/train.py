"""`umbrage train`"""

import logging
import warnings
from pathlib import Path
from typing import Any

import click

from umbrage.cli.options import column_option, label_option, model_option, table_options
from umbrage.detection.bundle import SHIPPED_BUNDLE, read_manifest
from umbrage.errors import UmbrageError
from umbrage.evaluation.labelled_file import read_labelled_file
from umbrage.evaluation.markdown import markdown_table
from umbrage.extras import needs_extra
from umbrage.tables import ReadOptions

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument(
    "source", metavar="RECIPE_OR_FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "-o",
    "--output",
    type=_FOLDER,
    help="The new bundle's folder.  [default: runs/NAME/bundle; none for a recipe with tests]",
)
@click.option("--run", type=_FOLDER, help="Recipe: the folder for checkpoints.  [default: runs/NAME]")
@click.option("--data", type=_FOLDER, help="Recipe: a folder with the data sets.  [default: download them]")
@click.option("--accept-terms", is_flag=True, help="Recipe: download data sets that are not openly licensed.")
@click.option(
    "--until", metavar="STEP", help='Recipe: stop after "prepare", or after the phase of this name.'
)
@click.option(
    "--set",
    "changes",
    metavar="KEY=VALUE",
    multiple=True,
    help="Recipe: change a setting, written as in TOML.",
)
@model_option
@column_option
@label_option
@table_options
def train(
    source: Path,
    output: Path | None,
    run: Path | None,
    data: Path | None,
    accept_terms: bool,
    until: str | None,
    changes: tuple[str, ...],
    model: Path | None,
    label: str | None,
    **reading: Any,
) -> None:
    """Train by a .toml recipe, or fine-tune the model on a labelled table. A GPU is used if there is one.

    A recipe's run resumes when you give the same command again.
    """
    is_recipe = source.suffix.lower() == ".toml"
    if (model or label or reading["column"]) if is_recipe else (run or data or until or changes):
        raise click.UsageError(
            "--model, --label and --column go with a table; --run, --data, --until and --set with a recipe."
        )
    run = run or Path("runs") / source.stem
    with needs_extra("train"):
        from umbrage.evaluation.experiments import test_examples
        from umbrage.training.data.examples import recipe_examples
        from umbrage.training.fine_tuning import fine_tune
        from umbrage.training.recipe import read_recipe
        from umbrage.training.run import Run
    _show_only_our_messages()

    recipe = read_recipe(source, changes) if is_recipe else None
    exports = not until and bool(output or not (recipe and recipe.tests))
    output = output or run / "bundle"
    if exports and output.exists() and any(output.iterdir()):
        raise UmbrageError(f"{output} is not empty. Name another folder with --output.")

    if recipe:
        training = Run(
            recipe,
            run,
            lambda: recipe_examples(recipe, data, accept_terms=accept_terms),
            lambda test: test_examples(test, data, accept_terms),
        )
        if exports:
            training.check_exportable()
        training.train(until=until)
        if recipe.tests and not until:
            click.echo(f"Wrote {training.test()}.")
        if not exports:
            return
        training.export(output)
        if read_manifest(output).is_parser:
            click.echo(f"Wrote {output}. A recipe can name it as a model's `parser`.")
            return
    else:
        file = read_labelled_file(source, ReadOptions(**reading), label=label)
        click.echo("\n".join(file.notes), err=True)
        lines = fine_tune(file.examples, model or SHIPPED_BUNDLE, output)
        click.echo(f"On the rows that were set aside:\n\n{markdown_table(lines)}\n")
    click.echo(f"Wrote {output}. Try it with: umbrage check --model {output} TEXT")


def _show_only_our_messages() -> None:
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    logging.getLogger("umbrage").setLevel(logging.INFO)
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="lightning|copyreg|torch")
