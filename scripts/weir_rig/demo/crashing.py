"""A consumer that cannot get past a record that is not JSON, and restarts like a crash-looping pod."""

import json
import logging
import math
import time

from confluent_kafka import Consumer, KafkaException, Message, TopicPartition

from weir_rig.demo.catalogue import PoisonedGroup
from weir_rig.witness.connection import Connection
from weir_rig.witness.consumers import BackgroundMember

SECONDS_UNTIL_CRASH = 35
SECONDS_DOWN = 10
BATCH_SECONDS = 1
BATCH_RECORDS = 10_000


def is_json(value: bytes | None) -> bool:
    try:
        json.loads(value or b"")
    except ValueError:
        return False
    return True


class CrashingMember(BackgroundMember):
    def __init__(self, connection: Connection, group: PoisonedGroup) -> None:
        self._group = group
        self._settings = connection.settings(
            {
                "group.id": group.name,
                "client.id": f"{group.name}-1",
                "enable.auto.commit": False,
                "auto.offset.reset": "earliest",
                "fetch.wait.max.ms": 1000,
            }
        )
        self._stuck: set[int] = set()
        self._crash_at = math.inf
        super().__init__()

    def _take_part(self) -> None:
        while not self._leaving.is_set():
            try:
                self._run_until_crash()
            except KafkaException as error:
                logging.warning("%s restarts: %s", self._group.name, error)
            self._leaving.wait(SECONDS_DOWN)

    def _run_until_crash(self) -> None:
        self._start_afresh()
        with Consumer(self._settings) as consumer:
            consumer.subscribe([self._group.topic], on_assign=lambda *_: self._start_afresh())
            while time.monotonic() < self._crash_at and not self._leaving.is_set():
                if finished := self._process(consumer.consume(BATCH_RECORDS, BATCH_SECONDS)):
                    consumer.commit(offsets=finished, asynchronous=False)

    def _start_afresh(self) -> None:
        self._stuck.clear()
        self._crash_at = math.inf

    def _process(self, batch: list[Message]) -> list[TopicPartition]:
        """A partition's share of a batch counts only as a whole, so its commit stops short of the poison."""
        reached: dict[int, int] = {}
        for message in batch:
            partition, offset = message.partition(), message.offset()
            if message.error() or partition is None or offset is None:
                continue
            reached[partition] = offset + 1
            if not is_json(message.value()):
                self._stuck.add(partition)
                self._crash_at = min(self._crash_at, time.monotonic() + SECONDS_UNTIL_CRASH)
        return [
            TopicPartition(self._group.topic, partition, offset)
            for partition, offset in reached.items()
            if partition not in self._stuck
        ]
