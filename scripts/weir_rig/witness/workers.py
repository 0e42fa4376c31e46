"""Consumers that go wrong as real ones do, and a producer that keeps them supplied."""

import contextlib
import json
import time

from confluent_kafka import Consumer, KafkaException, Producer

from weir_rig.witness.connection import ClientSettings
from weir_rig.witness.consumers import POLL_SECONDS, BackgroundMember


class Worker(BackgroundMember):
    """Parses records at its own pace, and commits on a timer. One that is not JSON crashes it."""

    def __init__(
        self,
        settings: ClientSettings,
        topic: str,
        records_per_second: float,
        commit_seconds: float,
        restart_seconds: float,
    ) -> None:
        self._settings = settings | {
            "enable.auto.commit": commit_seconds > 0,
            "auto.commit.interval.ms": round(1000 * commit_seconds),
            "auto.offset.reset": "earliest",
            "enable.auto.offset.store": False,
        }
        self._topic = topic
        self._seconds_a_record = 1 / records_per_second
        self._restart_seconds = restart_seconds
        super().__init__()

    def _take_part(self) -> None:
        while not self._leaving.is_set():
            with Consumer(self._settings) as consumer, contextlib.suppress(ValueError):
                self._work(consumer)
            self._leaving.wait(self._restart_seconds)

    def _work(self, consumer: Consumer) -> None:
        consumer.subscribe([self._topic])
        while not self._leaving.is_set():
            message = consumer.poll(POLL_SECONDS)
            if message is None or message.error():
                continue
            self._leaving.wait(self._seconds_a_record)
            try:
                json.loads(message.value() or b"")
            except ValueError:
                # As long up as down, like a process that retries for a while before it gives up.
                self._leaving.wait(self._restart_seconds)
                raise
            # It is refused while the group rebalances.
            with contextlib.suppress(KafkaException):
                consumer.store_offsets(message)


class SteadyWriter(BackgroundMember):
    """Writes JSON records to each partition in turn."""

    def __init__(
        self, settings: ClientSettings, topic: str, partitions: int, records_per_second: float, padding: int
    ) -> None:
        self._producer = Producer(settings)
        self._topic = topic
        self._partitions = partitions
        self._records_per_second = records_per_second
        self._padding = "x" * padding
        super().__init__()

    def _take_part(self) -> None:
        began, written = time.monotonic(), 0
        while not self._leaving.wait(POLL_SECONDS):
            while written < (time.monotonic() - began) * self._records_per_second:
                value = json.dumps({"id": written, "note": self._padding})
                self._producer.produce(self._topic, value, partition=written % self._partitions)
                written += 1
            self._producer.flush()
