"""What Confluent's registry checks before it registers or deletes."""

from weir_rig.registry import settings
from weir_rig.registry.formats import FORMATS, Obstacle
from weir_rig.registry.protoc import are_alike, compile_to_base64
from weir_rig.registry.refusals import Code, Refusal
from weir_rig.registry.schema import Schema
from weir_rig.registry.store import Store, Version


def as_message(obstacle: Obstacle, reader: str, writer: str) -> str:
    """In Confluent's shape, which looks like JSON and is not. The description is the rig's own."""
    description = f"The {reader} schema cannot read what the {writer} schema wrote at path '{obstacle.path}'"
    return f"{{errorType:'{obstacle.kind}', description:'{description}', additionalInfo:'{obstacle.detail}'}}"


class Rules:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.levels = settings.levels()
        self.modes = settings.modes()

    def check_writable(self, subject: str | None) -> None:
        if self.modes.in_force(subject) == "READONLY":
            raise Refusal(Code.NOT_PERMITTED, f"Subject {subject or 'null'} is in read-only mode")

    def register(self, subject: str, schema: Schema) -> Version:
        versions = self._store.versions(subject)
        # Even in read-only mode.
        if known := self.find(schema, versions):
            return known
        self.check_writable(subject)
        if messages := self.objections(subject, schema, versions):
            raise Refusal(
                Code.INCOMPATIBLE,
                f'Schema being registered is incompatible with an earlier schema for subject "{subject}", '
                f"details: [{', '.join(messages)}]",
            )
        return self._store.register(subject, schema)

    def find(self, schema: Schema, versions: list[Version]) -> Version | None:
        return next((each for each in versions if self._matches(each, schema)), None)

    def objections(self, subject: str, schema: Schema, versions: list[Version]) -> list[str]:
        """Under the subject's level, against the newest of the versions that it is not compatible with."""
        new, level = self._parse(subject, schema), self.levels.in_force(subject)
        if level == "NONE":
            return []
        for version in reversed(versions if level.endswith("_TRANSITIVE") else versions[-1:]):
            messages = []
            if version.schema.kind != schema.kind:
                messages.append("Incompatible because of different schema type")
            else:
                old, obstacles = self._parse(subject, version.schema), FORMATS[schema.kind].obstacles
                if not level.startswith("FORWARD"):
                    messages += [as_message(each, "new", "old") for each in obstacles(new, old)]
                if not level.startswith("BACKWARD"):
                    messages += [as_message(each, "old", "new") for each in obstacles(old, new)]
            if messages:
                return [
                    *messages,
                    f"{{oldSchemaVersion: {version.number}}}",
                    f"{{oldSchema: '{version.schema.text}'}}",
                    f"{{compatibility: '{level}'}}",
                ]
        return []

    def delete_version(self, subject: str, number: int, permanent: bool) -> int:
        version = self._store.version(subject, number, deleted=True)
        named = f"Subject '{subject}' Version {version.number}"
        if version.deleted and not permanent:
            raise Refusal(Code.VERSION_SOFTLY_DELETED, f"{named} was soft deleted.")
        self._check_deletable(subject, [version])
        if permanent and not version.deleted:
            raise Refusal(Code.VERSION_NOT_SOFTLY_DELETED, f"{named} was not soft deleted first.")
        return self._delete(subject, [version], permanent)[0]

    def delete_subject(self, subject: str, permanent: bool) -> list[int]:
        everything, live = self._store.existing_versions(subject, deleted=True), self._store.versions(subject)
        if not live and not permanent:
            raise Refusal(Code.SUBJECT_SOFTLY_DELETED, f"Subject '{subject}' was soft deleted.")
        versions = everything if permanent else live
        self._check_deletable(subject, versions)
        if live and permanent:
            raise Refusal(Code.SUBJECT_NOT_SOFTLY_DELETED, f"Subject '{subject}' was not soft deleted first.")
        return self._delete(subject, versions, permanent)

    def compiled(self, version: Version) -> str:
        """A .proto in base64, as `format=serialized` asks for it."""
        if version.schema.is_compiled:
            return version.schema.text
        imports = self._store.imports(version.subject, version.schema)
        return compile_to_base64(version.schema.text, {name: each.text for name, each in imports.items()})

    def _check_deletable(self, subject: str, versions: list[Version]) -> None:
        self.check_writable(subject)
        for version in versions:
            if self._store.referrers(version):
                key = f"{{subject={subject},version={version.number}}}"
                raise Refusal(Code.REFERENCED, f"One or more references exist to the schema {key}.")

    def _delete(self, subject: str, versions: list[Version], permanent: bool) -> list[int]:
        for version in versions:
            if permanent:
                self._store.remove(version)
            else:
                version.deleted = True
        # It is the soft deletion of the last version that takes the subject's settings away.
        if not permanent and not self._store.versions(subject):
            self.levels.forget(subject)
            self.modes.forget(subject)
        return [version.number for version in versions]

    def _matches(self, known: Version, schema: Schema) -> bool:
        if schema.is_compiled and known.schema.kind == schema.kind:
            return are_alike(self.compiled(known), schema.text)
        return known.schema.identity == schema.identity

    def _parse(self, subject: str, schema: Schema) -> object:
        try:
            return FORMATS[schema.kind].parse(schema, self._store.imports(subject, schema))
        # Each parser has errors of its own, and Avro's also lets Python's through.
        except Exception as error:
            reason = getattr(error, "message", error)
            raise Refusal(Code.INVALID_SCHEMA, f"Invalid {schema.kind} schema, details: {reason}") from error
