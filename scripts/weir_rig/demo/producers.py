"""Writes each topic's events at its rate, for the past as for the present."""

import math
import random
from collections.abc import Iterator

from weir_rig.demo.catalogue import MINUTE_MS, Topic
from weir_rig.witness.connection import Connection
from weir_rig.witness.writer import Record, Writer

ABORTED_SHARE = 0.1
TRAFFIC_WAVE_MS = 17 * MINUTE_MS


class Feed:
    def __init__(self, connection: Connection, topic: Topic, since_ms: int) -> None:
        self._topic = topic
        self._writer = Writer(connection, topic.codec, topic.transactional_id)
        self._next_event_ms = since_ms

    def write_until(self, millis: int) -> None:
        records = list(self._records_until(millis))
        if not records:
            return
        self._writer.write(records)
        if self._writer.in_transaction:
            aborts = random.random() < ABORTED_SHARE
            self._writer.end_transaction(commit=not aborts)

    def _records_until(self, millis: int) -> Iterator[Record]:
        while (now := self._next_event_ms) <= millis:
            event = self._topic.event(now)
            yield Record(
                self._topic.name, event.key.encode(), event.value, headers=event.headers, timestamp=now
            )
            busyness = 1 + 0.3 * math.sin(math.tau * now / TRAFFIC_WAVE_MS)
            self._next_event_ms += math.ceil(1000 * random.expovariate(self._topic.per_second * busyness))
