"""Reading and writing a model folder."""

import hashlib
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from deadpan.atomic import hidden_sibling
from deadpan.errors import DeadpanError, quoted
from deadpan.models.card import model_card
from deadpan.models.checksum import CHECKSUM_DIGITS, model_checksum
from deadpan.models.manifest import BUNDLED_FILES, FORMAT_VERSION, OUTSIDE_PREFIX, OUTSIDE_RUNTIME, Manifest
from deadpan.models.runtimes import RUNTIMES, runtime_class
from deadpan.models.runtimes.graphs import RANGES_FILE, SCREEN_PREFIX, graph_files
from deadpan.models.scorer import Scorer
from deadpan.text import PIPELINE_VERSION

MANIFEST_FILE, CARD_FILE = "deadpan.json", "README.md"
RESERVED_NAMES = ("default", "fast")  # these mean the same in any working directory
SHIPPED_MODELS = (*RESERVED_NAMES, "best", "open")

_WITH_CHECKSUM = re.compile(rf"(.+)@([0-9a-f]{{{CHECKSUM_DIGITS}}})")
_SHIPPED_FOLDER = Path(__file__).parent / "shipped"


class _Versions(msgspec.Struct):
    """The part of a manifest that every format version has."""

    format_version: int
    pipeline_version: int = 0


def find_model(model: str | Path) -> Path:
    """The folder of a shipped or saved model.

    A reserved name always means the shipped model: write ./default for a folder of that name. The other shipped
    models came later, so a program's own model named best or open still comes first.
    """
    if model in RESERVED_NAMES or (model in SHIPPED_MODELS and not Path(model, MANIFEST_FILE).is_file()):
        return _SHIPPED_FOLDER / model
    if str(model).startswith(OUTSIDE_PREFIX):
        raise DeadpanError(f"{str(model)!r} can score texts, but not be adapted or teach. Give a model of Deadpan's.")
    if not Path(model).is_dir():
        raise DeadpanError(f"There is no model {str(model)!r}. Give {', '.join(SHIPPED_MODELS)} or a model folder.")
    return Path(model)


def find_checked_model(model: str) -> Path:
    """The folder of NAME or NAME@CHECKSUM. With a checksum, a parent or teacher can't silently become another."""
    match = _WITH_CHECKSUM.fullmatch(model)
    if not match or Path(model).is_dir():
        return find_model(model)
    name, expected = match.groups()
    folder = find_model(name)
    found = model_checksum(read_manifest(folder))
    if found != expected:
        raise DeadpanError(
            f"The model {name!r} has the checksum {found}, not {expected}, so it is not the one that was meant. "
            f"Get that model, or write {name}@{found} to use this one."
        )
    return folder


def checksums(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in sorted(files.items())}


def _damaged(folder: Path, cause: object) -> DeadpanError:
    return DeadpanError(f"The model folder {folder} is damaged or incomplete: {cause}. Copy it again, or retrain it.")


def _newer(folder: Path, cause: str) -> DeadpanError:
    return DeadpanError(f"The model folder {folder} needs a newer Deadpan: it has {cause}. Upgrade Deadpan.")


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST_FILE).is_file():
        hint = f" For a Hugging Face classifier, give hf:{folder}" if (folder / "config.json").is_file() else ""
        raise DeadpanError(f"{folder} is not a model folder, or is incomplete: it has no {MANIFEST_FILE}.{hint}")
    content = (folder / MANIFEST_FILE).read_bytes()
    try:
        versions = msgspec.json.decode(content, type=_Versions)
        if versions.format_version > FORMAT_VERSION:
            raise _newer(folder, f"format version {versions.format_version}, and this reads up to {FORMAT_VERSION}")
        if versions.pipeline_version > PIPELINE_VERSION:
            raise _newer(folder, f"text pipeline {versions.pipeline_version}, and this has up to {PIPELINE_VERSION}")
        manifest = msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise _damaged(folder, f"{MANIFEST_FILE}: {error}") from error
    if min(manifest.format_version, manifest.pipeline_version) < 1:
        raise _damaged(folder, "versions start at 1")
    if manifest.architecture.runtime not in RUNTIMES:
        raise _newer(folder, f"the runtime {manifest.architecture.runtime!r}, which this one lacks")
    return manifest


def _file_names(runtime: str, options: Mapping[str, Any]) -> list[str]:
    """The runtime names its files, so a manifest can't point outside its folder."""
    later_graphs = graph_files(options)[1:] if runtime == "encoder" else []
    ranges = [RANGES_FILE] if options.get("int8") else []
    return [*runtime_class(runtime).FILES, *later_graphs, *ranges]


def _path(folder: Path, name: str) -> Path:
    """The shipped best has the shipped default as its screen, and the package holds those files only once."""
    if folder.parent == _SHIPPED_FOLDER and name.startswith(SCREEN_PREFIX) and not (folder / name).exists():
        return _SHIPPED_FOLDER / "default" / name.removeprefix(SCREEN_PREFIX)
    return folder / name


def read_files(folder: Path, manifest: Manifest) -> dict[str, bytes]:
    """The content of a model's files by name, checked against the manifest."""
    options = manifest.architecture.options
    names = _file_names(manifest.architecture.runtime, options)
    match options.get("screen"):
        case {"options": dict(screen)}:
            names += [SCREEN_PREFIX + name for name in _file_names("encoder", screen)]
    if manifest.files.keys() & BUNDLED_FILES:
        names += BUNDLED_FILES
    missing = [name for name in names if not _path(folder, name).is_file()]
    if missing:
        raise _damaged(folder, f"{quoted(missing)} is missing")
    files = {name: _path(folder, name).read_bytes() for name in names}
    if changed := [name for name, checksum in checksums(files).items() if manifest.files.get(name) != checksum]:
        raise _damaged(folder, f"{quoted(changed)} doesn't match its checksum")
    return files


def read_folder(folder: Path, threads: int | None) -> tuple[Manifest, Scorer]:
    manifest = read_manifest(folder)
    files = read_files(folder, manifest)
    try:
        return manifest, Scorer(manifest.architecture, files, threads)
    except DeadpanError:  # a public encoder is missing
        raise
    except Exception as error:  # tokenizers and ONNX Runtime raise nothing narrower
        raise _damaged(folder, f"its weights don't fit its settings ({error!r})") from error


def check_replaceable(folder: Path) -> None:
    """Only a model's own files are ever replaced."""
    if any(parent.is_file() for parent in (folder, *folder.parents)):
        raise DeadpanError(f"{folder} is a file, or lies in one. Name a folder for the model.")
    if not folder.exists() or not (present := {path.name for path in folder.iterdir()} - {".DS_Store"}):
        return
    try:
        own = {MANIFEST_FILE, CARD_FILE, *read_manifest(folder).files}
    except DeadpanError:
        own = set()
    if others := sorted(present - own):
        raise DeadpanError(f"{folder} holds files that saving would lose: {quoted(others, 5)}. Name a new folder.")


def write_folder(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    if manifest.architecture.runtime == OUTSIDE_RUNTIME:
        raise DeadpanError("A Hugging Face model can't be saved as a model folder. Copy its own, and give hf:FOLDER.")
    check_replaceable(folder)
    folder = folder.resolve()
    contents = {
        **files,
        MANIFEST_FILE: msgspec.json.format(msgspec.json.encode(manifest)) + b"\n",
        CARD_FILE: model_card(folder.name, manifest).encode(),
    }
    partial, earlier = hidden_sibling(folder), hidden_sibling(folder)
    try:
        partial.mkdir(parents=True)
        for name, content in contents.items():
            (partial / name).write_bytes(content)
        if folder.exists():
            folder.rename(earlier)
        partial.rename(folder)
    finally:
        if earlier.exists() and not folder.exists():
            earlier.rename(folder)
        shutil.rmtree(partial, ignore_errors=True)
        shutil.rmtree(earlier, ignore_errors=True)


def export_folder(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    """With the public encoder too, if the model would fetch one."""
    options = manifest.architecture.options
    if options.get("encoder") and not files.keys() & BUNDLED_FILES:
        from deadpan.models.bundled import bundle, encoder_of  # needs PyTorch, as such a model does

        bundled = bundle(encoder_of(options, files))
        manifest = msgspec.structs.replace(manifest, files=manifest.files | checksums(bundled))
        files = {**files, **bundled}
    write_folder(folder, manifest, files)
