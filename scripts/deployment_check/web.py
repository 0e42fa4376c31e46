"""Asks a Weir on loopback over HTTP or HTTPS."""

import json
import re
import ssl
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path

from deployment_check.checking import expect, expect_equal
from weir_rig.ports import HOST

TIMEOUT_SECONDS = 30


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


@dataclass
class Client:
    port: int
    # The certificate to trust. Without one, it speaks plain HTTP.
    authority: Path | None = None

    def connect(self) -> HTTPConnection:
        if self.authority:
            context = ssl.create_default_context(cafile=self.authority)
            return HTTPSConnection(HOST, self.port, timeout=TIMEOUT_SECONDS, context=context)
        return HTTPConnection(HOST, self.port, timeout=TIMEOUT_SECONDS)

    def ask(
        self, path: str, headers: dict[str, str] | None = None, *, post: object = None, status: int = 200
    ) -> Answer:
        connection = self.connect()
        try:
            if post is None:
                connection.request("GET", path, headers=headers or {})
            else:
                as_json = {"Content-Type": "application/json", **(headers or {})}
                connection.request("POST", path, json.dumps(post), as_json)
            response = connection.getresponse()
            is_stream = response.headers.get_content_type() == "text/event-stream"
            answer = Answer(response.status, response.headers, b"" if is_stream else response.read())
        finally:
            connection.close()
        expect(answer.status == status, f"{path} gave {answer.status}, not {status}: {answer.body[:500]!r}")
        return answer

    def is_listening(self) -> bool:
        connection = self.connect()
        try:
            connection.connect()
        except OSError:
            return False
        connection.close()
        return True

    def load_app(self, path: str) -> None:
        """Fetches the page and its program, which a proxy for this path must be able to reach."""
        script = re.search(r'"(/[^"]*/)boot\.js"', self.ask(path).body.decode())
        folder = script[1] if script else ""
        expect(folder.startswith(path.rstrip("/") + "/"), f"the page at {path} has no script under that path")
        expect_equal("the start of the app", self.ask(f"{folder}weir_bg.wasm").body[:4], b"\0asm")
