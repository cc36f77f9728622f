"""The public corpora: where they come from, and where they lie in a folder of corpora."""

from pathlib import Path
from typing import NamedTuple

from deadpan.errors import DeadpanError


class Download(NamedTuple):
    url: str
    sha256: str
    size: int


class Public(NamedTuple):
    credit: str
    train: str
    test: str | None  # None where there is no official split
    context: str | None = None
    kinds: str | None = None  # a file that gives the kinds of irony of the test rows
    downloads: dict[str, Download] = {}  # noqa: RUF012
    by_hand: str = ""  # how to get one that can't be fetched


def _from_github(repository: str, commit: str, folder: str, *files: tuple[str, str, str, int]) -> dict[str, Download]:
    root = f"https://raw.githubusercontent.com/{repository}/{commit}"
    return {f"{folder}/{name}": Download(f"{root}/{path}", sha256, size) for name, path, sha256, size in files}


def _figlang(site: str, training: tuple[str, int], testing: tuple[str, int]) -> Public:
    files = [
        (f"{site}_{split}.jsonl", f"{site}/sarcasm_detection_shared_task_{site}_{split}.jsonl", *checksum)
        for split, checksum in (("training", training), ("testing", testing))
    ]
    commit = "a3cf26d81909cc4801b2fd77faf3287ec9e7372d"
    downloads = _from_github("EducationalTestingService/sarcasm", commit, "figlang", *files)
    train, test = downloads
    return Public("Ghosh, Vajpayee & Muresan 2020; no terms stated", train, test, "context", downloads=downloads)


def _customers(kind: str) -> Public:
    return Public(
        "Customers' tweets and reviews from five public sources, model-labelled; treat as non-commercial",
        "customer/train.csv",
        f"customer/test/{kind}.csv",
        by_hand="Its texts can't be redistributed. docs/training.md names their sources",
    )


_SARC = "Khodak, Saunshi & Vodrahalli 2018; no terms stated"

CORPORA = {
    "isarcasm": Public(
        "Abu Farha, Oprea, Wilson & Magdy 2022; MIT",
        "isarcasm/train.En.csv",
        "isarcasm/task_A_En_test.csv",
        kinds="isarcasm/task_B_En_test.csv",
        downloads=_from_github(
            "iabufarha/iSarcasmEval",
            "dfc708b53bde1bb571abfb5692f63231c2232195",
            "isarcasm",
            (
                "train.En.csv",
                "train/train.En.csv",
                "fde737b69caffbcf81ebe79858ad16ac21881573c308343cd5219c4f7a800ae7",
                491395,
            ),
            (
                "task_A_En_test.csv",
                "test/task_A_En_test.csv",
                "0ea25619ca3358ecc8440daac1b9bba4d18455bf5b76d874d8dd6a959e72fc49",
                130890,
            ),
            (
                "task_B_En_test.csv",
                "test/task_B_En_test.csv",
                "632b580b267c99073c0ae4b2845aeac00e1ca5c09ebfbb0d52a55ec804c32177",
                144950,
            ),
        ),
    ),
    "figlang-reddit": _figlang(
        "reddit",
        ("aa69ff5a809e63b3336fa297dbfbd1d8f884c27dd68001b0633c128ad5f07059", 1392558),
        ("401a451af95f89c402c48a83c66034c2c8931aade35a73b2907d03f0efbffb95", 1094875),
    ),
    "figlang-twitter": _figlang(
        "twitter",
        ("c5180db39589d4ff93fa5c07fa44888dab6694cddd50b08c938c71445156cecf", 3871480),
        ("bed4954c4fc98810f6a1c22e5ac5a027c7d0df283d770d8113a64d5fe9fefae3", 1317439),
    ),
    "ghosh": Public(
        "Ghosh & Veale 2016; its repository is LGPL-3.0",
        "ghosh/Train_v1.txt",
        "ghosh/Test_v1.txt",
        downloads=_from_github(
            "AniSkywalker/SarcasmDetection",
            "c830b82fbe59ec7f6e02e29f14ebbe845b618d3d",
            "ghosh",
            (
                "Train_v1.txt",
                "resource/train/Train_v1.txt",
                "de50d95e0fdea9ffc931daa21a9f9647682e8ce704b347de67fbeeb6e7095e06",
                4076494,
            ),
            (
                "Test_v1.txt",
                "resource/test/Test_v1.txt",
                "d28276e679c2f5038346df755759b37492c6b48e7151b1364c261f8e8df25af0",
                183352,
            ),
        ),
    ),
    "customer-tweets": _customers("tweets"),
    "customer-reviews": _customers("reviews"),
    "headlines": Public(
        "Misra & Arora 2023; no terms seen",
        "headlines/Sarcasm_Headlines_Dataset.json",
        None,
        by_hand="It needs a Kaggle account. Get Sarcasm_Headlines_Dataset.json from "
        "https://www.kaggle.com/datasets/rmisra/news-headlines-dataset-for-sarcasm-detection",
    ),
    "reddit": Public(
        _SARC,
        "reddit/train.csv",
        "reddit/test.csv",
        "parent_comment",
        by_hand="It needs a Kaggle account. Get train-balanced-sarcasm.csv and test-balanced.csv from "
        "https://www.kaggle.com/datasets/danofer/sarcasm",
    ),
    "reddit-pol": Public(
        _SARC,
        "reddit-pol/train.csv",
        "reddit-pol/test.csv",
        by_hand="Get the political train-balanced.csv, test-balanced.csv and comments.json of SARC 2.0 from its "
        "authors, and keep the three in one folder",
    ),
}


def find_corpus(name: str) -> Public:
    if name not in CORPORA:
        raise DeadpanError(f"There is no corpus {name!r}. The corpora are: {', '.join(CORPORA)}.")
    return CORPORA[name]


def locate(folder: Path, file: str) -> Path | None:
    """A file of a corpus, which may have been gzipped."""
    return next((path for path in (folder / file, folder / f"{file}.gz") if path.is_file()), None)


def how_to_get(name: str, folder: Path) -> str:
    public = CORPORA[name]
    if public.downloads:
        return f"Run: deadpan data {name} -o {folder}"
    return (
        f"{public.by_hand}. Save as {' and '.join(str(folder / file) for file in (public.train, public.test) if file)}."
    )
