"""Writes and reads values that have a schema in a registry."""

from base64 import b64decode
from typing import Any

from weir_rig.witness.connection import Connection
from weir_rig.witness.records import Records
from weir_rig.witness.writer import Record, Writer


class Schemas:
    """The serializers are imported on first use, since that takes longer than all the rest of a start."""

    def __init__(self, connection: Connection, records: Records) -> None:
        self._connection = connection
        self._records = records

    def produce_with_schema(
        self,
        registry: str,
        topic: str,
        values: list[Any],
        message: str | None = None,
        proto: str | None = None,
    ) -> None:
        """To partition 0. `message` is Protobuf's full name. With `proto`, the serializer registers that."""
        from weir_rig.witness.serializers import Serializers

        payloads = Serializers(registry, topic, message, proto).serialize(values)
        Writer(self._connection).write(Record(topic, None, payload, 0) for payload in payloads)

    def consume_with_schema(self, registry: str, topic: str, message: str | None = None) -> object:
        from weir_rig.witness.serializers import Serializers

        payloads = [b64decode(str(record["value"])) for record in self._records.consume(topic)]
        return Serializers(registry, topic, message, None).deserialize(payloads)
