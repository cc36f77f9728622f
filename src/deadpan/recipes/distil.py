"""What a student learns from: labels, blended with a teacher's probabilities if it has one."""

from dataclasses import dataclass, replace
from pathlib import Path

from deadpan.corpora.corpus import TrainingData
from deadpan.errors import DeadpanError
from deadpan.models.manifest import Manifest, Share
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.examples import Examples, Offset, examples_of
from deadpan.recipes.teacher import Teacher
from deadpan.stats.odds import sigmoid
from deadpan.training.run import Run


class Settings(contract.Settings, frozen=True):
    sincere_offset: Offset = 0.0
    teacher: str | None = None
    teacher_scores: str | None = None
    teacher_share: Share = 0.7


@dataclass(frozen=True)
class Lesson:
    data: TrainingData
    examples: Examples
    teacher: Manifest | None = None

    @property
    def identity(self) -> str:
        corpora = [(corpus.sha256(), corpus.weight) for corpus in (*self.data.train, *self.data.unlabelled)]
        return repr([corpora, self.teacher and (self.teacher.files, self.teacher.calibration)])

    def learned_by(self, student: Scorer) -> contract.Fitted:
        """A student takes on the credits and terms of its teacher."""
        fitted = contract.fitted_on(self.data, student)
        if not self.teacher:
            return fitted
        credits = [*map(contract.fingerprint, self.data.unlabelled), *self.teacher.data]
        return replace(fitted, inherited_data=credits, inherited_notes=[self.teacher.notes])


def lesson_of(data: TrainingData, settings: Settings, run: Run) -> Lesson:
    if not settings.teacher:
        if settings.teacher_scores:
            raise DeadpanError("The setting teacher_scores needs a teacher. Add --set teacher=MODEL.")
        return Lesson(replace(data, unlabelled=()), examples_of(data.train, settings.sincere_offset))
    teacher = Teacher(settings.teacher, Path(settings.teacher_scores) if settings.teacher_scores else None)
    examples = examples_of([*data.train, *data.unlabelled], settings.sincere_offset)
    targets = sigmoid(teacher.logits(examples.passages, examples.contexts, run) + examples.offsets)
    labelled = slice(sum(examples.counts[: sum(map(len, data.train))]))
    targets[labelled] += (1 - settings.teacher_share) * (examples.labels - targets)[labelled]
    return Lesson(data, replace(examples, targets=targets), teacher.manifest)
