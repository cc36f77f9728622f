"""A model whose scores another learns from."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from deadpan.errors import DeadpanError, require_extra
from deadpan.models.checksum import model_digest
from deadpan.models.folder import find_checked_model, read_files, read_folder, read_manifest
from deadpan.models.scorer import Scorer
from deadpan.stats.odds import Labels, sigmoid
from deadpan.training.examples import Examples
from deadpan.training.run import Run
from deadpan.training.teacher_scores import TeacherScore, passage_key, read_scores, write_scores

_CHUNK_PASSAGES = 1024


def _ask(scorer: Scorer, pairs: list[tuple[str, str]]) -> list[TeacherScore]:
    """Rounded as they are saved, so that a run that reads them from the file learns the same."""
    outputs = scorer.passage_outputs(*zip(*pairs, strict=True), sentiment=True)
    sentences = [logits.astype(np.float16).tolist() for logits in outputs.by_passage()]
    if outputs.sentiment_logits is None:
        return [TeacherScore(logits, None) for logits in sentences]
    return list(map(TeacherScore, sentences, outputs.sentiment_logits.astype(np.float16).tolist()))


class Teacher:
    def __init__(self, model: str, scores: Path | None, int8: bool = False) -> None:
        """`scores` is a file that keeps what the teacher has said, so that it is asked only once."""
        self._folder, self._path, self._int8 = find_checked_model(model), scores, int8
        self.manifest = read_manifest(self._folder)
        if int8 and self.manifest.architecture.runtime != "adapter":
            raise DeadpanError(f"The setting teacher_int8 is for models of the recipe best, which {model!r} isn't.")
        self._digest = model_digest(self.manifest)

    def _save(self, scores: dict[int, TeacherScore]) -> None:
        if self._path:
            write_scores(self._path, self._digest, scores)

    def _scorer(self, pairs: list[tuple[str, str]], threads: int | None) -> Scorer:
        if not self._int8:
            return read_folder(self._folder, threads)[1]
        require_extra("train", "The setting teacher_int8", "torch", "transformers", "onnx")
        from deadpan.training.quantised import quantised

        files = read_files(self._folder, self.manifest)
        return Scorer(*quantised(self.manifest.architecture, files, pairs, threads), threads)

    def _add(self, scores: dict[int, TeacherScore], missing: dict[int, tuple[str, str]], run: Run) -> None:
        self._save(scores)  # so that a path that can't be written shows now, not after hours
        scorer = self._scorer(list(missing.values()), run.threads)
        keys = sorted(missing, key=lambda key: sum(map(len, missing[key])))  # so that a chunk needs little padding
        saved_at = time.monotonic()
        for start in range(0, len(keys), _CHUNK_PASSAGES):
            chunk = keys[start : start + _CHUNK_PASSAGES]
            scores.update(zip(chunk, _ask(scorer, [missing[key] for key in chunk]), strict=True))
            if time.monotonic() - saved_at >= run.checkpoint_seconds:
                self._save(scores)
                saved_at = time.monotonic()
            run.progress("Asking the teacher", start + len(chunk), len(keys))
        self._save(scores)

    def scores(self, passages: Sequence[str], contexts: Sequence[str], run: Run) -> list[TeacherScore]:
        """With sarcasm calibrated at even odds. The teacher is loaded only if the file lacks some."""
        known = read_scores(self._path, self._digest) if self._path and self._path.exists() else {}
        keys = list(map(passage_key, passages, contexts))
        pairs = zip(passages, contexts, strict=True)
        missing = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
        if missing:
            self._add(known, missing, run)
        even = self.manifest.calibration.at_base_rate(0.5)
        return [
            TeacherScore([even.slope * logit + even.intercept for logit in logits], sentiment)
            for logits, sentiment in map(known.__getitem__, keys)
        ]

    def softened(self, examples: Examples, share: float, run: Run, chosen: Labels | None = None) -> Examples:
        """That share of each target becomes the teacher's. Where there is no label, all of it does.

        If `chosen` is given, the teacher is asked about those passages alone.
        """
        rows = list(range(len(examples.passages))) if chosen is None else np.flatnonzero(chosen).tolist()
        scores = self.scores([examples.passages[row] for row in rows], [examples.contexts[row] for row in rows], run)
        targets, sentiments = examples.targets.copy(), examples.sentiments.copy()
        taught = sigmoid(np.array([max(score.sentence_logits) for score in scores]) + examples.offsets[rows])
        targets[rows] = np.where(examples.labelled[rows], share * taught + (1 - share) * targets[rows], taught)
        if scores[0].sentiment_logit is not None:
            felt, known = sigmoid(np.array([score.sentiment_logit for score in scores])), sentiments[rows]
            sentiments[rows] = np.where(np.isnan(known), felt, share * felt + (1 - share) * known)
        by_row = {row: score.sentence_logits for row, score in zip(rows, scores, strict=True)}
        teacher_logits = [by_row.get(row, []) for row in range(len(targets))] if share else ()
        return replace(examples, targets=targets, sentiments=sentiments, teacher_logits=teacher_logits)
