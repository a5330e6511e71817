"""What `umbrage scan` costs beyond `analyze_many` in each format, and whether its memory is flat.

python benchmarks/scan_overhead.py TABLE    # any table of real texts
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import click
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from umbrage import Detector
from umbrage.tables import open_table
from umbrage.tables.formats import WRITABLE
from umbrage.tables.scanning import scan_file

# A child's peak memory starts from its parent's, so a small process has to start the scan.
PEAK_OF_COMMAND = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))"""


def save(texts: list[str], path: Path) -> Path:
    rows = [
        {"id": number, "date": "2024-01-02", "author": f"user{number}", "text": text, "likes": number % 50}
        for number, text in enumerate(texts)
    ]
    grid = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    elif path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as workbook:
            sheet = workbook.add_worksheet()
            for number, cells in enumerate(grid):
                sheet.write_row(number, 0, cells)
    elif path.suffix in (".csv", ".tsv"):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(grid)
    else:
        path.write_text(json.dumps(rows) if path.suffix == ".json" else "\n".join(map(json.dumps, rows)))
    return path


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def whole_command(source: Path, output: Path) -> str:
    scan = [sys.executable, "-m", "umbrage", "scan", "--quiet", str(source), "-o", str(output)]
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", PEAK_OF_COMMAND, *scan]))
    return f"{time.perf_counter() - start:.1f} s and {peak / 1e6:.0f} MB"


@click.command(help=__doc__)
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rows", default=5000, show_default=True)
@click.option("--repeats", default=3, show_default=True, help="The quickest run counts.")
@click.option(
    "--larger",
    "scaled",
    type=click.Choice(WRITABLE),
    multiple=True,
    default=WRITABLE,
    help="The formats in which to scan a file ten times larger too.  [default: all]",
)
def main(table: Path, rows: int, repeats: int, scaled: tuple[str, ...]) -> None:
    with open_table(table) as opened:
        texts = [opened.text(row) for row in islice(opened, rows)]
    detector = Detector()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        jobs: dict[str, Callable[[], object]] = {
            "library": lambda: sum(1 for _ in detector.analyze_many(texts))
        }
        for suffix in WRITABLE:
            source = save(texts, folder / f"in.{suffix}")
            jobs[suffix] = partial(scan_file, source, folder / f"out.{suffix}", detector)
        # In turns, so that a busy spell of the machine falls on all alike.
        rounds = [{name: seconds(job) for name, job in jobs.items()} for _ in range(repeats)]
        best = {name: min(times[name] for times in rounds) for name in jobs}
        print(f"analyze_many: {len(texts) / best['library']:,.0f} texts/s")
        for suffix in WRITABLE:
            line = f"{suffix:8} {best[suffix] / best['library']:.3f} times its time"
            if suffix in scaled:
                larger = save(list(islice(cycle(texts), 10 * len(texts))), folder / f"larger.{suffix}")
                output = folder / f"out.{suffix}"
                costs = [whole_command(source, output) for source in (folder / f"in.{suffix}", larger)]
                line += f"; the command took {costs[0]}, and for ten times the rows {costs[1]}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
