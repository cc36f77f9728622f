import hashlib
import json
import shutil
from pathlib import Path

import pytest

import deadpan
from deadpan import DeadpanError
from deadpan.models.folder import find_model, read_files, read_manifest
from deadpan.models.runtimes import RUNTIMES

FIXTURES = Path(__file__).parent / "fixtures"
SAVED = sorted(path.parent for path in FIXTURES.glob("format-*/*/deadpan.json"))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "format-1" / "encoder", tmp_path / "model")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "deadpan.json").read_text())
    change(manifest)
    (folder / "deadpan.json").write_text(json.dumps(manifest))


def test_every_runtime_has_a_saved_folder():
    assert {path.name for path in SAVED} == {*RUNTIMES, "exported"} - {"huggingface"}  # it is never saved


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_folders_of_every_format_version_keep_their_probabilities(saved, tiny_tagger, monkeypatch):
    """Never regenerate these fixtures: they stand for folders that users hold."""
    monkeypatch.chdir(FIXTURES)  # where the stand-in for a public encoder lies
    cases = json.loads((saved.parent / "probabilities.json").read_text("utf-8"))
    predictions = deadpan.load(saved).predict([case["text"] for case in cases], [case["context"] for case in cases])
    tolerance = 0.01 if saved.name == "encoder" else 1e-4  # int8 rounding can differ between processors
    assert [p.probability for p in predictions] == pytest.approx([case[saved.name] for case in cases], abs=tolerance)


@pytest.mark.parametrize("name", ["encoder", "adapter"])
def test_folders_of_format_2_keep_their_sentiments(name, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    cases = json.loads(Path("format-2/probabilities.json").read_text("utf-8"))
    texts, contexts = ([case[key] for case in cases] for key in ("text", "context"))
    found = [p.intended_sentiment for p in deadpan.load(f"format-2/{name}").predict(texts, contexts, sentiment=True)]
    assert found == pytest.approx([case[f"{name} sentiment"] for case in cases], abs=0.03)


def test_a_model_folder_named_best_comes_before_the_shipped_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("best").mkdir()
    shipped = read_manifest(find_model("best"))
    assert shipped.recipe == "best"
    assert read_files(find_model("best"), shipped).keys() == shipped.files.keys()
    for name in ("best", "fast"):
        shutil.copytree(FIXTURES / "format-1" / "encoder", name, dirs_exist_ok=True)
    assert [find_model(name) == Path(name) for name in ("best", "fast", "./fast")] == [True, False, True]


def test_saving_keeps_the_probabilities_and_the_chosen_settings(folder, tmp_path):
    detector = deadpan.load(folder, threshold=0.9, base_rate=0.02)
    detector.save(tmp_path / "new" / "copy")
    copy = deadpan.load(tmp_path / "new" / "copy")
    assert (copy.threshold, copy.base_rate) == (0.9, 0.02)
    assert copy.predict(["Oh good, no kettle."]) == detector.predict(["Oh good, no kettle."])
    assert "| Base rate | 2.0% |" in (tmp_path / "new" / "copy" / "README.md").read_text("utf-8")


def test_saving_replaces_a_model_and_nothing_else(folder):
    linear = deadpan.load(FIXTURES / "format-1" / "linear")
    linear.save(folder)
    assert sorted(path.name for path in folder.iterdir()) == ["README.md", "deadpan.json", "weights.safetensors"]
    assert list(folder.parent.iterdir()) == [folder]
    (folder / "notes.txt").write_text("mine")
    for target in (folder, folder / "notes.txt", folder.parent):
        with pytest.raises(DeadpanError, match=r"would lose|is a file"):
            linear.save(target)
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["deadpan.json", "encoder.onnx", "tokenizer.json", "head.safetensors"])
def test_a_cut_off_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(DeadpanError, match=f"damaged.*{name}"):
        deadpan.load(folder)
    (folder / name).unlink()
    with pytest.raises(DeadpanError, match=f"incomplete.*{name}"):
        deadpan.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format_version=3, calibration="a new shape"), "newer Deadpan.*format version 3"),
        (lambda m: m.update(pipeline_version=2), "newer Deadpan.*pipeline 2"),
        (lambda m: m["architecture"].update(runtime="os.system"), "newer Deadpan.*runtime"),
        (lambda m: m["architecture"].update(options={}), "damaged.*window"),
        (lambda m: m["architecture"].update(options={"window": 1}), "damaged"),
        (lambda m: m["architecture"].update(options={"window": 9999}), "damaged"),
        (lambda m: m.update(threshold=7), "damaged.*threshold"),
        (lambda m: m.pop("calibration"), "damaged.*calibration"),
    ],
)
def test_a_wrong_manifest_is_named(folder, change, message):
    edit_manifest(folder, change)
    with pytest.raises(DeadpanError, match=message):
        deadpan.load(folder)


def test_a_pickle_in_place_of_weights_is_not_run(folder, tmp_path):
    content = f"cos\nmkdir\n(V{(tmp_path / 'ran').as_posix()}\ntR.".encode()
    (folder / "head.safetensors").write_bytes(content)
    edit_manifest(folder, lambda m: m["files"].update({"head.safetensors": hashlib.sha256(content).hexdigest()}))
    with pytest.raises(DeadpanError, match="damaged"):
        deadpan.load(folder)
    assert not (tmp_path / "ran").exists()
