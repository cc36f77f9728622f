import os
from typing import Annotated

from typer import Option

from deadpan.cli import options
from deadpan.cli.console import describe, tell
from deadpan.detector import load
from deadpan.errors import DeadpanError, require_extra

_TOKEN_VARIABLE = "DEADPAN_TOKEN"


def serve(
    host: Annotated[str, Option("--host", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option("--port", min=0, max=65535, help="0 takes any free port.")] = 8000,
    allowed_hosts: Annotated[
        list[str] | None,
        Option("--allowed-host", metavar="NAME", help="A name that clients use, such as your proxy's. Repeatable."),
    ] = None,
    model: options.Model = "default",
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
    threads: options.Threads = None,
    max_texts: Annotated[int, Option("--max-texts", min=1, help="The most texts in a request.")] = 10_000,
    max_body_mb: Annotated[float, Option("--max-body-mb", min=0.001, help="The largest request, in MiB.")] = 4,
    max_file_mb: Annotated[float, Option("--max-file-mb", min=0.001, help="The largest file for the page.")] = 100,
    max_queue: Annotated[int, Option("--max-queue", min=1, help="The most requests that may wait.")] = 256,
    merge: Annotated[bool, Option("--merge/--no-merge", help="Score concurrent requests together.")] = True,
) -> None:
    """Run the HTTP API and its web page. DEADPAN_TOKEN, if set, is the bearer token that clients must send."""
    require_extra("serve", "deadpan serve", "fastapi", "uvicorn", "httptools", "prometheus_client")
    from deadpan.server.hosts import host_name, is_loopback
    from deadpan.server.listen import listen, run
    from deadpan.server.settings import Settings

    names = {host_name(name) for name in allowed_hosts or ()}
    if any(not name or "*" in name for name in names):
        raise DeadpanError("--allowed-host takes one whole name, such as deadpan.example.org.")
    detector = load(model, threshold, base_rate, threads=threads)
    detector.predict(["Warm up."])  # a public encoder is loaded at first use
    listener = listen(host, port)
    if listener.loopback and not is_loopback(host):
        names.add(host.lower())  # a name of this machine's own
    settings = Settings(
        max_texts=max_texts,
        max_body_bytes=int(max_body_mb * 2**20),
        max_file_bytes=int(max_file_mb * 2**20),
        max_queue=max_queue,
        merge=merge,
        token=os.environ.get(_TOKEN_VARIABLE, "").strip() or None,
        allowed_hosts=frozenset(names) if listener.loopback or names else None,
    )
    if not listener.loopback and not settings.token:
        tell(f"Warning: anyone who can reach {host} can use this server. Set {_TOKEN_VARIABLE} to require a token.")
    tell(describe(detector))
    tell(f"Listening on {listener.url}")
    run(detector, settings, listener)
