"""How a teacher is trained: a low-rank adapter over a public encoder, in stages that can be run apart."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate
from typing import Annotated, Any

import numpy as np
import torch
from msgspec import Meta

from deadpan.corpora.corpus import TrainingData
from deadpan.errors import DeadpanError, require_extra
from deadpan.features.cues import CUE_NAMES
from deadpan.features.pretrained import Pretrained, load_encoder, pinned
from deadpan.models.folder import find_model, read_files, read_manifest
from deadpan.models.manifest import Architecture, PublicEncoder, Share
from deadpan.models.networks import pack_weights, unpack_weights, use_threads
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.adapter import ADAPTER_FILE, longest_window, window_maker
from deadpan.models.runtimes.pooled import HEAD_FILE
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.training import tuning
from deadpan.training.examples import Offset, examples_of
from deadpan.training.loop import halve_frozen_layers
from deadpan.training.run import Run
from deadpan.training.stages import Samples, Stage
from deadpan.training.teacher import Teacher

_SCALE = 2  # LoRA's alpha over its rank


class Settings(contract.Settings, frozen=True):
    encoder: str = "FacebookAI/roberta-base"
    revision: str | None = None
    model: str | None = None  # one that has finished the first stages
    stages: Annotated[tuple[Stage, ...], Meta(min_length=1)] = (Stage(),)
    rank: Annotated[int, Meta(ge=1, le=256)] = 16
    balance: Share = 0.4
    batch_tokens: Annotated[int, Meta(ge=1)] = 768
    context_dropout: Share = 0.25
    restyle: Share = 0.15
    sincere_offset: Offset = 0.0


def _identities(data: TrainingData, settings: Settings, encoder: Pretrained) -> list[str]:
    """For each stage, a hash of all that decides the weights after it. A stage's teacher counts by its name alone."""
    names = ("seed", "rank", "balance", "batch_tokens", "context_dropout", "restyle", "sincere_offset")
    start = [encoder.version, [getattr(settings, name) for name in names], [(c.sha256(), c.weight) for c in data.train]]
    hashes = accumulate(
        settings.stages, lambda last, stage: hashlib.sha256(f"{last}{stage}".encode()).hexdigest(), initial=repr(start)
    )
    return list(hashes)[1:]


def _finished_stages(model: str, identities: list[str]) -> tuple[int, Mapping[str, bytes]]:
    manifest = read_manifest(folder := find_model(model))
    if (last := manifest.details.get("last_stage")) not in identities:
        raise DeadpanError(
            f"The model {model!r} didn't come from the first stages of this run: its rows or settings differ. "
            "Leave out --model to start afresh, or use the recipe adapt to fit it to other rows."
        )
    return identities.index(last) + 1, read_files(folder, manifest)


def _freeze_lowest(encoder: Any, count: int) -> None:
    for depth, layer in enumerate(encoder.encoder.layer):
        for name, weight in layer.named_parameters():
            weight.requires_grad = "lora_" in name and depth >= count


def _train(
    samples: Samples, settings: Settings, encoder: Pretrained, identities: list[str], run: Run
) -> tuple[dict[str, bytes], int]:
    """The files of the model, and its window."""
    require_extra("train", "The recipe best", "peft")
    import peft
    from peft.helpers import disable_input_dtype_casting

    finished, earlier = _finished_stages(settings.model, identities) if settings.model else (0, {})
    use_threads(run.threads)
    base, tokenizer = load_encoder(encoder)
    if max(stage.frozen_layers for stage in settings.stages) >= (depth := base.config.num_hidden_layers):
        raise DeadpanError(f"The encoder has {depth} layers, so a stage's frozen_layers must be below {depth}.")
    base.pooler = None
    for module in base.modules():
        if isinstance(module, torch.nn.Dropout):  # it is slow on a processor, and few rows come twice
            module.p = 0.0
    torch.manual_seed(settings.seed)
    layers = ["query", "key", "value", "dense"]
    lora = peft.LoraConfig(r=settings.rank, lora_alpha=_SCALE * settings.rank, target_modules=layers)
    network = Network(peft.inject_adapter_in_model(lora, base))
    halve_frozen_layers(network)
    window = min(tuning.WINDOW, longest_window(base))
    maker = window_maker(tokenizer, window, run.threads)

    files = {name: earlier[name] for name in (ADAPTER_FILE, HEAD_FILE) if earlier}
    for number in range(finished, len(settings.stages)):
        if files:  # as they were saved, rounding and all, so that stages run apart end as stages run together
            peft.set_peft_model_state_dict(base, unpack_weights(files[ADAPTER_FILE]))
            head = unpack_weights(files[HEAD_FILE])
            network.head.load_state_dict({"weight": head["weights"][None], "bias": head["bias"]})
        examples = examples_of(samples.of_stage(number), settings.sincere_offset)
        stage, identity = settings.stages[number], identities[number]
        if stage.teacher:
            teacher = Teacher(stage.teacher, None)
            examples = teacher.softened(examples, stage.teacher_share, run)
            identity += repr([teacher.manifest.files, teacher.manifest.calibration])
        batches = list(tuning.epoch(examples, maker, settings, np.random.default_rng([settings.seed, number])))
        pace = tuning.Pace(stage.learning_rate, stage.learning_rate, settings.seed, identity)
        _freeze_lowest(base, stage.frozen_layers)
        with disable_input_dtype_casting(base):  # mixed precision would only undo it
            tuning.train(network, examples, batches, pace, run.part(number))
        adapter = peft.get_peft_model_state_dict(base, save_embedding_layers=False)
        halved = {name: weight.half() for name, weight in adapter.items()}
        files = {ADAPTER_FILE: pack_weights(halved), HEAD_FILE: tuning.head_file(network)}
    return files, window


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    data, encoder = data.with_development(settings.seed), pinned(settings.encoder, settings.revision)
    identities = _identities(data, settings, encoder)
    samples = Samples(data.train, settings.stages, settings.balance, settings.seed)
    teachers = [read_manifest(find_model(stage.teacher)) for stage in settings.stages if stage.teacher]
    files, window = _train(samples, settings, encoder, identities, run)
    options = {"encoder": encoder, "window": window, "scale": _SCALE}
    architecture = Architecture(
        "adapter", options, ["pooled", *CUE_NAMES], settings.passage_sharpness, PublicEncoder(*encoder)
    )
    fitted = contract.fitted_on(data, Scorer(architecture, files, run.threads))
    return replace(
        fitted,
        trained_on=samples.distinct(),
        details={"last_stage": identities[-1]},
        inherited_data=[corpus for teacher in teachers for corpus in teacher.data],
        inherited_notes=[teacher.notes for teacher in teachers],
    )
