"""Describes transactions, and makes ones that hang."""

import contextlib
import time
from typing import TypedDict

from confluent_kafka import KafkaError, KafkaException

from weir_rig.errors import NotYet, RigError
from weir_rig.java import DEFAULT_KAFKA
from weir_rig.kafka import batches, probes, transactions
from weir_rig.kafka.transactions import TransactionState
from weir_rig.witness.connection import Connection
from weir_rig.witness.overrides import Overrides
from weir_rig.witness.topics import Topics
from weir_rig.witness.writer import TRANSACTION_TIMEOUT_MS

VERIFICATION = "transaction.partition.verification.enable"


class Hanging(TypedDict):
    producer_id: int
    offset: int


class Transactions:
    def __init__(self, connection: Connection, topics: Topics, version: str = DEFAULT_KAFKA) -> None:
        self._connection = connection
        self._topics = topics
        self._release = tuple(int(part) for part in version.split("."))

    def transaction_state(self, transactional_id: str) -> TransactionState:
        if self._release < (3, 0):
            raise RigError("Kafka cannot describe a transaction before 3.0")
        return self._connection.ask_patiently(
            "the transaction's state", lambda address: transactions.describe(address, transactional_id)
        )

    def hang_transaction(
        self, topic: str, partition: int, transactional_id: str, backdate_minutes: float = 0
    ) -> Hanging:
        """Writes a transactional record without telling the coordinator, so no marker will ever follow."""
        if (topic, partition) not in self._topics.partitions(topic):
            raise RigError(f"{topic} has no partition {partition}")
        producer_id, epoch = self._connection.ask_patiently(
            "a producer id",
            lambda address: transactions.init_producer(address, transactional_id, TRANSACTION_TIMEOUT_MS),
        )
        millis = round(1000 * (time.time() - 60 * backdate_minutes))
        batch = batches.batch_of_one(b"hung", millis, producer_id, epoch)

        def write(address: str) -> int:
            leader = self._topics.describe_topic(topic)[partition]["leader"]
            brokers = probes.view_of(address, []).brokers
            if leader is None or leader not in brokers:
                raise NotYet("the partition has no leader")
            try:
                return batches.produce(brokers[leader], topic, partition, batch, transactional_id)
            except KafkaException as error:
                if error.args[0].code() == KafkaError.INVALID_TXN_STATE:
                    raise NotYet("the leader still verifies transactions") from error
                raise

        with self._without_verification():
            offset = self._connection.ask_patiently("the record to be accepted", write)
        return {"producer_id": producer_id, "offset": offset}

    def _without_verification(self) -> contextlib.AbstractContextManager[None]:
        if self._release < (3, 6):
            # These brokers verify nothing, and would never show the setting.
            return contextlib.nullcontext()
        return Overrides(self._connection).on_every_broker(VERIFICATION, "false")
