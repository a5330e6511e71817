"""A fastText classifier trained on our data: what corpus builders use. Needs `pip install fasttext`."""

import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click
import fasttext
import numpy as np

from umbrage.corpus import evaluation_examples, training_examples
from umbrage.corpus.written import written_examples
from umbrage.evaluation.breakdowns import FAMILIAR, JIGSAW, KEPT_OUT
from umbrage.evaluation.verdicts import gold_verdicts, with_verdicts
from umbrage.stats.metrics import auc

# Character n-grams, since many of the languages inflect much or have no spaces.
_SETTINGS = {"dim": 16, "minn": 2, "maxn": 5, "wordNgrams": 2, "epoch": 5, "lr": 0.5, "verbose": 0}


def _line(text):
    return " ".join(text.lower().split())


class FastText:
    def __init__(self, path):
        self._model = fasttext.load_model(str(path))

    def score(self, texts):
        labels, shares = self._model.predict([_line(text) for text in texts])
        return np.array(
            [p[0] if name[0] == "__label__True" else 1 - p[0] for name, p in zip(labels, shares, strict=True)]
        )

    def seconds(self, texts, *_):
        start = time.perf_counter()
        self.score(texts)
        return time.perf_counter() - start


@click.command(help=__doc__)
@click.argument("model", type=Path)
@click.option("--data", type=Path, help="A folder with the data sets.  [default: download them]")
def main(model, data):
    examples = with_verdicts(training_examples(None, data) + written_examples(draws=1, seed=0))
    lines = [f"__label__{each.toxic} {_line(each.text)}\n" for each in examples if each.split == "train"]
    Random(0).shuffle(lines)
    with TemporaryDirectory() as folder:
        Path(folder, "train.txt").write_text("".join(lines), encoding="utf-8")
        fasttext.train_supervised(str(Path(folder, "train.txt")), thread=1, **_SETTINGS).save_model(
            str(model)
        )
    print(f"{len(lines):,} training rows")

    peer = FastText(model)
    for title, names in (("Jigsaw", [JIGSAW]), ("Familiar sets", FAMILIAR), ("Kept-out sets", KEPT_OUT)):
        sets = [with_verdicts(evaluation_examples(name, "test", data)) for name in names]
        aucs = [auc(gold_verdicts(rows), peer.score(each.text for each in rows)) for rows in sets]
        print(f"{title}: AUC {np.mean(aucs):.3f}")


if __name__ == "__main__":
    main()
