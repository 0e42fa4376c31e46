"""A schema as it is registered, and what makes two of them the same."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import NAMESPACE_OID, uuid5

from weir_rig.registry.refusals import Code, Refusal

Json = dict[str, Any]

KINDS = ("AVRO", "JSON", "PROTOBUF")


class Reference(NamedTuple):
    name: str
    subject: str
    version: int

    @staticmethod
    def all_of(given: list[Json] | None) -> tuple["Reference", ...]:
        return tuple(Reference(each["name"], each["subject"], int(each["version"])) for each in given or [])


def without_spaces(text: str) -> str:
    """What is not JSON stays as it is."""
    try:
        return json.dumps(json.loads(text), ensure_ascii=False, separators=(",", ":"))
    except (ValueError, RecursionError):
        return text


@dataclass(frozen=True)
class Schema:
    text: str
    kind: str = "AVRO"
    references: tuple[Reference, ...] = ()
    rules: Json | None = field(default=None, hash=False)

    @property
    def guid(self) -> str:
        return str(uuid5(NAMESPACE_OID, self.text))

    @property
    def is_compiled(self) -> bool:
        """Python's serializer sends a .proto compiled, in base64."""
        return self.kind == "PROTOBUF" and re.fullmatch(r"[A-Za-z0-9+/=]+", self.text) is not None

    @property
    def identity(self) -> str:
        """Equal for schemas that differ only in their white space."""
        words = re.findall(r"\w+|\S", self.text) if self.kind == "PROTOBUF" else without_spaces(self.text)
        return json.dumps([self.kind, words, self.references, self.rules])

    @staticmethod
    def of(body: Json) -> "Schema":
        """From a request. Confluent keeps JSON without its white space, and gives it back so."""
        text, kind = body.get("schema"), body.get("schemaType") or "AVRO"
        if not text or not isinstance(text, str):
            raise Refusal(Code.INVALID_SCHEMA, "Empty schema")
        if kind not in KINDS:
            raise Refusal(Code.INVALID_SCHEMA, f"Invalid schema type {kind}")
        try:
            references = Reference.all_of(body.get("references"))
        except (KeyError, TypeError, ValueError) as error:
            raise Refusal(Code.INVALID_SCHEMA, f"Invalid reference: {error}") from error
        return Schema(text if kind == "PROTOBUF" else without_spaces(text), kind, references)
