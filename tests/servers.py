"""Real servers on free loopback ports."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import deadpan
from deadpan.server.listen import create_server, listen
from deadpan.server.settings import Settings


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


@contextmanager
def serving_in_thread(model="fast", **settings):
    """Starts faster than a process, and a test can patch what it runs. Gives `url`, `address` and `stop`."""
    defaults = {"max_texts": 10_000, "max_body_bytes": 4 << 20, "max_file_bytes": 4 << 20, "max_queue": 64}
    listener = listen("127.0.0.1", 0)
    server = create_server(deadpan.load(model), Settings(**defaults | {"allowed_hosts": frozenset()} | settings))
    thread = threading.Thread(target=server.run, args=([listener.socket],), daemon=True)

    def stop():
        server.should_exit = True
        thread.join(30)
        assert not thread.is_alive()

    thread.start()
    try:
        yield SimpleNamespace(url=listener.url, address=listener.socket.getsockname(), stop=stop)
    finally:
        stop()


@contextmanager
def gated():
    """Every detector holds back a batch whose first text starts with "slow", until the test sets `opened`."""
    gate = SimpleNamespace(opened=threading.Event(), entered=threading.Event(), batches=[])
    predict = deadpan.Detector.predict

    def held_back(detector, texts, *options, **more):
        gate.batches.append(texts)
        if texts and texts[0].startswith("slow"):
            gate.entered.set()
            assert gate.opened.wait(30)
        return predict(detector, texts, *options, **more)

    with patch.object(deadpan.Detector, "predict", held_back):
        try:
            yield gate
        finally:
            gate.opened.set()
