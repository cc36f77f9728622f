"""The one error that bad input raises."""

from collections.abc import Iterable
from importlib.util import find_spec

# The modules that show an extra to be installed.
_TRAIN = ("torch", "transformers", "onnx", "platformdirs")
EXTRAS = {"train": _TRAIN, "papers": (*_TRAIN, "gensim", "imblearn", "sklearn", "spacy")}


class DeadpanError(ValueError):
    """Bad input. The message names the cause and the remedy.

    Where an option mends it, `option` is that option's name: "text_column" for --text-column.
    `choices` are the values that it could take, if known, which the web page offers as a list.
    """

    def __init__(self, message: str = "", option: str | None = None, choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)


class TemporaryError(DeadpanError):
    """A failure that is no fault of the input, such as a server that is down. A job keeps its progress."""


def option_of(flag: str) -> str | None:
    """The name of a flag's option, such as text_column for --text-column. None for what is no flag."""
    return flag.removeprefix("--").replace("-", "_") if flag.startswith("--") else None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(values: Iterable[object], most: int = 20) -> str:
    """Users' values for a message: escaped, shortened and limited in number."""
    shown = [repr(text if len(text) <= 50 else text[:47] + "...") for text in map(str, values)]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse, naming the extra to install, unless all of `modules` can be imported."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise DeadpanError(
            f"{purpose} needs {', '.join(missing)}. In your copy of Deadpan's repository, run: "
            f'pip install ".[{extra}]"'
        )
