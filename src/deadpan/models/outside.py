"""A classifier that Deadpan didn't train, made to fit wherever a model is used."""

from dataclasses import dataclass

from deadpan.models.model import Model


@dataclass(frozen=True)
class OutsideModel(Model):
    """It reads text as it was written. Its training data and error rates are unknown."""

    size: int  # of its weights, in bytes
