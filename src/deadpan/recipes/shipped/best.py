"""How `best` and the teachers are trained: a low-rank adapter over a public encoder, in stages."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import torch
from msgspec import Meta, Struct, structs, to_builtins

from deadpan.corpora.corpus import Corpus, TrainingData
from deadpan.errors import DeadpanError, require_extra
from deadpan.features.cues import CUE_NAMES
from deadpan.features.pretrained import Pretrained, load_encoder, pinned
from deadpan.fingerprint import fingerprint
from deadpan.models.folder import find_checked_model, read_files, read_folder, read_manifest
from deadpan.models.manifest import Architecture, Positive, PublicEncoder, Share
from deadpan.models.networks import pack_weights, unpack_weights, use_threads
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.adapter import ADAPTER_FILE, longest_window, window_maker
from deadpan.models.runtimes.graphs import SCREEN_PREFIX
from deadpan.models.runtimes.head import HEAD_FILE, Head
from deadpan.models.runtimes.screen import ScreenOptions
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.training import tuning
from deadpan.training.examples import Offset, examples_of
from deadpan.training.loop import halve_frozen_layers
from deadpan.training.mining import without_easy
from deadpan.training.network import set_dropout
from deadpan.training.quantised import quantised
from deadpan.training.run import Run
from deadpan.training.stages import Samples, Stage
from deadpan.training.teacher import Teacher

_SCALE = 2  # LoRA's alpha over its rank


class ScreenSettings(Struct, frozen=True, forbid_unknown_fields=True):
    model: str
    sarcasm_below: float
    sentiment_beyond: float = 0.0
    share: Share = 0.5


class Mining(Struct, frozen=True, forbid_unknown_fields=True):
    model: str
    easy_below: float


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
    passage_sharpness: Positive = contract.SENTENCE_MODEL_SHARPNESS
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0  # it is slow on a processor
    teacher: str | None = None  # of every stage that names none
    teacher_scores: str | None = None  # of that teacher
    parent: str | None = None  # a model of this recipe to start from, whatever it was trained on
    screen: ScreenSettings | None = None
    int8: bool = False  # on a processor
    mining: Mining | None = None
    development: tuple[str, ...] | None = None  # the only development sets to score, since that is slow


def _identities(corpora: list[Corpus], settings: Settings, stages: list[Stage], encoder: Pretrained) -> list[str]:
    """For each stage, a hash of all that decides the weights after it. A stage's teacher counts by its name alone."""
    names = ("seed", "rank", "balance", "batch_tokens", "context_dropout", "restyle", "sincere_offset", "dropout")
    rows = [(corpus.sha256(), corpus.weight, corpus.base_rate) for corpus in corpora]
    start = fingerprint(encoder.version, [getattr(settings, name) for name in names], rows)
    if settings.parent or settings.mining:
        start = fingerprint(start, settings.parent, settings.mining)
    return [fingerprint(start, stages[: number + 1]) for number in range(len(stages))]


def _finished_stages(model: str, identities: list[str]) -> tuple[int, Mapping[str, bytes]]:
    folder = find_checked_model(model)
    manifest = read_manifest(folder)
    last = manifest.details.get("last_stage")
    if last not in identities:
        raise DeadpanError(
            f"The model {model!r} didn't come from the first stages of this run: its rows or settings differ. "
            "Leave out --model to start afresh, or use the recipe adapt to fit it to other rows."
        )
    return identities.index(last) + 1, read_files(folder, manifest)


def _parents_files(model: str, settings: Settings, encoder: Pretrained) -> Mapping[str, bytes]:
    folder = find_checked_model(model)
    manifest = read_manifest(folder)
    if manifest.architecture.encoder != PublicEncoder(*encoder) or manifest.settings.get("rank") != settings.rank:
        raise DeadpanError(f"The parent {model!r} must be a model of the recipe best, with the same encoder and rank.")
    return read_files(folder, manifest)


def _screen(settings: Settings, threads: int | None) -> Scorer | None:
    if settings.screen is None:
        return None
    _, scorer = read_folder(find_checked_model(settings.screen.model), threads)
    if scorer.architecture.runtime != "encoder" or not scorer.reads_sentences:
        raise DeadpanError(
            f"The screen {settings.screen.model!r} must be an encoder that scores sentences, like default."
        )
    return scorer


def _freeze_lowest(encoder: Any, count: int) -> None:
    for depth, layer in enumerate(encoder.encoder.layer):
        for name, weight in layer.named_parameters():
            weight.requires_grad = "lora_" in name and depth >= count


def _train(
    samples: Samples,
    settings: Settings,
    stages: list[Stage],
    encoder: Pretrained,
    identities: list[str],
    run: Run,
) -> tuple[dict[str, bytes], int]:
    """The files of the model, and its window."""
    require_extra("train", "The recipe best", "peft")
    import peft
    from peft.helpers import disable_input_dtype_casting

    finished, earlier = _finished_stages(settings.model, identities) if settings.model else (0, {})
    if settings.parent and not earlier:
        earlier = _parents_files(settings.parent, settings, encoder)
    use_threads(run.threads)
    base, tokenizer = load_encoder(encoder)
    depth = base.config.num_hidden_layers
    if max(stage.frozen_layers for stage in stages) >= depth:
        raise DeadpanError(f"The encoder has {depth} layers, so a stage's frozen_layers must be below {depth}.")
    base.pooler = None
    set_dropout(base, settings.dropout)
    torch.manual_seed(settings.seed)
    layers = ["query", "key", "value", "dense"]
    lora = peft.LoraConfig(r=settings.rank, lora_alpha=_SCALE * settings.rank, target_modules=layers)
    network = Network(peft.inject_adapter_in_model(lora, base))
    halve_frozen_layers(network)
    window = min(tuning.WINDOW, longest_window(base))
    maker = window_maker(tokenizer, window, run.threads)

    files = {name: earlier[name] for name in (ADAPTER_FILE, HEAD_FILE) if earlier}
    knows_sentiment = False
    for number in range(finished, len(stages)):
        if files:  # as they were saved, rounding and all, so that stages run apart end as stages run together
            peft.set_peft_model_state_dict(base, unpack_weights(files[ADAPTER_FILE]))
            head = Head.read(files[HEAD_FILE], base.config.hidden_size)
            network.heads[-1].start_from(head)
            knows_sentiment = head.sentiment_weights is not None
        examples = examples_of(samples.of_stage(number), settings.sincere_offset)
        stage, identity = stages[number], identities[number]
        if stage.teacher:
            scores = settings.teacher_scores if stage.teacher == settings.teacher else None
            teacher = Teacher(stage.teacher, Path(scores) if scores else None)
            examples = teacher.softened(examples, stage.teacher_share, run)
            identity = fingerprint(identity, teacher.manifest.files, teacher.manifest.calibration)
        if settings.mining:
            _, judge = read_folder(find_checked_model(settings.mining.model), run.threads)
            examples = without_easy(examples, judge, settings.mining.easy_below, settings.seed)
        epochs = tuning.epochs_of(examples, maker, settings, 1, [settings.seed, number])
        optimisation = tuning.Optimisation(stage.learning_rate, stage.learning_rate, settings.seed, identity)
        _freeze_lowest(base, stage.frozen_layers)
        with disable_input_dtype_casting(base):  # mixed precision would only undo it
            tuning.train(network, examples, epochs, optimisation, run.part(number))
        adapter = peft.get_peft_model_state_dict(base, save_embedding_layers=False)
        files = {
            ADAPTER_FILE: pack_weights({name: weight.half() for name, weight in adapter.items()}),
            HEAD_FILE: tuning.head_file(network, knows_sentiment or examples.has_sentiments),
        }
    return files, window


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    data, encoder = data.with_development(settings.seed), pinned(settings.encoder, settings.revision)
    if settings.development is not None:
        data = replace(data, development=[corpus for corpus in data.development if corpus.name in settings.development])
    stages = [structs.replace(stage, teacher=stage.teacher or settings.teacher) for stage in settings.stages]
    named = [*(stage.teacher for stage in stages), settings.parent, settings.screen and settings.screen.model]
    ancestors = [read_manifest(find_checked_model(name)) for name in named if name]
    screen = _screen(settings, run.threads)
    corpora = data.for_a_student()
    identities = _identities(corpora, settings, stages, encoder)
    samples = Samples(corpora, stages, settings.balance, settings.seed)
    files, window = _train(samples, settings, stages, encoder, identities, run)
    options = {"encoder": encoder, "window": window, "scale": _SCALE, "sentences": True}
    if screen and settings.screen:
        _, *rule = structs.astuple(settings.screen)
        options["screen"] = to_builtins(ScreenOptions(screen.architecture.options, *rule))
        files |= {SCREEN_PREFIX + name: content for name, content in screen.files.items()}
    architecture = Architecture(
        "adapter", options, ["pooled", *CUE_NAMES], settings.passage_sharpness, PublicEncoder(*encoder)
    )
    read = samples.distinct()
    if settings.int8:
        texts = examples_of(read)
        pairs = list(zip(texts.passages, texts.contexts, strict=True))
        architecture, files = quantised(architecture, files, pairs, run.threads)
    fitted = contract.fitted_on(data, Scorer(architecture, files, run.threads))
    unlabelled = [contract.fingerprint(corpus) for corpus in read if not corpus.labelled]
    return replace(
        fitted,
        trained_on=[corpus for corpus in read if corpus.labelled],
        details={"last_stage": identities[-1]},
        inherited_data=[*unlabelled, *(corpus for ancestor in ancestors for corpus in ancestor.data)],
        inherited_notes=[ancestor.notes for ancestor in ancestors],
    )
