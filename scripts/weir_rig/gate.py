"""Serves a function over HTTP, behind a gate that checks logins, counts requests, and fails when told to."""

import contextlib
import json
import ssl
import threading
from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import socket
from urllib.parse import urlsplit

from weir_rig.errors import RigError
from weir_rig.ports import HOST, claim_port
from weir_rig.security.certificates import SERVER_NAME
from weir_rig.security.issuer import Issuer

FAULTS = ("hang", "error", "cut")


@dataclass(frozen=True)
class Request:
    method: str
    # With its query, as it was sent.
    target: str
    body: bytes = b""

    @property
    def path(self) -> str:
        return urlsplit(self.target).path


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes

    @staticmethod
    def of(content: object, status: int = HTTPStatus.OK) -> "Response":
        return Response(status, json.dumps(content).encode())

    @staticmethod
    def refusal(status: int, code: int, message: str) -> "Response":
        """Connect and the schema registry give their errors the same shape."""
        return Response.of({"error_code": code, "message": message}, status)


def authorization_of(username: str | None, password: str) -> str:
    """A password alone is a bearer token."""
    if username is None:
        return f"Bearer {password}"
    return f"Basic {b64encode(f'{username}:{password}'.encode()).decode()}"


class Gate:
    def __init__(self, answer: Callable[[Request], Response], content_type: str) -> None:
        self.content_type = content_type
        self._answer = answer
        self._admits: Callable[[str], bool] = lambda _: True
        self._fault: str | None = None
        self._awake = threading.Event()
        self._awake.set()
        self._counting = threading.Lock()
        self._asked: Counter[tuple[str, str]] = Counter()
        self._credentials: set[str] = set()

    def require(self, username: str | None = None, password: str | None = None) -> None:
        """A password alone is a bearer token. With neither, anyone may ask."""
        self._admits = lambda given: not password or given == authorization_of(username, password)

    def require_token_from(self, issuer: Issuer) -> None:
        self._admits = lambda given: given.startswith("Bearer ") and issuer.is_valid(given[len("Bearer ") :])

    def fail(self, how: str | None = None) -> None:
        """With no `how`, it works again.

        `hang` holds each request, and `error` answers 503. `cut` carries out a request that is not a GET, and
        closes the connection instead of answering it.
        """
        if how is not None and how not in FAULTS:
            raise RigError(f"how is one of {', '.join(FAULTS)}")
        self._fault = how
        if how == "hang":
            self._awake.clear()
        else:
            self._awake.set()

    def requests(self) -> dict[str, object]:
        """Since the last call: how often each path was asked for, and each Authorization that came.

        `writes` counts those that were not a GET, such as `PUT /config`.
        """
        with self._counting:
            asked, self._asked = self._asked, Counter()
            credentials, self._credentials = self._credentials, set()
        return {
            "paths": Counter(path for _, path in asked.elements()),
            "writes": {f"{verb} {path}": count for (verb, path), count in asked.items() if verb != "GET"},
            "credentials": sorted(credentials),
        }

    def serve(self, tls: ssl.SSLContext | None = None) -> str:
        """Returns its URL."""
        port = claim_port()
        server = Listener((HOST, port), partial(Handler, self, tls))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"https://{SERVER_NAME}:{port}" if tls else f"http://{HOST}:{port}"

    def respond(self, request: Request, authorization: str) -> Response | None:
        """None stands for a connection that is cut."""
        with self._counting:
            self._asked[request.method, request.path] += 1
            if authorization:
                self._credentials.add(authorization)
        self._awake.wait()
        if self._fault == "error":
            return Response.refusal(HTTPStatus.SERVICE_UNAVAILABLE, 50301, "Unavailable")
        if not self._admits(authorization):
            return Response.refusal(HTTPStatus.UNAUTHORIZED, 401, "Unauthorized")
        response = self._answer(request)
        return None if self._fault == "cut" and request.method != "GET" else response


class Listener(ThreadingHTTPServer):
    # With the default of 5, a burst of clients waits a second for TCP to try again.
    request_queue_size = 128


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(
        self,
        gate: Gate,
        tls: ssl.SSLContext | None,
        request: socket,
        peer: tuple[str, int],
        server: ThreadingHTTPServer,
    ) -> None:
        self._gate = gate
        # Clients refuse the certificate, or stop waiting, because tests want them to.
        with (
            contextlib.suppress(OSError),
            tls.wrap_socket(request, server_side=True) if tls else request as connection,
        ):
            super().__init__(connection, peer, server)

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests out of the tests' output."""

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def _answer(self) -> None:
        request = Request(self.command, self.path, self._read_body())
        response = self._gate.respond(request, self.headers.get("Authorization", ""))
        if response is None:
            self.close_connection = True
            return
        self.send_response(response.status)
        self.send_header("Content-Type", self._gate.content_type)
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    do_DELETE = do_GET = do_PATCH = do_POST = do_PUT = _answer
