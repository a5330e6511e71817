"""Umbrage beside Detoxify's network, on the same cores or card. Needs the train and dev extras."""

import time
from collections import Counter, deque
from pathlib import Path
from statistics import median

import click
from peers import Detoxify, TunedDetoxify
from workloads import load_workloads

from umbrage import Detector
from umbrage.detection.bundle import SHIPPED_BUNDLE

_SINGLE_TEXTS = 150
_TURNS = 3


def seconds(job, *arguments):
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


@click.command(help=__doc__)
@click.option("--data", type=Path, help="A folder with the data sets.  [default: download them]")
@click.option("--saved", type=Path, help="A file to keep the texts in.")
@click.option("--model", type=Path, default=SHIPPED_BUNDLE)
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu")
@click.option("--fasttext", type=Path, help="A classifier that fasttext_peer.py has trained.")
def main(data, saved, model, device, fasttext):
    workloads = load_workloads(data, saved)
    detector, detoxify = Detector(model, device=device), Detoxify(device, model)
    peers = {"Detoxify": detoxify} | ({"tuned": TunedDetoxify()} if device == "cpu" else {})
    ratios = list(peers)
    if fasttext:
        from fasttext_peer import FastText

        peers["fastText"] = FastText(fasttext)
    ours = {
        "score": detector.score,
        "analyze_many": lambda texts: deque(detector.analyze_many(texts), 0),
        "fast score": Detector(model, device=device, fast=True).score,
    }
    for method in ours.values():  # a warm-up, as the peers have
        method(workloads["posts, 5% toxic"][:500])

    columns = [f"{name}, texts/s" for name in (*peers, *ours)] + [f"{a} ÷ {b}" for a in ours for b in ratios]
    print("| Texts |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for name, texts in workloads.items():
        every = max(1, len(texts) // 250) if device == "cpu" else 1
        spent = Counter()
        for turn in range(_TURNS):  # in turns, so that a slow spell of the machine slows all alike
            first = every * (2 * turn + 1) // (2 * _TURNS)
            spent.update({peer: peers[peer].seconds(texts, every, first) for peer in peers})
            spent.update({method: seconds(ours[method], texts) for method in ours})
        rates = {runner: _TURNS * len(texts) / total for runner, total in spent.items()}
        cells = [f"{rate:,.0f}" for rate in rates.values()]
        cells += [f"{rates[a] / rates[b]:.1f}" for a in ours for b in ratios]
        print(f"| {len(texts):,} {name} |", " | ".join(cells), "|", flush=True)

    for name in ("posts, 5% toxic", "posts, 40% toxic"):
        short = [text for text in workloads[name] if len(text) <= 140][:_SINGLE_TEXTS]
        theirs = median(seconds(detoxify.run, [text]) for text in short)
        own = median(seconds(detector.analyze, text) for text in short)
        print(f"One of the short {name}: {own * 1e3:.1f} ms, {theirs / own:.1f} times less than Detoxify")


if __name__ == "__main__":
    main()
