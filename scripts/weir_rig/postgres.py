"""A throw-away PostgreSQL server."""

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
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._binaries = find_binaries()
        self._port = claim_port()
        self._database_numbers = itertools.count(1)

    def start(self) -> None:
        # PostgreSQL refuses to run as root.
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        data = self._workspace.directory / "data"
        data.mkdir(mode=0o700)
        if user:
            self._workspace.directory.chmod(0o711)
            os.chown(data, user.pw_uid, user.pw_gid)
        initdb = [str(self._binaries / "initdb"), f"--pgdata={data}", f"--username={ROLE}", "--auth=trust"]
        self._workspace.run("initdb", [*initdb, "--encoding=UTF8", "--locale=C", "--no-sync"], user=user)
        settings = [f"--listen_addresses={HOST}", f"--port={self._port}", "--unix_socket_directories="]
        server = self._workspace.start(
            "postgres",
            [
                str(self._binaries / "postgres"),
                "-D",
                str(data),
                *settings,
                "--fsync=off",
                "--max_connections=300",
            ],
            user=user,
            # Unlike SIGKILL, this also ends its workers and frees its shared memory.
            kill_signal=signal.SIGQUIT,
        )
        probe = self._client("pg_isready", "--quiet", "--dbname=postgres")
        server.wait_until("connections", lambda: subprocess.call(probe, stdin=subprocess.DEVNULL) == 0)

    def url(self, database: str) -> dict[str, str]:
        return {"url": f"postgres://{ROLE}@{HOST}:{self._port}/{database}"}

    def create_database(self) -> dict[str, str]:
        name = f"weir_{next(self._database_numbers)}"
        self._workspace.run("createdb", self._client("createdb", name))
        return self.url(name)

    def _client(self, program: str, *arguments: str) -> list[str]:
        return [str(self._binaries / program), "-h", HOST, "-p", str(self._port), "-U", ROLE, *arguments]


def postgres_service(workspace: Workspace) -> Service:
    postgres = Postgres(workspace)
    postgres.start()
    return Service(postgres.url("postgres"), by_name(postgres.create_database))
