"""Public encoders, loaded at a fixed revision."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
import transformers
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars

from deadpan.errors import DeadpanError

_REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "sentence-transformers/all-roberta-large-v1": "cf74d8acd4f198de950bf004b262e6accfed5d2c",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
}
_KINDS = ("bert", "roberta", "xlm-roberta")


class Encoder(Hashable, Protocol):
    @property
    def version(self) -> str:
        """Changes if the weights may have."""

    def load(self) -> tuple[Any, Any]: ...


def quieten_transformers() -> None:
    """Only a download shows progress."""
    downloads_shown = not are_progress_bars_disabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if downloads_shown:
        enable_progress_bars()


class Pretrained(NamedTuple):
    """A name on huggingface.co with its commit, or a folder."""

    name: str
    revision: str | None

    @property
    def source(self) -> dict[str, Any]:
        return {"trust_remote_code": False} | ({} if Path(self.name).is_dir() else {"revision": self.revision})

    @property
    def version(self) -> str:
        if not Path(self.name).is_dir():
            return f"{self.name} {self.revision}"
        files = sorted(Path(self.name).resolve().iterdir())
        return repr([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])

    @contextmanager
    def loading(self) -> Iterator[None]:
        quieten_transformers()
        try:
            yield
        except DeadpanError:
            raise
        except (OSError, ValueError) as error:
            revision = f" --revision {self.revision}" if self.revision else ""
            raise DeadpanError(
                f"The encoder {self.name!r} couldn't be loaded. Check its name, and where huggingface.co can be "
                f"reached, fetch it with: hf download {self.name}{revision} ({str(error).splitlines()[0]}) "
                "For a machine with no network, deadpan export writes a folder that holds the encoder too."
            ) from error

    def load(self) -> tuple[Any, Any]:
        """The model and its tokenizer. The hub is contacted only if this machine lacks one of their files."""
        with self.loading():
            try:
                return self._load(self.source | {"local_files_only": True})
            except OSError:
                return self._load(self.source)

    def _load(self, source: dict[str, Any]) -> tuple[Any, Any]:
        kind = transformers.AutoConfig.from_pretrained(self.name, **source).model_type
        if kind not in _KINDS:
            raise DeadpanError(f"The encoder {self.name!r} is a {kind} model. Give one of: {', '.join(_KINDS)}.")
        model = transformers.AutoModel.from_pretrained(
            self.name, attn_implementation="eager", use_safetensors=True, **source
        )
        return model, transformers.AutoTokenizer.from_pretrained(self.name, **source)


def pinned(name: str, revision: str | None) -> Pretrained:
    """With no revision, the one that Deadpan was measured with, or else the newest."""
    if Path(name).is_dir():
        return Pretrained(str(Path(name).resolve()), None)
    if revision is None and name in _REVISIONS:
        return Pretrained(name, _REVISIONS[name])
    with Pretrained(name, revision).loading():
        config = transformers.utils.hub.cached_file(name, "config.json", revision=revision)
    return Pretrained(name, Path(str(config)).parent.name)  # the cache names a snapshot by its commit


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def load_encoder(encoder: Encoder) -> tuple[Any, Any]:
    """The model and its tokenizer, ready for use."""
    model, tokenizer = encoder.load()
    tokenizer.split_special_tokens = True  # a user's "[SEP]" stays text
    return model.float().eval().to(best_device()), tokenizer
