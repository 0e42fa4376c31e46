"""Starts and stops members of every kind of group, and readers outside any, each known by a name."""

import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path

from weir_rig.errors import RigError
from weir_rig.java import kafka_jars, properties, server_command, spring_jars
from weir_rig.ports import claim_address
from weir_rig.processes import Workspace
from weir_rig.waiting import wait_until
from weir_rig.witness.connection import ClientSettings, Connection
from weir_rig.witness.consumers import IdleMember, ShareMember
from weir_rig.witness.groups import Groups
from weir_rig.witness.readers import PartitionReader, Progress
from weir_rig.witness.topics import Topics
from weir_rig.witness.workers import SteadyWriter, Worker

STREAMS_APP = Path(__file__).with_name("StreamsApp.java")
SPRING_LISTENER = Path(__file__).with_name("FailingSpringListener.java")


def connect_settings(bootstrap: str, group: str) -> dict[str, str]:
    settings = {
        "bootstrap.servers": bootstrap,
        "group.id": group,
        "listeners": f"http://{claim_address()}",
        "plugin.discovery": "service_load",
        "key.converter": "org.apache.kafka.connect.storage.StringConverter",
        "value.converter": "org.apache.kafka.connect.storage.StringConverter",
        "offset.storage.partitions": "1",
        "status.storage.partitions": "1",
    }
    for store in ("config", "offset", "status"):
        settings[f"{store}.storage.topic"] = f"{group}-{store}"
        settings[f"{store}.storage.replication.factor"] = "1"
    return settings


class Members:
    def __init__(
        self, connection: Connection, topics: Topics, groups: Groups, workspace: Workspace, version: str
    ) -> None:
        self._connection = connection
        self._topics = topics
        self._groups = groups
        self._workspace = workspace
        self._version = version
        self._ways_to_leave: dict[str, Callable[[], None]] = {}
        self._readers: dict[str, PartitionReader] = {}

    def join(
        self,
        name: str,
        group: str,
        topics: list[str],
        protocol: str = "classic",
        client_id: str | None = None,
        instance_id: str | None = None,
        waits: bool = True,
    ) -> None:
        self._require_unused(name)
        settings: ClientSettings = {
            "group.id": group,
            "group.protocol": protocol,
            "client.id": client_id or name,
        }
        if protocol == "classic":
            # Members learn of a rebalance from their heartbeat.
            settings["heartbeat.interval.ms"] = 500
        if instance_id is not None:
            settings["group.instance.id"] = instance_id
        member = IdleMember(self._connection.settings(settings), topics)
        # A static member keeps its place, and its group may not settle until the session times out.
        self._ways_to_leave[name] = (
            partial(self._leave_and_settle, member, group) if instance_id is None else member.leave
        )

        def holds_its_assignment() -> bool:
            member.raise_failure()
            if not member.member_id or not self._is_stable(group):
                return False
            described = self._groups.describe_group(group)
            held = {each["id"]: each["assignment"] for each in described["members"]}
            return described["state"] == "Stable" and held.get(member.member_id) == member.assignment

        if waits:
            wait_until(f"{name} to hold its assignment", holds_its_assignment)

    def start_worker(
        self,
        name: str,
        group: str,
        topic: str,
        records_per_second: float = 1000,
        commit_seconds: float = 0.5,
        restart_seconds: float = 1,
    ) -> None:
        self._require_unused(name)
        settings = self._connection.settings({"group.id": group, "client.id": name})
        worker = Worker(settings, topic, records_per_second, commit_seconds, restart_seconds)
        self._ways_to_leave[name] = worker.leave

    def start_writer(self, name: str, topic: str, records_per_second: float, padding: int = 0) -> None:
        self._require_unused(name)
        partitions = len(self._topics.partitions(topic))
        writer = SteadyWriter(self._connection.settings({}), topic, partitions, records_per_second, padding)
        self._ways_to_leave[name] = writer.leave

    def start_share_consumer(self, name: str, group: str, topic: str) -> None:
        self._require_unused(name)
        member = ShareMember(self._connection, group, topic, client_id=name)
        self._ways_to_leave[name] = member.leave

        def has_joined() -> bool:
            member.raise_failure()
            return self._is_stable(group)

        wait_until(f"{name} to join", has_joined)

    def start_streams_app(self, name: str, group: str, topic: str, dead_letters: str | None = None) -> None:
        topics = [topic, dead_letters] if dead_letters else [topic]
        self._start_java(name, group, str(STREAMS_APP), self._connection.bootstrap, group, *topics)

    def start_spring_listener(self, name: str, group: str, topic: str, dead_letters: str) -> None:
        main = (str(SPRING_LISTENER), self._connection.bootstrap, group, topic, dead_letters)
        self._start_java(name, group, *main, jars=spring_jars(self._workspace))

    def start_connect_worker(self, name: str, group: str) -> None:
        settings = properties(connect_settings(self._connection.bootstrap, group))
        file = self._workspace.write("connect.properties", settings)
        self._start_java(name, group, "org.apache.kafka.connect.cli.ConnectDistributed", str(file))

    def start_reader(self, name: str, topic: str, partition: int) -> None:
        self._require_unused(name)
        if (topic, partition) not in self._topics.partitions(topic):
            raise RigError(f"{topic} has no partition {partition}")
        self._readers[name] = PartitionReader(self._connection, topic, partition)
        self._ways_to_leave[name] = lambda: self._readers.pop(name).leave()

    def reader_offsets(self, name: str) -> Progress:
        if name not in self._readers:
            raise RigError(f"there is no reader named {name!r}")
        return self._readers[name].progress()

    def leave(self, name: str) -> None:
        if name not in self._ways_to_leave:
            raise RigError(f"there is no member named {name!r}")
        self._ways_to_leave.pop(name)()

    def _start_java(self, name: str, group: str, *main: str, jars: Path | None = None) -> None:
        self._require_unused(name)
        jars = jars or kafka_jars(self._workspace, self._version)
        child = self._workspace.start("member", server_command(self._workspace, jars, *main))
        self._ways_to_leave[name] = partial(child.stop, signal.SIGTERM)
        child.wait_until(f"{name} to join", lambda: self._is_stable(group))

    def _leave_and_settle(self, member: IdleMember, group: str) -> None:
        member.leave()
        settled = ("Stable", "Empty", None)
        wait_until(f"{group} to settle", lambda: self._connection.group_states().get(group) in settled)

    def _is_stable(self, group: str) -> bool:
        return self._connection.group_states().get(group) == "Stable"

    def _require_unused(self, name: str) -> None:
        if name in self._ways_to_leave:
            raise RigError(f"there already is a member named {name!r}")
