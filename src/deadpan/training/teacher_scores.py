"""A file of a teacher's scores by the hash of each passage, which can be shared where the texts can't."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError

from deadpan.atomic import replace_on_success
from deadpan.errors import DeadpanError
from deadpan.models.arrays import Arrays, pack, unpack_all


class TeacherScore(NamedTuple):
    sentence_logits: list[float]
    sentiment_logit: float | None


def passage_key(passage: str, context: str) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps([passage, context]).encode()).digest()[:8])


def read_scores(path: Path, teacher: bytes) -> dict[int, TeacherScore]:
    """`teacher` is the digest of the model whose scores the file must hold."""
    try:
        arrays = unpack_all(path.read_bytes())
        keys, logits = arrays["keys"].tolist(), arrays["logits"].tolist()
        counts = arrays.get("sentence_counts", np.ones(len(keys)))  # the first files had one logit for a passage
        ends = np.cumsum(counts, dtype=np.intp).tolist()
        sentences = [logits[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        sentiments = arrays["sentiments"].tolist() if "sentiments" in arrays else [None] * len(keys)
        scores = dict(zip(keys, map(TeacherScore, sentences, sentiments), strict=True))
        same = arrays["teacher"].tobytes() == teacher
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise DeadpanError(f"{path} is not a file of a teacher's scores. Name another.") from error
    if not same:
        raise DeadpanError(f"{path} holds another teacher's scores. Delete it, or name another file.")
    return scores


def write_scores(path: Path, teacher: bytes, scores: dict[int, TeacherScore]) -> None:
    keys = sorted(scores)
    ordered = [scores[key] for key in keys]
    arrays: Arrays = {
        "teacher": np.frombuffer(teacher, np.uint8),
        "keys": np.array(keys, np.uint64),
        "logits": np.array([logit for score in ordered for logit in score.sentence_logits], np.float16),
    }
    if len(arrays["logits"]) > len(keys):
        arrays["sentence_counts"] = np.array([len(score.sentence_logits) for score in ordered], np.uint8)
    if ordered and ordered[0].sentiment_logit is not None:
        arrays["sentiments"] = np.array([score.sentiment_logit for score in ordered], np.float16)
    with replace_on_success(path) as file:
        file.write(pack(arrays))
