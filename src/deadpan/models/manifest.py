"""The content of deadpan.json."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from deadpan.stats.metrics import Evaluation
from deadpan.stats.odds import Floats, logit, sigmoid

# Version 2 added scores by sentence, the sentiment output and early exits.
FORMAT_VERSION = 2
OUTSIDE_RUNTIME = "huggingface"  # of a model that Deadpan didn't train
OUTSIDE_PREFIX = "hf:"  # before the name of such a model
# What an exported folder holds of its public encoder.
BUNDLED_FILES = ("encoder-settings.json", "encoder-tokenizer.json", "encoder-weights.safetensors")

Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(gt=0, lt=1)]
Positive = Annotated[float, Meta(gt=0)]


class Calibration(Struct, frozen=True):
    """sigmoid(slope * logit + intercept) is the probability where a share `base_rate` of texts is sarcastic."""

    slope: Positive
    intercept: float
    base_rate: Rate

    def log_odds(self, logits: Floats) -> Floats:
        return self.slope * logits + self.intercept

    def probabilities(self, logits: Floats) -> Floats:
        return sigmoid(self.log_odds(logits))

    def at_base_rate(self, base_rate: float) -> "Calibration":
        """By Bayes' rule, another base rate adds a constant to every log-odds."""
        return Calibration(self.slope, self.intercept + logit(base_rate) - logit(self.base_rate), base_rate)


class PublicEncoder(Struct, frozen=True):
    name: str
    revision: str | None


class Fingerprint(Struct, frozen=True):
    name: str
    rows: int
    sarcastic_rows: int
    sha256: str
    credit: str = ""
    hash_sample: str = ""  # of its texts; see corpora/overlap.py


class OrdinaryScores(Struct, frozen=True):
    """For a set taken to hold no sarcasm."""

    rows: int
    flagged: float


class PassRate(Struct, frozen=True):
    cases: int
    passed: int


class Development(Struct, frozen=True):
    """Scores on rows that no weight was fitted on, at the threshold and base rate that training chose."""

    threshold: float
    base_rate: float
    labelled: dict[str, Evaluation]
    ordinary: dict[str, OrdinaryScores]
    before: dict[str, Evaluation] = {}  # on the same rows, of the model that this one was adapted from
    behaviour: dict[str, PassRate] = {}


class Exit(Struct, frozen=True, forbid_unknown_fields=True):
    """A passage whose sarcasm logit is low enough after this layer keeps it, and leaves the encoder.

    If its sentiment is wanted and still in doubt, it goes on for that alone.
    """

    layer: Annotated[int, Meta(ge=1)]
    sarcasm_below: float
    sentiment_beyond: Annotated[float, Meta(ge=0)] = 0.0  # its distance from 0


class Architecture(Struct, frozen=True):
    """What it takes, beside the files, to get a logit for a text."""

    runtime: str
    options: dict[str, Any]
    feature_names: list[str]
    passage_sharpness: Positive
    encoder: PublicEncoder | None = None


class Manifest(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    pipeline_version: int
    recipe: str
    settings: dict[str, Any]
    architecture: Architecture
    calibration: Calibration
    threshold: Share
    tag_probability: Rate | None  # the least probability of a text with a label tag; None ignores tags
    data: list[Fingerprint]
    development: Development
    details: dict[str, Any] = {}  # what a recipe records of its training, such as curves
    notes: str = ""
    files: dict[str, str] = {}  # name -> SHA-256
