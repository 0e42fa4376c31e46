"""The members of the demo's running groups."""

import contextlib
from collections import defaultdict, deque

from confluent_kafka import Consumer, KafkaException, Message, TopicPartition

from weir_rig.demo.catalogue import RunningGroup
from weir_rig.witness.connection import ClientSettings, Connection
from weir_rig.witness.topics import Topics

SLOW_BELOW = 10
MOST_FETCHED = 50_000


class Reader:
    def __init__(self, connection: Connection, group: RunningGroup, number: int) -> None:
        name = f"{group.name}-{number}"
        self._is_slow = group.records_per_second < SLOW_BELOW
        self._fetched: defaultdict[tuple[str | None, int | None], deque[Message]] = defaultdict(deque)
        settings: ClientSettings = {
            "group.id": group.name,
            "group.protocol": group.protocol,
            "client.id": name,
            "auto.offset.reset": "earliest",
            "auto.commit.interval.ms": 2000,
            "fetch.wait.max.ms": 1000,
            "enable.auto.offset.store": not self._is_slow,
        }
        if group.protocol == "classic":
            settings["heartbeat.interval.ms"] = 1000
        if group.static:
            settings["group.instance.id"] = name
        self._records_per_second = group.records_per_second
        self._allowance = 0.0
        self._consumer = Consumer(connection.settings(settings))
        if group.joins:
            self._consumer.subscribe(group.topics)
        else:
            partitions = [key for topic in group.topics for key in Topics(connection).partitions(topic)]
            self._consumer.assign([TopicPartition(*key) for key in partitions])

    def work_for(self, seconds: float) -> None:
        self._allowance += seconds * self._records_per_second
        while self._allowance >= 1 and self._read_one():
            self._allowance -= 1
        self._allowance %= 1

    def _read_one(self) -> bool:
        """A slow reader takes the oldest record first, or it would seem stuck on most partitions."""
        if not self._is_slow:
            return self._consumer.poll(0) is not None
        for message in self._consumer.consume(
            max(1, MOST_FETCHED - sum(map(len, self._fetched.values()))), 0
        ):
            if not message.error():
                self._fetched[message.topic(), message.partition()].append(message)
        oldest = min(
            filter(None, self._fetched.values()), key=lambda queue: queue[0].timestamp()[1], default=None
        )
        if oldest:
            # It is refused while the group rebalances.
            with contextlib.suppress(KafkaException):
                self._consumer.store_offsets(oldest.popleft())
        return oldest is not None
