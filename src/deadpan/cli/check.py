import json
from typing import Annotated

from typer import Argument, Option

from deadpan.cli import options
from deadpan.cli.console import describe, tell
from deadpan.detector import load
from deadpan.errors import DeadpanError
from deadpan.text import MAX_CHARACTERS


def check(
    text: Annotated[str, Argument(metavar="TEXT", help="The text, in quotes.")],
    context: Annotated[str | None, Option("--context", help="What the text replies to.")] = None,
    as_json: options.Json = False,
    model: options.Model = "default",
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
    threads: options.Threads = None,
) -> None:
    """Score one text."""
    detector = load(model, threshold, base_rate, threads=threads)
    [prediction] = detector.predict([text], [context])
    if as_json:
        verdict = {"probability": prediction.probability, "sarcastic": prediction.sarcastic}
        settings = {"model": detector.name, "threshold": detector.threshold, "base_rate": detector.base_rate}
        print(json.dumps(verdict | settings))
    elif prediction.probability is None:
        raise DeadpanError(f"The text is blank or too long. Give one of 1 to {MAX_CHARACTERS:,} characters.")
    else:
        print(f"{'Sarcastic' if prediction.sarcastic else 'Not sarcastic'} (probability {prediction.probability:.2f})")
        tell(describe(detector))
