"""A consumer outside any group, which shows what a read_committed application gets to see."""

import threading
from typing import TypedDict

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Message, TopicPartition

from weir_rig.waiting import PATIENCE_SECONDS, is_passing
from weir_rig.witness.connection import ClientSettings, Connection
from weir_rig.witness.consumers import POLL_SECONDS, BackgroundMember

READ_COMMITTED: ClientSettings = {
    # librdkafka insists on a name. Nothing joins or commits, so no group comes of it.
    "group.id": "weir-witness",
    "enable.auto.commit": False,
    "enable.partition.eof": True,
    "auto.offset.reset": "earliest",
    "isolation.level": "read_committed",
    "check.crcs": True,
    "fetch.wait.max.ms": 20,
}


class Progress(TypedDict):
    offsets: list[int]
    at_end: int | None


class PartitionReader(BackgroundMember):
    def __init__(self, connection: Connection, topic: str, partition: int) -> None:
        self._settings = connection.settings(READ_COMMITTED | {"fetch.wait.max.ms": 100})
        self._start = TopicPartition(topic, partition, OFFSET_BEGINNING)
        self._lock = threading.Lock()
        self._offsets: list[int] = []
        self._at_end: int | None = None
        super().__init__()

    def progress(self) -> Progress:
        self.raise_failure()
        with self._lock:
            return {"offsets": list(self._offsets), "at_end": self._at_end}

    def _take_part(self) -> None:
        with Consumer(self._settings) as consumer:
            # Without the leader at hand, the first attempt fails and costs half a second.
            consumer.list_topics(self._start.topic, PATIENCE_SECONDS)
            consumer.assign([self._start])
            while not self._leaving.is_set():
                if (message := consumer.poll(POLL_SECONDS)) is not None:
                    self._note(message)

    def _note(self, message: Message) -> None:
        with self._lock:
            if (error := message.error()) is None:
                self._offsets.append(message.offset() or 0)
            elif error.code() == KafkaError._PARTITION_EOF:
                self._at_end = message.offset()
            elif not is_passing(KafkaException(error)):
                raise KafkaException(error)
