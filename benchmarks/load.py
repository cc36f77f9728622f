"""The server under load, with and without merging. It starts its own server on loopback. Linux.

    python benchmarks/load.py TEXTS.csv [ROUNDS]

Needs the `serve` extra. The clients share the machine's cores with the server.
"""

import asyncio
import csv
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

CLIENTS = 32
REQUESTS = 10_000
SOAK_REQUESTS = 100_000


@contextmanager
def server(*flags: str) -> Iterator[tuple[int, int]]:
    """Its port and process id."""
    command = [sys.executable, "-m", "deadpan", "serve", "--port", "0", *flags]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"DEADPAN_TOKEN": ""}
    ) as process:
        try:
            listening = next(line for line in process.stderr if line.startswith("Listening"))
            yield int(listening.rpartition(":")[2]), process.pid
        finally:
            process.terminate()


def as_request(text: str) -> bytes:
    body = json.dumps({"texts": [text]}).encode()
    head = (
        f"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    )
    return f"{head}\r\n\r\n".encode() + body


async def drive(port: int, requests: list[bytes], clients: int, count: int) -> tuple[float, list[float], Counter]:
    """Answers a second, their latencies, and the count of each status. Raw sockets keep the clients cheap."""
    left = islice(cycle(requests), count)
    latencies: list[float] = []
    statuses: Counter = Counter()

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in left:
            sent = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            statuses[status := int(head[9:12])] += 1
            if status == 200:
                latencies.append(time.perf_counter() - sent)
            elif status != 503 or b"retry-after" not in head:
                sys.exit(f"Neither an answer nor a clean refusal: {head!r}")
        writer.close()

    start = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(clients)))
    return len(latencies) / (time.perf_counter() - start), latencies, statuses


def resident_mib(pid: int) -> float:
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def describe(latencies: list[float]) -> str:
    return f"median {1000 * median(latencies):.0f} ms, 99th percentile {1000 * quantiles(latencies, n=100)[98]:.0f} ms"


def main(path: Path, rounds: int = 3) -> None:
    with path.open(newline="", encoding="utf-8") as file:
        requests = list(map(as_request, dict.fromkeys(row["text"] for row in csv.DictReader(file))))
    runs: dict[str, list[tuple[float, list[float], Counter]]] = {"--no-merge": [], "--merge": []}
    for _ in range(rounds):
        for flag, results in runs.items():
            with server(flag) as (port, _):
                asyncio.run(drive(port, requests, CLIENTS, REQUESTS // 20))
                results.append(asyncio.run(drive(port, requests, CLIENTS, REQUESTS)))
    rates = {flag: median(rate for rate, _, _ in results) for flag, results in runs.items()}
    for flag, results in runs.items():
        latencies = [latency for _, own, _ in results for latency in own]
        print(f"{flag:11}{rates[flag]:6,.0f}/s, {rates[flag] / rates['--no-merge']:.2f} times, {describe(latencies)}")

    with server() as (port, pid):
        _, _, early = asyncio.run(drive(port, requests, 10 * CLIENTS, REQUESTS))
        before = resident_mib(pid)
        _, latencies, late = asyncio.run(drive(port, requests, 10 * CLIENTS, SOAK_REQUESTS - REQUESTS))
        after = resident_mib(pid)
    print(f"{10 * CLIENTS} clients: statuses {dict(early + late)}, {describe(latencies)}")
    print(
        f"Memory after {REQUESTS:,} and {SOAK_REQUESTS:,}: {before:.0f} and {after:.0f} MiB, {after / before - 1:+.1%}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
