"""Serves a function over HTTP, on loopback."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from weir_rig.ports import HOST, claim_port


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: Message
    body: bytes


@dataclass(frozen=True)
class Response:
    status: int
    text: str = ""
    content_type: str = "text/plain"


def serve(answer: Callable[[Request], Response]) -> str:
    """Returns the origin at which it listens."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self) -> None:
            given = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            response = answer(Request(self.command, self.path, self.headers, given))
            body = response.text.encode()
            self.send_response(response.status)
            self.send_header("Content-Type", response.content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = respond

        def log_message(self, format: str, *args: object) -> None:
            """Keeps requests out of the tests' output."""

    port = claim_port()
    server = ThreadingHTTPServer((HOST, port), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://{HOST}:{port}"
