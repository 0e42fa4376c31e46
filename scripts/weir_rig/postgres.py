"""A throw-away PostgreSQL server."""

import contextlib
import itertools
import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path

from weir_rig.errors import RigError
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.serving import Service, by_name

ROLE = "weir"


def find_binaries() -> Path:
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = max(debian, key=lambda path: float(path.parts[-3]), default=None) or shutil.which("initdb")
    if not initdb:
        raise RigError("PostgreSQL's initdb is not installed")
    return Path(initdb).resolve().parent


class Postgres:
    def __init__(self, workspace: Workspace, logical: bool) -> None:
        self._workspace = workspace
        self._wal_level = "logical" if logical else "replica"
        self._binaries = find_binaries()
        self._port = claim_port()
        self._database_numbers = itertools.count(1)
        # PostgreSQL refuses to run as root.
        self._user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self._data = workspace.directory / "data"
        self._create_files()
        self.start()

    def _create_files(self) -> None:
        user, data = self._user, self._data
        data.mkdir(mode=0o700)
        if user:
            self._workspace.directory.chmod(0o711)
            os.chown(data, user.pw_uid, user.pw_gid)
        initdb = [str(self._binaries / "initdb"), f"--pgdata={data}", f"--username={ROLE}", "--auth=trust"]
        self._workspace.run("initdb", [*initdb, "--encoding=UTF8", "--locale=C", "--no-sync"], user=user)

    def start(self) -> None:
        settings = [f"--listen_addresses={HOST}", f"--port={self._port}", "--unix_socket_directories="]
        self._server = self._workspace.start(
            "postgres",
            [
                str(self._binaries / "postgres"),
                "-D",
                str(self._data),
                *settings,
                "--fsync=off",
                "--max_connections=300",
                f"--wal_level={self._wal_level}",
            ],
            user=self._user,
            # Unlike SIGKILL, this also ends its workers and frees its shared memory.
            kill_signal=signal.SIGQUIT,
        )
        probe = self._client("pg_isready", "--quiet", "--dbname=postgres")
        self._server.wait_until("connections", lambda: subprocess.call(probe, stdin=subprocess.DEVNULL) == 0)

    def kill(self) -> None:
        self._server.kill()

    def freeze(self) -> None:
        self._server.freeze()
        self._signal_workers(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal_workers(signal.SIGCONT)
        self._server.thaw()

    def _signal_workers(self, number: signal.Signals) -> None:
        """Each is in a session of its own."""
        for status in Path("/proc").glob("[0-9]*/status"):
            with contextlib.suppress(OSError):
                if f"\nPPid:\t{self._server.process.pid}\n" in status.read_text():
                    os.kill(int(status.parent.name), number)

    def description(self, database: str) -> dict[str, str]:
        parts = {"user": ROLE, "host": HOST, "port": str(self._port), "database": database}
        return {"url": f"postgres://{ROLE}@{HOST}:{self._port}/{database}", **parts}

    def create_database(self) -> dict[str, str]:
        name = f"weir_{next(self._database_numbers)}"
        self._workspace.run("createdb", self._client("createdb", name))
        return self.description(name)

    def query(self, sql: str, database: str = "postgres") -> list[str]:
        """Gives the rows as psql prints them, with a bar between columns."""
        command = self._client("psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", database)
        result = subprocess.run([*command, "--command", sql], input="", capture_output=True, text=True)
        if result.returncode:
            raise RigError(f"psql failed: {result.stderr}")
        return result.stdout.splitlines()

    def _client(self, program: str, *arguments: str) -> list[str]:
        return [str(self._binaries / program), "-h", HOST, "-p", str(self._port), "-U", ROLE, *arguments]


def postgres_service(workspace: Workspace, logical: bool) -> Service:
    postgres = Postgres(workspace, logical)
    return Service(
        postgres.description("postgres"),
        by_name(
            postgres.create_database,
            postgres.query,
            postgres.kill,
            postgres.start,
            postgres.freeze,
            postgres.thaw,
        ),
    )
