import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from deadpan.atomic import replace_on_success
from deadpan.bench.plan import BenchPlan, System
from deadpan.bench.results import summarise
from deadpan.bench.saved import Trial
from deadpan.bench.splits import CorpusOptions, Splits
from deadpan.cli import options
from deadpan.cli.console import as_columns, progress_bar, tell
from deadpan.cli.figures import MEASURE_TITLES, with_interval
from deadpan.cli.pages import write_page
from deadpan.detector import check_options, load
from deadpan.errors import DeadpanError
from deadpan.recipes.config import parse_assignments, read_toml
from deadpan.recipes.registry import find_recipe
from deadpan.tables.table import ReadOptions
from deadpan.text.terminal import without_controls
from deadpan.training.run import Run


@options.reads_labelled_table
def bench(
    folder: Annotated[Path, Option("-o", "--output", help="The folder for results and models. A run resumes in it.")],
    recipes: Annotated[list[str] | None, Option("--recipe", help="A recipe to train. Repeatable.")] = None,
    models: Annotated[
        list[str] | None, Option("--model", help="A finished model: shipped, a folder or hf:NAME. Repeatable.")
    ] = None,
    corpora: Annotated[
        list[str] | None, Option("--corpus", help="A public corpus, a FILE, or TRAIN,TEST files. Repeatable.")
    ] = None,
    plan_path: Annotated[Path | None, Option("--config", help="A TOML file of systems, in place of those.")] = None,
    data: Annotated[Path, Option("--data", help="The folder of public corpora.")] = Path("corpora"),
    cross: Annotated[bool, Option("--cross", help="Test each recipe's model on the other corpora too.")] = False,
    rows: Annotated[int | None, Option("--rows", min=20, help="Train on at most this many rows.")] = None,
    test_rows: Annotated[int | None, Option("--test-rows", min=20, help="Test on at most this many.")] = None,
    assignments: options.Assignments = None,
    context_column: options.ContextColumn = None,
    label_column: options.LabelColumn = None,
    threads: options.Threads = None,
    *,
    reading: ReadOptions,
) -> None:
    """Compare recipes and finished models on corpora, under one protocol."""
    from deadpan.reports.rendering import render_page

    check_options(None, None, threads)
    recipes, models = recipes or [], models or []
    if plan_path and not (recipes or models or corpora or cross or rows or test_rows or assignments):
        plan = read_toml(plan_path, BenchPlan)
    elif (recipes or models) and corpora and not plan_path:
        if not recipes and (rows or assignments):
            raise DeadpanError("--rows and --set are for training. Give a --recipe, or leave them out.")
        settings, others = parse_assignments(assignments or []), corpora if cross else []
        trained = [
            System(recipe=recipe, corpora=corpora, settings=settings, rows=rows, test_rows=test_rows, also_test=others)
            for recipe in recipes
        ]
        finished = [
            # A shipped model has the name of its recipe, which may be entered too.
            System(model=model, name=f"model {model}" if model in recipes else "", corpora=corpora, test_rows=test_rows)
            for model in models
        ]
        plan = BenchPlan([*trained, *finished])
    else:
        raise DeadpanError(
            "Give --recipe and --corpus, or --model and --corpus, or else --config, which holds all the choices itself."
        )
    plan.check()
    splits = Splits(CorpusOptions(data, reading, context_column, label_column))
    results = summarise(_run_plan(plan, splits, folder, threads))
    with replace_on_success(folder / "results.json") as file:
        file.write(json.dumps(results, indent=1).encode())
    print(_as_text(results["runs"]))
    write_page(str(folder / "report.html"), render_page("bench.html", **results))


def _run_plan(plan: BenchPlan, splits: Splits, folder: Path, threads: int | None) -> list[Trial]:
    from deadpan.bench.trial import Bench, rows_to_test, run_finished_model, train_and_test

    # A mistake in the last system should show before the first has run for hours.
    split_corpora = plan.split_corpora()
    for system in plan.system:
        if system.recipe:
            find_recipe(system.recipe, system.settings)
        else:
            load(system.model, threads=threads)
        for corpus in (*system.corpora, *system.also_test):
            rows_to_test(system, corpus, corpus in split_corpora, splits)

    trials = []
    for system in plan.system:
        for corpus in system.corpora:
            with progress_bar() as show:
                run = Run(threads, progress=lambda stage, done, total: show(stage, done / total))
                bench = Bench(splits, folder, run, tell)
                if system.recipe:
                    trials.append(train_and_test(system, find_recipe(system.recipe, system.settings), corpus, bench))
                else:
                    test = rows_to_test(system, corpus, corpus in split_corpora, splits)
                    trials.append(run_finished_model(system, load(system.model, threads=threads), test, bench))
    return trials


def _as_text(runs: list[dict[str, Any]]) -> str:
    table = [["System", "Trained on", "Rows", "Tested on", *MEASURE_TITLES.values()]]
    warnings = []
    for run in runs:
        training = [run["corpus"], f"{run['rows']:,}"] if run["recipe"] else ["-", "-"]
        for name, test in run["tests"].items():
            mark = " *" if test["contamination"] else ""
            measured = [with_interval(test["intervals"][key]) for key in MEASURE_TITLES]
            table.append([run["system"] + mark, *training, name, *measured])
            if mark:
                warnings.append(without_controls(f"* {run['system']} on {name}: {test['contamination']}"))
    return "\n".join([as_columns(table), *warnings])
