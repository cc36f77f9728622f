"""`hf:NAME`: a classifier that Deadpan didn't train, described so that it fits wherever a model is used."""

import re
from pathlib import Path

from deadpan.errors import EXTRAS, DeadpanError, quoted, require_extra
from deadpan.fingerprint import fingerprint
from deadpan.models.manifest import OUTSIDE_PREFIX, OUTSIDE_RUNTIME, Architecture, Calibration, Development, Manifest
from deadpan.models.model import Model
from deadpan.models.scorer import Scorer
from deadpan.text.pipelines import RAW_TEXT

_SARCASTIC_CLASS = re.compile(r"(?:is[\W_]?)?(?:sarc(?:asm|astic)?|iron(?:y|ic))", re.IGNORECASE)


def load_outside_model(reference: str, threads: int | None) -> Model:
    """`reference` is hf:NAME or hf:FOLDER, and may end in #LABEL to name the sarcastic class.

    Its probabilities are its own, taken to assume a base rate of a half. Its training data and errors are unknown.
    """
    name, label = reference.removeprefix(OUTSIDE_PREFIX), None
    if "#" in name and not Path(name).is_dir():
        name, _, label = name.rpartition("#")
    if not name:
        raise DeadpanError(f"After {OUTSIDE_PREFIX} give a name on huggingface.co, or a folder.", option="model")
    require_extra("train", "A Hugging Face model", *EXTRAS["train"])
    from deadpan.models.runtimes.huggingface import class_names, classifier_folder

    is_local = Path(name).is_dir()
    folder = classifier_folder(name)
    files = {file.name: file.stat() for file in folder.iterdir() if file.is_file()}
    revision = None if is_local else folder.name  # the hub's cache names a snapshot by its commit
    options = {
        "name": str(folder.resolve()) if is_local else name,
        "revision": revision,
        "sarcastic_class": _sarcastic_class(class_names(name, folder), label, name),
        "whole_texts": True,
    }
    version = revision or fingerprint({file: (own.st_size, own.st_mtime_ns) for file, own in files.items()})
    manifest = Manifest(
        pipeline_version=RAW_TEXT,
        recipe="none",
        settings={},
        architecture=Architecture(OUTSIDE_RUNTIME, options, feature_names=[], passage_sharpness=1.0),
        calibration=Calibration(slope=1.0, intercept=0.0, base_rate=0.5),
        threshold=0.5,
        tag_probability=None,
        data=[],
        development=Development(threshold=0.5, base_rate=0.5, labelled={}, ordinary={}),
        details={"bytes": sum(own.st_size for own in files.values())},
        files={OUTSIDE_PREFIX + name: version},
    )
    return Model(manifest, Scorer(manifest.architecture, {}, threads))


def _sarcastic_class(classes: list[str], label: str | None, name: str) -> int:
    """A name such as LABEL_1 says nothing of its meaning, so it is never guessed at."""
    if label is None:
        found = [index for index, own in enumerate(classes) if _SARCASTIC_CLASS.fullmatch(own.strip())]
    else:
        found = [index for index, own in enumerate(classes) if own.lower() == label.lower()]
    if len(found) != 1:
        raise DeadpanError(
            f"Which class of {name!r} means sarcastic? It has {quoted(classes)}. "
            f"Name it after the model, as in {OUTSIDE_PREFIX + name + '#' + classes[-1]!r}.",
            option="model",
        )
    return found[0]
