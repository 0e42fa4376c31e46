"""Writes and reads records."""

import json
import time
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from typing import TypedDict

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Message,
    Producer,
    TopicPartition,
)

from weir_rig.errors import RigError
from weir_rig.waiting import PATIENCE_SECONDS, wait_until
from weir_rig.witness.connection import Connection
from weir_rig.witness.readers import READ_COMMITTED
from weir_rig.witness.topics import Topics
from weir_rig.witness.writer import TRANSACTION_TIMEOUT_MS, Record, Writer

# A string means its UTF-8, and {"base64": ...} any bytes.
JsonBytes = str | dict[str, str] | None


class JsonRecord(TypedDict, total=False):
    partition: int
    key: JsonBytes
    value: JsonBytes
    headers: list[tuple[str, JsonBytes]]
    timestamp: int


def to_bytes(given: JsonBytes) -> bytes | None:
    if given is None:
        return None
    return given.encode() if isinstance(given, str) else b64decode(given["base64"], validate=True)


def to_base64(data: str | bytes | None) -> str | None:
    if data is None:
        return None
    return b64encode(data.encode() if isinstance(data, str) else data).decode()


def to_record(topic: str, given: JsonRecord) -> Record:
    return Record(
        topic,
        partition=given.get("partition") or 0,
        key=to_bytes(given.get("key")),
        value=to_bytes(given.get("value")),
        headers=[(key, to_bytes(value)) for key, value in given.get("headers") or []],
        timestamp=given.get("timestamp"),
    )


def to_json(message: Message) -> dict[str, object]:
    headers = message.headers() or []
    pairs = headers.items() if isinstance(headers, dict) else headers
    return {
        "partition": message.partition(),
        "offset": message.offset(),
        "timestamp": message.timestamp()[1],
        "key": to_base64(message.key()),
        "value": to_base64(message.value()),
        "headers": [[key, to_base64(value)] for key, value in pairs],
    }


def filler(partitions: Iterable[tuple[str, int]], count: int, size: int) -> Iterator[Record]:
    for topic, partition in partitions:
        for index in range(count):
            fields = {"partition": partition, "index": index, "padding": ""}
            fields["padding"] = "x" * (size - len(json.dumps(fields)))
            yield Record(topic, f"key-{index}".encode(), json.dumps(fields).encode(), partition)


class Records:
    def __init__(self, connection: Connection, topics: Topics) -> None:
        self._connection = connection
        self._topics = topics
        self._transactional: dict[str, Writer] = {}

    def produce(
        self,
        topic: str,
        records: list[JsonRecord],
        codec: str = "none",
        transactional_id: str | None = None,
        end: str = "commit",
        transaction_timeout_ms: int = TRANSACTION_TIMEOUT_MS,
    ) -> None:
        if end not in ("commit", "abort", "open") or (end != "commit" and transactional_id is None):
            raise RigError("end is commit, abort or open, and needs a transactional_id")
        batch = [to_record(topic, record) for record in records]
        existing = {partition for _, partition in self._topics.partitions(topic)}
        if missing := {record.partition for record in batch} - existing:
            raise RigError(f"{topic} has no partition {missing.pop()}")
        if transactional_id is None:
            Writer(self._connection, codec).write(batch)
            return
        # Taken out while in use, so that a writer that fails is not used again.
        writer = self._transactional.pop(transactional_id, None)
        if writer is None or (
            not writer.in_transaction
            and (writer.codec, writer.transaction_timeout_ms) != (codec, transaction_timeout_ms)
        ):
            writer = Writer(self._connection, codec, transactional_id, transaction_timeout_ms)
        writer.write(batch)
        self._transactional[transactional_id] = writer
        if end != "open":
            self.end_transaction(transactional_id, end)

    def end_transaction(
        self, transactional_id: str, end: str, may_fail: bool = False
    ) -> dict[str, str | None] | None:
        if end not in ("commit", "abort"):
            raise RigError("end is commit or abort")
        writer = self._transactional.pop(transactional_id, None)
        if writer is None or not writer.in_transaction:
            raise RigError(f"{transactional_id} has no open transaction")
        partitions = list(writer.partitions_in_transaction)
        before = self._topics.ends(partitions)
        try:
            writer.end_transaction(commit=end == "commit")
        except KafkaException as error:
            if may_fail:
                return {"error": error.args[0].name()}
            raise
        self._transactional[transactional_id] = writer
        # The coordinator answers first and writes the markers afterwards.
        wait_until(
            "the transaction's markers",
            lambda: all(offset > before[key] for key, offset in self._topics.ends(partitions).items()),
        )
        return {"error": None} if may_fail else None

    def fill(self, topics: list[str], count: int, size: int = 100) -> None:
        partitions = [key for topic in topics for key in self._topics.partitions(topic)]
        Writer(self._connection).write(filler(partitions, count, size))

    def seconds_throttled(self, topic: str, size: int, settings: dict[str, str]) -> float | None:
        """Writes one record, and gives the pause that the broker asks for. None if it refuses the login."""
        pauses: list[float] = []
        errors: list[KafkaError] = []
        callbacks = {
            "throttle_cb": lambda event: pauses.append(event.throttle_time),
            "error_cb": errors.append,
        }
        producer = Producer({**settings, **callbacks, "log_level": 0})
        producer.produce(topic, bytes(size))
        wait_until("an answer", lambda: producer.flush(0.1) == 0 or bool(errors))
        producer.poll(0)
        return None if errors else max(pauses, default=0)

    def consume(self, topic: str) -> list[dict[str, object]]:
        partitions = self._topics.partitions(topic)
        with Consumer(self._connection.settings(READ_COMMITTED)) as consumer:
            # Without the leaders at hand, the first attempt fails and costs half a second.
            consumer.list_topics(topic, PATIENCE_SECONDS)
            consumer.assign([TopicPartition(*key, OFFSET_BEGINNING) for key in partitions])
            messages = list(read_to_end(consumer, {partition for _, partition in partitions}))
        return [
            to_json(each) for each in sorted(messages, key=lambda each: (each.partition(), each.offset()))
        ]


def read_to_end(consumer: Consumer, partitions: set[int]) -> Iterator[Message]:
    unfinished: set[int | None] = set(partitions)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while unfinished:
        if time.monotonic() > deadline:
            raise RigError(f"did not reach the end of partitions {unfinished}")
        if (message := consumer.poll(1)) is None:
            continue
        if (error := message.error()) is None:
            yield message
        elif error.code() == KafkaError._PARTITION_EOF:
            unfinished.discard(message.partition())
        else:
            raise KafkaException(error)
