"""The ZooKeeper server of a Kafka 2 or 3 cluster."""

import socket
from pathlib import Path

from weir_rig.java import properties, server_command
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace


class ZooKeeper:
    def __init__(self, workspace: Workspace, jars: Path) -> None:
        self._port = claim_port()
        self.address = f"{HOST}:{self._port}"
        settings = {
            "dataDir": str(workspace.directory / "zookeeper"),
            "clientPortAddress": HOST,
            "clientPort": str(self._port),
            "admin.enableServer": "false",
            "4lw.commands.whitelist": "srvr,dump",
            "forceSync": "no",
        }
        file = workspace.write("zookeeper.properties", properties(settings))
        main = "org.apache.zookeeper.server.ZooKeeperServerMain"
        self._child = workspace.start("zookeeper", server_command(workspace, jars, main, str(file)))
        self._child.wait_until("it to serve", lambda: "Mode" in self._ask("srvr"))

    def wait_until_forgotten(self, broker: int) -> None:
        """A broker cannot start while the registration of its killed predecessor is still there."""

        def forgotten() -> bool:
            sessions = self._ask("dump").split()
            return bool(sessions) and f"/brokers/ids/{broker}" not in sessions

        self._child.wait_until(f"broker {broker}'s session to expire", forgotten)

    def _ask(self, word: str) -> str:
        try:
            with socket.create_connection((HOST, self._port), timeout=2) as connection:
                connection.sendall(word.encode())
                with connection.makefile() as answer:
                    return answer.read()
        except OSError:
            return ""
