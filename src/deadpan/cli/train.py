from dataclasses import replace
from math import isnan
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan import sampling
from deadpan.cli import options
from deadpan.cli.console import describe, progress_bar, tell
from deadpan.cli.figures import with_interval
from deadpan.cli.labelled import open_labelled, tell_skipped
from deadpan.corpora.corpus import Corpus, TrainingData
from deadpan.corpora.files import LabelledFile
from deadpan.corpora.leaks import Leak, find_leaks
from deadpan.corpora.mixture import load_mixture
from deadpan.corpora.model_labels import VERDICT_COLUMN, describe_origins, label_origins
from deadpan.detector import check_options, model_of
from deadpan.models.folder import check_replaceable
from deadpan.models.manifest import Development
from deadpan.recipes import behaviour
from deadpan.recipes.config import parse_assignments, read_config
from deadpan.recipes.registry import RECIPES, find_recipe
from deadpan.recipes.user_data import big_enough
from deadpan.stats.intervals import auroc_interval
from deadpan.stats.metrics import Evaluation
from deadpan.tables.table import ReadOptions
from deadpan.text.terminal import without_controls
from deadpan.training.run import Run

_CLEAR_GAIN = 0.005
_SHOWN_LEAKS = 3
_WEIGHTED = "The rows were drawn for training, so the base rate and figures are weighted to describe the whole file"
_UNWEIGHTED = (
    "The rows were drawn for training and lack their weights, so the figures describe only them. "
    "Their share of sarcasm isn't the whole file's"
)


@options.reads_labelled_table
def train(
    data: Annotated[str, Argument(metavar="DATA", help="A file of labelled rows, or the folder of a mixture.")],
    folder: Annotated[Path, Option("-o", "--output", help="The model folder to write.")],
    recipe_name: Annotated[str | None, Option("--recipe", help="adapt, or one of deadpan recipes.")] = None,
    config_path: Annotated[Path | None, Option("--config", help="A TOML file: recipe, settings, mixture.")] = None,
    assignments: options.Assignments = None,
    model: Annotated[str | None, Option("--model", help="The model to adapt, if not default.")] = None,
    context_column: options.ContextColumn = None,
    label_column: options.LabelColumn = None,
    strip_quotes: options.StripQuotes = False,
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
    threads: options.Threads = None,
    *,
    reading: ReadOptions,
) -> None:
    """Make a model folder from labelled rows."""
    check_options(threshold, base_rate, threads)
    check_replaceable(folder)
    config, mixture = read_config(config_path)
    flags = {"model": model, "threshold": threshold, "base_rate": base_rate}
    settings = config.settings | parse_assignments(assignments or [])
    settings |= {name: value for name, value in flags.items() if value is not None}
    recipe = find_recipe(recipe_name or config.recipe, settings)
    if mixture:
        rows = load_mixture(Path(data), mixture, recipe.settings.seed, behaviour.texts())
    else:
        file = open_labelled(data, reading, context_column, label_column, strip_quotes)
        rows = TrainingData([_corpus_of_file(file, Path(data).name, recipe.reads_metadata)])

    checkpoint = Path(f"{folder.resolve()}.checkpoint")
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    tell(f"Training with the recipe {recipe.name} on {sum(map(len, rows.train)):,} rows.")
    with progress_bar() as show:
        run = Run(threads, checkpoint, progress=lambda stage, done, total: show(stage, done / total))
        detector = recipe.train(rows, run, mixture.notes if mixture else "")
    detector.save(folder)
    if RECIPES[recipe.name].extra:  # no other recipe keeps any, so they would be of another run
        run.clear_checkpoints()
    print(without_controls(_as_text(model_of(detector).manifest.development)))
    tell(f"{describe(detector)} Wrote {folder}.")


def _corpus_of_file(file: LabelledFile, name: str, with_metadata: bool) -> Corpus:
    """Says what is special about its rows, and keeps that in its credit, for the model card."""
    weights = sampling.sampling_weights(file)
    corpus = big_enough(file.corpus(name, file.metadata() if with_metadata else (), weights))
    how_drawn = ""
    if weights:
        how_drawn = _UNWEIGHTED if isnan(weights[0]) else _WEIGHTED
        tell(f"{how_drawn}.")
    sheets_own = {VERDICT_COLUMN, *([sampling.WEIGHT] if weights else [])}  # these follow the labels by design
    others = {index: cells for index, cells in file.others.items() if file.table.columns[index] not in sheets_own}
    _warn_of_leaks(find_leaks(replace(file, others=others)))
    tell_skipped(len(file.texts) - len(corpus))
    return replace(corpus, credit=". ".join(filter(None, [describe_origins(label_origins(file)), how_drawn])))


def _warn_of_leaks(leaks: list[Leak]) -> None:
    for leak in leaks[:_SHOWN_LEAKS]:
        tell(f"Warning: a possible leak of the label: {leak}.")
    if len(leaks) > _SHOWN_LEAKS:
        tell(f"deadpan audit lists all {len(leaks):,}.")


def _as_text(development: Development) -> str:
    lines = []
    for name, scores in development.labelled.items():
        lines.append(f"{name}, {scores.rows:,} rows held out:")
        before = development.before.get(name)
        if before:
            lines += [f"  Before  {_figures(before)}", f"  After   {_figures(scores)}", _verdict(before, scores)]
        else:
            lines[-1] += f" {_figures(scores)}"
            if auroc_interval(scores)[0] <= 0.5:
                lines.append("That may be no better than chance. Label more rows, or use the recipe adapt.")
    lines += [f"{name}, {s.rows:,} rows held out: {s.flagged:.1%} flagged" for name, s in development.ordinary.items()]
    return "\n".join(lines)


def _figures(scores: Evaluation) -> str:
    auroc = with_interval([scores.auroc, *auroc_interval(scores)])
    return f"AUROC {auroc}, F1 {scores.f1:.2f}, precision {scores.precision:.2f}, recall {scores.recall:.2f}"


def _verdict(before: Evaluation, after: Evaluation) -> str:
    if after.auroc >= before.auroc + _CLEAR_GAIN:
        return "The new model ranks these rows better."
    return "The new model is no better at ranking these rows. Label more, or keep the old one."
