"""From normalised texts of any length to their logits."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from deadpan.features.metadata import Metadata
from deadpan.models.manifest import Architecture
from deadpan.models.runtimes import runtime_class
from deadpan.models.runtimes.outputs import PassageOutputs
from deadpan.stats.odds import Floats, log_mean_exp
from deadpan.text.passages import passages
from deadpan.text.sentences import split_sentences

_CHUNK_PASSAGES = 4096  # bounds memory, however many texts a caller gives


class Outputs(NamedTuple):
    logits: Floats  # of sarcasm, before calibration
    sentiment_logits: Floats | None = None  # if they were asked for, and the model has that output
    sentence_logits: list[list[Floats]] | None = None  # by text and passage; if asked for, and they came for nothing


class Scorer:
    def __init__(self, architecture: Architecture, files: Mapping[str, bytes], threads: int | None = None) -> None:
        self.architecture = architecture
        self.files = files
        self._threads = threads
        self.runtime = runtime_class(architecture.runtime)(architecture.options, files, threads)

    def __reduce__(self) -> tuple[type["Scorer"], tuple[object, ...]]:
        """A runtime can't be pickled, so another process builds its own."""
        return Scorer, (self.architecture, self.files, self._threads)

    @property
    def reads_metadata(self) -> bool:
        return bool(self.architecture.options.get("metadata"))

    def reasons(self, passages: Sequence[str]) -> list[list[str]]:
        own = getattr(self.runtime, "reasons", None)
        return own(passages) if own and passages else [[] for _ in passages]

    @property
    def reads_sentences(self) -> bool:
        return bool(self.architecture.options.get("sentences"))

    @property
    def reads_whole_texts(self) -> bool:
        return bool(self.architecture.options.get("whole_texts"))

    def passage_outputs(
        self, passages: Sequence[str], contexts: Sequence[str], *metadata: Any, sentiment: bool = False
    ) -> PassageOutputs:
        """What the runtime gives for these passages, of which there must be at least one."""
        own = getattr(self.runtime, "outputs", None)
        if own:
            return own(passages, contexts, sentiment)
        return PassageOutputs(self.runtime.logits(passages, contexts, *metadata), np.ones(len(passages), np.intp))

    def outputs(
        self,
        texts: Sequence[str],
        contexts: Sequence[str],
        metadata: Sequence[Metadata] = (),
        *,
        sentiment: bool = False,
        sentences: bool = False,
    ) -> Outputs:
        """Cuts each text into passages, scores each distinct passage once, and combines their logits."""
        if not texts:
            return Outputs(np.empty(0))
        split = [[text] for text in texts] if self.reads_whole_texts else list(map(passages, texts))
        besides = zip(contexts, metadata, strict=True) if metadata and self.reads_metadata else zip(contexts)
        distinct: dict[tuple[Any, ...], int] = {}
        places = [
            distinct.setdefault((passage, *beside), len(distinct))
            for parts, beside in zip(split, besides, strict=True)
            for passage in parts
        ]
        inputs = list(distinct)
        chunks = [
            self.passage_outputs(*zip(*inputs[start : start + _CHUNK_PASSAGES], strict=True), sentiment=sentiment)
            for start in range(0, len(inputs), _CHUNK_PASSAGES)
        ]
        counts = np.array(list(map(len, split)))
        per_passage = np.concatenate([chunk.logits for chunk in chunks])[places]
        starts = np.cumsum(counts) - counts
        outputs = Outputs(log_mean_exp(per_passage, counts, self.architecture.passage_sharpness))
        sentiments = [chunk.sentiment_logits for chunk in chunks if chunk.sentiment_logits is not None]
        if sentiment and sentiments:
            sums = np.add.reduceat(np.concatenate(sentiments)[places], starts)
            outputs = outputs._replace(sentiment_logits=sums / counts)
        if sentences and self.reads_sentences:
            by_passage = [own for chunk in chunks for own in chunk.by_passage()]
            by_text = [[by_passage[place] for place in own] for own in np.split(places, starts[1:])]
            outputs = outputs._replace(sentence_logits=by_text)
        return outputs

    def logits(self, texts: Sequence[str], contexts: Sequence[str], metadata: Sequence[Metadata] = ()) -> Floats:
        return self.outputs(texts, contexts, metadata).logits

    def sentence_logits(self, passages: Sequence[str], contexts: Sequence[str]) -> list[Floats]:
        """For each passage, a logit for each of its sentences. A model that reads passages whole reads each alone."""
        if self.reads_sentences:
            return self.passage_outputs(passages, contexts).by_passage()
        split = list(map(split_sentences, passages))
        repeated = [context for context, own in zip(contexts, split, strict=True) for _ in own]
        alone = self.logits([sentence for own in split for sentence in own], repeated)
        return PassageOutputs(alone, np.array(list(map(len, split)))).by_passage()
