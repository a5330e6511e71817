"""What `umbrage scan` costs beyond `analyze_many` in each format, and whether its memory is flat.

python benchmarks/scan_overhead.py TABLE    # any table of real texts
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from html import escape
from itertools import cycle, islice
from pathlib import Path

import click
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from xopen import xopen

from umbrage import Detector
from umbrage.tables import open_table
from umbrage.tables.formats import WRITABLE
from umbrage.tables.formats.packing import COMPRESSIONS
from umbrage.tables.scanning import ScanOptions, scan_file

EXPORTS = ["telegram.json", "whatsapp.txt", "wordpress.xml", "slack.zip"]
KINDS = [*WRITABLE, *(f"jsonl.{name}" for name in COMPRESSIONS), *EXPORTS]

# A child's peak memory starts from its parent's, so a small process has to start the scan.
PEAK_OF_COMMAND = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))"""


def save_export(texts: list[str], path: Path) -> Path:
    messages = [{"type": "message", "text": text, "from_id": "1", "user": "1", "ts": "1"} for text in texts]
    if path.suffix == ".json":
        path.write_text(json.dumps({"chats": {"list": [{"name": "chat", "messages": messages}]}}))
    elif path.suffix == ".txt":
        path.write_text("".join(f"3/2/24, 09:00 - ann: {text}\n" for text in texts), encoding="utf-8")
    elif path.suffix == ".xml":
        comments = (f"<comment><comment_content>{escape(text)}</comment_content></comment>" for text in texts)
        path.write_text(f"<rss><channel><item>{''.join(comments)}</item></channel></rss>", encoding="utf-8")
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("channels.json", "[]")
            for start in range(0, len(messages), 100):
                archive.writestr(f"channel{start}/2024-03-02.json", json.dumps(messages[start : start + 100]))
    return path


def save(texts: list[str], path: Path) -> Path:
    if path.name.endswith(tuple(EXPORTS)):
        return save_export(texts, path)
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
        with xopen(path, "wt", threads=0) as file:
            file.write(json.dumps(rows) if path.suffix == ".json" else "\n".join(map(json.dumps, rows)))
    return path


def seconds(job: Callable[[], object]) -> float:
    """Of the processor's time, which other programs on the machine change least."""
    start = time.process_time()
    job()
    return time.process_time() - start


def peak_megabytes(source: Path, output: Path, fast: bool) -> str:
    scan = [sys.executable, "-m", "umbrage", "scan", "--quiet", str(source), "-o", str(output)]
    scan += ["--fast"] * fast
    return f"{int(subprocess.check_output([sys.executable, '-c', PEAK_OF_COMMAND, *scan])) / 1e6:.0f} MB"


@click.command(help=__doc__)
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rows", default=5000, show_default=True)
@click.option("--repeats", default=3, show_default=True, help="The quickest run counts.")
@click.option(
    "--kind", "kinds", type=click.Choice(KINDS), multiple=True, default=KINDS, help="[default: all]"
)
@click.option("--memory/--no-memory", default=True, help="Scan a file ten times larger too.")
@click.option("--fast", is_flag=True)
def main(table: Path, rows: int, repeats: int, kinds: tuple[str, ...], memory: bool, fast: bool) -> None:
    with open_table(table) as opened:
        texts = [opened.text(row) for row in islice(opened, rows)]
    detector = Detector(threads=1, fast=fast)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = {kind: save(texts, folder / f"in.{kind}") for kind in kinds}
        outputs = {kind: folder / f"out.{'jsonl' if kind in EXPORTS else kind}" for kind in kinds}
        first = kinds[0]
        jobs: dict[str, Callable[[], object]] = {
            "analyze_many": lambda: sum(1 for _ in detector.analyze_many(texts)),
            "score": partial(detector.score, texts),
            "--fields score": partial(
                scan_file, sources[first], outputs[first], detector, scan=ScanOptions(fields=["score"])
            ),
            **{kind: partial(scan_file, sources[kind], outputs[kind], detector) for kind in kinds},
        }
        # In turns, so that a busy spell of the machine falls on all alike.
        rounds = [{name: seconds(job) for name, job in jobs.items()} for _ in range(repeats)]
        best = {name: min(times[name] for times in rounds) for name in jobs}
        print(f"analyze_many: {len(texts) / best['analyze_many']:,.0f} texts/s on one core")
        print(f"{first} with --fields score: {best['--fields score'] / best['score']:.3f} times score's time")
        for kind in kinds:
            line = f"{kind:15} {best[kind] / best['analyze_many']:.3f} times its time"
            if memory:
                larger = save(list(islice(cycle(texts), 10 * len(texts))), folder / f"larger.{kind}")
                peaks = [peak_megabytes(source, outputs[kind], fast) for source in (sources[kind], larger)]
                line += f"; the command took {peaks[0]}, and for ten times the rows {peaks[1]}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
