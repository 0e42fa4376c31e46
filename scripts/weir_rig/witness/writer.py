"""A producer that returns only when the brokers have every record."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from weir_rig.errors import RigError
from weir_rig.kafka.settings import LARGEST_BATCH_BYTES
from weir_rig.waiting import PATIENCE_SECONDS, eventually
from weir_rig.witness.connection import REQUEST_SECONDS, ClientSettings, Connection

BY_KEY = -1
TRANSACTION_TIMEOUT_MS = 10 * 60 * 1000


@dataclass
class Record:
    topic: str
    key: bytes | None
    value: bytes | None
    partition: int = BY_KEY
    headers: list[tuple[str, str | bytes | None]] = field(default_factory=list)
    timestamp: int | None = None
    # Its partition and its offset, once the broker has it.
    written_at: tuple[int, int] | None = None


class Writer:
    def __init__(
        self,
        connection: Connection,
        codec: str = "none",
        transactional_id: str | None = None,
        transaction_timeout_ms: int = TRANSACTION_TIMEOUT_MS,
    ) -> None:
        self.codec = codec
        self.transaction_timeout_ms = transaction_timeout_ms
        self.in_transaction = False
        self.partitions_in_transaction: set[tuple[str, int]] = set()
        self._transactional = transactional_id is not None
        self._errors: list[KafkaError] = []
        self._known_topics: set[str] = set()
        settings: ClientSettings = {
            "compression.type": codec,
            "message.max.bytes": LARGEST_BATCH_BYTES,
            "partitioner": "murmur2_random",
            # Long enough for one write to form whole batches. A flush does not wait for it.
            "linger.ms": 200,
            # Keeps the order through retries.
            "max.in.flight": 1,
        }
        if transactional_id is not None:
            settings |= {
                "transactional.id": transactional_id,
                "transaction.timeout.ms": transaction_timeout_ms,
            }
        self._producer = Producer(connection.settings(settings))
        if self._transactional:
            eventually("a producer id", lambda: self._producer.init_transactions(REQUEST_SECONDS))

    def write(self, records: Iterable[Record]) -> None:
        """A transactional writer opens a transaction if it has none, and leaves it open."""
        if self._transactional and not self.in_transaction:
            self._producer.begin_transaction()
            self.in_transaction = True
        self._errors.clear()
        for record in records:
            self._find_leaders(record.topic)
            try:
                self._enqueue(record)
            except BufferError:
                self._flush()
                self._enqueue(record)
        self._flush()

    def end_transaction(self, *, commit: bool) -> None:
        end = self._producer.commit_transaction if commit else self._producer.abort_transaction
        eventually("the transaction to end", lambda: end(REQUEST_SECONDS))
        self.in_transaction = False
        self.partitions_in_transaction.clear()

    def _find_leaders(self, topic: str) -> None:
        # Left to itself, librdkafka may look a new topic up only on its next one-second round.
        if topic not in self._known_topics:
            eventually(f"the leaders of {topic}", lambda: self._producer.list_topics(topic, REQUEST_SECONDS))
            self._known_topics.add(topic)

    def _enqueue(self, record: Record) -> None:
        self._producer.produce(
            record.topic,
            key=record.key,
            value=record.value,
            partition=record.partition,
            headers=record.headers,
            # librdkafka reads 0 as "now".
            timestamp=record.timestamp or 0,
            on_delivery=partial(self._on_delivery, record),
        )

    def _on_delivery(self, record: Record, error: KafkaError | None, message: Message) -> None:
        if error:
            self._errors.append(error)
            return
        partition = message.partition() or 0
        record.written_at = (partition, message.offset() or 0)
        if self.in_transaction:
            self.partitions_in_transaction.add((record.topic, partition))

    def _flush(self) -> None:
        try:
            unsent = self._producer.flush(PATIENCE_SECONDS)
        except SystemError as error:
            # A fatal error, such as being fenced, comes out wrapped when a delivery report follows it.
            raise (error.__cause__ or error) from None
        if unsent:
            raise RigError(f"{unsent} records were not acknowledged")
        if self._errors:
            raise KafkaException(self._errors[0])
