"""How `fast` is trained: logistic regression over hashed n-grams and style cues."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from scipy import sparse

from deadpan.corpora.corpus import TrainingData
from deadpan.features.cues import CUE_NAMES
from deadpan.features.ngrams import Block, lengths
from deadpan.models.arrays import pack
from deadpan.models.manifest import Architecture, Positive
from deadpan.models.runtimes.linear import BLOCK_NAMES, WEIGHTS_FILE, Chunk, feature_chunks
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.shipped import distil
from deadpan.stats.logistic import fit_logistic
from deadpan.stats.odds import Floats
from deadpan.training.run import Run


class Settings(distil.Settings, frozen=True):
    bits: Annotated[int, Meta(ge=8, le=22)] = 19
    penalty: Positive = 1.0
    min_count: Annotated[int, Meta(ge=1)] = 2
    character_scale: Annotated[float, Meta(ge=0)] = 1.0
    context_scale: Annotated[float, Meta(ge=0)] = 0.3


def _idf(chunks: list[Chunk], settings: Settings) -> NDArray[np.float16]:
    """(blocks, buckets), rounded as it will be saved."""
    counts = np.array(
        [
            np.bincount(np.concatenate([chunk.blocks[block].buckets for chunk in chunks]), minlength=1 << settings.bits)
            for block in range(len(BLOCK_NAMES))
        ]
    )
    rows = sum(len(chunk.cues) for chunk in chunks)
    return np.where(counts >= settings.min_count, np.log((1 + rows) / (1 + counts)) + 1, 0).astype(np.float16)


def _unit_weights(block: Block, idf: NDArray[np.float32]) -> Floats:
    """Each entry's IDF, scaled so that every row has length one. Buckets unseen in training have an IDF of zero."""
    values = idf[block.buckets].astype(np.float64)
    return values / np.repeat(lengths(block.sums(values * values)), np.diff(block.edges))


def _matrix(chunk: Chunk, idf: NDArray[np.float32], scales: Floats) -> sparse.csr_array:
    shape = (len(chunk.cues), idf.shape[1])
    blocks = [
        sparse.csr_array((scale * _unit_weights(block, block_idf), block.buckets, block.edges), shape)
        for block, block_idf, scale in zip(chunk.blocks, idf, scales, strict=True)
    ]
    return sparse.hstack([*blocks, sparse.csr_array(chunk.cues)], format="csr")


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    training = distil.training_set(data.with_development(settings.seed), settings, run)
    examples = training.examples
    run.progress("Fitting", 0, 1)
    chunks = list(feature_chunks(examples.passages, examples.contexts, settings.bits))
    idf = _idf(chunks, settings)
    wide_idf = idf.astype(np.float32)
    scales = np.array([1.0, settings.character_scale, settings.context_scale])
    matrix = sparse.vstack([_matrix(chunk, wide_idf, scales) for chunk in chunks], format="csr")
    used = np.flatnonzero(np.append(idf, np.ones(len(CUE_NAMES))))
    weights = np.zeros(matrix.shape[1])
    weights[used], bias = fit_logistic(
        matrix[:, used], examples.targets, examples.weights, settings.penalty, examples.offsets
    )
    arrays = {
        "idf": idf,
        "ngrams": (weights[: idf.size].reshape(idf.shape) * scales[:, None]).astype(np.float16),
        "cues": weights[idf.size :].astype(np.float32),
        "bias": np.array([bias], dtype=np.float32),
    }
    run.progress("Fitting", 1, 1)
    architecture = Architecture(
        "linear", {"bits": settings.bits}, [*BLOCK_NAMES, *CUE_NAMES], settings.passage_sharpness
    )
    return training.learned_by(Scorer(architecture, {WEIGHTS_FILE: pack(arrays)}))
