"""Rows a second for each core on Spark, as a ratio to the plain command's on a fifth of those rows.

    python benchmarks/spark_rate.py TEXTS.csv

Needs the `spark` extra and Java. Spark's time leaves out starting the session and a warm-up job.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

import deadpan

ROWS = 300_000
PLAIN_ROWS = 60_000
CORES = 2


def write_rows(source: Path, target: Path, count: int) -> None:
    with source.open(newline="", encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    distinct = [f"{texts[row % len(texts)]} {row}" for row in range(count)]  # a repeated text would be free
    pq.write_table(pa.table({"id": range(count), "text": distinct}), target)


def main(source: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_rows(source, rows := Path(folder, "rows.parquet"), PLAIN_ROWS)
        start = time.perf_counter()
        command = ["predict", rows, "-o", Path(folder, "plain.parquet"), "--threads", str(CORES)]
        subprocess.run([sys.executable, "-m", "deadpan", *command], check=True, capture_output=True)
        plain = PLAIN_ROWS / (time.perf_counter() - start)

        write_rows(source, rows, ROWS)
        os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
        builder = SparkSession.builder.master(f"local-cluster[{CORES},1,1024]").config("spark.ui.enabled", "false")
        with builder.getOrCreate() as spark:
            frame = spark.read.parquet(str(rows))
            deadpan.spark.score(frame.limit(100).repartition(CORES)).write.parquet(f"{folder}/warm")
            start = time.perf_counter()
            deadpan.spark.score(frame.repartition(CORES)).write.parquet(f"{folder}/spark")
            cluster = ROWS / (time.perf_counter() - start)
            assert spark.read.parquet(f"{folder}/spark").dropna().count() == ROWS
    for name, rate in (("deadpan predict", plain), ("Spark", cluster)):
        print(f"{name:16}{rate / CORES:7,.0f} rows a second for each core, {rate / plain:.0%} of the command")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
