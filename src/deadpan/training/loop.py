"""The one PyTorch loop: seeded, and resumable to the same result."""

import pickle
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

from deadpan.atomic import remove_partials, replace_on_success
from deadpan.errors import DeadpanError
from deadpan.training.run import Run

Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Schedule:
    """Learning rates rise over the share `warmup` of the steps. With `decay`, they then fall linearly to zero."""

    seed: int
    identity: str  # of the data and settings: a checkpoint of any other run is not resumed
    warmup: float = 0.0
    decay: bool = False
    clip: float | None = None
    mixed_precision: bool = True

    def share(self, step: int, total: int) -> float:
        falling = (total - step) / max((1 - self.warmup) * total, 1) if self.decay else 1.0
        return min((step + 1) / max(self.warmup * total, 1), falling, 1.0)


class Supervisor:
    """What a recipe does between steps. This one does nothing. Its `state` is saved with each checkpoint."""

    def __init__(self) -> None:
        self.state: dict[str, Any] = {}

    def before_step(self, step: int) -> float:
        """Gives a factor for the learning rates."""
        return 1.0

    def after_step(self, step: int) -> bool:
        """Tells whether to stop."""
        return False

    def finish(self) -> None:
        pass


def _half_precision(device: torch.device) -> torch.dtype | None:
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else None


def halve_frozen_layers(network: torch.nn.Module) -> None:
    """Mixed precision would round their weights again at every step. The network then runs only within `fit`."""
    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
            layer.to(_half_precision(layer.weight.device) or layer.weight.dtype)


def learning_weights(network: torch.nn.Module, optimiser: torch.optim.Optimizer) -> dict[str, torch.Tensor]:
    """Those that have taken a step. The others are as they were loaded, and needn't be saved."""
    return {name: weight.detach() for name, weight in network.named_parameters() if optimiser.state.get(weight)}


def _saved_state(identity: str, run: Run) -> dict[str, Any] | None:
    if run.checkpoint is None or not run.checkpoint.exists():
        return None
    remove_partials(run.checkpoint)
    try:
        state: dict[str, Any] = torch.load(run.checkpoint, map_location="cpu", weights_only=True)
    except (RuntimeError, pickle.UnpicklingError, EOFError) as error:
        raise DeadpanError(f"The checkpoint {run.checkpoint} is damaged. Delete it to start afresh.") from error
    if state["identity"] != identity:
        raise DeadpanError(
            f"The checkpoint {run.checkpoint} is of a run with other data or settings. "
            "Delete it to start afresh, or name another folder with -o."
        )
    return state


def fit(
    network: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    batches: Sequence[Batch],
    losses: Callable[[Batch], Iterable[torch.Tensor]],
    schedule: Schedule,
    run: Run,
    supervisor: Supervisor | None = None,
) -> list[str]:
    """Take a step for each of `batches`, which are those of all epochs in order. Gives the weights that changed.

    A batch may yield its loss in parts, whose gradients add up.
    """
    supervisor = supervisor or Supervisor()
    device = next(network.parameters()).device
    half = _half_precision(device) if schedule.mixed_precision else None
    scaler = torch.amp.GradScaler(device.type, enabled=half is torch.float16)  # bfloat16 can't underflow
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    total, first = len(batches), 0
    if state := _saved_state(schedule.identity, run):
        network.load_state_dict(state["network"], strict=False)
        supervisor.state = state["supervisor"]
        if "step" not in state:  # it had finished
            network.eval()
            return list(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        scaler.load_state_dict(state["scaler"])
        first = state["step"]

    def save(**more: object) -> None:
        if run.checkpoint:
            state = {"network": learning_weights(network, optimiser), "supervisor": supervisor.state}
            with replace_on_success(run.checkpoint) as file:
                torch.save(state | more | {"identity": schedule.identity}, file)

    saved_at = time.monotonic()
    network.train()
    for step in range(first, total):
        torch.manual_seed(schedule.seed + step)  # dropout then needs no saved state
        share = schedule.share(step, total) * supervisor.before_step(step)
        for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
            group["lr"] = peak * share
        parts = iter(losses(batches[step]))
        while True:
            with torch.autocast(device.type, half, enabled=half is not None):
                if (loss := next(parts, None)) is None:
                    break
            if not loss.isfinite():
                raise DeadpanError(f"Training diverged at step {step + 1:,}. Lower the learning rate.")
            scaler.scale(loss).backward()
        if schedule.clip:
            scaler.unscale_(optimiser)
            torch.nn.utils.clip_grad_norm_(network.parameters(), schedule.clip)
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
        if supervisor.after_step(step):
            break
        if time.monotonic() - saved_at >= run.checkpoint_seconds:
            save(optimiser=optimiser.state_dict(), scaler=scaler.state_dict(), step=step + 1)
            saved_at = time.monotonic()
        run.progress("Training", step + 1, total)
    supervisor.finish()
    network.eval()
    save()
    return list(learning_weights(network, optimiser))
