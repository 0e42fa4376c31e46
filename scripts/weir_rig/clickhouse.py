"""ClickHouse's own engine (chdb), behind as much of its HTTP interface as Weir uses."""

import contextlib
import queue
import tempfile
import threading
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socket import socket
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from weir_rig.errors import RigError
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.security.certificates import CLIENT_FILES, SERVER_NAME, certificates, server_context
from weir_rig.serving import Service, by_name


class Engine:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.fault: str | None = None

    def fail(self, how: str | None = None) -> None:
        """`down` answers nothing. `lose` makes each insert of rows twice, and loses its answer."""
        if how not in (None, "down", "lose"):
            raise RigError("how is down or lose")
        self.fault = how

    def run(self, sql: str, parameters: dict[str, str]) -> bytes:
        with self._session() as session:
            return bytes(session.query(sql, "TSV", params=parameters or None).bytes())

    def insert(self, sql: str, rows: bytes) -> None:
        with tempfile.NamedTemporaryFile(dir=self._directory) as file:
            file.write(rows)
            file.flush()
            self.run(sql.replace(" SETTINGS ", f" FROM INFILE '{file.name}' SETTINGS ", 1), {})

    @contextlib.contextmanager
    def _session(self) -> Iterator[Any]:
        # It takes a second to load, and only the tests' environment has it.
        from chdb.session import Session

        try:
            session = self._idle.get_nowait()
        except queue.Empty:
            session = Session(str(self._directory / "data"))
        try:
            yield session
        finally:
            self._idle.put(session)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(
        self, engine: Engine, request: socket, peer: tuple[str, int], server: ThreadingHTTPServer
    ) -> None:
        self._engine = engine
        with contextlib.suppress(OSError):
            super().__init__(request, peer, server)

    def do_POST(self) -> None:
        query = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
        length = int(self.headers.get("Content-Length", 0))
        body, fault = self.rfile.read(length), self._engine.fault
        is_lost = fault == "lose" and "raw__" in query.get("query", "")
        if fault == "down" or len(body) < length:
            self.close_connection = True
            return
        try:
            status, answer = HTTPStatus.OK, self._carry_out(query, body, times=2 if is_lost else 1)
        except Exception as error:
            status, answer = HTTPStatus.INTERNAL_SERVER_ERROR, str(error).encode()
        if is_lost:
            self.close_connection = True
            return
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests out of the tests' output."""

    def _carry_out(self, query: dict[str, str], body: bytes, times: int) -> bytes:
        if "query" not in query:
            bound = {name.removeprefix("param_"): value for name, value in query.items() if "param_" in name}
            return self._engine.run(body.decode(), bound)
        for _ in range(times):
            self._engine.insert(query["query"], body)
        return b""


def clickhouse_service(workspace: Workspace) -> Service:
    engine, port = Engine(workspace.directory), claim_port()
    version = engine.run("SELECT version()", {}).decode().strip()
    plain, secured = (
        ThreadingHTTPServer((HOST, each), partial(Handler, engine)) for each in (port, claim_port())
    )
    secured.socket = server_context(workspace).wrap_socket(secured.socket, server_side=True)
    for server in (plain, secured):
        threading.Thread(target=server.serve_forever, daemon=True).start()
    ready = {
        "url": f"http://{HOST}:{port}",
        "tls_url": f"https://{SERVER_NAME}:{secured.server_port}",
        "ca_pem": str(certificates(workspace) / CLIENT_FILES["ca_pem"]),
        "version": version,
    }
    return Service(ready, by_name(engine.fail))
