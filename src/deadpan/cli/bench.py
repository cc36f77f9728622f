import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from deadpan.atomic import replace_on_success
from deadpan.bench.plan import Plan, System
from deadpan.cli import options
from deadpan.cli.console import as_columns, progress_bar, tell
from deadpan.cli.pages import write_page
from deadpan.detector import check_options
from deadpan.errors import DeadpanError
from deadpan.recipes.config import parse_assignments, read_toml
from deadpan.recipes.registry import find_recipe
from deadpan.tables.table import ReadOptions
from deadpan.training.run import Run


@options.reads_labelled_table
def bench(
    folder: Annotated[Path, Option("-o", "--output", help="The folder for results and models. A run resumes in it.")],
    recipes: Annotated[list[str] | None, Option("--recipe", help="A recipe to train. Repeatable.")] = None,
    corpora: Annotated[
        list[str] | None, Option("--corpus", help="A public corpus, a FILE, or TRAIN,TEST files. Repeatable.")
    ] = None,
    plan_path: Annotated[Path | None, Option("--config", help="A TOML file of systems, in place of those.")] = None,
    data: Annotated[Path, Option("--data", help="The folder of public corpora.")] = Path("corpora"),
    cross: Annotated[bool, Option("--cross", help="Test each model on the other corpora too.")] = False,
    rows: Annotated[int | None, Option("--rows", min=20, help="Train on at most this many rows.")] = None,
    test_rows: Annotated[int | None, Option("--test-rows", min=20, help="Test on at most this many.")] = None,
    assignments: options.Assignments = None,
    context_column: options.ContextColumn = None,
    label_column: options.LabelColumn = None,
    threads: options.Threads = None,
    *,
    reading: ReadOptions,
) -> None:
    """Compare recipes on corpora under one protocol."""
    from deadpan.bench.results import summarise
    from deadpan.bench.splits import Source, Splits
    from deadpan.bench.trial import run_trial
    from deadpan.reports.rendering import render_page

    check_options(None, None, threads)
    if plan_path and not (recipes or corpora or cross or rows or test_rows or assignments):
        plan = read_toml(plan_path, Plan)
    elif recipes and corpora and not plan_path:
        settings, others = parse_assignments(assignments or []), corpora if cross else []
        plan = Plan([System(recipe, corpora, "", settings, rows, test_rows, others) for recipe in recipes])
    else:
        raise DeadpanError("Give --recipe and --corpus, or else --config, which holds all the choices itself.")
    plan.check()
    splits = Splits(Source(data, reading, context_column, label_column))
    # A mistake in the last system should show before the first has run for hours.
    checked = [(system, find_recipe(system.recipe, system.settings)) for system in plan.system]
    for system in plan.system:
        for corpus in (*system.corpora, *system.also_test):
            splits.of(corpus, system.complete_rows)

    trials = []
    for system, recipe in checked:
        for corpus in system.corpora:
            with progress_bar() as show:
                run = Run(threads, progress=lambda stage, done, total: show(stage, done / total))
                trials.append(run_trial(system, recipe, corpus, splits, folder, run, tell))
    results = summarise(trials)
    with replace_on_success(folder / "results.json") as file:
        file.write(json.dumps(results, indent=1).encode())
    print(_as_text(results["runs"]))
    write_page(str(folder / "report.html"), render_page("bench.html", **results))


def _as_text(runs: list[dict[str, Any]]) -> str:
    rows = [
        [run["system"], run["corpus"], f"{run['rows']:,}", name]
        + ["{:.3f} ({:.3f}-{:.3f})".format(*test["intervals"][key]) for key in ("accuracy", "f1", "auroc")]
        for run in runs
        for name, test in run["tests"].items()
    ]
    return as_columns([["System", "Trained on", "Rows", "Tested on", "Accuracy", "F1", "AUROC"], *rows])
