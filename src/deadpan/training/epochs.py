"""Training a two-class network in epochs: validation, early stopping, plateaus, and the curves that result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, inf
from typing import Any, Literal, NamedTuple, overload

import numpy as np
import torch
from numpy.typing import NDArray

from deadpan.stats.metrics import measure
from deadpan.stats.odds import Floats, Labels
from deadpan.training import loop
from deadpan.training.run import Run

RowNumbers = NDArray[np.intp]

_VALIDATION_BATCH = 32
# A network "predicts one class" if it names the other less than this many times for each row that has it.
_HARDLY_EVER = 0.1


class ShuffledBatches(Sequence[RowNumbers]):
    """The batches of all epochs, made when they are asked for."""

    def __init__(self, rows: RowNumbers, size: int, epochs: int, seed: int) -> None:
        self.per_epoch = ceil(len(rows) / size)
        self._size, self._epochs = size, epochs
        self._order = lru_cache(maxsize=1)(lambda epoch: np.random.default_rng([seed, epoch]).permutation(rows))

    def __len__(self) -> int:
        return self._epochs * self.per_epoch

    @overload
    def __getitem__(self, step: int) -> RowNumbers: ...
    @overload
    def __getitem__(self, step: slice) -> Sequence[RowNumbers]: ...
    def __getitem__(self, step: Any) -> Any:
        epoch, number = divmod(range(len(self))[step], self.per_epoch)
        return self._order(epoch)[number * self._size : (number + 1) * self._size]


@dataclass(frozen=True)
class Task:
    """A network and the rows that it learns from. Each array has one entry for each row."""

    network: torch.nn.Module
    logits: Callable[[RowNumbers], torch.Tensor]  # two for each row
    labels: Labels
    weights: NDArray[np.float64]
    validation: NDArray[np.bool_]
    lengths: NDArray[np.intp] | None = None  # rows of like length share a pass, which spares padding


@dataclass(frozen=True)
class EpochPlan:
    """How long to train, and when to stop early."""

    epochs: int
    batch_size: int
    rows_per_pass: int | None = None  # a batch's gradient is summed over several passes if this is smaller
    watch: Literal["loss", "accuracy", "f1"] | None = None  # the validation score whose best epoch is kept
    patience: int | None = None  # epochs without a gain after which training stops
    plateau: int | None = None  # epochs without a gain after which learning rates halve
    # Unfreezes the layers that learn in an epoch, counted from 0, and returns how many they are.
    open_layers: Callable[[int], int] = lambda epoch: 0
    layers_must_gain: bool = False  # stop, and open no further layer, if the last one brought no gain


class _Pass(NamedTuple):
    rows: RowNumbers
    logits: torch.Tensor
    summed_loss: torch.Tensor


def _passes(task: Task, rows: RowNumbers, size: int) -> Iterator[_Pass]:
    """Runs the network on `size` of the rows at a time."""
    if task.lengths is not None:
        rows = rows[np.argsort(task.lengths[rows], kind="stable")]
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        logits = task.logits(part).float()
        labels = torch.tensor(task.labels[part], device=logits.device).long()
        weights = torch.tensor(task.weights[part], dtype=torch.float32, device=logits.device)
        losses = torch.nn.functional.cross_entropy(logits, labels, reduction="none")
        yield _Pass(part, logits.detach(), (losses * weights).sum())


def _predicts_one_class(labels: Labels, probabilities: Floats) -> bool:
    predicted = np.bincount(probabilities >= 0.5, minlength=2)
    return bool((predicted < _HARDLY_EVER * np.bincount(labels, minlength=2)).any())


def _validate(task: Task) -> tuple[dict[str, float], bool]:
    """The scores on the validation rows, and whether the network predicts one class for them."""
    task.network.eval()
    with torch.no_grad():
        passes = list(_passes(task, np.flatnonzero(task.validation), _VALIDATION_BATCH))
    task.network.train()
    labels = task.labels[np.concatenate([done.rows for done in passes])]
    probabilities = torch.cat([done.logits for done in passes]).softmax(1)[:, 1].numpy(force=True)
    measured = measure(labels, probabilities, 0.5)
    loss = float(sum(done.summed_loss for done in passes)) / len(labels)
    return {"loss": loss, "accuracy": measured.accuracy, "f1": measured.f1}, _predicts_one_class(labels, probabilities)


class _EpochSupervisor(loop.Supervisor):
    def __init__(self, task: Task, plan: EpochPlan, steps_per_epoch: int, optimiser: torch.optim.Optimizer) -> None:
        self._task, self._plan, self._optimiser = task, plan, optimiser
        self._steps_per_epoch = steps_per_epoch
        self._epoch, self._open_layers = -1, 0
        self.state = {
            "curves": [],
            "totals": {"loss": 0.0, "correct": 0, "rows": 0},  # of this epoch's training so far
            "best_score": -inf,
            "best_weights": {},
            "epochs_without_gain": 0,
            "epochs_on_plateau": 0,  # the same, but counted afresh when the learning rates change
            "layer_gained": False,  # whether there has been a gain since a layer last opened
            "rate_factor": 1.0,
        }

    def losses(self, batch: RowNumbers) -> Iterator[torch.Tensor]:
        totals = self.state["totals"]
        for rows, logits, summed_loss in _passes(self._task, batch, self._plan.rows_per_pass or len(batch)):
            totals["loss"] += summed_loss.item()
            totals["correct"] += int((logits.argmax(1).numpy(force=True) == self._task.labels[rows]).sum())
            totals["rows"] += len(rows)
            yield summed_loss / len(batch)

    def before_step(self, step: int) -> float:
        epoch = step // self._steps_per_epoch
        if epoch != self._epoch:
            self._epoch = epoch
            self._open_layers = self._plan.open_layers(epoch)
        return float(self.state["rate_factor"])

    def after_step(self, step: int) -> bool:
        if (step + 1) % self._steps_per_epoch:
            return False
        state, plan = self.state, self._plan
        scores, one_class = _validate(self._task)
        self._extend_curves(scores)
        if plan.watch is None:
            return False
        # Accuracy and F1 stand still while a young network predicts one class, although it is learning.
        if one_class and plan.watch != "loss" and state["best_score"] == -inf:
            return False
        self._judge_epoch(-scores["loss"] if plan.watch == "loss" else scores[plan.watch])
        if self._open_next_layers():
            if plan.layers_must_gain and self._open_layers and not state["layer_gained"]:
                return True
            state.update(epochs_without_gain=0, epochs_on_plateau=0, layer_gained=False, rate_factor=1.0)
        return plan.patience is not None and state["epochs_without_gain"] >= plan.patience

    def finish(self) -> None:
        self._task.network.load_state_dict(self.state.pop("best_weights"), strict=False)

    def _extend_curves(self, scores: dict[str, float]) -> None:
        totals = self.state["totals"]
        self.state["curves"].append(
            {
                "open_layers": self._open_layers,
                "rate_factor": self.state["rate_factor"],
                "training_loss": totals["loss"] / totals["rows"],
                "training_accuracy": totals["correct"] / totals["rows"],
                **{f"validation_{name}": score for name, score in scores.items()},
            }
        )
        totals.update(loss=0.0, correct=0, rows=0)

    def _judge_epoch(self, score: float) -> None:
        """Keeps the weights if `score` is the highest yet, and otherwise counts the epoch as one without a gain."""
        state = self.state
        if score > state["best_score"]:
            weights = loop.learning_weights(self._task.network, self._optimiser)
            state["best_weights"] = {name: weight.to("cpu", copy=True) for name, weight in weights.items()}
            state.update(best_score=score, epochs_without_gain=0, epochs_on_plateau=0, layer_gained=True)
            return
        state["epochs_without_gain"] += 1
        state["epochs_on_plateau"] += 1
        if state["epochs_on_plateau"] == self._plan.plateau:
            state.update(rate_factor=state["rate_factor"] / 2, epochs_on_plateau=0)

    def _open_next_layers(self) -> bool:
        """Opens the next epoch's layers, and tells whether any of them is new."""
        frozen = {name: weight for name, weight in self._task.network.named_parameters() if not weight.requires_grad}
        if self._plan.open_layers(self._epoch + 1) <= self._open_layers:
            return False
        # If an earlier epoch stays the best, the new layers must go back to what they are now.
        for name, weight in frozen.items():
            if weight.requires_grad:
                self.state["best_weights"][name] = weight.detach().to("cpu", copy=True)
        return True


@dataclass(frozen=True)
class History:
    """What happened in training."""

    changed_weights: list[str]  # their names
    curves: list[dict[str, float]]  # one entry for each epoch
    best_score: float  # higher is better; -inf if no epoch was judged


def fit_epochs(
    task: Task, plan: EpochPlan, optimiser: torch.optim.Optimizer, schedule: loop.Schedule, run: Run
) -> History:
    """Trains the task's network, and leaves it with the weights of its best epoch, or its last if none was judged."""
    batches = ShuffledBatches(np.flatnonzero(~task.validation), plan.batch_size, plan.epochs, schedule.seed)
    supervisor = _EpochSupervisor(task, plan, batches.per_epoch, optimiser)
    changed = loop.fit(task.network, optimiser, batches, supervisor.losses, schedule, run, supervisor)
    return History(changed, supervisor.state["curves"], supervisor.state["best_score"])
