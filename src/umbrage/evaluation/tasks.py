"""What the papers' systems predict, and how one row's prediction is counted against its labels."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, get_args

from umbrage.corpus.example import Entities, Example
from umbrage.detection.analysis import TargetType
from umbrage.stats.counts import Measure, attachment_figures, class_figures, entity_figures

SET_WITH_THE_TRAINED_TYPES = "tweetner7"
_SHARED_TYPES = {
    "person": "person",
    "organisation": "organisation",
    "corporation": "organisation",
    "group": "organisation",
}


@dataclass(frozen=True, slots=True)
class Prediction:
    """None where the system has no answer. Each answer is scored on the rows that have that label."""

    toxic: bool | None = None
    targeted: bool | None = None
    target_type: TargetType | None = None
    entities: Entities | None = None
    heads: tuple[int, ...] | None = None  # for the example's own words


class Task(NamedTuple):
    field: str  # of Example and of Prediction
    tally: Callable[[Example, Prediction], list[int]]
    measure: Measure
    is_decided_by: Callable[[Sequence[Example]], bool] = bool  # whether these labels can test a system


def _class_task(field: str, classes: tuple[Hashable, ...]) -> Task:
    classes = (*classes, None)  # no answer is a wrong one

    def confusion(example: Example, prediction: Prediction) -> list[int]:
        cell = getattr(example, field), getattr(prediction, field)
        return [int(cell == (gold, predicted)) for gold in classes for predicted in classes]

    return Task(field, confusion, class_figures, lambda rows: len({getattr(row, field) for row in rows}) > 1)


def _count_entities(example: Example, prediction: Prediction, *, shared_types: bool) -> list[int]:
    def compared(entities: Entities | None) -> set[tuple[int, int, str]]:
        # A token's offsets may take in the space before it.
        trimmed = {
            (end - len(example.text[start:end].lstrip()), end, kind) for start, end, kind in entities or ()
        }
        if shared_types:
            return {
                (start, end, _SHARED_TYPES[kind]) for start, end, kind in trimmed if kind in _SHARED_TYPES
            }
        return trimmed

    gold, predicted = compared(example.entities), compared(prediction.entities)
    return [len(gold & predicted), len(gold), len(predicted)]


def _count_heads(example: Example, prediction: Prediction) -> list[int]:
    gold = example.heads or ()
    return [sum(a == b for a, b in zip(gold, prediction.heads or (), strict=False)), len(gold)]


TASKS = {
    "toxic": _class_task("toxic", (False, True)),
    "targeted": _class_task("targeted", (False, True)),
    "target_type": _class_task("target_type", get_args(TargetType)),
    "persons_and_organisations": Task(
        "entities", partial(_count_entities, shared_types=True), entity_figures
    ),
    "all_entities": Task(
        "entities",
        partial(_count_entities, shared_types=False),
        entity_figures,
        lambda rows: {row.source for row in rows} == {SET_WITH_THE_TRAINED_TYPES},
    ),
    "heads": Task("heads", _count_heads, attachment_figures),
}
