import json
from collections.abc import Sequence
from typing import Annotated

import typer
from typer import Argument, Option

from deadpan.cli import options
from deadpan.cli.console import describe, tell
from deadpan.detector import Prediction, load
from deadpan.errors import DeadpanError
from deadpan.insight import verdict
from deadpan.insight.explanations import Highlight, key_words, marked_pieces
from deadpan.insight.language import is_foreign
from deadpan.text import MAX_CHARACTERS
from deadpan.text.inputs import own_words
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
    [words] = own_words([text]) if strip_quotes else [text]
    if prediction.probability is not None and is_foreign(words):
        tell(f"Warning: {verdict.FOREIGN_WARNING}")
    if as_json:
        settings = {"model": detector.name, "threshold": detector.threshold, "base_rate": detector.base_rate}
        print(json.dumps(prediction.as_dict() | settings))
    elif prediction.probability is None:
        raise DeadpanError(f"The text is blank or too long. Give one of 1 to {MAX_CHARACTERS:,} characters.")
    else:
        lines = [
            f"{verdict.headline(prediction.probability, bool(prediction.sarcastic))} "
            f"(probability {prediction.probability:.2f})",
            verdict.meaning(prediction.probability, detector.threshold),
            *_reasons(text, prediction),
        ]
        if prediction.literal_sentiment is not None and prediction.intended_sentiment is not None:
            lines.append(verdict.sentiment_in_words(prediction.literal_sentiment, prediction.intended_sentiment))
        typer.echo("\n".join(lines))  # which leaves styles out unless it writes to a terminal
        tell(describe(detector))


def _reasons(text: str, prediction: Prediction) -> list[str]:
    """A text that isn't flagged gets no highlights, which would look like the reason for its verdict."""
    lines = []
    if prediction.spans:
        words = without_controls(", ".join(key_words(text, prediction.spans)))
        if prediction.sarcastic:
            lines.append(_highlighted(text, prediction.spans))
            lines.append(f"Key words: {words}. Without any one of them, the chance is lower.")
        else:
            lines.append(f"Words that raise the chance, though not enough for a flag: {words}")
    if prediction.cues:
        title = "Signs of sarcasm" if prediction.sarcastic else "Signs that sincere texts show too"
        lines.append(f"{title}: {'; '.join(prediction.cues)}")
    chances = verdict.sentence_chances(text, prediction.sentences or ())
    if chances:
        lines.append("The chance of sarcasm by sentence, highest first:")
        lines += [f"{chance:>10}  {without_controls(sentence)}" for chance, sentence in chances]
    return lines


def _highlighted(text: str, spans: Sequence[Highlight]) -> str:
    pieces = ((without_controls(piece), marked) for piece, marked in marked_pieces(text, spans))
    return "".join(typer.style(piece, bold=True, reverse=True) if marked else piece for piece, marked in pieces)
