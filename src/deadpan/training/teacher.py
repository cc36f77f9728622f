"""A teacher's scores, kept in a file by the hash of each text, which can be shared where the texts can't."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from safetensors import SafetensorError

from deadpan.atomic import replace_on_success
from deadpan.errors import DeadpanError, require_extra
from deadpan.models.arrays import pack, unpack_all
from deadpan.models.folder import find_model, read_files, read_folder, read_manifest
from deadpan.models.manifest import BUNDLED_FILES
from deadpan.models.scorer import Scorer
from deadpan.stats.odds import Floats, logit, sigmoid
from deadpan.training.examples import Examples
from deadpan.training.run import Run

_CHUNK_PASSAGES = 1024


def _key(passage: str, context: str) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps([passage, context]).encode()).digest()[:8])


class Teacher:
    def __init__(self, model: str, scores: Path | None, int8: bool = False) -> None:
        self._folder, self._path, self._int8 = find_model(model), scores, int8
        self.manifest = manifest = read_manifest(self._folder)
        if int8 and manifest.architecture.runtime != "adapter":
            raise DeadpanError(f"The setting teacher_int8 is for models of the recipe best, which {model!r} isn't.")
        own = {name: checksum for name, checksum in manifest.files.items() if name not in BUNDLED_FILES}
        digest = hashlib.sha256(msgspec.json.encode([manifest.architecture, own], order="sorted")).digest()
        self._identity = np.frombuffer(digest, np.uint8)

    def _saved(self) -> dict[int, float]:
        if not self._path or not self._path.exists():
            return {}
        try:
            arrays = unpack_all(self._path.read_bytes())
            same = np.array_equal(arrays["teacher"], self._identity)
            scores = dict(zip(arrays["keys"].tolist(), arrays["logits"].tolist(), strict=True))
        except (SafetensorError, KeyError, ValueError, TypeError) as error:
            raise DeadpanError(f"{self._path} is not a file of a teacher's scores. Name another.") from error
        if not same:
            raise DeadpanError(f"{self._path} holds another teacher's scores. Delete it, or name another file.")
        return scores

    def _save(self, scores: dict[int, float]) -> None:
        if self._path:
            keys = sorted(scores)
            logits = np.array([scores[key] for key in keys], np.float16)
            with replace_on_success(self._path) as file:
                file.write(pack({"keys": np.array(keys, np.uint64), "logits": logits, "teacher": self._identity}))

    def _scorer(self, pairs: list[tuple[str, str]], threads: int | None) -> Scorer:
        if not self._int8:
            return read_folder(self._folder, threads)[1]
        require_extra("train", "The setting teacher_int8", "torch", "transformers", "onnx")
        from deadpan.training.quantised import quantised

        return quantised(self.manifest.architecture, read_files(self._folder, self.manifest), pairs, threads)

    def _add(self, scores: dict[int, float], missing: dict[int, tuple[str, str]], scorer: Scorer, run: Run) -> None:
        self._save(scores)  # so that a path that can't be written shows now, not after hours
        keys, saved_at = list(missing), time.monotonic()
        for start in range(0, len(keys), _CHUNK_PASSAGES):
            chunk = keys[start : start + _CHUNK_PASSAGES]
            logits = scorer.logits([missing[key][0] for key in chunk], [missing[key][1] for key in chunk])
            scores.update(zip(chunk, logits.astype(np.float16).tolist(), strict=True))  # rounded as it is saved
            if time.monotonic() - saved_at >= run.checkpoint_seconds:
                self._save(scores)
                saved_at = time.monotonic()
            run.progress("Asking the teacher", start + len(chunk), len(keys))
        self._save(scores)

    def logits(self, passages: Sequence[str], contexts: Sequence[str], run: Run) -> Floats:
        """Calibrated, at even odds. The teacher is loaded only if the file lacks some."""
        scores, keys = self._saved(), list(map(_key, passages, contexts))
        pairs = list(zip(passages, contexts, strict=True))
        if missing := {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in scores}:
            self._add(scores, missing, self._scorer(pairs, run.threads), run)
        calibration = self.manifest.calibration
        found = np.array([scores[key] for key in keys])
        return calibration.slope * found + calibration.intercept - logit(calibration.base_rate)

    def softened(self, examples: Examples, share: float, run: Run, labelled: int | None = None) -> Examples:
        """Blends the first `labelled` passages' labels with the teacher's probabilities, and replaces the others'."""
        targets = sigmoid(self.logits(examples.passages, examples.contexts, run) + examples.offsets)
        targets[:labelled] += (1 - share) * (examples.labels - targets)[:labelled]
        return replace(examples, targets=targets)
