"""The one PyTorch loop: seeded, and resumable to the same result."""

import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch

from deadpan.errors import DeadpanError
from deadpan.tables.atomic import replace_on_success
from deadpan.training.run import Run

Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Schedule:
    """Learning rates rise over the share `warmup` of the steps, then fall linearly to zero."""

    warmup: float
    seed: int
    identity: str  # of the data and settings: a checkpoint of any other run is not resumed


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _resume(network: torch.nn.Module, optimiser: torch.optim.Optimizer, identity: str, run: Run) -> int:
    if run.checkpoint is None or not run.checkpoint.exists():
        return 0
    try:
        state = torch.load(run.checkpoint, map_location="cpu", weights_only=True)
    except (RuntimeError, pickle.UnpicklingError, EOFError) as error:
        raise DeadpanError(f"The checkpoint {run.checkpoint} is damaged. Delete it to start afresh.") from error
    if state["identity"] != identity:
        raise DeadpanError(
            f"The checkpoint {run.checkpoint} is of a run with other data or settings. "
            "Delete it to start afresh, or name another folder with -o."
        )
    network.load_state_dict(state["network"])
    optimiser.load_state_dict(state["optimiser"])
    return int(state["step"])


def fit(
    network: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    batches: Sequence[Batch],
    loss: Callable[[Batch], torch.Tensor],
    schedule: Schedule,
    run: Run,
) -> None:
    """Take a step for each of `batches`, which are those of all epochs in order."""
    device = next(network.parameters()).device
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    total = len(batches)
    saved_at = time.monotonic()
    network.train()
    for step in range(_resume(network, optimiser, schedule.identity, run), total):
        torch.manual_seed(schedule.seed + step)  # dropout then needs no saved state
        share = min((step + 1) / max(schedule.warmup * total, 1), (total - step) / ((1 - schedule.warmup) * total))
        for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
            group["lr"] = peak * min(share, 1)
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            value = loss(batches[step])
        if not value.isfinite():
            raise DeadpanError(f"Training diverged at step {step + 1:,}. Lower learning_rate.")
        value.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if run.checkpoint and (time.monotonic() - saved_at >= run.checkpoint_seconds or step + 1 == total):
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            with replace_on_success(run.checkpoint) as file:
                torch.save(state | {"step": step + 1, "identity": schedule.identity}, file)
            saved_at = time.monotonic()
        run.progress("Training", step + 1, total)
    network.eval()
