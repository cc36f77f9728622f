"""A real `deadpan serve` on a free loopback port."""

import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*flags, token=""):
    """Gives the process, with its address as `url`."""
    command = [sys.executable, "-m", "deadpan", "serve", "--port", "0", *map(str, flags)]
    environment = os.environ | {"DEADPAN_TOKEN": token}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    ) as process:
        try:
            process.url = next(line for line in process.stdout if line.startswith("Listening")).split()[-1]
            yield process
        finally:
            process.terminate()
