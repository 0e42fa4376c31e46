"""Keeps servers up ahead of the tests that will ask for them.

Tests write under fixed names, so no server is lent twice. When a run gives one back, a fresh one with the
same options starts, and is up by the time the next edit has compiled.
"""

import contextlib
import json
import logging
import os
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

from weir_rig.cache import cache_directory
from weir_rig.errors import RigError

SLOW_TO_START = ("kafka", "postgres")
# A Kafka node takes about 400 MB.
MOST_SPARES = 5
STARTED_BY_STANDBY = "WEIR_RIG_SPARE"

# The interpreter comes first, since some options need packages that the standby's own lacks.
Arguments = tuple[str, ...]


def socket_path() -> Path:
    return cache_directory("standby") / "socket"


def connect() -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(str(socket_path()))
    except OSError:
        connection.close()
        return None
    return connection


def start(arguments: Arguments) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [arguments[0], "-m", "weir_rig", *arguments[1:]],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {STARTED_BY_STANDBY: "1"},
    )


class Spares:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # The one that was asked for longest ago comes first.
        self._servers: dict[Arguments, subprocess.Popen[bytes]] = {}

    def take(self, arguments: Arguments) -> subprocess.Popen[bytes]:
        with self._lock:
            spare = self._servers.pop(arguments, None)
        return spare if spare and spare.poll() is None else start(arguments)

    def replenish(self, arguments: Arguments) -> None:
        with self._lock:
            if arguments not in self._servers:
                self._servers[arguments] = start(arguments)
            if len(self._servers) > MOST_SPARES:
                self._servers.pop(next(iter(self._servers))).communicate()


def stand_by() -> None:
    """Runs until it is stopped. The servers then see their input close, and stop too."""
    if connect():
        raise RigError("another `scripts/rig standby` is running")
    spares = Spares()

    class Loan(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            if not (asked := self.rfile.readline()):
                return
            arguments = tuple(json.loads(asked))
            server = spares.take(arguments)
            assert server.stdin and server.stdout
            ready = server.stdout.readline()
            with contextlib.suppress(ConnectionError):
                answer = ready
                while answer and self.wfile.write(answer) and (command := self.rfile.readline()):
                    server.stdin.write(command)
                    server.stdin.flush()
                    answer = server.stdout.readline()
            server.communicate()
            if ready:
                spares.replenish(arguments)

    socket_path().unlink(missing_ok=True)
    with socketserver.ThreadingUnixStreamServer(str(socket_path()), Loan) as listener:
        listener.daemon_threads = True
        logging.info("Standing by. Each server that a test asks for is kept up for the next run.")
        listener.serve_forever()


def borrow(arguments: list[str]) -> bool:
    """Speaks the line protocol on behalf of a server that is standing by. False if none can be had."""
    if arguments[0] not in SLOW_TO_START or STARTED_BY_STANDBY in os.environ or not (connection := connect()):
        return False
    with connection, connection.makefile("rb") as answers:
        request = json.dumps([sys.executable, *arguments])
        while request:
            connection.sendall(f"{request}\n".encode())
            if not (answer := answers.readline()):
                raise RigError("the server stopped; `scripts/rig standby` has its error")
            print(answer.decode(), end="", flush=True)
            request = next(filter(None, map(str.strip, sys.stdin)), "")
    return True
