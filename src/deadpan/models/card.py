"""The model card, written from the manifest alone."""

import json
import re
from collections.abc import Iterable, Sequence

from deadpan.models.checksum import model_checksum
from deadpan.models.manifest import Development, Manifest
from deadpan.stats.metrics import Evaluation
from deadpan.text.terminal import without_controls


def _literal(text: str) -> str:
    """A user's name for a file or folder stays text in Markdown."""
    return re.sub(r"[\\`*_<>\[\]|&]", r"\\\g<0>", without_controls(" ".join(text.split())))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def _score_row(name: str, scores: Evaluation) -> list[str]:
    false_alarms = scores.confusion_matrix.false_positives / (scores.rows - scores.sarcastic_rows)
    ranking = ["" if value is None else f"{value:.3f}" for value in (scores.auroc, scores.average_precision)]
    shares = [f"{value:.1%}" for value in (scores.precision, scores.recall, false_alarms)]
    return [_literal(name), f"{scores.rows:,}", f"{scores.sarcastic_rows:,}", *ranking, *shares]


def _scores(development: Development) -> list[str]:
    header = ["Set", "Rows", "Sarcastic", "AUROC", "Average precision", "Flags that are right", "Sarcasm found"]
    rows = [_score_row(name, scores) for name, scores in development.labelled.items()]
    for name, ordinary in development.ordinary.items():
        rows.append([_literal(name), f"{ordinary.rows:,}", "0", "", "", "", "", f"{ordinary.flagged:.1%}"])
    return [
        "## Development scores",
        f"At threshold {development.threshold:g} and base rate {development.base_rate:.1%}. No weight was fitted on "
        "the rows that scored it, but they chose the calibration and threshold, so expect a little less on new text. "
        "The rarer sarcasm is in your text, the fewer flags are right.",
        _table([*header, "Sincere text flagged"], rows),
    ]


def _behaviour(development: Development) -> list[str]:
    rows = [[_literal(name), f"{rate.passed} of {rate.cases}"] for name, rate in development.behaviour.items()]
    about = "On model-labelled sentences that were written for these tests and kept out of training."
    return ["## Behaviour tests", about, _table(["Test", "Passed"], rows)] if rows else []


def model_card(name: str, manifest: Manifest) -> str:
    architecture = manifest.architecture
    facts = [
        ["Recipe", _literal(manifest.recipe)],
        ["Checksum", model_checksum(manifest)],
        ["Runtime", architecture.runtime],
        ["Base rate", f"{manifest.calibration.base_rate:.1%}"],
        ["Threshold", f"{manifest.threshold:g}"],
        ["Format and pipeline versions", f"{manifest.format_version}, {manifest.pipeline_version}"],
    ]
    if encoder := architecture.encoder:
        facts.append(["Public encoder", _literal(f"{encoder.name} {encoder.revision or ''}")])
    data = [[_literal(d.name), f"{d.rows:,}", f"{d.sarcastic_rows:,}", _literal(d.credit)] for d in manifest.data]
    repeated = len({corpus.name for corpus in manifest.data}) < len(data)
    sections = [
        f"# {_literal(name)}: a Deadpan sarcasm model",
        "Gives the probability that an English text is sarcastic, where sarcasm is as common as its base rate. "
        "It is often wrong about a single text, and more often on kinds of text unlike its training data. "
        "Don't use it to judge a person.",
        manifest.notes.strip(),
        _table(["Property", "Value"], facts),
        *_scores(manifest.development),
        *_behaviour(manifest.development),
        "## Training data",
        "Where a name comes again, those are the rows of a model that this one learned from." if repeated else "",
        _table(["Corpus", "Rows", "Sarcastic", "Credit and terms"], data),
        "## Settings",
        f"```json\n{json.dumps(manifest.settings, indent=2)}\n```",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
