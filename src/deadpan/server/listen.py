"""Opening the socket, and running the server on it."""

import signal
import socket
import sys
from ipaddress import ip_address
from typing import NamedTuple

import uvicorn

from deadpan.detector import Detector
from deadpan.errors import DeadpanError
from deadpan.server.app import create_app
from deadpan.server.connections import TimedConnection
from deadpan.server.settings import Settings

_BACKLOG = 2048


class Listener(NamedTuple):
    socket: socket.socket
    url: str
    loopback: bool


def listen(host: str, port: int) -> Listener:
    """Open the socket. Port 0 takes any free port, which the URL then names."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        bound = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError, TypeError) as error:
        raise DeadpanError(f"Can't listen on {host} port {port}: {error}. Give another --host or --port.") from error
    # Accepted connections inherit this. Without it, each answer's body waits for the client's delayed ACK.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = bound.getsockname()[:2]
    shown = f"[{address}]" if family == socket.AF_INET6 else address
    return Listener(bound, f"http://{shown}:{port}", ip_address(address).is_loopback)


def create_server(detector: Detector, settings: Settings) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(detector, settings),
        http=TimedConnection,
        ws="none",
        log_level="warning",
        access_log=False,  # it would hold the names of users' files
        backlog=_BACKLOG,
    )
    return uvicorn.Server(config)


def run(detector: Detector, settings: Settings, listener: Listener) -> None:
    """Serve until a signal says to stop, then finish the requests that have arrived and delete the uploads."""
    server = create_server(detector, settings)
    # Uvicorn finishes the accepted requests and then raises the signal again, by when it is a clean stop.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    # Closing the terminal sends SIGHUP, unless nohup has it ignored. Windows has no such signal.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda _, frame: server.handle_exit(signal.SIGTERM, frame))
    server.run([listener.socket])
