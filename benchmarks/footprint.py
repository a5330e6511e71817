"""Time from start to first answer, and how time grows with a text's length."""

import subprocess
import sys
from pathlib import Path
from statistics import median

import click
from throughput import seconds
from workloads import load_workloads

from umbrage import Detector


@click.command(help=__doc__)
@click.option("--data", type=Path, help="A folder with the data sets.  [default: download them]")
@click.option("--saved", type=Path, help="A file to keep the texts in.")
def main(data, saved):
    check = [Path(sys.executable).with_name("umbrage"), "check", "You are an idiot."]
    print(f"umbrage check: {median(seconds(subprocess.check_output, check) for _ in range(9)):.2f} s")

    text, detector = " ".join(load_workloads(data, saved)["posts, 5% toxic"])[:100_000], Detector()
    tenths = [text[start : start + 10_000] for start in range(0, len(text), 10_000)]
    detector.analyze(tenths[0])
    short, long = (
        sum(seconds(detector.analyze, tenth) for tenth in tenths) / 10,
        seconds(detector.analyze, text),
    )
    print(f"10,000 characters: {short:.2f} s; 100,000: {long:.2f} s; ratio {long / short:.1f}")


if __name__ == "__main__":
    main()
