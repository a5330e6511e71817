"""A model as a folder: weights, tokenizer, and a manifest that describes and checksums them."""

import hashlib
from collections.abc import Sized
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from umbrage.detection.analysis import CATEGORIES
from umbrage.detection.cleaning import Cleaning
from umbrage.detection.embeddings import EMBEDDING_FILES
from umbrage.detection.outputs import TEXT_NAMES, TOKEN_NAMES
from umbrage.detection.tokenizer import TOKENIZER_FILE
from umbrage.errors import BundleError

FORMAT_VERSION = 3
MANIFEST_FILE = "manifest.json"
LANGUAGE_FILE = "languages.safetensors"
GROUP_FILE = "groups.safetensors"
SHIPPED_BUNDLE = Path(__file__).parent.parent / "weights"
_CHECKSUM_THREADS = 4  # the largest file is about a quarter of a bundle, so more would not help

ParserName = Literal["parser", "parser.udpipe"]  # a bundle inside this one, or UDPipe's model file
Role = Literal["first", "second"]  # of a bundle's networks
Head = Literal["targeted", "target_type", "targets", "spans", "intensity", "groups"]
# Formats 1 and 2 do not name their outputs.
_OUTPUTS_BEFORE_FORMAT_3 = (
    *("toxic", "insult", "threat", "identity_attack", "profanity", "sexual_explicit", "severe"),
    *("targeted", "individual", "group", "other", "intensity"),
)


class Thresholds(msgspec.Struct, frozen=True):
    toxic: float = 0.5
    targeted: float = 0.5
    targets: float = 0.5
    spans: float = 0.5
    language: float = 0.6
    categories: dict[str, float] = {}

    def of(self, category: str) -> float:
        return self.categories.get(category, 0.5)


class Exit(msgspec.Struct, frozen=True):
    """After a stage, a window whose toxicity logit is outside these bounds keeps that logit."""

    clean_below: float
    toxic_above: float
    keep: Annotated[float, msgspec.Meta(ge=0, le=1)] = 1.0  # the share of tokens that go on
    # Hate, threats and the like can look harmless at first. While one has a higher logit, none is settled.
    grave_above: float = 1e9


class CategoryScale(msgspec.Struct, frozen=True):
    """A category's score = sigmoid(scale × its logit + toxicity × the toxicity logit + shift)."""

    scale: float = 1.0
    toxicity: float = 0.0
    shift: float = 0.0


class Calibration(msgspec.Struct, frozen=True):
    """score = sigmoid(scale × logit + shift). The biases are added to the target types' logits."""

    scale: float = 1.0
    shift: float = 0.0
    target_type_biases: tuple[float, float, float] = (0.0, 0.0, 0.0)
    categories: dict[str, CategoryScale] = {}


class Sentences(msgspec.Struct, frozen=True):
    """Harmless text around an abusive sentence can drown it, so a long text is also read by the sentence."""

    from_tokens: int = 128
    counts_above: float = 1.2  # a toxicity logit. Out of context, only a clear verdict is worth having

    def counts_in(self, tokens: int) -> bool:
        return tokens >= self.from_tokens


class OnGroups(msgspec.Struct, frozen=True, kw_only=True):
    """A few words about an identity group can be hate however mild they look, so no exit settles them."""

    most_tokens: int
    named_above: float  # a logit of the group guesser
    share: Annotated[float, msgspec.Meta(ge=0, le=1)]  # the second network's part in their toxicity


class Second(msgspec.Struct, frozen=True, kw_only=True):
    """A second, slower network over the same table. It reads what the first one's exits leave unsettled."""

    shares: dict[str, Annotated[float, msgspec.Meta(ge=0, le=1)]]  # by output: its part in the logit
    exits: list[Exit]
    on_groups: OnGroups | None = None
    outputs: tuple[str, ...]
    network: dict[str, Any]

    def __post_init__(self) -> None:
        if not set(self.shares) - set(TOKEN_NAMES) <= set(self.outputs) <= set(TEXT_NAMES):
            raise ValueError(f"shares and outputs must be among {', '.join(TEXT_NAMES + TOKEN_NAMES)}")


class Fast(msgspec.Struct, frozen=True, kw_only=True):
    """What `fast` puts in place of the manifest's own values. It reads the first network's lowest stages."""

    exits: list[Exit]
    heads: list[Head]
    sentences: Sentences = Sentences()
    thresholds: Thresholds = Thresholds()
    calibration: Calibration = Calibration()


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: str
    version: str
    window: int  # tokens, without the start and end marks
    window_overlap: int
    cleaning: Cleaning = "umbrage"
    parser: ParserName | None = None  # for graph attention
    outputs: tuple[str, ...] = _OUTPUTS_BEFORE_FORMAT_3  # the columns of the text logits
    categories: list[str]  # these and the heads are the outputs that had labels to learn from
    heads: list[Head]
    languages: list[str]
    groups: list[str] = []  # the group guesser's outputs
    thresholds: Thresholds = Thresholds()
    calibration: Calibration = Calibration()
    sentences: Sentences = Sentences()
    exits: list[Exit]  # one for each stage but the last
    network: dict[str, Any]  # the shape, for rebuilding the torch network
    second: Second | None = None
    fast: Fast | None = None
    training_data: dict[str, int]  # rows from each set
    checksums: dict[str, str] = {}

    def __post_init__(self) -> None:
        if not 0 <= self.window_overlap < self.window:
            raise ValueError("window_overlap must be from 0 to less than window")
        if not set(self.categories) <= set(CATEGORIES):
            raise ValueError(f"categories must be among {', '.join(CATEGORIES)}")
        if not {"toxic", *self.categories} <= set(self.outputs) <= set(TEXT_NAMES):
            raise ValueError(
                f"outputs must name toxic and each category, and be among {', '.join(TEXT_NAMES)}"
            )
        if self.calibration.scale <= 0:
            raise ValueError("the calibration's scale must be above 0")

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def stage_files(self) -> list[str]:
        return stage_names("stage", self.exits)

    @property
    def second_files(self) -> list[str]:
        return stage_names("second", self.second.exits) if self.second else []

    @property
    def files(self) -> list[str]:
        files = [TOKENIZER_FILE, LANGUAGE_FILE, *EMBEDDING_FILES, *self.stage_files, *self.second_files]
        if self.groups:
            files.append(GROUP_FILE)
        if self.parser:
            files.append(f"parser/{MANIFEST_FILE}" if self.parser == "parser" else self.parser)
        return files

    @property
    def is_parser(self) -> bool:
        return self.network.get("head") == "parser"


def stage_names(network: str, exits: Sized) -> list[str]:
    return [f"{network}-{index}.onnx" for index in range(len(exits) + 1)]


class _Versioned(msgspec.Struct):
    format_version: int


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        """Read a bundle, refusing one that is incomplete, damaged or of a newer format."""
        manifest = read_manifest(folder)
        for name in manifest.files:
            if not (folder / name).is_file():
                raise BundleError(f"The model in {folder} is damaged: {name} is missing.")
        for name, checksum in _checksums(folder, manifest.files).items():
            if checksum != manifest.checksums.get(name):
                raise BundleError(
                    f"The model in {folder} is damaged: {name} does not match its checksum. "
                    "Copy or install it again."
                )
        return cls(folder, manifest)

    def as_fast(self) -> "Bundle":
        manifest = self.manifest
        if not manifest.fast:
            raise BundleError(f"The model {manifest.title} has no fast mode. Leave that option out.")
        changes = msgspec.structs.asdict(manifest.fast) | {"version": f"{manifest.version} fast"}
        return Bundle(self.folder, msgspec.structs.replace(manifest, second=None, **changes))

    @property
    def checksum(self) -> str:
        """It stands for the whole bundle, since the manifest holds the checksums of the other files."""
        return hashlib.sha256(msgspec.json.encode(self.manifest)).hexdigest()


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not path.is_file():
        raise BundleError(f"{folder} is not a model folder: it has no {MANIFEST_FILE}.")
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise BundleError(
                f"The model in {folder} has the newer format {version}; this Umbrage reads up to "
                f"format {FORMAT_VERSION}. Upgrade Umbrage."
            )
        return msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BundleError(f"The model in {folder} is damaged: {MANIFEST_FILE}: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the manifest, with the checksums of the files as they now are."""
    checksums = _checksums(folder, manifest.files)
    content = msgspec.json.encode(msgspec.structs.replace(manifest, checksums=checksums))
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.format(content) + b"\n")


def _checksums(folder: Path, names: list[str]) -> dict[str, str]:
    with ThreadPoolExecutor(_CHECKSUM_THREADS) as pool:
        return dict(zip(names, pool.map(_checksum, (folder / name for name in names)), strict=True))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
