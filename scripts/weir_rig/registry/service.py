"""Serves the store over HTTP, counts what is asked, and fails on request."""

import contextlib
import json
import ssl
import threading
from base64 import b64encode
from collections import Counter
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import socket
from urllib.parse import parse_qsl, unquote, urlsplit

from weir_rig.errors import RigError
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.registry.store import Absent, Json, Schema, Store
from weir_rig.security.certificates import CLIENT_FILES, SERVER_NAME, certificates, server_context
from weir_rig.serving import Service, by_name


class Registry:
    def __init__(self) -> None:
        self.store = Store()
        self.authorization: str | None = None
        self.fault: str | None = None
        self.awake = threading.Event()
        self.awake.set()
        self.asked: list[str] = []
        self.credentials_seen: set[str] = set()

    def register(
        self,
        subject: str,
        schema: str,
        kind: str = "AVRO",
        references: list[Json] | None = None,
        rules: Json | None = None,
    ) -> int:
        return self.store.register(subject, Schema(schema, kind, references or [], rules))

    def require(self, username: str | None = None, password: str | None = None) -> None:
        """A password alone is a bearer token. With neither, anyone may ask."""
        basic = b64encode(f"{username}:{password}".encode()).decode()
        self.authorization = password and (f"Basic {basic}" if username else f"Bearer {password}")

    def fail(self, how: str | None = None) -> None:
        """`hang` holds each request, and `error` answers 503. With neither, it works again."""
        if how not in (None, "hang", "error"):
            raise RigError("how is hang or error")
        self.fault = how
        if how == "hang":
            self.awake.clear()
        else:
            self.awake.set()

    def requests(self) -> Json:
        """How often each path was asked for, and each Authorization that came, since the last call."""
        asked, self.asked = self.asked, []
        credentials, self.credentials_seen = self.credentials_seen, set()
        return {"paths": Counter(asked), "credentials": sorted(credentials)}

    def serve(self, tls: ssl.SSLContext | None = None) -> str:
        """Returns its URL."""
        port = claim_port()
        server = ThreadingHTTPServer((HOST, port), partial(Handler, self, tls))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"https://{SERVER_NAME}:{port}" if tls else f"http://{HOST}:{port}"


class Handler(BaseHTTPRequestHandler):
    def __init__(
        self,
        registry: Registry,
        tls: ssl.SSLContext | None,
        request: socket,
        peer: tuple[str, int],
        server: ThreadingHTTPServer,
    ) -> None:
        self._registry = registry
        # Clients refuse the certificate, or stop waiting, because tests want them to.
        with (
            contextlib.suppress(OSError),
            tls.wrap_socket(request, server_side=True) if tls else request as connection,
        ):
            super().__init__(connection, peer, server)

    def do_GET(self) -> None:
        self._answer(None)

    def do_POST(self) -> None:
        self._answer(json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0)))))

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests out of the tests' output."""

    def _answer(self, body: Json | None) -> None:
        registry, url, given = self._registry, urlsplit(self.path), self.headers.get("Authorization")
        registry.asked.append(url.path)
        if given:
            registry.credentials_seen.add(given)
        registry.awake.wait()
        if registry.fault == "error":
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, 50301, "Unavailable")
        elif registry.authorization not in (None, given):
            self._refuse(HTTPStatus.UNAUTHORIZED, 401, "Unauthorized")
        else:
            steps = [unquote(step) for step in url.path.strip("/").split("/")]
            try:
                self._send(HTTPStatus.OK, self._route(steps, body, dict(parse_qsl(url.query))))
            except Absent as absent:
                self._refuse(HTTPStatus.NOT_FOUND, *absent.args)
            except (KeyError, ValueError, RigError) as error:
                self._refuse(HTTPStatus.UNPROCESSABLE_ENTITY, 42201, str(error))

    def _route(self, steps: list[str], body: Json | None, query: dict[str, str]) -> object:
        store, serialized = self._registry.store, query.get("format") == "serialized"
        match steps:
            case ["subjects", subject, "versions"] if body:
                store.register(subject, Schema.of(body))
                return store.look_up(subject, Schema.of(body))
            case ["subjects", subject] if body:
                return store.look_up(subject, Schema.of(body))
            case ["subjects"]:
                return store.subjects()
            case ["subjects", subject, "versions"]:
                return store.versions(subject)
            case ["subjects", subject, "versions", version]:
                return store.version(subject, version, serialized, query.get("deleted") == "true")
            case ["schemas", "ids", identifier]:
                return store.by_id(int(identifier), query.get("subject", ""), serialized)
            case ["schemas", "ids", identifier, "versions"]:
                return store.usages(int(identifier), query.get("subject", ""))
            case ["schemas", "guids", guid]:
                return store.by_guid(guid)
        raise Absent(404, "HTTP 404 Not Found")

    def _refuse(self, status: HTTPStatus, code: int, message: str) -> None:
        self._send(status, {"error_code": code, "message": message})

    def _send(self, status: HTTPStatus, content: object) -> None:
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def registry_service(workspace: Workspace, tls: bool) -> Service:
    registry = Registry()
    ready = {"url": registry.serve()}
    if tls:
        files, context = certificates(workspace), server_context(workspace)
        ready["tls_url"] = registry.serve(context)
        ready |= {name: str(files / CLIENT_FILES[name]) for name in ("ca_pem", "other_ca_pem")}
    return Service(
        ready,
        by_name(
            registry.register,
            registry.require,
            registry.fail,
            registry.requests,
            registry.store.delete_softly,
        ),
    )
