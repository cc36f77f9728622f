"""Training a two-class network in epochs: validation, early stopping, plateaus, and the curves that result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, inf
from typing import Any, Literal, overload

import numpy as np
import torch
from numpy.typing import NDArray

from deadpan.stats.metrics import measure
from deadpan.stats.odds import Labels
from deadpan.training import loop
from deadpan.training.run import Run

Rows = NDArray[np.intp]

_VALIDATION_BATCH = 32


class Shuffled(Sequence[Rows]):
    """The batches of all epochs, made when they are asked for."""

    def __init__(self, rows: Rows, size: int, epochs: int, seed: int) -> None:
        self.per_epoch = ceil(len(rows) / size)
        self._size, self._epochs = size, epochs
        self._order = lru_cache(maxsize=1)(lambda epoch: np.random.default_rng([seed, epoch]).permutation(rows))

    def __len__(self) -> int:
        return self._epochs * self.per_epoch

    @overload
    def __getitem__(self, step: int) -> Rows: ...
    @overload
    def __getitem__(self, step: slice) -> Sequence[Rows]: ...
    def __getitem__(self, step: Any) -> Any:
        epoch, number = divmod(range(len(self))[step], self.per_epoch)
        return self._order(epoch)[number * self._size : (number + 1) * self._size]


@dataclass(frozen=True)
class Task:
    """`logits` gives two for each of some rows, which may be training or validation rows."""

    network: torch.nn.Module
    logits: Callable[[Rows], torch.Tensor]
    labels: Labels
    weights: NDArray[np.float64]
    validation: NDArray[np.bool_]
    lengths: NDArray[np.intp] | None = None  # rows of like length share a pass, which spares padding


@dataclass(frozen=True)
class Plan:
    epochs: int
    batch_size: int
    rows_per_pass: int | None = None  # a batch's gradient is summed over several passes if this is smaller
    watch: Literal["loss", "accuracy", "f1"] | None = None  # the epoch that is best in it is kept
    patience: int | None = None
    plateau: int | None = None  # flat epochs after which learning rates halve
    open_layers: Callable[[int], int] = lambda epoch: 0  # called as each epoch starts, to open them and count them


class _Epochs(loop.Supervisor):
    def __init__(self, task: Task, plan: Plan, steps: int, optimiser: torch.optim.Optimizer) -> None:
        self._task, self._plan, self._steps, self._optimiser = task, plan, steps, optimiser
        self._epoch, self._open = -1, 0
        self.state = {"curves": [], "best": -inf, "stale": 0, "flat": 0, "factor": 1.0, "sums": [0.0, 0, 0]}

    def passes(self, rows: Rows, size: int) -> Iterator[tuple[Rows, torch.Tensor, torch.Tensor]]:
        """Some of the rows at a time, with their logits and their summed loss."""
        task = self._task
        rows = rows if task.lengths is None else rows[np.argsort(task.lengths[rows], kind="stable")]
        for start in range(0, len(rows), size):
            logits = task.logits(part := rows[start : start + size]).float()
            labels = torch.tensor(task.labels[part], device=logits.device).long()
            weights = torch.tensor(task.weights[part], dtype=torch.float32, device=logits.device)
            yield (
                part,
                logits.detach(),
                (torch.nn.functional.cross_entropy(logits, labels, reduction="none") * weights).sum(),
            )

    def losses(self, batch: Rows) -> Iterator[torch.Tensor]:
        sums = self.state["sums"]
        for part, logits, loss in self.passes(batch, self._plan.rows_per_pass or len(batch)):
            correct = int((logits.argmax(1).numpy(force=True) == self._task.labels[part]).sum())
            sums[:] = sums[0] + loss.item(), sums[1] + correct, sums[2] + len(part)
            yield loss / len(batch)

    def before_step(self, step: int) -> float:
        if step // self._steps != self._epoch:
            self._epoch = step // self._steps
            self._open = self._plan.open_layers(self._epoch)
        return float(self.state["factor"])

    def _validate(self) -> dict[str, float]:
        self._task.network.eval()
        with torch.no_grad():
            parts, logits, losses = zip(
                *self.passes(np.flatnonzero(self._task.validation), _VALIDATION_BATCH), strict=True
            )
        self._task.network.train()
        rows = np.concatenate(parts)
        scores = measure(self._task.labels[rows], torch.cat(logits).softmax(1)[:, 1].numpy(force=True), 0.5)
        return {"loss": float(sum(losses)) / len(rows), "accuracy": scores.accuracy, "f1": scores.f1}

    def after_step(self, step: int) -> bool:
        if (step + 1) % self._steps:
            return False
        state, plan, scores = self.state, self._plan, self._validate()
        (loss, correct, rows), state["sums"] = state["sums"], [0.0, 0, 0]
        curve = {"open_layers": self._open, "rate_factor": state["factor"]}
        curve |= {"training_loss": loss / rows, "training_accuracy": correct / rows}
        state["curves"].append(curve | {f"validation_{name}": value for name, value in scores.items()})
        if plan.watch is None:
            return False
        state["stale"], state["flat"] = state["stale"] + 1, state["flat"] + 1
        if (score := -scores["loss"] if plan.watch == "loss" else scores[plan.watch]) > state["best"]:
            weights = loop.learning_weights(self._task.network, self._optimiser)
            state.update(best=score, stale=0, flat=0, weights={n: w.to("cpu", copy=True) for n, w in weights.items()})
        if state["flat"] == plan.plateau:
            state.update(factor=state["factor"] / 2, flat=0)
        opening = {name for name, weight in self._task.network.named_parameters() if not weight.requires_grad}
        if plan.open_layers(self._epoch + 1) > self._open:
            state["stale"] = 0  # a layer that has just opened gets its full chance
            # Should an earlier epoch stay the best, this layer must go back to what it is now.
            for name, weight in self._task.network.named_parameters():
                if name in opening and weight.requires_grad:
                    state["weights"][name] = weight.detach().to("cpu", copy=True)
        return plan.patience is not None and state["stale"] >= plan.patience

    def finish(self) -> None:
        self._task.network.load_state_dict(self.state.pop("weights", {}), strict=False)


@dataclass(frozen=True)
class Trained:
    changed: list[str]  # the names of the weights
    curves: list[dict[str, float]]
    best: float


def fit_epochs(task: Task, plan: Plan, optimiser: torch.optim.Optimizer, schedule: loop.Schedule, run: Run) -> Trained:
    batches = Shuffled(np.flatnonzero(~task.validation), plan.batch_size, plan.epochs, schedule.seed)
    epochs = _Epochs(task, plan, batches.per_epoch, optimiser)
    changed = loop.fit(task.network, optimiser, batches, epochs.losses, schedule, run, epochs)
    return Trained(changed, epochs.state["curves"], epochs.state["best"])
