"""Subjects and their versions, in memory. Nothing is checked for compatibility."""

import threading
from base64 import b64encode
from dataclasses import dataclass
from typing import Any

from weir_rig.registry.protoc import are_alike, compile_files

Json = dict[str, Any]


class Absent(Exception):
    """With Confluent's error code and message."""


@dataclass(frozen=True)
class Schema:
    text: str
    kind: str
    # Each has a name, a subject and a version.
    references: list[Json]

    @property
    def is_compiled(self) -> bool:
        """Python's serializer sends a .proto compiled, in base64, which has no semicolon."""
        return self.kind == "PROTOBUF" and ";" not in self.text

    @staticmethod
    def of(body: Json) -> "Schema":
        return Schema(body["schema"], body.get("schemaType") or "AVRO", body.get("references") or [])


class Store:
    def __init__(self) -> None:
        self._schemas: list[Schema] = []
        self._subjects: dict[str, list[int]] = {}
        self._writing = threading.Lock()

    def register(self, subject: str, schema: Schema) -> int:
        """Gives its id. They count from 1, and the same schema has the same one under every subject."""
        with self._writing:
            if schema not in self._schemas:
                self._schemas.append(schema)
            identifier = self._schemas.index(schema) + 1
            if identifier not in self._subjects.setdefault(subject, []):
                self._subjects[subject].append(identifier)
            return identifier

    def subjects(self) -> list[str]:
        return sorted(self._subjects)

    def versions(self, subject: str) -> list[int]:
        if subject not in self._subjects:
            raise Absent(40401, f"Subject '{subject}' not found.")
        return list(range(1, len(self._subjects[subject]) + 1))

    def version(self, subject: str, version: str, serialized: bool = False) -> Json:
        versions = self.versions(subject)
        number = versions[-1] if version in ("latest", "-1") else int(version)
        if number not in versions:
            raise Absent(40402, f"Version {version} not found.")
        identifier = self._subjects[subject][number - 1]
        return {"subject": subject, "version": number, "id": identifier, **self.by_id(identifier, serialized)}

    def look_up(self, subject: str, schema: Schema) -> Json:
        for number in self.versions(subject):
            if self._matches(self._subjects[subject][number - 1], schema):
                return self.version(subject, str(number))
        raise Absent(40403, "Schema not found")

    def by_id(self, identifier: int, serialized: bool = False) -> Json:
        if not 1 <= identifier <= len(self._schemas):
            raise Absent(40403, f"Schema {identifier} not found")
        schema = self._schemas[identifier - 1]
        answer: Json = {"schema": schema.text}
        if serialized and schema.kind == "PROTOBUF" and not schema.is_compiled:
            compiled = compile_files(schema.text, self._imports(schema.references))[-1]
            answer["schema"] = b64encode(compiled.SerializeToString()).decode()
        # Confluent leaves out what has its default.
        if schema.kind != "AVRO":
            answer["schemaType"] = schema.kind
        if schema.references:
            answer["references"] = schema.references
        return answer

    def _matches(self, identifier: int, schema: Schema) -> bool:
        known = self._schemas[identifier - 1]
        if schema.is_compiled and known.kind == schema.kind:
            return are_alike(self.by_id(identifier, serialized=True)["schema"], schema.text)
        return known == schema

    def _imports(self, references: list[Json]) -> dict[str, str]:
        texts = {}
        for reference in references:
            found = self.version(reference["subject"], str(reference["version"]))
            texts[reference["name"]] = found["schema"]
            texts |= self._imports(found.get("references", []))
        return texts
