"""Parses schemas, and finds why one can't read what another wrote.

Avro is parsed and judged by Apache's own Python package. Protobuf is parsed by protoc, and JSON Schema by the
jsonschema package, but their verdicts come from the small checks here, which know only the main cases:

- Protobuf: a field number whose type changes to one that is written differently.
- JSON Schema: a property that becomes required and has no default, and a type that changes.

Confluent refuses more, such as removing a Protobuf message, or adding a property to an open JSON object.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from avro.compatibility import ReaderWriterCompatibilityChecker
from avro.name import Names
from avro.schema import Schema as AvroSchema
from avro.schema import make_avsc_object

from weir_rig.registry.protoc import compile_files, read_compiled
from weir_rig.registry.schema import Schema

# Protobuf's types that can take each other's place.
INTERCHANGEABLE = [
    {"bool", "enum", "int32", "int64", "uint32", "uint64"},
    {"sint32", "sint64"},
    {"fixed32", "sfixed32"},
    {"fixed64", "sfixed64"},
    {"bytes", "string"},
]


class Obstacle(NamedTuple):
    # Confluent's errorType.
    kind: str
    path: str
    detail: str


class Format(NamedTuple):
    # Takes a schema and its imports, and raises whatever its parser does.
    parse: Callable[[Schema, Mapping[str, Schema]], Any]
    # Takes the parsed reader and writer.
    obstacles: Callable[[Any, Any], Iterator[Obstacle]]


def parse_avro(schema: Schema, imports: Mapping[str, Schema]) -> object:
    names = Names()
    return [make_avsc_object(json.loads(each.text), names) for each in (*imports.values(), schema)][-1]


def avro_obstacles(reader: AvroSchema, writer: AvroSchema) -> Iterator[Obstacle]:
    checker = ReaderWriterCompatibilityChecker()  # type: ignore[no-untyped-call]
    result = checker.get_compatibility(reader, writer)
    # The package does not say which path and message belong to which kind.
    paths, details = ", ".join(sorted(result.locations)), ", ".join(sorted(result.messages))
    for kind in dict.fromkeys(result.incompatibilities):
        yield Obstacle(kind.name.upper(), paths, details)


def parse_protobuf(schema: Schema, imports: Mapping[str, Schema]) -> dict[str, str]:
    """Gives the type of each field, by its message and number."""
    texts = {name: each.text for name, each in imports.items()}
    file = read_compiled(schema.text) if schema.is_compiled else compile_files(schema.text, texts)[-1]
    types, messages = {}, [("#", message) for message in file.message_type]
    while messages:
        parent, message = messages.pop()
        messages += [(f"{parent}/{message.name}", nested) for nested in message.nested_type]
        for field in message.field:
            kind = field.Type.Name(field.type).removeprefix("TYPE_").lower()
            types[f"{parent}/{message.name}/{field.number}"] = field.type_name if kind == "message" else kind
    return types


def protobuf_obstacles(reader: dict[str, str], writer: dict[str, str]) -> Iterator[Obstacle]:
    for path in sorted(reader.keys() & writer.keys()):
        both = {reader[path], writer[path]}
        if len(both) > 1 and not any(both <= group for group in INTERCHANGEABLE):
            messages = sum(name.startswith(".") for name in both)
            kind = ("FIELD_SCALAR_KIND_CHANGED", "FIELD_KIND_CHANGED", "FIELD_NAMED_TYPE_CHANGED")[messages]
            yield Obstacle(kind, path, f"{writer[path]} is read as {reader[path]}")


def parse_json(schema: Schema, _imports: Mapping[str, Schema]) -> object:
    # The package has no type hints, and is slow to import.
    validators, parsed = import_module("jsonschema.validators"), json.loads(schema.text)
    validators.validator_for(parsed, default=validators.Draft7Validator).check_schema(parsed)
    return parsed


def json_types(schema: dict[str, Any]) -> set[str]:
    types = {schema["type"]} if isinstance(schema["type"], str) else set(schema["type"])
    return types | {"integer"} if "number" in types else types


def json_obstacles(reader: object, writer: object, path: str = "#") -> Iterator[Obstacle]:
    if not isinstance(reader, dict) or not isinstance(writer, dict):
        return
    if "type" in reader and "type" in writer and not json_types(writer) <= json_types(reader):
        yield Obstacle("TYPE_CHANGED", path, f"{writer['type']} is read as {reader['type']}")
    properties, written = reader.get("properties", {}), writer.get("properties", {})
    for name in reader.get("required", []):
        has_default = isinstance(properties.get(name), dict) and "default" in properties[name]
        if name not in writer.get("required", []) and not has_default:
            yield Obstacle("REQUIRED_ATTRIBUTE_ADDED", f"{path}/required/{name}", name)
    for name, each in properties.items():
        yield from json_obstacles(each, written.get(name), f"{path}/properties/{name}")
    yield from json_obstacles(reader.get("items"), writer.get("items"), f"{path}/items")


FORMATS = {
    "AVRO": Format(parse_avro, avro_obstacles),
    "JSON": Format(parse_json, json_obstacles),
    "PROTOBUF": Format(parse_protobuf, protobuf_obstacles),
}
