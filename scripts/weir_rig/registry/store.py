"""Subjects and their versions, in memory. It takes whatever it is given; `rules` has the checks."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from weir_rig.registry.refusals import Code, Refusal, no_subject
from weir_rig.registry.schema import Reference, Schema

LATEST = -1
ALL_CONTEXTS = ":*:"


@dataclass
class Version:
    subject: str
    number: int
    identifier: int
    schema: Schema
    # Softly. One that is deleted for good is not kept.
    deleted: bool = False


def context_of(subject: str) -> str:
    """Such as `:.team:`, and empty for the default one."""
    return subject[: subject.find(":", 1) + 1] if subject.startswith(":.") else ""


def referenced_subject(referrer: str, reference: Reference) -> str:
    """A reference that names no context means that of its referrer."""
    return reference.subject if context_of(reference.subject) else context_of(referrer) + reference.subject


def has_prefix(subject: str, prefix: str) -> bool:
    if prefix.startswith(ALL_CONTEXTS):
        return subject.removeprefix(context_of(subject)).startswith(prefix.removeprefix(ALL_CONTEXTS))
    return context_of(subject) == context_of(prefix) and subject.startswith(prefix)


class Context:
    """Each counts its ids by itself, from 1. A schema has the same one under every subject."""

    def __init__(self) -> None:
        self.users: dict[int, list[Version]] = {}
        self._identifiers: dict[str, int] = {}
        self._unused = itertools.count(1)

    def add(self, subject: str, number: int, schema: Schema) -> Version:
        identity = schema.identity
        if identity not in self._identifiers:
            self._identifiers[identity] = next(self._unused)
        version = Version(subject, number, self._identifiers[identity], schema)
        self.users.setdefault(version.identifier, []).append(version)
        return version

    def remove(self, version: Version) -> None:
        """An id goes with the last version that has it."""
        self.users[version.identifier].remove(version)
        if not self.users[version.identifier]:
            del self.users[version.identifier], self._identifiers[version.schema.identity]


class Store:
    def __init__(self) -> None:
        self._contexts: defaultdict[str, Context] = defaultdict(Context, {"": Context()})
        self._subjects: dict[str, list[Version]] = {}

    def register(self, subject: str, schema: Schema) -> Version:
        """The same schema again makes no new version. One that was deleted softly gets a new number."""
        versions, identity = self.versions(subject, deleted=True), schema.identity
        same = next((each for each in versions if each.schema.identity == identity), None)
        if same and not same.deleted:
            return same
        number = versions[-1].number + 1 if versions else 1
        version = self._contexts[context_of(subject)].add(subject, number, schema)
        self._subjects.setdefault(subject, []).append(version)
        if same:
            self.remove(same)
        return version

    def remove(self, version: Version) -> None:
        self._contexts[context_of(version.subject)].remove(version)
        self._subjects[version.subject].remove(version)
        if not self._subjects[version.subject]:
            del self._subjects[version.subject]

    def subjects(self, prefix: str = ALL_CONTEXTS, deleted: bool = False) -> Iterator[str]:
        names = (name for name in sorted(self._subjects) if has_prefix(name, prefix))
        return (name for name in names if self.versions(name, deleted))

    def versions(self, subject: str, deleted: bool = False) -> list[Version]:
        """Oldest first. With `deleted`, also those that were deleted softly."""
        return [each for each in self._subjects.get(subject, []) if deleted or not each.deleted]

    def existing_versions(self, subject: str, deleted: bool = False) -> list[Version]:
        if versions := self.versions(subject, deleted):
            return versions
        raise no_subject(subject)

    def version(self, subject: str, number: int, deleted: bool = False) -> Version:
        versions = self.existing_versions(subject, deleted)
        if number == LATEST:
            # A version that was deleted is the latest only if there is no other.
            return (self.versions(subject) or versions)[-1]
        if found := next((each for each in versions if each.number == number), None):
            return found
        raise Refusal(Code.NO_VERSION, f"Version {number} not found.")

    def users_of(self, identifier: int, subject: str) -> list[Version]:
        """In the first context where this subject has this id, or else in the subject's own."""
        having = (
            name
            for name, context in self._contexts.items()
            if any(each.subject == name + subject for each in context.users.get(identifier, []))
        )
        if users := self._contexts[context_of(subject) or next(having, "")].users.get(identifier):
            return users
        raise Refusal(Code.NO_SCHEMA, f"Schema {identifier} not found")

    def by_guid(self, guid: str) -> Version:
        if found := next((each for each in self._everything() if each.schema.guid == guid), None):
            return found
        raise Refusal(Code.NO_SCHEMA, f"Schema {guid} not found")

    def referrers(self, version: Version) -> list[int]:
        """Their ids. One that was deleted softly does not count."""
        target = (version.subject, version.number)
        found = {
            each.identifier
            for each in self._everything()
            for reference in each.schema.references
            if not each.deleted and (referenced_subject(each.subject, reference), reference.version) == target
        }
        return sorted(found)

    def imports(self, subject: str, schema: Schema) -> dict[str, Schema]:
        """What it refers to at any depth, by name, each after what that refers to."""
        found: dict[str, Schema] = {}
        for reference in schema.references:
            version = self.version(referenced_subject(subject, reference), reference.version, deleted=True)
            found |= self.imports(version.subject, version.schema) | {reference.name: version.schema}
        return found

    def _everything(self) -> Iterator[Version]:
        return itertools.chain.from_iterable(self._subjects.values())
