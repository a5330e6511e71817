"""The `umbrage` command. Each subcommand is imported only when it runs, which keeps start-up quick."""

from importlib import import_module
from typing import Any

import click

from umbrage.errors import UmbrageError

# Command NAME is `umbrage.cli.NAME.NAME`. The summaries are here so that --help imports none of them.
COMMANDS = {
    "check": "Judge texts given as arguments or on standard input.",
    "scan": "Add a verdict to every row of a table.",
    "report": "Chart how much of a table is toxic, how, and at whom.",
    "sample": "Draw rows for people to label, to correct a report.",
    "serve": "Run the HTTP API and the web page.",
    "moderate": "Apply a policy to a Mastodon or Discord community.",
    "train": "Fine-tune on your labelled texts, or train by a recipe.",
    "evaluate": "Measure a model on data sets or your own labelled files.",
    "calibrate": "Pick the threshold for a wanted precision or recall.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"umbrage.cli.{cmd_name}"), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on a closed pipe
        except UmbrageError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            cause = error.strerror or str(error)
            raise click.ClickException(f"{error.filename}: {cause}" if error.filename else cause) from error


def _print_version(ctx: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if not wanted or ctx.resilient_parsing:
        return
    from importlib.metadata import version

    from umbrage.detection.bundle import SHIPPED_BUNDLE, Bundle

    try:
        model = Bundle.open(SHIPPED_BUNDLE).manifest.title
    except UmbrageError as error:
        model = f"unusable: {error}"
    click.echo(f"umbrage {version('umbrage')}, model {model}")
    ctx.exit()


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the versions of the package and its model.",
)
def main() -> None:
    """Self-hosted toxicity detection in 100 languages."""
