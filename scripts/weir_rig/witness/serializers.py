"""Confluent's own serializers and deserializers, between JSON and bytes."""

import json
import logging
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from importlib import import_module
from typing import Any
from uuid import UUID

from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from weir_rig.registry.protoc import compile_files

logging.getLogger("httpx2").setLevel(logging.WARNING)

# Protobuf's package has no type hints.
descriptor_pool, json_format, message_factory = (
    import_module(f"google.protobuf.{name}") for name in ("descriptor_pool", "json_format", "message_factory")
)

# In a value for Avro, {"$decimal": "1.10"} stands for that object.
TAGS: dict[str, Callable[[str], object]] = {
    "$decimal": Decimal,
    "$date": date.fromisoformat,
    "$time": time.fromisoformat,
    "$timestamp": datetime.fromisoformat,
    "$uuid": UUID,
    "$hex": bytes.fromhex,
}


def untagged(fields: dict[str, Any]) -> object:
    return next((TAGS[name](text) for name, text in fields.items() if name in TAGS), fields)


def imports_of(schema: Schema, client: SchemaRegistryClient) -> dict[str, str]:
    texts = {}
    for reference in schema.references or []:
        found = client.get_version(reference.subject or "", reference.version or 1).schema
        texts[reference.name or ""] = found.schema_str or ""
        texts |= imports_of(found, client)
    return texts


class Serializers:
    """For the latest version of the topic's subject, or for a .proto that is not registered yet."""

    def __init__(self, url: str, topic: str, message: str | None, proto: str | None) -> None:
        # A client that has cached a .proto as text gives that to the serializer, which needs it compiled.
        self._client, own = SchemaRegistryClient({"url": url}), SchemaRegistryClient({"url": url})
        self._context = SerializationContext(topic, MessageField.VALUE)
        self._registers = proto is not None
        self._schema = Schema(proto, "PROTOBUF") if proto else own.get_latest_version(f"{topic}-value").schema
        if self._schema.schema_type == "PROTOBUF":
            pool = descriptor_pool.DescriptorPool()
            for file in compile_files(self._schema.schema_str or "", imports_of(self._schema, own)):
                pool.Add(file)
            self._message = message_factory.GetMessageClass(pool.FindMessageTypeByName(message))

    def serialize(self, values: list[Any]) -> list[bytes | None]:
        serializer: Any
        match self._schema.schema_type:
            case "PROTOBUF":
                # With use.latest.version it can't find a nested message, so it looks its schema up.
                settings = {"auto.register.schemas": self._registers}
                serializer = ProtobufSerializer(self._message, self._client, settings)
                values = [json_format.ParseDict(value, self._message()) for value in values]
            case "JSON":
                settings = {"auto.register.schemas": False, "use.latest.version": True}
                serializer = JSONSerializer(self._schema, self._client, conf=settings)
            case _:
                # It finds the schema among those that are registered, as it would register a new one.
                serializer = AvroSerializer(self._client, self._schema)
                values = json.loads(json.dumps(values), object_hook=untagged)
        return [serializer(value, self._context) for value in values]

    def deserialize(self, payloads: list[bytes]) -> object:
        """What JSON has no type for is given as Python prints it."""
        deserializer: Any
        match self._schema.schema_type:
            case "PROTOBUF":
                deserializer = ProtobufDeserializer(self._message, None, self._client)
                messages = [deserializer(payload, self._context) for payload in payloads]
                return [
                    json_format.MessageToDict(each, preserving_proto_field_name=True) for each in messages
                ]
            case "JSON":
                deserializer = JSONDeserializer(None, schema_registry_client=self._client)
            case _:
                deserializer = AvroDeserializer(self._client)
        return json.loads(json.dumps([deserializer(each, self._context) for each in payloads], default=str))
