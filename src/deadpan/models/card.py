"""The model card, written from the manifest alone."""

import json
import re
from collections.abc import Iterable, Sequence

from deadpan.models.checksum import model_checksum
from deadpan.models.manifest import Development, Manifest
from deadpan.stats import intervals
from deadpan.stats.metrics import Evaluation
from deadpan.text.terminal import without_controls


def _literal(text: str) -> str:
    """A user's name for a file or folder stays text in Markdown."""
    return re.sub(r"[\\`*_<>\[\]|&]", r"\\\g<0>", without_controls(" ".join(text.split())))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def _figure(value: float, interval: intervals.Interval, style: str) -> str:
    return f"{value:{style}} ({interval[0]:{style}} to {interval[1]:{style}})"


def _score_row(name: str, scores: Evaluation) -> list[str]:
    average_precision = ""
    if scores.average_precision is not None:
        average_precision = _figure(scores.average_precision, intervals.average_precision_interval(scores), ".2f")
    return [
        _literal(name),
        f"{scores.rows:,}",
        f"{scores.sarcastic_rows:,}",
        _figure(scores.auroc, intervals.auroc_interval(scores), ".3f"),
        average_precision,
        _figure(scores.precision, intervals.precision_interval(scores), ".0%"),
        _figure(scores.recall, intervals.recall_interval(scores), ".0%"),
        _figure(intervals.false_alarm_rate(scores), intervals.false_alarm_interval(scores), ".1%"),
    ]


def _scores(development: Development) -> list[str]:
    header = ["Set", "Rows", "Sarcastic", "AUROC", "Average precision", "Flags that are right", "Sarcasm found"]
    rows = [_score_row(name, scores) for name, scores in development.labelled.items()]
    for name, ordinary in development.ordinary.items():
        flagged = _figure(ordinary.flagged, intervals.wilson_interval(ordinary.flagged, ordinary.rows), ".1%")
        rows.append([_literal(name), f"{ordinary.rows:,}", "0", "", "", "", "", flagged])
    return [
        "## Development scores",
        f"At threshold {development.threshold:g} and base rate {development.base_rate:.1%}. No weight was fitted on "
        "the rows that scored it, but they chose the calibration and threshold, so expect a little less on new text. "
        "The rarer sarcasm is in your text, the fewer flags are right. In brackets are 95% intervals.",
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
