import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from pydantic import ValidationError
from sentences import PLAIN, SARCASM, TEXTS
from servers import gated, serving

import deadpan
from deadpan.server.app import create_app
from deadpan.server.schema import PredictRequest
from deadpan.server.settings import Settings

JSON = {"content-type": "application/json"}
BINARY = {"content-type": "application/octet-stream"}


@pytest.fixture(scope="module")
def client():
    with serving("--max-texts", 100, "--max-body-mb", 0.5, "--max-file-mb", 1) as server:
        with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
            yield client
        server.terminate()
        # No request was logged, and none failed.
        assert set(server.stdout) <= {"WARNING:  Invalid HTTP request received.\n"}


def test_answers_match_the_library(client):
    texts, contexts = [SARCASM, None, PLAIN, "lone \ud800 half"], ["It is late.", None, None, "\udfff"]
    body = json.dumps({"texts": texts, "contexts": contexts, "explain": True, "sentiment": True})
    answer = client.post("/v1/predict", content=body, headers=JSON).json()
    expected = deadpan.load().predict(texts, contexts, explain=True, sentiment=True)
    assert answer["model"] == "default" and set(answer["predictions"][1].values()) == {None}
    for index in (0, 2, 3):
        assert answer["predictions"][index] == json.loads(json.dumps(expected[index].as_dict()))
    assert client.post("/v1/predict", json={"texts": []}).json()["predictions"] == []


def test_concurrent_clients_get_their_own_answers(client):
    def ask(index):
        body = {"texts": [TEXTS[index]], "sentiment": index % 2 == 0}
        return client.post("/v1/predict", json=body).json()["predictions"][0]

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(ask, range(80)))
    expected = [prediction.probability for prediction in deadpan.load().predict(TEXTS)]
    assert [answer["probability"] for answer in answers] == pytest.approx(expected, abs=0.01)
    assert [len(answer) for answer in answers] == [4, 2] * 40


def test_each_request_may_have_its_own_threshold_and_base_rate(client):
    choices = [{}, {"threshold": 0}, {"threshold": 1}, {"base_rate": 0.001}, {"base_rate": 0.9, "threshold": 0.7}]

    def ask(choice):
        return client.post("/v1/predict", json={"texts": [SARCASM, PLAIN], **choice}).json()["predictions"]

    with ThreadPoolExecutor(10) as pool:
        answers = list(pool.map(ask, choices * 4))
    expected = [[p.as_dict() for p in deadpan.load(**choice).predict([SARCASM, PLAIN])] for choice in choices]
    assert answers == expected * 4


@pytest.mark.parametrize(
    "body",
    [{"texts": [1] * 1000}, {"texts": ["a"], "contexts": [1] * 1000}, dict.fromkeys(map(str, range(1000)))],
    ids=["texts", "contexts", "fields"],
)
def test_checking_a_request_stops_at_its_first_fault(body):
    with pytest.raises(ValidationError) as refusal:
        PredictRequest.model_validate(body)
    assert refusal.value.error_count() == 1


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 422),
        (b"", 422),
        (b"\xff\xfe\xfd", 400),
        (b"[" * 100_000, 400),
        (b'{"texts": "one"}', 422),
        (b'{"texts": [1]}', 422),
        (b'{"texts": [NaN]}', 422),
        (b'{"texts": ["a"], "explain": "\\ud800"}', 422),
        (b'{"texts": ["a"], "\\ud800": 1}', 422),
        (b'{"texts": ["a"], "contexts": []}', 422),
        (b'{"texts": ["a"], "threshold": 1.5}', 422),
        (b'{"texts": ["a"], "threshold": NaN}', 422),
        (b'{"texts": ["a"], "base_rate": 0}', 422),
        (b'{"texts": ["a"], "base_rate": "0.1"}', 422),
        (b'{"texts": ["a"], "model": "/etc"}', 422),
        (json.dumps({"texts": ["a"] * 101}).encode(), 413),
        (b" " * 600_000, 413),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_requests_are_refused_in_json(client, body, status):
    response = client.post("/v1/predict", content=body, headers=JSON)
    assert response.status_code == status and 0 < len(response.json()["detail"]) < 300


@pytest.mark.parametrize(
    "request_bytes",
    [
        b"Content-Length: 999999999\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n" + (b"10000\r\n" + b" " * 0x10000 + b"\r\n") * 9,
    ],
    ids=["declared", "chunked"],
)
def test_a_body_over_the_limit_is_refused_before_it_ends(client, request_bytes):
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=10) as connection:
        connection.sendall(
            b"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n" + request_bytes
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_information_and_metrics(client):
    client.post("/v1/predict", json={"texts": [PLAIN]})
    client.get("/a-private-path")
    assert client.get("/healthz").json() == {"status": "ok"}
    model = client.get("/v1/model").json()
    assert (model["threshold"], model["limits"]["texts"]) == (deadpan.load().threshold, 100)
    metrics = client.get("/metrics").text
    assert 'deadpan_requests_total{route="/v1/predict",status="200"}' in metrics and "private" not in metrics


@pytest.mark.parametrize(
    ("name", "content", "status", "message"),
    [
        ("../../a.exe", b"text", 422, "is not a table"),
        ("mine.xlsx", b"not a workbook", 422, "mine.xlsx"),
        ("mine.csv", b"text\ncaf\xe9", 422, "mine.csv is not UTF-8"),
        ("mine.csv", b"x" * 1_100_000, 413, "limit"),
    ],
    ids=["ending", "damaged", "encoding", "size"],
)
def test_bad_uploads_name_their_cause_and_no_server_path(client, name, content, status, message):
    response = client.post("/page/files", params={"name": name}, content=content, headers=BINARY)
    assert response.status_code == status and message in response.json()["detail"] and "deadpan-" not in response.text


@pytest.mark.parametrize("field", ["name", "encoding", "sheet"])
def test_a_null_character_in_an_option_is_no_server_fault(client, field):
    query = {"name": "a.xlsx" if field == "sheet" else "a.csv", field: "a\0b"}
    assert client.post("/page/files", params=query, content=b"text\nFine.", headers=BINARY).status_code == 422


def test_schemathesis_finds_no_fault(client, tmp_path):
    program = shutil.which("schemathesis", path=Path(sys.executable).parent)
    # A schema can't say that two lists have the same length, so some requests that fit it are rightly refused.
    flags = ["--max-examples", "40", "--seed", "0", "--exclude-checks", "positive_data_acceptance"]
    command = [program, "run", f"{client.base_url}/openapi.json", *flags]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"})
    assert result.returncode == 0, result.stdout


def in_process(scenario, **limits):
    settings = Settings(**{"max_texts": 9999, "max_body_bytes": 10**6, "max_file_bytes": 1, **limits})
    app = create_app(deadpan.load("fast"), settings)

    async def main():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test") as client:

            async def queued(count):
                while f"deadpan_queued_requests {count}.0" not in (await client.get("/metrics")).text:
                    await asyncio.sleep(0.01)

            def post(*texts):
                return asyncio.create_task(client.post("/v1/predict", json={"texts": texts}))

            await asyncio.wait_for(scenario(post, queued, gate), 30)

    with gated() as gate:
        asyncio.run(main())
    return gate.batches


@pytest.mark.parametrize(("merge", "sizes"), [(True, [1, 3]), (False, [1, 1, 1, 1])])
def test_waiting_requests_merge_and_a_full_queue_refuses(merge, sizes):
    async def scenario(post, queued, gate):
        first = post("slow")
        await asyncio.to_thread(gate.entered.wait)
        waiting = [post(text) for text in TEXTS[:3]]
        await queued(3)
        refused = await post(PLAIN)
        gate.opened.set()
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert [response.status_code for response in await asyncio.gather(first, *waiting)] == [200] * 4

    assert list(map(len, in_process(scenario, max_queue=3, merge=merge))) == sizes


def test_a_huge_request_starves_no_other():
    async def scenario(post, queued, gate):
        huge = post("slow", *[PLAIN] * 5000)
        await asyncio.to_thread(gate.entered.wait)
        assert (await post(PLAIN)).status_code == 200 and not huge.done()
        large = post(*[SARCASM] * 100)
        await queued(1)
        gate.opened.set()
        assert [len(response.json()["predictions"]) for response in await asyncio.gather(huge, large)] == [5001, 100]

    batches = in_process(scenario, max_queue=64)
    assert SARCASM in batches[2] and len(batches) > 10


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_sigterm_finishes_what_was_accepted():
    with serving() as server, httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(client.post, "/v1/predict", json={"texts": [f"{PLAIN} {n}" for n in range(5000)]})
            while "deadpan_batch_texts_count 0.0" in client.get("/metrics").text:
                pass
            server.terminate()
        assert len(answer.result().json()["predictions"]) == 5000
        assert server.wait(30) == 0


def test_a_token_guards_all_but_the_page_and_the_health_check():
    with serving("--model", "fast", token="sesame") as server, httpx.Client(base_url=server.url, trust_env=False) as c:
        assert [c.get(path).status_code for path in ("/", "/static/page.js", "/healthz")] == [200] * 3
        for header in ("", "Bearer wrong", "Basic sesame", b"Bearer \xe9"):
            for path in ("/v1/predict", "/v1/model", "/metrics", "/page/files"):
                assert c.post(path, headers={"Authorization": header}).status_code == 401
        assert c.post("/v1/predict", json={"texts": ["a"]}, headers={"Authorization": "Bearer sesame"}).is_success


@pytest.mark.parametrize(("loopback", "token", "warned"), [(True, "", False), (False, "", True), (False, "t", False)])
def test_listening_widely_without_a_token_is_warned_of(run, monkeypatch, loopback, token, warned):
    from deadpan.server import listen

    monkeypatch.setattr(listen, "listen", lambda host, port: listen.Listener(None, host, loopback))
    monkeypatch.setattr(listen, "run", lambda *_: None)
    monkeypatch.setenv("DEADPAN_TOKEN", token)
    result = run("serve", "--model", "fast")
    assert ("Warning" in result.err) == warned and "Listening on 127.0.0.1" in result.err


def test_a_port_in_use_is_named(run, client):
    result = run("serve", "--model", "fast", "--port", client.base_url.port)
    assert result.code == 2 and "--port" in result.err
