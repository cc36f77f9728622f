import json
from typing import Annotated

import typer
from typer import Argument, Option

from deadpan.cli import options
from deadpan.cli.console import describe, tell
from deadpan.detector import Prediction, load
from deadpan.errors import DeadpanError
from deadpan.insight.explanations import key_words, marked_pieces
from deadpan.text import MAX_CHARACTERS
from deadpan.text.terminal import without_controls


def check(
    text: Annotated[str, Argument(metavar="TEXT", help="The text, in quotes.")],
    context: Annotated[str | None, Option("--context", help="What the text replies to.")] = None,
    as_json: options.Json = False,
    explain: Annotated[bool, Option("--explain", help="Explain the score even if the text isn't flagged.")] = False,
    sentiment: Annotated[bool, Option("--sentiment", help="Show literal and intended sentiment.")] = False,
    strip_quotes: options.StripQuotes = False,
    model: options.Model = "default",
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
    threads: options.Threads = None,
) -> None:
    """Score one text, and say why if it is flagged."""
    detector = load(model, threshold, base_rate, threads=threads)
    [prediction] = detector.predict([text], [context], explain or "flagged", sentiment, strip_quotes=strip_quotes)
    if as_json:
        settings = {"model": detector.name, "threshold": detector.threshold, "base_rate": detector.base_rate}
        print(json.dumps(prediction.as_dict() | settings))
    elif prediction.probability is None:
        raise DeadpanError(f"The text is blank or too long. Give one of 1 to {MAX_CHARACTERS:,} characters.")
    else:
        typer.echo("\n".join(_lines(text, prediction)))  # which leaves styles out unless it writes to a terminal
        tell(describe(detector))


def _lines(text: str, prediction: Prediction) -> list[str]:
    lines = [f"{'Sarcastic' if prediction.sarcastic else 'Not sarcastic'} (probability {prediction.probability:.2f})"]
    if prediction.spans:
        pieces = ((without_controls(piece), marked) for piece, marked in marked_pieces(text, prediction.spans))
        lines.append("".join(typer.style(piece, bold=True, reverse=True) if mark else piece for piece, mark in pieces))
        lines.append(without_controls(f"Key words: {', '.join(key_words(text, prediction.spans))}"))
    if prediction.cues:
        lines.append(f"Cues: {'; '.join(prediction.cues)}")
    if prediction.passage and prediction.passage != text.strip():
        lines.append(without_controls(f"Strongest passage: {prediction.passage}"))
    if prediction.literal_sentiment is not None:
        lines.append(
            f"Sentiment: literal {prediction.literal_sentiment:+.2f}, intended {prediction.intended_sentiment:+.2f}"
        )
    return lines
