"""Serves the issuer over HTTP: tokens to clients, and its public key to the broker."""

import json
import threading
from base64 import b64decode
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import socket
from urllib.parse import parse_qsl, unquote_plus

from weir_rig.ports import HOST, claim_port
from weir_rig.security.accounts import Account
from weir_rig.security.issuer import Answer, Issuer

TOKEN_PATH, KEYS_PATH = "/token", "/jwks"
NOT_FOUND: Answer = (HTTPStatus.NOT_FOUND, {"error": "not_found"})


def readings_of(authorization: str, form: dict[str, str]) -> list[Account]:
    scheme, _, encoded = authorization.partition(" ")
    if scheme.lower() != "basic":
        return [Account(form.get("client_id", ""), form.get("client_secret", ""))]
    try:
        name, _, secret = b64decode(encoded).decode().partition(":")
    except ValueError:
        return []
    # RFC 6749 has both parts form-encoded first, but Kafka's clients send them as they are.
    return [Account(unquote_plus(name), unquote_plus(secret)), Account(name, secret)]


class Handler(BaseHTTPRequestHandler):
    def __init__(
        self, issuer: Issuer, request: socket, peer: tuple[str, int], server: ThreadingHTTPServer
    ) -> None:
        self._issuer = issuer
        super().__init__(request, peer, server)

    def do_GET(self) -> None:
        self._send((HTTPStatus.OK, self._issuer.key_set) if self.path == KEYS_PATH else NOT_FOUND)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != TOKEN_PATH:
            self._send(NOT_FOUND)
            return
        form = dict(parse_qsl(body.decode(errors="replace")))
        readings = readings_of(self.headers.get("Authorization", ""), form)
        self._send(self._issuer.grant(readings, form.get("grant_type"), form.get("scope")))

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests out of the tests' output."""

    def _send(self, answer: Answer) -> None:
        status, content = answer
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def serve(issuer: Issuer) -> str:
    """Returns the origin at which it listens."""
    port = claim_port()
    server = ThreadingHTTPServer((HOST, port), partial(Handler, issuer))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://{HOST}:{port}"
