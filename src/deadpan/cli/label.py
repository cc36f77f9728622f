from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan import sampling
from deadpan.cli import llm_options, options
from deadpan.cli.console import progress_bar, tell, tell_columns
from deadpan.corpora.model_labels import VERDICT_COLUMN
from deadpan.errors import DeadpanError, counted
from deadpan.llm.endpoint import DEFAULT_CONCURRENCY, checked_endpoint
from deadpan.llm.prompt import Answer, count_answers
from deadpan.llm.sheet import Sheet
from deadpan.tables.columns import same_name
from deadpan.tables.formats import STANDARD_STREAM
from deadpan.tables.reading import open_table
from deadpan.tables.selection import TextSelection, select_texts
from deadpan.tables.table import ReadOptions


@options.reads_labelled_table
def label(
    source: Annotated[str, Argument(metavar="SHEET", help="Texts with blank labels, as deadpan sample writes them.")],
    target: Annotated[str, Option("-o", "--output", help="The filled-in sheet to write.")],
    llm_url: llm_options.Url = None,
    llm_model: llm_options.Model = None,
    llm_concurrency: llm_options.Concurrency = DEFAULT_CONCURRENCY,
    context_column: options.ContextColumn = None,
    label_column: options.LabelColumn = None,
    strip_quotes: options.StripQuotes = False,
    target_format: options.OutputFormat = None,
    *,
    reading: ReadOptions,
) -> None:
    """Have a language model fill in a sheet's blank labels."""
    endpoint = checked_endpoint(llm_url, llm_model, llm_concurrency)
    from deadpan.llm.labeller import open_labeller  # needs the extra that was just checked

    format = sampling.checked_sheet_format(target, target_format)
    with open_table(source, reading) as (table, _):
        context_column = context_column or sampling.own_context_column(table.columns)
        selection = select_texts(table, reading.text_columns, context_column)
        tell_columns(table, selection)
        sheet = Sheet(table, selection, label_column, reading.sarcastic_label)
    if target != STANDARD_STREAM and Path(target).is_file():
        _check_replaceable(target, format, sheet, selection, label_column, reading.sarcastic_label)

    questions = sheet.open_questions(strip_quotes)
    with open_labeller(endpoint) as labeller:
        tell(labeller.notice(questions.values()))
        with progress_bar() as show:
            answers = labeller.answers(list(questions.values()), lambda done: show("Labelling", done / len(questions)))
    for index, answer in zip(questions, answers, strict=True):
        sheet.fill(index, answer, endpoint.model)
    sampling.write_rows(target, format, sheet.columns, sheet.rows)
    _tell_answers(Counter(answers))
    if target != STANDARD_STREAM:
        tell(f"Wrote {target}.")


def _check_replaceable(
    target: str,
    format: str,
    sheet: Sheet,
    selection: TextSelection,
    label_column: str | None,
    sarcastic_label: str | None,
) -> None:
    """Only an earlier output of this command is replaced, and only if nobody has added or corrected a label in it."""
    refusal = DeadpanError(f"{target} exists, and may hold labels. Delete it, or name another file with -o.")
    try:
        with open_table(target, ReadOptions(format, text_columns=selection.text_names)) as (table, _):
            is_earlier_output = any(same_name(column, VERDICT_COLUMN) for column in table.columns)
            texts = TextSelection(table.columns, selection.text_names, None)
            earlier = Sheet(table, texts, label_column, sarcastic_label)
    except DeadpanError:
        raise refusal from None
    if not is_earlier_output or earlier.peoples_labels() - sheet.peoples_labels():
        raise refusal


def _tell_answers(answers: Counter[Answer]) -> None:
    if not answers:
        tell("No text lacked a label.")
        return
    filled = answers[Answer.SARCASTIC] + answers[Answer.SINCERE]
    tell(f"Filled in {filled:,} of {counted(answers.total(), 'blank label')}, as model-labelled.")
    tell(f"Answers: {count_answers(answers)}.")
    if filled < answers.total():
        tell(f"The other labels stay blank, and the column {VERDICT_COLUMN!r} says why. Keep those rows in the sheet.")
