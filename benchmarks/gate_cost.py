"""What stopping early costs: the bundled model beside a copy in which both networks read every text.

python benchmarks/gate_cost.py DATA_FOLDER
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec.structs import replace

from umbrage import Detector
from umbrage.corpus.matching import fixed_sample
from umbrage.detection.bundle import SHIPPED_BUNDLE, read_manifest, write_manifest
from umbrage.evaluation.bench import Bench
from umbrage.evaluation.breakdowns import FAMILIAR, HATECHECK, JIGSAW, KEPT_OUT
from umbrage.evaluation.markdown import markdown_table
from umbrage.evaluation.verdicts import with_verdicts

ROWS_A_SET = 1000


def never_settling(exits):
    return [replace(each, clean_below=-99, toxic_above=99) for each in exits]


def copy_without_gate(folder: Path) -> Path:
    manifest = read_manifest(shutil.copytree(SHIPPED_BUNDLE, folder))
    second = replace(manifest.second, exits=never_settling(manifest.second.exits))
    write_manifest(folder, replace(manifest, exits=never_settling(manifest.exits), second=second))
    return folder


def measure(detector: Detector, data: Path) -> dict[str, float]:
    bench = Bench(detector, detector, "test", data)

    def sample(name):
        return fixed_sample(with_verdicts(bench.examples(name)), ROWS_A_SET)

    figures = {
        f"{title}, AUC": np.mean([bench.metrics(sample(name))["auc"] for name in names])
        for title, names in (("Jigsaw", [JIGSAW]), ("Familiar", FAMILIAR), ("Kept-out", KEPT_OUT))
    }
    hate = [bench.flagged([case for case in sample(name) if case.toxic]) for name in HATECHECK]
    return figures | {"Hate flagged": np.mean(hate)}


def main(data: Path) -> None:
    with TemporaryDirectory() as scratch:
        models = {"bundled": SHIPPED_BUNDLE, "without the gate": copy_without_gate(Path(scratch, "model"))}
        lines = [{"model": name, **measure(Detector(model), data)} for name, model in models.items()]
    print(markdown_table(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
