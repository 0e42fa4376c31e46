"""Random Protobuf, compiled by protoc. What Weir shows must parse to the same message."""

from base64 import b64decode, b64encode
from importlib import import_module
from random import Random
from typing import Any, TypeAlias

from weir_rig.codecs.cases import DOUBLES, FLOATS, INTS, LONGS, TEXTS, Case
from weir_rig.registry.protoc import compile_files

# Protobuf's package has no type hints.
descriptor_pool, json_format, message_factory = (
    import_module(f"google.protobuf.{name}") for name in ("descriptor_pool", "json_format", "message_factory")
)

Message: TypeAlias = Any
Field: TypeAlias = Any

KEYS = [
    "string",
    "bool",
    *(f"{kind}{bits}" for kind in ("int", "uint", "sint", "fixed", "sfixed") for bits in (32, 64)),
]
WELL_KNOWN = ["Timestamp", "Duration", "Int64Value", "StringValue", "Any", "Struct"]
TYPES = [
    *KEYS,
    "float",
    "double",
    "bytes",
    "Size",
    "M0",
    "M1",
    "M2",
    *(f"google.protobuf.{name}" for name in WELL_KNOWN),
]
IMPORTS = "".join(
    f'import "google/protobuf/{name}.proto"; '
    for name in ("timestamp", "duration", "wrappers", "any", "struct")
)
SIZE = "enum Size { NONE = 0; SMALL = 1; OWED = -3; }"
# Each with what stands before a single field.
SYNTAXES = [
    ('syntax = "proto3";', ["", "", "optional"]),
    ('syntax = "proto2";', ["optional"]),
    ('edition = "2023";', [""]),
]
# By the type that C++ gives a field.
POOLS: dict[int, list[Any]] = {
    1: INTS,
    2: LONGS,
    3: [0, 1, 2**32 - 1],
    4: [0, 1, 2**64 - 1],
    5: [*DOUBLES, float("inf")],
    6: [*FLOATS, float("-inf")],
    7: [True, False],
    8: [0, 1, -3],
    9: TEXTS,
}


def random_file(random: Random) -> str:
    syntax, labels = random.choice(SYNTAXES)

    def field(number: int) -> str:
        kind, rest = random.choice(TYPES), f"field_{number} = {number};"
        other = f"{random.choice(TYPES)} other_{number} = {number + 3000};"
        return random.choice(
            [
                *[f"{random.choice(labels)} {kind} {rest}"] * 3,
                f"repeated {kind} {rest}",
                f"map<{random.choice(KEYS)}, {kind}> {rest}",
                f"oneof choice_{number} {{ {kind} {rest} {other} }}",
            ]
        )

    messages = (
        f"message M{index} {{ {' '.join(map(field, random.sample(range(1, 3000), 7)))} }}"
        for index in range(3)
    )
    return f"{syntax} package shop; {IMPORTS}{' '.join(messages)} {SIZE}"


def scalar(random: Random, field: Field) -> object:
    return random.randbytes(3) if field.type == field.TYPE_BYTES else random.choice(POOLS[field.cpp_type])


def fill(random: Random, message: Message, depth: int) -> None:
    message.SetInParent()
    match message.DESCRIPTOR.name:
        case "Timestamp" | "Duration":
            message.FromNanoseconds(random.randint(-(2**60), 2**60))
        case "Struct":
            message.update({"a": [1.5, None, {"b": random.choice(TEXTS)}], "c": True})
        case "Any":
            name = random.choice(["shop.M1", "google.protobuf.Duration"])
            inner = message_factory.GetMessageClass(
                message.DESCRIPTOR.file.pool.FindMessageTypeByName(name)
            )()
            fill(random, inner, depth - 1)
            message.Pack(inner, deterministic=True)
        case _:
            for field in message.DESCRIPTOR.fields if depth > 0 else []:
                for _ in range(random.randint(0, 2)):
                    add(random, message, field, depth - 1)


def add(random: Random, message: Message, field: Field, depth: int) -> None:
    held, kind = getattr(message, field.name), field.message_type
    if kind and kind.GetOptions().map_entry:
        key, values = scalar(random, kind.fields[0]), kind.fields[1]
        if values.message_type:
            fill(random, held[key], depth)
        else:
            held[key] = scalar(random, values)
    elif kind:
        fill(random, held.add() if field.is_repeated else held, depth)
    elif field.is_repeated:
        held.append(scalar(random, field))
    else:
        setattr(message, field.name, scalar(random, field))


def meaning(message: Message) -> object:
    """An Any is opened, since the same message can be written in several ways."""
    return json_format.MessageToJson(message, sort_keys=True, descriptor_pool=message.DESCRIPTOR.file.pool)


class Protobuf:
    def __init__(self) -> None:
        self._messages: list[Any] = []

    def cases(self, random: Random, schemas: int, values: int) -> list[Case]:
        cases, self._messages = [], []
        for text in [random_file(random) for _ in range(schemas)]:
            pool = descriptor_pool.DescriptorPool()
            for file in compile_files(text, {}):
                pool.Add(file)
            for index in (number % 3 for number in range(values)):
                message = message_factory.GetMessageClass(pool.FindMessageTypeByName(f"shop.M{index}"))()
                fill(random, message, 3)
                datum = bytes([2, 2 * index] if index else [0]) + message.SerializeToString()
                cases.append(Case(text, f"shop.M{index}", b64encode(datum).decode(), str(meaning(message))))
                self._messages.append(message)
        return cases

    def are_shown_rightly(self, shown: list[str]) -> list[bool]:
        def holds(message: Message, text: str) -> bool:
            try:
                parsed = json_format.Parse(
                    text, type(message)(), descriptor_pool=message.DESCRIPTOR.file.pool
                )
            except json_format.ParseError:
                return False
            return meaning(parsed) == meaning(message)

        return [holds(message, text) for message, text in zip(self._messages, shown, strict=True)]

    def are_written_rightly(self, datums: list[str]) -> list[bool]:
        def holds(message: Message, datum: bytes) -> bool:
            index, rest = (datum[1] // 2, datum[2:]) if datum[0] else (0, datum[1:])
            return message.DESCRIPTOR.name == f"M{index}" and meaning(
                type(message).FromString(rest)
            ) == meaning(message)

        return [
            holds(message, b64decode(datum)) for message, datum in zip(self._messages, datums, strict=True)
        ]
