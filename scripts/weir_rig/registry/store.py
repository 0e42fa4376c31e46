"""Subjects and their versions, in memory. Nothing is checked for compatibility."""

import threading
from base64 import b64encode
from dataclasses import dataclass
from typing import Any
from uuid import NAMESPACE_OID, uuid5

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
    rules: Json | None = None

    @property
    def guid(self) -> str:
        return str(uuid5(NAMESPACE_OID, self.text))

    @property
    def is_compiled(self) -> bool:
        """Python's serializer sends a .proto compiled, in base64, which has no semicolon."""
        return self.kind == "PROTOBUF" and ";" not in self.text

    @staticmethod
    def of(body: Json) -> "Schema":
        return Schema(body["schema"], body.get("schemaType") or "AVRO", body.get("references") or [])


def context_of(subject: str) -> str:
    """Such as `:.team:`, and empty for the default one."""
    return subject[: subject.find(":", 1) + 1] if subject.startswith(":.") else ""


class Store:
    def __init__(self) -> None:
        # Each context counts its ids by itself.
        self._contexts: dict[str, list[Schema]] = {"": []}
        self._deleted: set[str] = set()
        self._subjects: dict[str, list[int]] = {}
        self._writing = threading.Lock()

    def register(self, subject: str, schema: Schema) -> int:
        """Gives its id. They count from 1, and the same schema has the same one under every subject."""
        with self._writing:
            schemas = self._contexts.setdefault(context_of(subject), [])
            if schema not in schemas:
                schemas.append(schema)
            identifier = schemas.index(schema) + 1
            if identifier not in self._subjects.setdefault(subject, []):
                self._subjects[subject].append(identifier)
            return identifier

    def subjects(self) -> list[str]:
        return sorted(set(self._subjects) - self._deleted)

    def delete_softly(self, subject: str) -> None:
        self._deleted.add(subject)

    def versions(self, subject: str, deleted: bool = False) -> list[int]:
        if subject not in self._subjects or (subject in self._deleted and not deleted):
            raise Absent(40401, f"Subject '{subject}' not found.")
        return list(range(1, len(self._subjects[subject]) + 1))

    def version(self, subject: str, version: str, serialized: bool = False, deleted: bool = False) -> Json:
        versions = self.versions(subject, deleted)
        number = versions[-1] if version in ("latest", "-1") else int(version)
        if number not in versions:
            raise Absent(40402, f"Version {version} not found.")
        identifier = self._subjects[subject][number - 1]
        described = self._describe(self._contexts[context_of(subject)][identifier - 1], serialized)
        return {"subject": subject, "version": number, "id": identifier, **described}

    def look_up(self, subject: str, schema: Schema) -> Json:
        for number in self.versions(subject):
            if self._matches(
                self._contexts[context_of(subject)][self._subjects[subject][number - 1] - 1], schema
            ):
                return self.version(subject, str(number))
        raise Absent(40403, "Schema not found")

    def usages(self, identifier: int, subject: str) -> list[Json]:
        context = self._context_with(identifier, subject)
        return [
            {"subject": name, "version": ids.index(identifier) + 1}
            for name, ids in self._subjects.items()
            if context_of(name) == context and identifier in ids
        ]

    def by_id(self, identifier: int, subject: str, serialized: bool) -> Json:
        schemas = self._contexts.get(self._context_with(identifier, subject), [])
        if not 1 <= identifier <= len(schemas):
            raise Absent(40403, f"Schema {identifier} not found")
        return self._describe(schemas[identifier - 1], serialized)

    def by_guid(self, guid: str) -> Json:
        for schema in (schema for schemas in self._contexts.values() for schema in schemas):
            if schema.guid == guid:
                return self._describe(schema, False)
        raise Absent(40403, f"Schema {guid} not found")

    def _context_with(self, identifier: int, subject: str) -> str:
        """The first in which this subject has this id, or else the subject's own."""
        having = (each for each in self._contexts if identifier in self._subjects.get(each + subject, []))
        return context_of(subject) or next(having, "")

    def _describe(self, schema: Schema, serialized: bool) -> Json:
        answer: Json = {"schema": schema.text, "guid": schema.guid}
        if serialized and schema.kind == "PROTOBUF" and not schema.is_compiled:
            compiled = compile_files(schema.text, self._imports(schema.references))[-1]
            answer["schema"] = b64encode(compiled.SerializeToString()).decode()
        # Confluent leaves out what has its default.
        if schema.kind != "AVRO":
            answer["schemaType"] = schema.kind
        if schema.references:
            answer["references"] = schema.references
        if schema.rules:
            answer["ruleSet"] = schema.rules
        return answer

    def _matches(self, known: Schema, schema: Schema) -> bool:
        if schema.is_compiled and known.kind == schema.kind:
            return are_alike(self._describe(known, serialized=True)["schema"], schema.text)
        return known == schema

    def _imports(self, references: list[Json]) -> dict[str, str]:
        texts = {}
        for reference in references:
            found = self.version(reference["subject"], str(reference["version"]))
            texts[reference["name"]] = found["schema"]
            texts |= self._imports(found.get("references", []))
        return texts
