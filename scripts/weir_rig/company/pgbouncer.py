"""PostgreSQL behind a PgBouncer that lends a server connection for one transaction at a time."""

import contextlib
import os
import pwd
import subprocess
from collections.abc import Iterator

from weir_rig.errors import RigError
from weir_rig.nginx import accepts_connections
from weir_rig.ports import HOST, claim_port
from weir_rig.postgres import ROLE, Postgres, find_binaries
from weir_rig.processes import Workspace
from weir_rig.programs import find_server
from weir_rig.serving import Service, by_name

POOL_SIZE = 2

SETTINGS = """
[databases]
{database} = host={host} port={port}

[pgbouncer]
listen_addr = {host}
listen_port = {pooler_port}
unix_socket_dir =
auth_type = trust
auth_file = {users}
pool_mode = transaction
default_pool_size = {pool_size}
; Otherwise a lone client gets the same connection each time, and what it leaves there seems to last.
server_round_robin = 1
"""


@contextlib.contextmanager
def setting_in_open_transaction(url: str, name: str) -> Iterator[str]:
    options = ["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
    command = [str(find_binaries() / "psql"), *options, f"--set=name={name}", url]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as psql:
        assert psql.stdin and psql.stdout
        # Unlike SHOW, this takes the name as a value.
        print("BEGIN; SELECT current_setting(:'name');", file=psql.stdin, flush=True)
        if not (line := psql.stdout.readline()):
            raise RigError(f"psql failed: {psql.communicate()[1].strip()}")
        try:
            yield line.removesuffix("\n")
        finally:
            # PgBouncer closes a connection whose client leaves in the middle of a transaction.
            psql.communicate("ROLLBACK;\n")


def pgbouncer_service(workspace: Workspace) -> Service:
    direct, port = Postgres(workspace, logical=False).create_database(), claim_port()
    users = workspace.write("users.txt", f'"{ROLE}" ""\n')
    settings = SETTINGS.format(**direct, pooler_port=port, users=users, pool_size=POOL_SIZE)
    file = workspace.write("pgbouncer.ini", settings)
    # PgBouncer refuses to run as root.
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    if user:
        for path in (users, file):
            os.chown(path, user.pw_uid, user.pw_gid)
    pooler = workspace.start("pgbouncer", [find_server("pgbouncer"), str(file)], user=user)
    pooler.wait_until("connections", lambda: accepts_connections(port))
    url = f"postgres://{ROLE}@{HOST}:{port}/{direct['database']}"

    def settings_of_server_connections(name: str) -> list[str]:
        """Each open transaction keeps its connection, so the next must be given another."""
        with contextlib.ExitStack() as held:
            return [held.enter_context(setting_in_open_transaction(url, name)) for _ in range(POOL_SIZE)]

    # PgBouncer opens connections only when it must, and with one there would be nothing to take turns.
    settings_of_server_connections("server_version")
    return Service({"url": url, "direct_url": direct["url"]}, by_name(settings_of_server_connections))
