"""Random Avro. Each value is made twice: in Avro's JSON encoding, and as a reader should see it."""

import json
import struct
import subprocess
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any, TypeAlias
from uuid import UUID

from weir_rig.codecs.cases import DOUBLES, FLOATS, INTS, LONGS, TEXTS, Case
from weir_rig.errors import RigError
from weir_rig.java import QUICK_START

JUDGE = Path(__file__).with_name("AvroJudge.java")
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)

Json: TypeAlias = Any
# It says whether what is shown is right.
Check = Callable[[Json], bool]
Value = tuple[object, Check]


@dataclass
class Type:
    schema: object
    # What a union calls it.
    name: str
    value: Callable[[], Value]
    # Weir keeps a number's value in a union, and not which of several kinds of number it was.
    is_number: bool = False


def exactly(value: object) -> Check:
    return lambda shown: type(shown) is type(value) and shown == value


def as_float(number: float) -> bytes:
    return struct.pack("f", number)


class Generator:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._names = 0

    def record(self, depth: int) -> Type:
        name = self._name()
        fields = {f"f{index}": self._any(depth - 1) for index in range(self._random.randint(1, 6))}
        listed = [{"name": field, "type": kind.schema} for field, kind in fields.items()]
        return Type({"type": "record", "name": name, "fields": listed}, name, lambda: self._object(fields))

    def _name(self) -> str:
        self._names += 1
        return f"{self._random.choice(['shop', 'shop.eu'])}.T{self._names}"

    def _object(self, fields: dict[str, Type]) -> Value:
        values = {name: kind.value() for name, kind in fields.items()}

        def check(shown: Json) -> bool:
            names = set(shown) - {"@type"}
            return names == set(values) and all(values[name][1](shown[name]) for name in names)

        return {name: written for name, (written, _) in values.items()}, check

    def _any(self, depth: int, in_union: bool = False) -> Type:
        makers = [self.record, self._array, self._map, *([] if in_union else [self._union] * 3)]
        if depth > 0 and self._random.random() < 0.5:
            return self._random.choice(makers)(depth)
        return self._random.choice([self._plain, self._plain, self._binary, self._time])()

    def _array(self, depth: int) -> Type:
        items = self._any(depth - 1)

        def value() -> Value:
            values = [items.value() for _ in range(self._random.randint(0, 4))]
            return [written for written, _ in values], lambda shown: all(
                check(item) for (_, check), item in zip(values, shown, strict=True)
            )

        return Type({"type": "array", "items": items.schema}, "array", value)

    def _map(self, depth: int) -> Type:
        values = self._any(depth - 1)

        def value() -> Value:
            return self._object(dict.fromkeys(self._random.sample(TEXTS, self._random.randint(0, 3)), values))

        return Type({"type": "map", "values": values.schema}, "map", value)

    def _union(self, depth: int) -> Type:
        drawn = [self._any(depth - 1, in_union=True) for _ in range(self._random.randint(1, 5))]
        by_name = {kind.name: kind for kind in drawn}
        branches = list(
            {"number" if kind.is_number else kind.name: kind for kind in by_name.values()}.values()
        )

        def value() -> Value:
            branch = self._random.choice(branches)
            written, check = branch.value()

            def check_bare(shown: Json) -> bool:
                is_wrapped = isinstance(shown, dict) and set(shown) == {"@type", "value"}
                return check(shown["value"] if is_wrapped else shown)

            return None if branch.name == "null" else {branch.name: written}, check_bare

        return Type([branch.schema for branch in branches], "union", value)

    def _plain(self) -> Type:
        pools: dict[str, list[Any]] = {
            "null": [None],
            "boolean": [True, False],
            "int": INTS,
            "long": LONGS,
            "float": FLOATS,
            "double": DOUBLES,
            "string": TEXTS,
            "enum": ["a", "NaN", "PAID"],
        }
        kind, name = self._random.choice(list(pools)), self._name()

        def value() -> Value:
            chosen = self._random.choice(pools[kind])
            if kind == "float":
                return chosen, lambda shown: as_float(float(shown)) == as_float(chosen)
            if kind == "double":
                return chosen, lambda shown: repr(float(shown)) == repr(chosen)
            return chosen, exactly(chosen)

        if kind == "enum":
            return Type({"type": "enum", "name": name, "symbols": pools[kind]}, name, value)
        return Type(kind, kind, value, is_number=kind in ("int", "long", "float", "double"))

    def _binary(self) -> Type:
        meaning, is_fixed = self._random.choice([None, "decimal", "uuid"]), self._random.random() < 0.5
        is_fixed, scale = is_fixed or meaning == "uuid", self._random.randint(0, 6)
        name = self._name() if is_fixed else "bytes"
        schema: dict[str, object] = (
            {"type": "fixed", "name": name, "size": 16} if is_fixed else {"type": "bytes"}
        )
        if meaning:
            schema |= {"logicalType": meaning} | (
                {"precision": 24, "scale": scale} if meaning == "decimal" else {}
            )

        def value() -> Value:
            data = self._random.randbytes(16 if is_fixed else self._random.randint(0, 5))
            shown = str(UUID(bytes=data)) if meaning == "uuid" else b64encode(data).decode()
            if meaning != "decimal":
                return data.decode("latin-1"), exactly(shown)
            digits = self._random.choice([*LONGS, 10**24 - 1, 128, -128])
            length = 16 if is_fixed else (digits + (digits < 0)).bit_length() // 8 + 1
            data = digits.to_bytes(length, "big", signed=True)
            return data.decode("latin-1"), lambda shown: Decimal(shown) == Decimal(f"{digits}e-{scale}")

        return Type(schema, name, value)

    def _time(self) -> Type:
        meaning = self._random.choice(["date", "timestamp-millis", "timestamp-micros"])
        kind = "int" if meaning == "date" else "long"

        def value() -> Value:
            if meaning == "date":
                days = self._random.randint(-40_000, 40_000)
                return days, exactly(str(date(1970, 1, 1) + timedelta(days)))
            count = self._random.randint(-(2**41), 2**42)
            moment = EPOCH + timedelta(microseconds=count * (1000 if meaning.endswith("millis") else 1))
            return count, lambda shown: datetime.fromisoformat(shown.replace("Z", "+00:00")) == moment

        return Type({"type": kind, "logicalType": meaning}, kind, value)


class Avro:
    def __init__(self, jars: Path) -> None:
        self._jars = jars
        self._cases: list[tuple[Case, Check]] = []

    def cases(self, random: Random, schemas: int, values: int) -> list[Case]:
        kinds = [Generator(random).record(4) for _ in range(schemas)]
        drawn = [(json.dumps(kind.schema), *kind.value()) for kind in kinds for _ in range(values)]
        datums = self._convert("to-bytes", [(schema, json.dumps(written)) for schema, written, _ in drawn])
        # What Java itself prints is what a user would paste.
        printed = self._convert(
            "to-json", [(each[0], datum) for each, datum in zip(drawn, datums, strict=True)]
        )
        if not all(printed):
            raise RigError("Java refused a random value")
        self._cases = [
            (Case(schema, None, datum, b64decode(text).decode()), check)
            for (schema, _, check), datum, text in zip(drawn, datums, printed, strict=True)
        ]
        return [case for case, _ in self._cases]

    def are_shown_rightly(self, shown: list[str]) -> list[bool]:
        def holds(check: Check, text: str) -> bool:
            try:
                return check(json.loads(text, parse_float=Decimal))
            except (ArithmeticError, AttributeError, TypeError, ValueError):
                return False

        return [holds(check, text) for (_, check), text in zip(self._cases, shown, strict=True)]

    def are_written_rightly(self, datums: list[str]) -> list[bool]:
        pairs = list(zip((case for case, _ in self._cases), datums, strict=True))
        read = self._convert("to-json", [(case.schema, datum) for case, datum in pairs])
        return [
            bool(text)
            and json.loads(b64decode(text), parse_float=str) == json.loads(case.json, parse_float=str)
            for (case, _), text in zip(pairs, read, strict=True)
        ]

    def _convert(self, direction: str, pairs: list[tuple[str, str]]) -> list[str]:
        command = ["java", *QUICK_START, "-cp", f"{self._jars}/*", str(JUDGE), direction]
        lines = "".join(f"{schema}\t{given}\n" for schema, given in pairs)
        result = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", check=False)
        if result.returncode:
            raise RigError(f"Java failed: {result.stderr}")
        return result.stdout.splitlines()
