"""`umbrage train`"""

import logging
import warnings
from pathlib import Path
from typing import Any

import click

from umbrage.cli.options import column_option, label_option, model_option, table_options
from umbrage.detection.bundle import SHIPPED_BUNDLE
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
@click.option("-o", "--output", type=_FOLDER, help="The new bundle's folder.  [default: runs/NAME/bundle]")
@click.option("--run", type=_FOLDER, help="Recipe: the folder for checkpoints.  [default: runs/NAME]")
@click.option("--data", type=_FOLDER, help="Recipe: a folder with the data sets.  [default: download them]")
@click.option("--accept-terms", is_flag=True, help="Recipe: download data sets that are not openly licensed.")
@click.option(
    "--until", metavar="STEP", help='Recipe: stop after "prepare", or after the phase of this name.'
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
    model: Path | None,
    label: str | None,
    **reading: Any,
) -> None:
    """Train by a .toml recipe, or fine-tune the model on a labelled table. A GPU is used if there is one.

    A recipe's run resumes when you give the same command again.
    """
    is_recipe = source.suffix.lower() == ".toml"
    if (model or label or reading["column"]) if is_recipe else (run or data or until):
        raise click.UsageError(
            "--model, --label and --column go with a table; --run, --data and --until with a recipe."
        )
    run = run or Path("runs") / source.stem
    output = output or run / "bundle"
    if not until and output.exists() and any(output.iterdir()):
        raise UmbrageError(f"{output} is not empty. Name another folder with --output.")
    with needs_extra("train"):
        from umbrage.training.examples import recipe_examples
        from umbrage.training.fine_tuning import fine_tune
        from umbrage.training.recipe import read_recipe
        from umbrage.training.run import Run
    _show_only_our_messages()

    if is_recipe:
        recipe = read_recipe(source)
        training = Run(recipe, run, lambda: recipe_examples(recipe, data, accept_terms=accept_terms))
        training.train(until=until)
        if until:
            return
        training.export(output)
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
    warnings.filterwarnings("ignore", module="lightning|copyreg")
