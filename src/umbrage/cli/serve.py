"""`umbrage serve`: the HTTP API and the web page."""

import os
from pathlib import Path
from typing import Any

import click

from umbrage import Detector, Policy
from umbrage.cli.options import detector_options, retention_option


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs an API key."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8642, show_default=True, help="0 takes any free port."
)
@click.option(
    "--allow-origin",
    "origins",
    metavar="URL",
    multiple=True,
    help="A site whose pages may call the server, such as https://forum.example. Repeat it for more.",
)
@click.option(
    "--queue-depth",
    type=click.IntRange(min=1),
    default=256,
    show_default=True,
    help="The most requests that may wait in a lane, however short the wait. For large ones it is a quarter.",
)
@click.option(
    "--policy",
    "policy_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The policy that /v1/moderate applies.  [default: queue toxic posts and self-harm]",
)
@click.option(
    "--review",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A moderation database, such as moderation.db. Turns on the review queue, which needs an API key.",
)
@retention_option
@detector_options
def serve(
    host: str,
    port: int,
    origins: tuple[str, ...],
    queue_depth: int,
    policy_file: Path | None,
    review: Path | None,
    retention_days: int | None,
    detection: dict[str, Any],
) -> None:
    """Serve a web page, Umbrage's API, and stand-ins for Perspective and OpenAI moderation.

    To require an API key, put it in the environment variable UMBRAGE_API_KEY.
    """
    # Imported here so that --help works without the extra.
    from umbrage.server import Settings, create_app, listen, run
    from umbrage.server.review import open_database
    from umbrage.server.settings import KEY_VARIABLE, parse_origin

    settings = Settings(
        api_key=os.environ.get(KEY_VARIABLE, "").strip() or None,
        allowed_origins=tuple(map(parse_origin, origins)),
        queue_depth=queue_depth,
    )
    if retention_days and not review:
        raise click.UsageError("--retention-days applies only with --review.")
    database = open_database(review, retention_days, settings) if review else None
    with listen(host, port, settings) as listener:
        detector = Detector(**detection)
        policy = Policy.load(policy_file, detector=detector) if policy_file else None
        app = create_app(detector, settings, policy=policy, database=database)
        address, port = listener.getsockname()[:2]
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        if review:
            click.echo(f"The review queue of {review.resolve()} is at {url}/review", err=True)
        click.echo(f"Serving {detector.name} at {url}", err=True)
        run(app, listener)
