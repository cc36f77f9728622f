import shutil
import sys
from pathlib import Path

import pyspark
import pytest
from needs import need
from pyspark.sql import SparkSession
from sentences import PLAIN, SARCASM, TEXTS

import deadpan
from deadpan.detector import model_of

LINEAR = Path(__file__).parent / "fixtures" / "format-1" / "linear"


@pytest.fixture(scope="module")
def executors_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def spark(tmp_path_factory, executors_home):
    need("Spark needs Java 17 or later", "java")
    # Executors keep their work in SPARK_HOME, so they get one outside the installed package.
    home = tmp_path_factory.mktemp("spark")
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    (home / "RELEASE").touch()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "SPARK_HOME": home,
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_LOCAL_IP": "127.0.0.1",
        }.items():
            patch.setenv(name, str(value))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("HOME", str(executors_home))
        for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):  # each would hide what is written there
            patch.delenv(name, raising=False)
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", "false")
        with builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", "7").getOrCreate() as session:
            yield session


def test_rows_match_the_library_despite_nulls_and_empty_partitions(spark):
    rows = [(2**60 + row, text, ["It broke.", None][row % 2]) for row, text in enumerate([*TEXTS, None, " "])]
    frame = spark.createDataFrame(rows, "id long, `my.text` string, parent string").repartitionByRange(2, "id")
    frame = frame.union(frame.filter("rand() > 2"))
    scored = deadpan.spark.score(frame, "MY.TEXT", context_column="parent", sentiment=True, explain=True)
    assert scored.columns[:5] == ["id", "my.text", "parent", "sarcasm_probability", "sarcasm_flag"]
    found = sorted(scored.collect())
    wanted = deadpan.load().predict([row[1] for row in rows], [row[2] for row in rows], "flagged", True)
    assert [tuple(row[:3]) for row in found] == rows and set(found[-1][3:]) == set(found[-2][3:]) == {None}
    assert [row.sarcasm_probability for row in found[:-2]] == pytest.approx(
        [p.probability for p in wanted[:-2]], abs=0.01
    )
    assert [(row.sarcasm_flag, row.sarcasm_passage, row.intended_sentiment) for row in found] == [
        (p.sarcastic, p.passage, p.intended_sentiment) for p in wanted
    ]
    assert deadpan.spark.score(frame.limit(0), "my.text").collect() == []


def test_sparks_own_export_is_scored_and_read_back(spark, run):
    rows = f"""('{PLAIN}', timestamp'9999-12-31 00:00:00', timestamp_ntz'2024-01-02 03:04:05', 'a/b c', 2024),
        ('Oh good, more rain', timestamp'2024-01-02 03:04:05', null, null, 2025)"""
    frame = spark.sql(f"SELECT * FROM VALUES {rows} AS rows(text, valid_until, local_time, shop, year)")
    frame.coalesce(1).write.partitionBy("shop", "year").parquet(str(Path("export").resolve()))

    def as_text(table):
        return sorted(table.selectExpr(*(f"string({name})" for name in frame.columns)).collect())

    for target in ("mirrored", "joined.parquet"):
        assert run("predict", "export", "-o", target, "--model", "fast").code == 0
        scored = spark.read.parquet(str(Path(target).resolve()))
        assert as_text(scored) == as_text(frame) and scored.dtypes[:3] == frame.dtypes[:3]
        assert sorted(scored.select("text", "sarcasm_probability").collect()) == [
            (text, deadpan.load("fast").predict([text])[0].probability) for text in ("Oh good, more rain", PLAIN)
        ]
    assert "9999-12-31 00:00:00" in run("predict", "export", "--model", "fast").out


def test_executors_leave_their_home_folder_empty(spark, executors_home):
    def score_at_home(_):
        return Path.home(), deadpan.detect(PLAIN).probability

    [(home, probability)] = spark.sparkContext.parallelize([0], 1).map(score_at_home).collect()
    [row] = deadpan.spark.score(spark.createDataFrame([(PLAIN,)], "text string")).collect()
    assert row.sarcasm_probability == probability and home == executors_home and not list(home.iterdir())


def test_a_model_folder_travels_and_loads_once_per_worker(spark, tmp_path):
    folder = shutil.copytree(LINEAR, tmp_path / "model")
    frame = spark.createDataFrame([(SARCASM,), (PLAIN,)] * 4, "text string").repartition(8)
    scored = deadpan.spark.score(frame, model=folder, threshold=0.0)
    shutil.rmtree(folder)
    wanted = {
        text: p.probability
        for text, p in zip((SARCASM, PLAIN), deadpan.load(LINEAR).predict([SARCASM, PLAIN]), strict=True)
    }
    assert sorted(map(tuple, scored.collect())) == sorted([(text, wanted[text], True) for text in wanted] * 4)
    assert scored.filter("sarcasm_flag")._jdf.queryExecution().executedPlan().toString().count("ArrowEvalPython") == 1


def test_a_worker_keeps_its_model_at_the_tasks_thread_count():
    parcel = deadpan.spark._Parcel("default", model_of(deadpan.load()).manifest, None)
    first, second = (model_of(parcel.open(1)).scorer for _ in range(2))
    assert first is second and first.runtime._threads == 1
    with pytest.raises(deadpan.DeadpanError, match="another version"):
        parcel._replace(manifest=model_of(deadpan.load(LINEAR)).manifest).open(1)


@pytest.mark.parametrize(
    ("schema", "message"),
    [("body string", "no column 'text'"), ("text array<string>", "array"), ("text string, sarcasm_flag int", "prefix")],
)
def test_unusable_frames_are_refused_on_the_driver(spark, schema, message):
    with pytest.raises(deadpan.DeadpanError, match=message):
        deadpan.spark.score(spark.createDataFrame([], schema))
