"""Somebody else's Hugging Face sequence classifier. Only safetensors are read, and none of its code is run."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download

from deadpan.errors import DeadpanError
from deadpan.features.pretrained import best_device, quieten_transformers
from deadpan.stats.odds import Floats

_DOWNLOADED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.codes"]  # settings, weights and vocabularies
_FROM_FOLDER: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_BATCH_TOKENS = 4096
_USUAL_WINDOW = 512


def _has_safetensors(folder: Path) -> bool:
    return any(folder.glob("*.safetensors"))


def _snapshot(name: str, revision: str | None) -> Path:
    """The hub is contacted only if this machine lacks the model."""
    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=_DOWNLOADED, local_files_only=True))
        if _has_safetensors(folder):
            return folder
    except FileNotFoundError:
        pass
    return Path(snapshot_download(name, revision=revision, allow_patterns=_DOWNLOADED))


def classifier_folder(name: str, revision: str | None = None) -> Path:
    """Where the files of a folder, or of a name on huggingface.co, lie on this machine."""
    try:
        folder = Path(name) if Path(name).is_dir() else _snapshot(name, revision)
    except Exception as error:  # the hub's client raises the errors of whichever HTTP library it uses
        raise DeadpanError(
            f"{name!r} is no folder, and couldn't be fetched from huggingface.co ({_first_line(error)}). "
            "Check the name, or download the model and give hf:FOLDER."
        ) from error
    if not (folder / "config.json").is_file() or (folder / "adapter_config.json").exists():
        raise DeadpanError(f"{name!r} is not a whole Hugging Face model: it lacks config.json, or is only an adapter.")
    if not _has_safetensors(folder):
        raise DeadpanError(
            f"{name!r} has no .safetensors weights, and other formats can run code when loaded. If you trust it, "
            "load it with transformers, call save_pretrained, and give hf:FOLDER."
        )
    return folder


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _unloadable(name: str, error: Exception) -> DeadpanError:
    return DeadpanError(
        f"{name!r} can't be loaded as a sequence classifier without running its own code: {_first_line(error)}"
    )


def class_names(name: str, folder: Path) -> list[str]:
    """In the order of the classifier's outputs."""
    quieten_transformers()
    try:
        names = transformers.AutoConfig.from_pretrained(folder, **_FROM_FOLDER).id2label
        return [str(names[index]) for index in range(len(names))]
    except Exception as error:  # transformers raises nothing narrower
        raise _unloadable(name, error) from error


class HuggingFaceRuntime:
    FILES = ()

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        name = options["name"]
        folder = classifier_folder(name, options["revision"])
        quieten_transformers()
        if threads:
            torch.set_num_threads(threads)
        try:
            model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder, use_safetensors=True, output_loading_info=True, **_FROM_FOLDER
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_FROM_FOLDER)
        except Exception as error:  # transformers raises nothing narrower
            raise _unloadable(name, error) from error
        if loading["missing_keys"]:
            raise DeadpanError(f"{name!r} is not a trained classifier: some of its weights would be random.")
        if len(self._tokenizer) <= len(self._tokenizer.all_special_ids):  # transformers makes an empty one silently
            raise DeadpanError(f"{name!r} lacks its tokenizer's files. Save the tokenizer in that folder too.")
        self._model = model.float().eval().to(best_device())
        self._sarcastic_class = int(options["sarcastic_class"])
        self._window = _window(self._tokenizer.model_max_length, model.config)
        self._lock = threading.Lock()  # threads can't share a tokenizer that truncates

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        """Contexts aren't read, and a text is cut at the end of the model's window."""
        with self._lock:
            encoded = self._tokenizer(list(passages), truncation=True, max_length=self._window)
        # A batch holds texts of one length, so that no score depends on padding.
        by_length = defaultdict(list)
        for row, tokens in enumerate(encoded["input_ids"]):
            by_length[len(tokens)].append(row)
        by_length.pop(0, None)  # nothing to read gives even odds
        logits = np.zeros(len(passages))
        for length, rows in by_length.items():
            # Without a padding token, transformers refuses a batch of more than one text for some models.
            size = max(_BATCH_TOKENS // length, 1) if self._tokenizer.pad_token else 1
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                logits[batch] = self._log_odds({name: [own[row] for row in batch] for name, own in encoded.items()})
        return logits

    def _log_odds(self, batch: dict[str, list[list[int]]]) -> Floats:
        """Of the sarcastic class against all others."""
        inputs = {name: torch.tensor(values, device=self._model.device) for name, values in batch.items()}
        with torch.inference_mode():
            outputs = self._model(**inputs).logits.cpu().numpy().astype(np.float64)
        sarcastic = outputs[:, self._sarcastic_class]
        if outputs.shape[1] == 1 or self._model.config.problem_type == "multi_label_classification":
            return sarcastic
        return sarcastic - np.logaddexp.reduce(np.delete(outputs, self._sarcastic_class, axis=1), axis=1)


def _window(stated: int, config: Any) -> int:
    """In tokens. A tokenizer that states no limit gives a huge number."""
    positions = getattr(config, "max_position_embeddings", 0)
    if positions <= 0:
        return min(stated, _USUAL_WINDOW)
    return stated if stated <= positions else positions - 2  # RoBERTa keeps two positions for padding
