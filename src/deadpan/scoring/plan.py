"""From the paths, folders and patterns that a user names to jobs, each with one output."""

import glob
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from deadpan.errors import DeadpanError, quoted
from deadpan.scoring.journal import JOURNAL_SUFFIX
from deadpan.scoring.record import RECORD_SUFFIX, find_record, record_path
from deadpan.tables.formats import FORMATS, STANDARD_STREAM, choose_format, format_of, is_zip, writable_name


@dataclass(frozen=True)
class Job:
    sources: Sequence[str]
    target: str
    format: str | None = None  # as the user stated it
    merged: bool = False  # then a column tells each row's file


@dataclass(frozen=True)
class JobPlan:
    jobs: list[Job]
    passed_over: list[str]  # files of no known format


def _is_noise(path: Path, root: Path) -> bool:
    """Hidden files, Spark's and Excel's markers, and Deadpan's own records."""
    hidden = any(part.startswith((".", "~$")) or part == "_temporary" for part in path.relative_to(root).parts)
    return hidden or path.name == "_SUCCESS" or path.name.endswith((RECORD_SUFFIX, JOURNAL_SUFFIX))


def _expand(name: str, target: Path) -> list[Path] | None:
    """The files in a folder or under a pattern, less earlier output. None for any other name."""
    folder = Path(name)
    if folder.is_dir():
        if folder.resolve() == target:
            raise DeadpanError(f"The output would replace the input, {name}. Name another folder with -o.")
        found = [path for path in folder.rglob("*") if path.is_file() and not _is_noise(path, folder)]
    elif not folder.exists() and glob.has_magic(name):
        matches = map(Path, glob.glob(name, recursive=True))  # noqa: PTH207
        found = [path for path in matches if path.is_file() and not _is_noise(path, path.parent)]
    else:
        return None
    # A file that has a record is an earlier output. Any other that -o names is an input, and is refused later.
    return sorted(path for path in found if not (path.resolve().is_relative_to(target) and find_record(str(path))))


def _output_name(relative: Path, stated: str | None) -> Path:
    name = writable_name(relative.name)
    if stated:
        name = f"{Path(name.removesuffix('.gz')).stem}.{choose_format('', stated, '--output-format')}"
    return relative.with_name(name)


def _refuse_overwriting(jobs: list[Job]) -> None:
    """An output lacks its input's titles, other sheets and formulas, so it never replaces an input."""

    def identity(name: str) -> tuple[int, int] | None:
        status = Path(name).stat() if name != STANDARD_STREAM and Path(name).is_file() else None
        return status and (status.st_dev, status.st_ino)

    inputs = {identity(source): source for job in jobs for source in job.sources}
    for job in jobs:
        for written in (job.target, str(record_path(job.target)), job.target + JOURNAL_SUFFIX):
            found = identity(written)
            if found and found in inputs:
                raise DeadpanError(f"The output would replace the input, {inputs[found]}. Name another with -o.")
    twice = [target for target, count in Counter(job.target for job in jobs).items() if count > 1]
    if twice:
        raise DeadpanError(f"Several inputs would be written to {quoted(twice, 3)}. Rename them, or score them apart.")


def _common_folder(folders: list[Path]) -> str:
    try:
        return os.path.commonpath(list(map(os.path.normpath, folders)))
    except ValueError as error:
        raise DeadpanError(
            "The inputs are on different drives, so one folder can't mirror them. "
            "Score each drive's files apart, or join them by naming a file with -o."
        ) from error


def plan_jobs(names: Sequence[str], target: str, input_format: str | None, output_format: str | None) -> JobPlan:
    """One job for each input if `target` is a folder, and else one job for them all."""
    sources: dict[Path, str] = {}
    passed_over = []
    roots = []
    several = len(names) > 1
    for name in names:
        if name == STANDARD_STREAM and several:
            raise DeadpanError("Standard input can't be one of several inputs. Give - alone.")
        found = _expand(name, Path(target).resolve())
        if found is None:
            sources.setdefault(Path(name).resolve(), name)
            roots.append(Path(name).absolute().parent)
            continue
        several = True
        usable = [path for path in found if input_format or format_of(path.name)]
        if not usable:
            raise DeadpanError(f"{name} gives no file of a known format: {', '.join(FORMATS)}. Check the path.")
        passed_over += [str(path) for path in sorted(set(found) - set(usable))]
        sources |= {path.resolve(): str(path) for path in usable if path.resolve() not in sources}
        roots += [Path(name).absolute()] if Path(name).is_dir() else [path.absolute().parent for path in usable]

    is_folder = target != STANDARD_STREAM and (Path(target).is_dir() or target.endswith(("/", os.sep)))
    is_file_name = target == STANDARD_STREAM or format_of(target) or is_zip(target)
    if names[0] != STANDARD_STREAM and (is_folder or (several and not is_file_name)):
        root = _common_folder(roots)
        outputs = (_output_name(Path(os.path.relpath(source, root)), output_format) for source in sources.values())
        jobs = [
            Job([source], str(Path(target, output)), output_format)
            for source, output in zip(sources.values(), outputs, strict=True)
        ]
        _refuse_overwriting(jobs)
        for job in jobs:
            if Path(job.sources[0]).exists():
                Path(job.target).parent.mkdir(parents=True, exist_ok=True)
    else:
        jobs = [Job(list(sources.values()), target, output_format, merged=several)]
        _refuse_overwriting(jobs)
    return JobPlan(jobs, passed_over)
