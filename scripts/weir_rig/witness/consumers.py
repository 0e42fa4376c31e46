"""Group members that run on threads of this process."""

import threading
from abc import ABC, abstractmethod

from confluent_kafka import Consumer, KafkaException, ShareConsumer, TopicPartition
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource, ResourceType

from weir_rig.errors import RigError
from weir_rig.waiting import eventually, is_passing
from weir_rig.witness.connection import ClientSettings, Connection, results
from weir_rig.witness.groups import Partition, in_order

POLL_SECONDS = 0.1


class BackgroundMember(ABC):
    """Only its own thread touches the client, which is not safe to share."""

    def __init__(self) -> None:
        self._leaving = threading.Event()
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def raise_failure(self) -> None:
        if self._failure:
            raise RigError(f"the member failed: {self._failure}")

    def leave(self) -> None:
        self._leaving.set()
        self._thread.join()

    @abstractmethod
    def _take_part(self) -> None: ...

    def _run(self) -> None:
        try:
            self._take_part()
        except Exception as error:
            self._failure = error


class IdleMember(BackgroundMember):
    """Holds partitions, but reads and commits nothing."""

    def __init__(self, settings: ClientSettings, topics: list[str]) -> None:
        self._settings = settings | {"enable.auto.commit": False}
        self._topics = topics
        self.member_id: str | None = None
        self.assignment: list[Partition] = []
        super().__init__()

    def _take_part(self) -> None:
        with Consumer(self._settings) as consumer:
            consumer.subscribe(self._topics, on_assign=self._accept_paused)
            while not self._leaving.is_set():
                message = consumer.poll(POLL_SECONDS)
                error = message.error() if message is not None else None
                # Once in the group it stays, whatever a test does to its topics.
                if error and not self.member_id and not is_passing(KafkaException(error)):
                    raise KafkaException(error)
                self.assignment = in_order(consumer.assignment())
                self.member_id = consumer.memberid()

    def _accept_paused(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        if self._settings["group.protocol"] == "consumer":
            consumer.incremental_assign(partitions)
        else:
            consumer.assign(partitions)
        consumer.pause(partitions)


class ShareMember(BackgroundMember):
    """Reads a topic from its start, and acknowledges every record."""

    def __init__(self, connection: Connection, group: str, topic: str, client_id: str) -> None:
        self._settings = connection.settings({"group.id": group, "client.id": client_id})
        # The share consumer refuses this setting, whatever its value.
        del self._settings["allow.auto.create.topics"]
        self._topic = topic
        from_start = ConfigEntry(
            "share.auto.offset.reset", "earliest", incremental_operation=AlterConfigOpType.SET
        )
        change = [ConfigResource(ResourceType.GROUP, group, incremental_configs=[from_start])]
        eventually(
            "the group's setting",
            lambda: results(connection.admin.incremental_alter_configs(change).values()),
        )
        super().__init__()

    def _take_part(self) -> None:
        with ShareConsumer(self._settings) as consumer:
            consumer.subscribe([self._topic])
            while not self._leaving.is_set():
                if consumer.poll(5 * POLL_SECONDS):
                    consumer.commit_sync()
