"""What a recipe file may say. docs/training.md explains each key."""

from pathlib import Path

import msgspec

from umbrage.detection.bundle import Exit, Sentences
from umbrage.errors import UmbrageError


class _Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Data(_Section, frozen=True, kw_only=True):
    sets: list[str] | None = None  # None: all that the shipped model may use
    allow_restricted: bool = False
    written_draws: int = 0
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
    unlabelled: float = 0.0  # cut, and given other words, for a teacher to label


class Loss(_Section, frozen=True, kw_only=True):
    focal_weight: float = 1.2
    focal_alpha: float = 0.25
    focal_gamma: float = 2.0
    categories: float = 0.5
    hierarchy: float = 1.0
    tokens: float = 1.0
    intensity: float = 25.0


class Model(_Section, frozen=True, kw_only=True):
    """Where a network starts: a published XLM-R, or a bundle (a folder, or "shipped")."""

    pretrained: str | None = None
    bundle: str | None = None
    layers: int | None = None
    exits: tuple[int, ...] = ()
    bytes_per_token: int = 256

    def __post_init__(self) -> None:
        if (self.pretrained is None) == (self.bundle is None):
            raise ValueError("give either `pretrained` or `bundle`")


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


class Phase(_Section, frozen=True, kw_only=True):
    name: str
    model: str
    steps: int
    batch_tokens: int
    learning_rate: float
    head_learning_rate: float = 1e-3
    warmup: float = 0.06
    final_rate_share: float = 0.0
    dropout: float = 0.0
    rounding: bool = False  # train with int8 rounding in place
    keep: list[float] = []  # for each exit, about what share of the tokens goes on
    weights: dict[str, float] = {}  # in place of those of [data]
    dev_rows: int = 500  # from each set, for the check after the phase
    pruning: Pruning | None = None
    teacher: Teaching | None = None


class Calibrating(_Section, frozen=True, kw_only=True):
    """Which sets' dev rows decide each setting. An empty list means all of them."""

    score_sets: list[str] = []
    threshold_sets: list[str] = []
    harmless_sets: list[str] = []  # unlike the others, empty means none
    false_alarm_limit: float = 0.01  # on the harmless sets; it can only raise the threshold
    hierarchy_sets: list[str] = []
    span_sets: list[str] = []
    target_sets: list[str] = []
    rows_per_set: int = 2000
    sentences: Sentences = Sentences()
    exits: list[Exit] = []  # one for each of the model's; empty means its bundle's, or no early stop


class Recipe(_Section, frozen=True, kw_only=True):
    name: str
    version: str
    seed: int = 1
    window: int = 254
    window_overlap: int = 32
    data: Data = Data()
    augmentation: Augmentation = Augmentation()
    loss: Loss = Loss()
    models: dict[str, Model]
    phases: list[Phase]
    calibration: Calibrating = Calibrating()

    def __post_init__(self) -> None:
        if not self.phases or len({phase.name for phase in self.phases}) < len(self.phases):
            raise ValueError("give at least one phase, and each its own name")
        for phase in self.phases:
            for model in (phase.model, *([phase.teacher.model] if phase.teacher else [])):
                if model not in self.models:
                    raise ValueError(
                        f"phase {phase.name!r} names the model {model!r}, which is not in [models]"
                    )
        last = self.models[self.phases[-1].model]
        if last.pretrained and len(self.calibration.exits) not in (0, len(last.exits)):
            raise ValueError(
                f"calibration.exits needs {len(last.exits)} entries, one for each of the model's"
            )


def read_recipe(path: Path) -> Recipe:
    try:
        return msgspec.toml.decode(path.read_bytes(), type=Recipe)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UmbrageError(f"{path}: {error}") from error
