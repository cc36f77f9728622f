"""A mock chat-completions server on a free loopback port, which can be told to fail."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def question(self):
        return json.JSONDecoder().raw_decode(self.body["messages"][-1]["content"])[0]

    @property
    def text(self):
        return self.question["text"]


def completion(content, finish_reason="stop", **message):
    return Reply({"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]})


def verdict(word):
    return completion(json.dumps({"verdict": word}))


def by_opening_word(request):
    """Right about the made-up sentences, and unsure of whatever starts with "Hm"."""
    if request.text.startswith("Hm"):
        return verdict("unsure")
    return verdict("sarcastic" if request.text.startswith(("Oh", "Wow", "Yeah")) else "sincere")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(request := Request(self.path, headers, body, time.monotonic()))
        reply = self.server.answer(request)
        content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for header in (("Content-Type", "application/json"), ("Content-Length", len(content)), *reply.headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """Set `answer` to a function from a Request to a Reply."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.answer = by_opening_word
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ["--llm-url", self.url, "--llm-model", "mock"]
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def texts(self):
        return [request.text for request in self.requests]

    def handle_error(self, *_):
        """A client that was killed leaves a broken pipe."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
