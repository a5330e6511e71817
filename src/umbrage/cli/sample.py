"""`umbrage sample`: rows for people to label, which `umbrage report --labelled` then reads."""

from pathlib import Path
from typing import Any

import click

from umbrage import UmbrageError
from umbrage.cli.options import column_option, detector_options, table_options
from umbrage.cli.report import corpus_argument
from umbrage.cli.terminal import printable
from umbrage.tables import ReadOptions
from umbrage.tables.formats import output_type
from umbrage.tables.scanning import check_output_path
from umbrage.tables.scanning.paths import refuse_output_inside


@click.command()
@corpus_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    help="The table to write, such as .xlsx.",
)
@click.option(
    "-n", "--size", type=click.IntRange(1, 100_000), default=400, show_default=True, help="How many rows."
)
@click.option("--by-verdict", is_flag=True, help="Draw more of the flagged rows, where those are rare.")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed gives another sample.")
@column_option
@table_options
@detector_options
def sample(
    files: tuple[Path, ...],
    output: Path,
    size: int,
    by_verdict: bool,
    seed: int,
    detection: dict[str, Any],
    **reading: Any,
) -> None:
    """Draw rows of a corpus at random, without the model's verdicts, for people to label.

    FILE is anything that report reads. Fill in the sample's column `label` with 1 for toxic and 0 for not,
    and pass it to report with --labelled.
    """
    # Imported here so that --help works without the extra.
    from umbrage.report.sample import draw_sample, write_sample
    from umbrage.report.sources import Judge, open_sources

    if output.exists():
        raise UmbrageError(f"{output} exists, and may hold labels. Choose another name, or delete it.")
    for file in files:
        refuse_output_inside(file, output)
    check_output_path(output)
    output_type(output, None)
    judge = Judge(detection)
    with open_sources(files, ReadOptions(**reading)) as (sources, notes):
        draw = draw_sample(sources, size, by_verdict=by_verdict, seed=seed, judge=judge)
    write_sample(draw, output)
    notes.append(f"Drew {len(draw.texts):,} of {draw.rows:,} texts. Wrote {output}")
    notes.append(
        "Label them from the top, 1 for toxic and 0 for not. Then pass it to report with --labelled."
    )
    for note in notes:
        click.echo(printable(note), err=True)
