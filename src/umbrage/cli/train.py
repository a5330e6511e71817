"""`umbrage train`."""

import logging
from pathlib import Path

import click

from umbrage.errors import UmbrageError
from umbrage.extras import needs_extra

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("recipe_file", metavar="RECIPE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=_FOLDER, help="The new bundle's folder.  [default: RUN/bundle]")
@click.option(
    "--run", "run_folder", type=_FOLDER, help="For checkpoints.  [default: runs/<recipe's file name>]"
)
@click.option("--data", type=_FOLDER, help="A folder with the data sets.  [default: download them]")
@click.option("--accept-terms", is_flag=True, help="Download sets whose terms are not open.")
@click.option("--until", metavar="STEP", help='Stop after "prepare", or after the phase of this name.')
def train(
    recipe_file: Path,
    output: Path | None,
    run_folder: Path | None,
    data: Path | None,
    accept_terms: bool,
    until: str | None,
) -> None:
    """Train a model by a recipe, on a GPU if there is one. Run it again to resume."""
    with needs_extra("train"):
        from umbrage.training.examples import recipe_examples
        from umbrage.training.recipe import read_recipe
        from umbrage.training.run import Run

    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    logging.getLogger("umbrage").setLevel(logging.INFO)
    recipe = read_recipe(recipe_file)
    run_folder = run_folder or Path("runs") / recipe_file.stem
    output = output or run_folder / "bundle"
    steps = ["prepare", *(phase.name for phase in recipe.phases)]
    if until and until not in steps:
        raise UmbrageError(f"--until must be one of {', '.join(steps)}, not {until!r}.")
    if not until and output.exists() and any(output.iterdir()):
        raise UmbrageError(f"{output} is not empty. Name another folder with --output.")

    run = Run(recipe, run_folder, lambda: recipe_examples(recipe, data, accept_terms=accept_terms))
    if until == "prepare":
        run.prepare()
        return
    run.train(until=until)
    if not until:
        run.export(output)
        click.echo(f"Wrote {output}. Try it with: umbrage check --model {output} TEXT")
