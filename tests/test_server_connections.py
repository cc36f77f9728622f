"""Which sites a server answers, and how it ends connections and stops."""

import mimetypes
import os
import select
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from servers import gated, serving, serving_in_thread

from deadpan.server import connections, listen

POST = b"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 9999\r\n\r\n"


@pytest.fixture(scope="module")
def server():
    with serving_in_thread(allowed_hosts=frozenset(["proxy.test"])) as running:
        yield running


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "PATIENCE_SECONDS", 0.3)


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:8000", None, 200),
        ("[::1]:8000", "http://[::1]:8000", 200),
        ("Proxy.test", "https://proxy.test", 200),
        ("127.0.0.1:8000", "https://proxy.test:8443", 200),
        ("other.test", None, 403),
        ("localhost.other.test", "http://localhost.other.test", 403),
        ("[", None, 403),
        ("localhost:8000", "https://other.test", 403),
        ("localhost:8000", "http://localhost:3000", 403),
        ("localhost:8000", "null", 403),
    ],
)
def test_only_the_servers_own_site_is_answered(server, host, origin, status):
    headers = {"Host": host} | ({"Origin": origin} if origin else {})
    response = httpx.get(f"{server.url}/v1/model", headers=headers, trust_env=False)
    assert response.status_code == status and ("--allowed-host" in response.text) == (status == 403)


@pytest.mark.parametrize(
    ("loopback", "flags", "hosts"),
    [(True, [], set()), (False, [], None), (False, ["--allowed-host", "https://Proxy.test:8443/"], {"proxy.test"})],
)
def test_hosts_are_checked_on_loopback_or_when_named(run, monkeypatch, loopback, flags, hosts):
    started = []
    monkeypatch.setattr(listen, "listen", lambda host, port: listen.Listener(None, host, loopback))
    monkeypatch.setattr(listen, "run", lambda detector, settings, listener: started.append(settings.allowed_hosts))
    assert run("serve", "--model", "fast", *flags).code == 0 and started == [hosts]
    assert "one whole name" in run("serve", "--allowed-host", "*.test").err


def test_scripts_keep_their_media_type_whatever_the_system_says(server, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("page.js")[0] == "text/plain"
    response = httpx.get(f"{server.url}/static/page.js", trust_env=False)
    assert response.headers["content-type"] == "text/javascript; charset=utf-8"


def answer_until_closed(connection, drip=b""):
    """What the server sends before it closes the connection, while the client sends `drip` again and again."""
    answer = b""
    with suppress(ConnectionError):
        for _ in range(400):
            if not select.select([connection], [], [], 0.05)[0]:
                connection.sendall(drip)
                continue
            part = connection.recv(1 << 20)
            if not part:
                break
            answer += part
        else:
            pytest.fail("The connection stayed open.")
    return answer


@pytest.mark.parametrize(
    ("sent", "drip", "answer"),
    [
        (b"", b"", b""),
        (b"GET / HTTP/1.1\r\nX: ", b"x", b""),
        (b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET / HTTP/1.1\r\nX: ", b"x", b"HTTP/1.1 200"),
        (POST, b"", b"HTTP/1.1 408"),
        (POST, b" ", b"HTTP/1.1 408"),
    ],
    ids=["idle", "slow headers", "slow second request", "no body", "slow body"],
)
def test_a_client_that_keeps_the_server_waiting_is_dropped(server, impatient, sent, drip, answer):
    with socket.create_connection(server.address) as connection:
        connection.sendall(sent)
        assert answer_until_closed(connection, drip)[:12] == answer


def test_a_client_that_reads_no_answers_is_dropped(server, impatient):
    with socket.create_connection(server.address, timeout=20) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n" * 3000)
        for _ in range(400):
            time.sleep(0.05)
            connection.sendall(b"\r\n")  # which fails once the server has gone


def test_stopping_waits_for_the_model_but_not_for_a_slow_client(impatient):
    with serving_in_thread() as server, gated() as gate, ThreadPoolExecutor(2) as pool:
        answer = pool.submit(httpx.post, f"{server.url}/v1/predict", json={"texts": ["slow"]}, trust_env=False)
        assert gate.entered.wait(30)
        with socket.create_connection(server.address) as connection:
            connection.sendall(POST.replace(b"9999", b"4000000") + b" " * 100_000)
            stopped = pool.submit(server.stop)
            assert answer_until_closed(connection, drip=b" " * 1000) == b""
        gate.opened.set()
        stopped.result()
        assert answer.result().status_code == 200


@pytest.mark.skipif(os.name != "posix", reason="needs SIGHUP")
def test_closing_the_terminal_deletes_the_uploads(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with serving("--model", "fast") as server:
        signal.signal(signal.SIGHUP, inherited)
        headers = {"content-type": "application/octet-stream"}
        httpx.post(f"{server.url}/page/files?name=a.csv", content=b"text\nFine.", headers=headers, trust_env=False)
        assert list(tmp_path.glob("deadpan-*"))
        server.send_signal(signal.SIGHUP)
        assert server.wait(30) == 0 and not list(tmp_path.glob("deadpan-*"))
