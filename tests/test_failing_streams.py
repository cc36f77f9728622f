"""A full disk, a closed pipe or a closed standard stream gives a message, and never a traceback."""

import errno
import gc
import io
import os
import subprocess
import sys

import pytest
from sentences import PLAIN
from table_files import read, write

from deadpan.tables.table import Extended, Output, Table
from deadpan.tables.workbook_writer import write_workbook

pytestmark = pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs a POSIX shell and /dev/full")


@pytest.mark.parametrize(
    ("rest", "code", "message"),
    [
        ("in.csv --output-format xlsx >/dev/full", 2, "Error: No space left on device.\n"),
        ("in.csv >&-", 2, "Error: standard output is closed.\n"),
        ("- <&-", 2, "Error: standard input is empty.\n"),
        ("in.csv -o out.csv <&- >&- 2>&-", 0, ""),
        ("in.csv -o out.csv 2>/dev/full", 0, ""),
    ],
)
def test_failing_standard_streams(tmp_path, rest, code, message):
    write(tmp_path / "in.csv", [["text"], [PLAIN]])
    command = ["sh", "-c", f'"$0" -m deadpan predict --model fast {rest}', sys.executable]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr.replace("Text from column 'text'.\n", "")) == (code, message)
    assert code or len(read(tmp_path / "out.csv")) == 2


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_workbook_to_a_closed_pipe_fails_once():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    table = Table(["text"]).fill([[PLAIN]])
    with io.FileIO(writing_end, "w") as pipe, pytest.raises(OSError) as raised:
        write_workbook(pipe, Output(table, [], (Extended(batch, []) for batch in table.batches)))
    assert raised.value.errno == errno.EPIPE
    del raised
    gc.collect()
