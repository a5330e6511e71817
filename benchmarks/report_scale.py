"""The time and memory of `umbrage report` on scanned rows and on ten times as many, with --by and --time.

python benchmarks/report_scale.py TABLE    # any table of real texts: its first rows are scanned and repeated
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import cycle, islice, product
from pathlib import Path
from random import Random

import click
import pyarrow as pa
import pyarrow.parquet as pq
from scan_overhead import PEAK_OF_COMMAND

from umbrage import Detector
from umbrage.cli.options import model_option, threshold_option
from umbrage.tables import Row, open_table
from umbrage.tables.formats.write_text import stream_json_lines
from umbrage.tables.results import result_cells
from umbrage.tables.values import cell_text

FIVE_YEARS = 5 * 365 * 86_400
PARQUET_GROUP_ROWS = 20_000


def posts(scanned: list[Row], count: int) -> Iterator[Row]:
    """Each has a time of its own, in a spelling that needs parsing, and there is an author to five rows."""
    random = Random(0)
    for number, row in enumerate(islice(cycle(scanned), count)):
        moment = datetime(2020, 1, 1) + timedelta(seconds=random.randrange(FIVE_YEARS))
        yield {
            "id": number,
            "posted": f"{moment:%m/%d/%Y %I:%M:%S %p}",
            "forum": f"forum {random.randrange(30)}",
            "author": f"user{random.randrange(count // 5 + 1)}",
            **row,
        }


def save(rows: Iterator[Row], path: Path) -> None:
    if path.suffix == ".jsonl":
        with path.open("wb") as stream:
            stream_json_lines(rows, stream)
    elif path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            writer, first = csv.writer(file), next(rows)
            writer.writerows([first, map(cell_text, first.values())])
            writer.writerows(map(cell_text, row.values()) for row in rows)
    else:
        group = pa.Table.from_pylist(list(islice(rows, PARQUET_GROUP_ROWS)))
        with pq.ParquetWriter(path, group.schema) as parquet:
            while group.num_rows:
                parquet.write_table(group)
                group = pa.Table.from_pylist(list(islice(rows, PARQUET_GROUP_ROWS)), group.schema)


@click.command(help=__doc__)
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rows", default=100_000, show_default=True, help="Of the smaller file.")
@click.option("--texts", default=1000, show_default=True, help="How many of TABLE's texts to scan.")
@click.option("--format", "formats", multiple=True, default=["csv", "jsonl", "parquet"], show_default=True)
@model_option
@threshold_option
def main(
    table: Path, rows: int, texts: int, formats: list[str], model: Path | None, threshold: float | None
) -> None:
    with open_table(table) as opened:
        originals = [opened.text(row) for row in islice(opened, texts)]
    analyses = Detector(model, threshold=threshold).analyze_many(originals)
    scanned = [{"text": text, **result_cells(each)} for text, each in zip(originals, analyses, strict=True)]
    print(f"{sum(row['umbrage_toxic'] for row in scanned) / len(scanned):.0%} flagged")
    for suffix, count in product(formats, (rows, 10 * rows)):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / f"scanned.{suffix}"
            save(posts(scanned, count), source)
            command = [sys.executable, "-m", "umbrage", "report", str(source), "-o", f"{folder}/report.html"]
            command += ["--quiet", "--by", "forum", "--by", "author", "--time", "posted"]
            started, before = time.perf_counter(), os.times()
            peak = int(subprocess.check_output([sys.executable, "-c", PEAK_OF_COMMAND, *command]))
            elapsed, after = time.perf_counter() - started, os.times()
            busy = after.children_user + after.children_system - before.children_user - before.children_system
            print(
                f"{suffix:8} {count:,} rows, {source.stat().st_size / 1e6:.0f} MB file: {elapsed:.1f} s "
                f"({busy:.1f} s of processor time), peak {peak / 1e6:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
