"""Two figures that help to read HYSARD's: SMOTE before the split, and five human readers.

    python benchmarks/hysard_checks.py CORPORA

Needs the `papers` extra. Oversampling before the split leaks on purpose, which is why no recipe can do it.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold

from deadpan.corpora.files import read_labelled
from deadpan.features.cache import caching
from deadpan.features.papers.hysard import raw_features
from deadpan.features.pretrained import pinned
from deadpan.recipes.papers.hysard import Settings, prepare
from deadpan.tables.table import ReadOptions
from deadpan.training.run import Run


def before_the_split(folder: Path) -> None:
    settings = Settings()
    corpus = read_labelled(str(folder / "train.En.csv"), ReadOptions(), None, None).corpus("isarcasm")
    with caching(lambda *_: None):
        raw = raw_features(corpus.texts, settings.groups, pinned(settings.encoder, None))
    _, _, features, labels = prepare(raw, corpus.labels, settings, Run())
    scores = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=settings.seed).split(features, labels):
        forest = RandomForestClassifier(200, random_state=settings.seed, n_jobs=-1).fit(features[train], labels[train])
        flags = forest.predict(features[test])
        scores.append((accuracy_score(labels[test], flags), f1_score(labels[test], flags)))
    print("Selection and SMOTE before the split: accuracy {:.3f}, F1 {:.3f}".format(*np.mean(scores, axis=0)))


def readers(folder: Path) -> None:
    with (folder / "human_votes_task_A.csv").open(newline="", encoding="utf-8") as file:
        votes = [(int(row["sarcasm_ref"]), int(row["human_aggregated"])) for row in csv.DictReader(file)]
    print(f"The majority of five readers on {len(votes):,} test rows: F1 {f1_score(*zip(*votes, strict=True)):.3f}")


if __name__ == "__main__":
    readers(Path(sys.argv[1], "isarcasm"))
    before_the_split(Path(sys.argv[1], "isarcasm"))
