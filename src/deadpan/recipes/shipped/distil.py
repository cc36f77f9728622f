"""What a student learns from: labels, blended with a teacher's probabilities if it has one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, field

from deadpan.corpora.corpus import Corpus, TrainingData
from deadpan.errors import DeadpanError, quoted
from deadpan.fingerprint import fingerprint
from deadpan.models.manifest import Manifest, Share
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.training.examples import Examples, Offset, examples_of
from deadpan.training.run import Run
from deadpan.training.teacher import Teacher


class Settings(contract.Settings, frozen=True):
    sincere_offset: Offset = 0.0
    teacher: str | None = None
    teacher_scores: str | None = None
    teacher_share: Share = 0.7
    teacher_int8: bool = False
    taught: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None  # the only corpora that the teacher reads
    most_rows: dict[str, Annotated[int, Meta(ge=20)]] = field(default_factory=dict)  # by a corpus's name


@dataclass(frozen=True)
class TrainingSet:
    data: TrainingData
    examples: Examples
    teacher: Manifest | None = None

    @property
    def identity(self) -> str:
        corpora = [
            (corpus.sha256(), corpus.weight, corpus.base_rate) for corpus in (*self.data.train, *self.data.unlabelled)
        ]
        return fingerprint(corpora, self.teacher and (self.teacher.files, self.teacher.calibration))

    def learned_by(self, student: Scorer) -> contract.Fitted:
        """A student takes on the credits and terms of its teacher."""
        fitted = contract.fitted_on(self.data, student)
        if not self.teacher:
            return fitted
        credits = [*map(contract.fingerprint, self.data.unlabelled), *self.teacher.data]
        return replace(fitted, inherited_data=credits, inherited_notes=[self.teacher.notes])


def _check_names(setting: str, named: Iterable[str], data: TrainingData) -> None:
    names = [corpus.name for corpus in (*data.train, *data.unlabelled)]
    if unknown := [name for name in named if name not in names]:
        raise DeadpanError(f"The setting {setting} names {quoted(unknown)}, but the corpora are {quoted(names)}.")


def _sampled(data: TrainingData, settings: Settings) -> TrainingData:
    """A larger sample holds every smaller one, so a teacher's scores serve again."""
    _check_names("most_rows", settings.most_rows, data)

    def sample(corpus: Corpus) -> Corpus:
        order = np.random.default_rng(settings.seed).permutation(len(corpus))
        return corpus.take(np.sort(order[: settings.most_rows.get(corpus.name)]))

    return replace(data, train=list(map(sample, data.train)), unlabelled=list(map(sample, data.unlabelled)))


def training_set(data: TrainingData, settings: Settings, run: Run) -> TrainingSet:
    """The examples to learn. Only a student reads the unlabelled corpora."""
    data = _sampled(data, settings)
    if not settings.teacher:
        for setting in ("teacher_scores", "taught"):
            if getattr(settings, setting):
                raise DeadpanError(f"The setting {setting} needs a teacher. Add --set teacher=MODEL.")
        return TrainingSet(replace(data, unlabelled=()), examples_of(data.train, settings.sincere_offset))
    scores = Path(settings.teacher_scores) if settings.teacher_scores else None
    teacher = Teacher(settings.teacher, scores, settings.teacher_int8)
    taught = settings.taught or [corpus.name for corpus in (*data.train, *data.unlabelled)]
    _check_names("taught", taught, data)
    data = replace(data, unlabelled=[corpus for corpus in data.unlabelled if corpus.name in taught])
    corpora = data.for_a_student()
    examples = examples_of(corpora, settings.sincere_offset)
    chosen = np.repeat([corpus.name in taught for corpus in corpora for _ in corpus.texts], examples.counts)
    return TrainingSet(data, teacher.softened(examples, settings.teacher_share, run, chosen), teacher.manifest)
