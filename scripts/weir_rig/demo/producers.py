"""Writes each topic's events at its rate, for the past as for the present."""

import math
import random
from collections.abc import Iterator

from weir_rig.demo.catalogue import MINUTE_MS, Topic
from weir_rig.demo.dead_letters import dead_letters
from weir_rig.demo.shop import Event
from weir_rig.witness.connection import Connection
from weir_rig.witness.writer import BY_KEY, Record, Writer

ABORTED_SHARE = 0.1
TRAFFIC_WAVE_MS = 17 * MINUTE_MS


def as_record(topic: str, event: Event, millis: int, partition: int = BY_KEY) -> Record:
    return Record(topic, event.key.encode(), event.value, partition, event.headers, millis)


class Feed:
    def __init__(self, connection: Connection, topic: Topic, since_ms: int) -> None:
        self._connection = connection
        self._topic = topic
        self._writer: Writer | None = None
        self._next_event_ms = since_ms
        self._transaction_ends_ms = since_ms

    def write_until(self, millis: int) -> None:
        records = list(self._records_until(millis))
        if not records:
            return
        # Taken out while in use, so that a producer that was fenced or timed out gives way to a new one.
        writer = self._writer or Writer(self._connection, self._topic.codec, self._topic.transactional_id)
        self._writer = None
        if not writer.in_transaction:
            self._transaction_ends_ms = millis + self._topic.transaction_minutes * MINUTE_MS
        writer.write(records)
        if self._topic.dead_letters:
            writer.write(dead_letters(records, self._topic.dead_letters))
        if writer.in_transaction and millis >= self._transaction_ends_ms:
            aborts = random.random() < ABORTED_SHARE
            writer.end_transaction(commit=not aborts)
        self._writer = writer

    def _records_until(self, millis: int) -> Iterator[Record]:
        while (now := self._next_event_ms) <= millis:
            yield as_record(self._topic.name, self._topic.event(now), now)
            busyness = 1 + 0.3 * math.sin(math.tau * now / TRAFFIC_WAVE_MS)
            self._next_event_ms += math.ceil(1000 * random.expovariate(self._topic.per_second * busyness))
