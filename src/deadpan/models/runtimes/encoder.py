"""An int8 ONNX encoder, which may be a cascade: plainly sincere text then leaves it after the first few layers."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import msgspec
import numpy as np

from deadpan.features.tokens import Tokenised, Window, WindowMaker, batches_by_tokens, segment_numbers
from deadpan.models.manifest import Exit
from deadpan.models.runtimes.graphs import ENCODER_FILE, States, graph_files, open_graph, run_graph
from deadpan.models.runtimes.head import HEAD_FILE, SARCASM, SENTIMENT, Head, Vectors, exit_prefix
from deadpan.models.runtimes.pooled import PooledRuntime, checked_window
from deadpan.stats.odds import Floats, Labels

TOKENIZER_FILE = "tokenizer.json"

# A thread takes this many tokens through all graphs: enough for the few that pass an exit to fill a batch.
_MOST_GROUP_TOKENS = 8192
_LEAST_GROUP_TOKENS = 256


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _segment_means(windows: list[Window], states: States) -> Vectors:
    means = []
    for window in windows:
        own = states[window.first_segment]
        if own.ndim == 1:  # a graph of format 1 takes the mean itself
            means.append(own)
            continue
        start = 0
        for size in window.sizes:
            means.append(own[start : start + size].sum(axis=0) / max(size, 1))
            start += size
    return np.array(means)


def _decided(windows: list[Window], logits: Floats, exit: Exit) -> Labels:
    """A row for each window: whether it is plainly sincere, and whether its sentiment is plain."""
    counts = np.array([len(window.sizes) for window in windows])
    starts = np.cumsum(counts) - counts
    sizes = np.array([size for window in windows for size in window.sizes])
    sarcasm = np.maximum.reduceat(logits[:, SARCASM], starts)
    sentiment = np.add.reduceat(logits[:, SENTIMENT] * sizes, starts) / np.add.reduceat(sizes, starts)
    return np.column_stack([sarcasm < exit.sarcasm_below, np.abs(sentiment) >= exit.sentiment_beyond])


class EncoderRuntime(PooledRuntime):
    FILES: ClassVar[tuple[str, ...]] = (ENCODER_FILE, TOKENIZER_FILE, HEAD_FILE)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        self._threads = min(threads or _cores(), _cores())
        self._graphs = [open_graph(files[name]) for name in graph_files(options)]
        longest = int(self._graphs[0].get_modelmeta().custom_metadata_map["window"])
        window = checked_window(int(options["window"]), longest)
        parallel, mark_capitals = self._threads == _cores(), bool(options.get("mark_capitals", True))
        maker = WindowMaker(files[TOKENIZER_FILE].decode(), window, parallel, mark_capitals)
        super().__init__(options, files, self._graphs[0].get_outputs()[0].shape[-1], maker)

        self._exits = msgspec.convert(options.get("exits", []), list[Exit])
        if self._exits and len(self._exits) != len(self._graphs) - 1:
            raise ValueError("each graph but the last should have an exit")
        self.exit_heads = {  # by the layer that each follows
            exit.layer: Head.read(files[HEAD_FILE], self.width, exit_prefix(number))
            for number, exit in enumerate(self._exits)
        }

    def _in_groups(self, work: Callable[[list[Window]], None], windows: list[Window]) -> None:
        """A group on each core is faster than all cores on each group."""
        share = sum(len(window.ids) for window in windows) // (4 * self._threads)
        groups = list(batches_by_tokens(windows, min(max(share, _LEAST_GROUP_TOKENS), _MOST_GROUP_TOKENS)))
        if len(groups) == 1 or self._threads == 1:
            for group in groups:
                work(group)
            return
        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(work, reversed(groups)))  # the longest first, so that the threads end together

    def vectors(self, windows: list[Window], segments: int) -> Vectors:
        vectors = np.empty((segments, self.width), np.float32)

        def through_all_layers(group: list[Window]) -> None:
            states: States = {}
            for graph in self._graphs:
                states = run_graph(graph, group, states)
            vectors[segment_numbers(group)] = _segment_means(group, states)

        self._in_groups(through_all_layers, windows)
        return vectors

    def _segment_logits(self, tokenised: Tokenised, cues: Vectors, sentiment: bool) -> Floats:
        if not self._exits:
            return super()._segment_logits(tokenised, cues, sentiment)
        logits = np.zeros((len(cues), 2))

        def until_decided(group: list[Window]) -> None:
            states: States = {}
            heads = [*self.exit_heads.values(), self.head]
            decided = np.tile([False, not sentiment], (len(group), 1))
            for graph, head, exit in zip(self._graphs, heads, [*self._exits, None], strict=True):
                states = run_graph(graph, group, states)
                segments = segment_numbers(group)
                found = head.logits(_segment_means(group, states), cues[segments])
                # A sarcasm logit that is decided stays, so that asking for sentiment changes no probability.
                stays = np.repeat(decided[:, SARCASM], [len(window.sizes) for window in group])
                found[stays, SARCASM] = logits[segments, SARCASM][stays]
                logits[segments] = found
                if exit is None:
                    break
                decided |= _decided(group, found, exit)
                goes_on = np.flatnonzero(~decided.all(axis=1))
                group, decided = [group[index] for index in goes_on], decided[goes_on]
                if not group:
                    break

        self._in_groups(until_decided, tokenised.windows)
        return logits
