"""Real texts to time on: test rows, which the model's exits were not tuned to, with none repeated."""

import json
from pathlib import Path
from random import Random

_POST_SETS = (
    "olid",
    "offenseval-2020-ar",
    "offenseval-2020-da",
    "offenseval-2020-el",
    "offenseval-2020-tr",
    "cold",
    "germeval-2018",
    "offendes",
)
_TEXTS = 2048


def load_workloads(data: Path | None, saved: Path | None = None) -> dict[str, list[str]]:
    """`saved` keeps them in a file, for a machine that lacks the data."""
    if saved and saved.exists():
        return json.loads(saved.read_bytes())
    workloads = {
        "posts, 5% toxic": _mix(_POST_SETS, "test", 0.05, _TEXTS, data),
        "posts, 40% toxic": _mix(_POST_SETS, "test", 0.4, _TEXTS, data),
        # This set publishes no test labels.
        "game chat, 5% toxic": _mix(["conda-dota"], "dev", 0.05, _TEXTS, data),
        "Wikipedia comments, 5% toxic": _mix(["jigsaw-multilingual"], "test", 0.05, _TEXTS // 2, data),
    }
    if saved:
        saved.write_text(json.dumps(workloads))
    return workloads


def _mix(sets, split, toxic_share, count, data):
    """About `count` texts, or fewer if the sets run out, with an equal part from each set."""
    from umbrage.corpus.selection import evaluation_examples

    rng, texts = Random(0), []
    for name in sets:
        examples = evaluation_examples(name, split, data)
        toxic, clean = (sorted({e.text for e in examples if e.toxic is label}) for label in (True, False))
        size = min(count / len(sets), len(toxic) / toxic_share, len(clean) / (1 - toxic_share))
        texts += rng.sample(toxic, int(size * toxic_share)) + rng.sample(clean, int(size * (1 - toxic_share)))
    rng.shuffle(texts)
    return texts
