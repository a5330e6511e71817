"""What a recipe file may say. docs/training.md explains each key."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from umbrage.detection.bundle import SHIPPED_BUNDLE, Exit, Fast, OnGroups, Role, Sentences
from umbrage.detection.cleaning import Cleaning
from umbrage.errors import UmbrageError
from umbrage.evaluation.experiments import Test
from umbrage.nn.graph import Graph
from umbrage.nn.network import HeadName
from umbrage.training.recipe_file import read_settings

_Count = Annotated[int, msgspec.Meta(ge=0)]
_Label = Literal["toxic", "targeted", "target_type", "targets", "spans", "intensity", "entities"]
_WORD_HEADS = ("cnn", "bi-lstm", "bi-gru")


class _Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Data(_Section, frozen=True, kw_only=True):
    sets: list[str] | None = None  # None: all that the shipped model may use
    allow_restricted: bool = False
    files: dict[str, str] = {}  # labelled tables of your own, each with the name of its label column
    languages: list[str] = []  # empty means all
    labels: dict[str, list[_Label]] = {}  # for a set named here, the only labels that are learnt
    dev_share: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0  # in place of the sets' own dev splits
    rows: _Count = 0  # at most this many training rows, the same ones each time; 0 means all
    upsample: bool = False  # repeat the rarer class until the two are equal
    written_draws: int = 0
    translations_by: str | None = None  # a bundle, or "shipped": unlabelled pairs take its English score
    unlabelled: bool = False  # also read rows with no label; only a phase with a teacher draws them
    size_exponent: float = 1.0  # a set is drawn in proportion to its rows to this power
    weights: dict[str, float] = {}
    toxic_share: float | None = None  # each set's classes are moved half-way to this share
    unbiased: list[str] = []  # sets whose labels define the score, and so get no bias term


class Augmentation(_Section, frozen=True, kw_only=True):
    """The share of rows that get each change."""

    disguise: float = 0.0
    name_swap: float = 0.0
    restyle: float = 0.0
    context: float = 0.0
    emoji: float = 0.0
    joined: float = 0.0  # of short texts: the spaces go, as in a username
    romanised: float = 0.0  # of texts in the scripts of South Asia
    unlabelled: float = 0.0  # cut, and given other words, for a teacher to label


class Loss(_Section, frozen=True, kw_only=True):
    focal_weight: float = 1.2
    focal_alpha: float = 0.25
    focal_gamma: float = 2.0
    categories: float = 0.5
    hierarchy: float = 1.0
    tokens: float = 1.0
    intensity: float = 25.0
    exits: float = 0.3  # each exit's weight, where the last stage has 1


class Model(_Section, frozen=True, kw_only=True):
    """Where a network starts: a published encoder, a bundle (a folder, or "shipped"), or word vectors."""

    pretrained: str | None = None
    bundle: str | None = None
    second: bool = False  # train the bundle's second network, or make `pretrained` its new one
    word_vectors: str | None = None  # fastText's file, or "trained": on the training texts
    layers: int | None = None
    exits: tuple[int, ...] = ()
    # "tuned" is the exact table, which learns too; "shipped" is the bundled model's, already compressed.
    embeddings: Literal["compressed", "tuned", "shipped"] = "compressed"
    bytes_per_token: int = 256
    head: HeadName = "capsules"
    head_width: _Count = 128  # what the GRU reads; 0 for the encoder's full width
    capsules: int = 10
    routing_rounds: int = 3
    shortcut: bool = False  # add a path around the capsules; a bundle that has one keeps it
    graph: Graph | None = None
    parser: str | None = None  # for the graph: a parser's run folder or bundle, or UDPipe's model file

    def __post_init__(self) -> None:
        if self.second and (not self.bundle or self.word_vectors or self.graph):
            raise ValueError("`second` needs `bundle`, and goes with neither word vectors nor a graph")
        if not self.second and [self.pretrained, self.bundle, self.word_vectors].count(None) != 2:
            raise ValueError("give one of `pretrained`, `bundle` and `word_vectors`")
        if bool(self.word_vectors) != (self.head in _WORD_HEADS):
            raise ValueError(f"`word_vectors` and the heads {', '.join(_WORD_HEADS)} need each other")
        if (self.bundle or not self.pretrained) and self.embeddings != "compressed":
            raise ValueError("`embeddings` needs `pretrained`, and a `bundle` keeps its own")
        if not self.pretrained and self.bundle and self.head != "capsules":
            raise ValueError("a `bundle` keeps its own head")
        if self.exits and not self.head_width:
            raise ValueError("`exits` need a `head_width`")
        if bool(self.graph) != bool(self.parser):
            raise ValueError("`graph` and `parser` need each other")

    @property
    def role(self) -> Role:
        return "second" if self.second else "first"


class Pruning(_Section, frozen=True, kw_only=True):
    heads: int
    feed_forward: int
    start: float = 0.1  # shares of the phase's steps
    end: float = 0.9


class Teaching(_Section, frozen=True, kw_only=True):
    model: str
    labels: float = 0.5  # the weights of the data's labels, the teacher's outputs and its inner states
    outputs: float = 1.0
    states: float = 2.0
    skipped: list[str] = []  # sets whose labels are better than its opinion, and so count alone


class Phase(_Section, frozen=True, kw_only=True):
    name: str
    model: str
    steps: int
    batch_tokens: _Count = 0  # rows drawn by weight and augmented; or else
    batch_rows: _Count = 0  # every row once a pass, unchanged
    learning_rate: float
    head_learning_rate: float = 1e-3
    plain_adam: bool = False  # Adam with its usual settings: no weight decay and no clipping
    warmup: float = 0.06
    final_rate_share: float = 0.0
    average_last: Annotated[float, msgspec.Meta(ge=0, le=1)] = (
        0  # the share of steps whose weights are averaged
    )
    dropout: float = 0.0
    frozen_layers: _Count = 0  # the lowest so many do not learn, which saves time
    rounding: bool = False  # train with int8 rounding in place
    weight_step: Annotated[float, msgspec.Meta(ge=0)] = 0  # coarser rounding, as in `Packing`; 0 for 7 bits
    keep: list[float] = []  # for each exit, about what share of the tokens goes on
    weights: dict[str, float] = {}  # in place of those of [data]
    dev_rows: int = 500  # from each set, for the checks
    checks: _Count = 0  # how often the dev loss is measured on the way; the best weights are kept
    patience: _Count = 0  # stop after so many checks in a row without a new best; 0 means never
    pruning: Pruning | None = None
    teacher: Teaching | None = None

    def __post_init__(self) -> None:
        if bool(self.batch_tokens) == bool(self.batch_rows):
            raise ValueError("give either `batch_tokens` or `batch_rows`")
        if self.checks and (self.pruning or not self.dev_rows):
            raise ValueError("`checks` needs `dev_rows`, and does not go with `pruning`")
        if self.average_last and (self.pruning or self.checks):
            raise ValueError("`average_last` goes with neither `pruning` nor `checks`")
        if self.weight_step and not self.rounding:
            raise ValueError("`weight_step` needs `rounding`")


class Calibrating(_Section, frozen=True, kw_only=True):
    """Which sets' dev rows decide each setting. An empty list means all of them."""

    score_sets: list[str] = []
    threshold_sets: list[str] = []
    harmless_sets: list[str] = []  # unlike the others, empty means none
    false_alarm_limit: float = 0.01  # on the harmless sets; it can only raise the threshold
    category_sets: list[str] = []
    hierarchy_sets: list[str] = []
    span_sets: list[str] = []
    target_sets: list[str] = []
    language_sets: list[str] = []  # empty means none, and then a bundle keeps its language guesser
    rows_per_set: int = 2000
    sentences: Sentences | None = None  # None means its bundle's, or the usual rule
    exits: list[Exit] = []  # one for each of the model's; empty means its bundle's, or no early stop
    second_exits: list[Exit] = []  # the same for a second network
    second_shares: dict[str, float] = {}  # its part in each output; empty means its bundle's
    second_on_groups: OnGroups | None = None  # None means its bundle's, if that has one
    fast: Fast | None = None  # None means its bundle's, if that has one


class Blend(_Section, frozen=True, kw_only=True):
    """Export moves the first network part of the way back to an earlier one that it was trained from."""

    bundle: str
    share: Annotated[float, msgspec.Meta(gt=0, lt=1)]


class Packing(_Section, frozen=True, kw_only=True):
    """How export makes a bundle smaller, at a little cost in accuracy."""

    weight_steps: dict[Role, Annotated[float, msgspec.Meta(gt=0)]] = {}  # a network not named keeps 7 bits
    same_steps: list[Role] = []  # these networks are rounded as they were in their bundle
    common_tokens: _Count = 0  # all others get `rare_bytes` each; 0 leaves the table as it is
    rare_bytes: int = 64


class Recipe(_Section, frozen=True, kw_only=True):
    name: str
    version: str
    seed: int = 1
    cleaning: Cleaning = "umbrage"
    window: int = 254
    window_overlap: int = 32
    data: Data = Data()
    augmentation: Augmentation = Augmentation()
    loss: Loss = Loss()
    models: dict[str, Model] = {}
    phases: list[Phase] = []
    tf_idf: bool = False  # logistic regression, in place of models and phases
    calibration: Calibrating = Calibrating()
    blend: Blend | None = None
    packing: Packing = Packing()
    tests: list[Test] = []
    results: str | None = None  # the folder for the tests' results; the default is the run's

    def __post_init__(self) -> None:
        if self.tf_idf:
            if self.phases or not self.tests:
                raise ValueError("`tf_idf` needs tests, and has no phases")
            return
        if not self.phases or len({phase.name for phase in self.phases}) < len(self.phases):
            raise ValueError("give at least one phase, and each its own name")
        for phase in self.phases:
            self._check(phase)
        if self.blend and "first" in self.exported and self.exported["first"].weight_step:
            raise ValueError("`blend` would undo `weight_step`. Use packing.weight_steps in its place")
        for role in self.packing.same_steps:
            start = self.models[self.exported[role].model] if role in self.exported else None
            if not start or start.pretrained or not start.bundle:
                raise ValueError(f"packing.same_steps needs a phase that trains a bundle's {role} network")
        for model in (self.models[phase.model] for phase in self.exported.values()):
            key = "second_exits" if model.second else "exits"
            if model.pretrained and len(getattr(self.calibration, key)) not in (0, len(model.exits)):
                raise ValueError(
                    f"calibration.{key} needs {len(model.exits)} entries, one for each of the model's"
                )

    @property
    def exported(self) -> dict[Role, Phase]:
        """The last phase, and the last one that trains the other network of the same bundle."""
        bundle = self.models[self.phases[-1].model].bundle
        phases = [each for each in self.phases if bundle and self.models[each.model].bundle == bundle]
        return {self.models[phase.model].role: phase for phase in phases or self.phases[-1:]}

    @property
    def changes_first_at_export(self) -> bool:
        return bool(self.blend) or "first" in self.packing.weight_steps

    def named_sets(self) -> dict[str, Iterable[str]]:
        """Every key that picks out sets of the data, with the names that it gives."""
        calibration = msgspec.structs.asdict(self.calibration)
        return {
            **{f"data.{key}": getattr(self.data, key) for key in ("weights", "unbiased", "labels")},
            **{f"phases.{phase.name}.weights": phase.weights for phase in self.phases},
            **{
                f"phases.{phase.name}.teacher.skipped": phase.teacher.skipped
                for phase in self.phases
                if phase.teacher
            },
            **{f"calibration.{key}": names for key, names in calibration.items() if key.endswith("_sets")},
        }

    def _check(self, phase: Phase) -> None:
        for model in (phase.model, *([phase.teacher.model] if phase.teacher else [])):
            if model not in self.models:
                raise ValueError(f"phase {phase.name!r} names the model {model!r}, which is not in [models]")
        teacher = phase.teacher and self.models[phase.teacher.model]
        if teacher and (teacher.graph or teacher.head not in ("capsules", "attention")):
            raise ValueError("a teacher needs the capsule or the attention head, and no graph")
        data = self.data
        if phase.batch_tokens and (data.upsample or self.models[phase.model].embeddings == "tuned"):
            raise ValueError("`upsample` and tuned embeddings need `batch_rows`")
        weighted = data.weights or phase.weights or data.toxic_share or data.size_exponent != 1
        if phase.batch_rows and (weighted or self.augmentation != Augmentation()):
            raise ValueError("weights and augmentation need `batch_tokens`")


def bundle_folder(name: str) -> Path:
    return SHIPPED_BUNDLE if name == "shipped" else Path(name)


def read_recipe(path: Path, changes: Sequence[str] = ()) -> Recipe:
    try:
        return msgspec.convert(read_settings(path, changes), Recipe)
    except msgspec.ValidationError as error:
        raise UmbrageError(f"{path}{' with --set' if changes else ''}: {error}") from error
