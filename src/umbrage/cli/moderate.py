"""`umbrage moderate`: applying a policy to a live community."""

import logging
import os
import re
import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from umbrage import Decision, Detector, Policy
from umbrage.cli.options import Command, detector_options, retention_option
from umbrage.cli.terminal import printable
from umbrage.errors import UmbrageError
from umbrage.moderation import service
from umbrage.moderation.platform import Platform
from umbrage.moderation.store import Database
from umbrage.policy.policy import Limits

_HOUR = 3_600

policy_option = click.option(
    "--policy",
    "policy_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A policy in TOML.  [default: queue toxic posts, and do nothing else]",
)
database_option = click.option(
    "--database",
    type=click.Path(dir_okay=False, path_type=Path),
    default="moderation.db",
    show_default=True,
    help="The SQLite file of decisions.",
)
look_back_option = click.option(
    "--look-back",
    type=click.IntRange(1, 168),
    default=6,
    show_default=True,
    metavar="HOURS",
    help="How far back posts are read again, for edits and replies that did not arrive live.",
)


def live_options(command: Command) -> Command:
    return policy_option(database_option(retention_option(look_back_option(detector_options(command)))))


@click.group()
def moderate() -> None:
    """Apply a policy to a live community. By default, posts are only queued for review."""


@moderate.command()
@click.argument("server")
@click.option("--federated", is_flag=True, help="Read other servers' public posts too.")
@live_options
def mastodon(server: str, federated: bool, look_back: int, **options: Any) -> None:
    """Watch a Mastodon SERVER, such as https://mastodon.example.

    The access token comes from the environment variable MASTODON_TOKEN.
    """
    from umbrage.moderation.mastodon import MastodonAdapter
    from umbrage.moderation.mastodon.limits import limits

    connect = partial(MastodonAdapter, server, federated=federated, look_back=look_back * _HOUR)
    _run(limits, connect, _token("MASTODON_TOKEN"), **options)


@moderate.command()
@live_options
def discord(look_back: int, **options: Any) -> None:
    """Watch the Discord servers that a bot is in.

    The bot's token comes from the environment variable DISCORD_TOKEN.
    """
    from umbrage.moderation.discord import DiscordAdapter
    from umbrage.moderation.discord.limits import limits

    _run(limits, partial(DiscordAdapter, look_back=look_back * _HOUR), _token("DISCORD_TOKEN"), **options)


@moderate.command("try")
@click.argument("texts", nargs=-1, required=True)
@policy_option
@click.option("--channel", help="As if they were written in this channel.")
@click.option(
    "--earlier-offences", type=click.IntRange(min=0), default=0, help="As if the author had this many."
)
@detector_options
def try_policy(
    texts: tuple[str, ...],
    policy_file: Path | None,
    channel: str | None,
    earlier_offences: int,
    detection: dict[str, Any],
) -> None:
    """Show what a policy would do with TEXTS. Nothing is sent or stored."""
    detector = Detector(**detection)
    policy = _read_policy(policy_file, detector)
    for text, analysis in zip(texts, detector.analyze_many(texts), strict=True):
        decision = policy.decide(analysis, channel=channel, earlier_offences=earlier_offences)
        click.echo(f"{printable(text)}\n  {decision.reason}\n  Outcome: {_outcome(decision)}")


@moderate.command()
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@database_option
def export(output: Path, database: Path) -> None:
    """Write reviewers' verdicts to OUTPUT, a new .jsonl or .csv file of labelled data."""
    from umbrage.moderation.store.labels import export_labels

    if not database.exists():
        raise UmbrageError(f"There is no {database} here. Name the moderation database with --database.")
    count = export_labels(Database(database), output)
    click.echo(f"Wrote {count:,} labelled text{'s' * (count > 1)} to {output}.", err=True)


def _read_policy(path: Path | None, detector: Detector, limits: Limits | None = None) -> Policy:
    return Policy.load(path, detector=detector, limits=limits) if path else Policy()


def _outcome(decision: Decision) -> str:
    steps = [step.kind + " after approval" * step.needs_approval for step in decision.steps]
    return ", ".join(["queue"] * decision.queued + steps) or "nothing"


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    # HTTP libraries refuse other characters with an error that quotes the token.
    if not re.fullmatch("[!-~]+", token):
        raise UmbrageError(f"Put the token, and nothing else, in the environment variable {variable}.")
    return token


def _run(
    limits: Limits,
    connect: Callable[[str, Policy], Platform],
    token: str,
    *,
    policy_file: Path | None,
    database: Path,
    retention_days: int | None,
    detection: dict[str, Any],
) -> None:
    detector = Detector(**detection)
    policy = _read_policy(policy_file, detector, limits)
    platform = connect(token, policy)
    # Libraries stay at WARNING: below that, they log whole posts.
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S", level=logging.WARNING)
    logging.getLogger("umbrage").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    service.moderate(platform, detector, policy, Database(database, retention_days))
