"""A language model's labels for real rows, which `labelled/` holds without their texts. See docs/data.md."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from umbrage.corpus.duplicates import filled_from
from umbrage.corpus.example import Example, Offsets
from umbrage.corpus.rubric import labelled_by_code

SOURCE = "model-labelled"
FOLDER = Path(__file__).parent / "labelled"
UNLABELLED = "?"


@dataclass(frozen=True, slots=True)
class ModelLabel:
    code: str  # of the rubric
    targets: Offsets | None
    spans: Offsets | None


def text_digest(text: str) -> str:
    """The name of a text in `labelled/`. It is of the exact text, since offsets hold for no other."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def has_model_labels(name: str) -> bool:
    return (FOLDER / f"{name}.tsv").exists()


def read_model_labels(names: Iterable[str]) -> dict[str, ModelLabel]:
    """The labels for the rows of these sets, by `text_digest`."""
    labels = {}
    for name in filter(has_model_labels, names):
        for line in (FOLDER / f"{name}.tsv").read_text(encoding="utf-8").splitlines():
            digest, code, targets, spans = line.split("\t")
            labels[digest] = ModelLabel(code, _offsets(targets), _offsets(spans))
    return labels


def with_model_label(example: Example, label: ModelLabel) -> Example:
    """The example with the model's label wherever people gave none."""
    model = labelled_by_code(Example(example.text, SOURCE), label.code, label.targets, label.spans)
    example = replace(example, source=SOURCE)
    if example.toxic is None:
        example = replace(example, toxic=model.toxic)
    elif example.toxic != model.toxic:
        example = replace(example, toxic_share=(_share(example) + _share(model)) / 2)
        if not model.toxic:
            # It missed what people saw, so its zeros are in doubt. Self-harm does not depend on the verdict.
            model = Example(example.text, SOURCE, categories={"self_harm": model.categories["self_harm"]})
    if example.targeted is False:
        model = replace(model, targets=None)
    return filled_from(example, model)


def _share(example: Example) -> float:
    return float(bool(example.toxic)) if example.toxic_share is None else example.toxic_share


def _offsets(cell: str) -> Offsets | None:
    if cell == UNLABELLED:
        return None
    passages = (passage.partition("-") for passage in cell.split(",") if passage)
    return tuple((int(start), int(end)) for start, _, end in passages)
