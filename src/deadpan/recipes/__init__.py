"""How each kind of model is trained."""

from collections.abc import Iterable, Mapping

from deadpan.detector import Detector, check_options


def train(
    texts: Iterable[str | None],
    labels: Iterable[object],
    recipe: str | None = None,
    *,
    contexts: Iterable[str | None] | None = None,
    sample_weight: Iterable[float] | None = None,
    settings: Mapping[str, object] | None = None,
    threads: int | None = None,
) -> Detector:
    """Fit and calibrate a detector. With no recipe, the default model is adapted to these rows."""
    # Imported here to keep SciPy out of `import deadpan`.
    from deadpan.corpora.corpus import TrainingData
    from deadpan.recipes.registry import find_recipe
    from deadpan.recipes.user_data import corpus_of
    from deadpan.training.run import Run

    check_options(None, None, threads)
    chosen = find_recipe(recipe, settings or {})
    return chosen.train(TrainingData([corpus_of("given rows", texts, labels, contexts, sample_weight)]), Run(threads))
