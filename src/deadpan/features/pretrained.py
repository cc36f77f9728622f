"""Public encoders: loading one at a fixed revision, and the embeddings that it gives while frozen."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from deadpan.errors import DeadpanError
from deadpan.features.cache import remembered

Pooling = Literal["mean", "first"]

_REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-roberta-large-v1": "cf74d8acd4f198de950bf004b262e6accfed5d2c",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
}
_KINDS = ("bert", "roberta", "xlm-roberta")
_BATCH_TOKENS = 768
_tokenising = Lock()  # each call sets the tokenizer's padding and truncation, so threads can't share it


class Pretrained(NamedTuple):
    """A name on huggingface.co with its commit, or a folder."""

    name: str
    revision: str | None

    @property
    def source(self) -> dict[str, Any]:
        return {"trust_remote_code": False} | ({} if Path(self.name).is_dir() else {"revision": self.revision})

    @property
    def version(self) -> str:
        """Changes if the weights may have."""
        if not Path(self.name).is_dir():
            return f"{self.name} {self.revision}"
        files = sorted(Path(self.name).resolve().iterdir())
        return repr([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])

    @contextmanager
    def loading(self) -> Iterator[None]:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            yield
        except DeadpanError:
            raise
        except (OSError, ValueError) as error:
            revision = f" --revision {self.revision}" if self.revision else ""
            raise DeadpanError(
                f"The encoder {self.name!r} couldn't be loaded. Check its name, and where huggingface.co can be "
                f"reached, fetch it with: hf download {self.name}{revision} ({str(error).splitlines()[0]})"
            ) from error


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


def load_encoder(encoder: Pretrained) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    with encoder.loading():
        tokenizer = transformers.AutoTokenizer.from_pretrained(encoder.name, **encoder.source)
        if (kind := transformers.AutoConfig.from_pretrained(encoder.name, **encoder.source).model_type) not in _KINDS:
            raise DeadpanError(f"The encoder {encoder.name!r} is a {kind} model. Give one of: {', '.join(_KINDS)}.")
        model = transformers.AutoModel.from_pretrained(
            encoder.name, attn_implementation="eager", use_safetensors=True, **encoder.source
        )
    tokenizer.split_special_tokens = True  # a user's "[SEP]" stays text
    return model.float().eval().to(best_device()), tokenizer


_frozen = lru_cache(maxsize=1)(lambda encoder, version: load_encoder(encoder))


def tokenised(
    model: Any, tokenizer: Any, texts: Sequence[str], length: int, contexts: Sequence[str] | None = None
) -> dict[str, torch.Tensor]:
    longest = min(length, model.config.max_position_embeddings - 2)  # RoBERTa's positions start at 2
    pairs = None if contexts is None else list(contexts)
    with _tokenising:
        inputs = tokenizer(list(texts), pairs, padding=True, truncation=True, max_length=longest, return_tensors="pt")
    return dict(inputs.to(model.device))


def by_length(texts: Sequence[str]) -> Iterator[list[int]]:
    """Indices in batches of like length, reckoning four characters to a token."""
    batch: list[int] = []
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        if batch and (len(batch) + 1) * (len(texts[index]) // 4 + 2) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def embeddings(encoder: Pretrained, texts: Sequence[str], pooling: Pooling, length: int) -> NDArray[np.float32]:
    """In full precision, so that a text's vector doesn't depend on the processor or on its neighbours."""

    def compute(distinct: list[str]) -> list[bytes]:
        model, tokenizer = _frozen(encoder, encoder.version)
        vectors = [b""] * len(distinct)
        for batch in by_length(distinct):
            inputs = tokenised(model, tokenizer, [distinct[index] for index in batch], length)
            with torch.no_grad():
                states, mask = model(**inputs).last_hidden_state, inputs["attention_mask"].unsqueeze(-1)
            pooled = states[:, 0] if pooling == "first" else (states * mask).sum(1) / mask.sum(1)
            for index, vector in zip(batch, pooled.numpy(force=True), strict=True):
                vectors[index] = vector.astype("<f4").tobytes()
        return vectors

    found = remembered("Embedding", f"{encoder.version} {pooling} {length}", texts, compute)
    return np.frombuffer(bytearray().join(found), "<f4").reshape(len(texts), -1)
