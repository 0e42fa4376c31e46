"""Confluent's REST API, over the store and its rules."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from weir_rig.gate import Request
from weir_rig.registry.refusals import Code, Refusal
from weir_rig.registry.rules import Rules
from weir_rig.registry.schema import KINDS, Json, Schema
from weir_rig.registry.store import ALL_CONTEXTS, LATEST, Store, Version

T = TypeVar("T")

# Both the default and the most that GET /schemas gives, with no sign that there are more.
MOST_SCHEMAS = 1000


def no_route() -> Refusal:
    return Refusal(Code.NO_ROUTE, "HTTP 404 Not Found")


def version_number(text: str) -> int:
    if text in ("latest", str(LATEST)):
        return LATEST
    if not text.isdecimal() or not 1 <= int(text) < 2**31:
        raise Refusal(Code.INVALID_VERSION, f"The specified version '{text}' is not a valid version id.")
    return int(text)


class Call:
    """One request, and the means to answer it."""

    def __init__(self, store: Store, rules: Rules, request: Request) -> None:
        self._store = store
        self._rules = rules
        self._request = request
        self._query = dict(parse_qsl(urlsplit(request.target).query, keep_blank_values=True))
        self._deleted = self._flag("deleted")

    def answer(self) -> object:
        method = self._request.method
        match [unquote(step) for step in self._request.path.strip("/").split("/")]:
            case ["subjects"] if method == "GET":
                return self._list_subjects()
            case ["subjects", subject, *rest]:
                return self._about_subject(method, subject, rest)
            case ["schemas", *rest] if method == "GET":
                return self._about_schemas(rest)
            case ["compatibility", "subjects", subject, "versions", *version] if method == "POST":
                return self._verdict(subject, self._compared_versions(subject, version))
            case ["config", *subjects] if len(subjects) <= 1:
                return self._about_level(method, next(iter(subjects), None))
            case ["mode", *subjects] if len(subjects) <= 1:
                return self._about_mode(method, next(iter(subjects), None))
            case [""] if method == "GET":
                return {}
        raise no_route()

    def _about_subject(self, method: str, subject: str, rest: list[str]) -> object:
        store, rules = self._store, self._rules
        match method, rest:
            case "POST", []:
                schema, versions = Schema.of(self._body()), store.existing_versions(subject, self._deleted)
                if found := rules.find(schema, versions):
                    return self._describe_version(found)
                raise Refusal(Code.NO_SCHEMA, "Schema not found")
            case "DELETE", []:
                return rules.delete_subject(subject, self._flag("permanent"))
            case "POST", ["versions"]:
                return self._describe_version(rules.register(subject, Schema.of(self._body())))
            case "GET", ["versions"]:
                only_deleted = self._flag("deletedOnly")
                versions = store.existing_versions(subject, self._deleted or only_deleted)
                return self._page(each.number for each in versions if each.deleted or not only_deleted)
            case "GET", ["versions", version]:
                return self._describe_version(store.version(subject, version_number(version), self._deleted))
            case "DELETE", ["versions", version]:
                return rules.delete_version(subject, version_number(version), self._flag("permanent"))
            case "GET", ["versions", version, "referencedby"]:
                return store.referrers(store.version(subject, version_number(version), deleted=True))
        raise no_route()

    def _about_schemas(self, rest: list[str]) -> object:
        match rest:
            case []:
                return self._list_schemas()
            case ["types"]:
                return KINDS
            case ["guids", guid]:
                return self._describe(self._store.by_guid(guid))
            case ["ids", identifier, *part] if identifier.removeprefix("-").isdecimal():
                users = self._store.users_of(int(identifier), self._query.get("subject", ""))
                listed = [each for each in users if self._deleted or not each.deleted]
                match part:
                    case []:
                        return self._describe(users[0])
                    case ["versions"]:
                        return [{"subject": each.subject, "version": each.number} for each in listed]
                    case ["subjects"]:
                        return sorted(each.subject for each in listed)
        raise no_route()

    def _about_level(self, method: str, subject: str | None) -> Json:
        levels = self._rules.levels
        match method:
            case "GET":
                read = levels.in_force if self._flag("defaultToGlobal") else levels.own
                return {"compatibilityLevel": read(subject)}
            case "PUT":
                self._rules.check_writable(subject)
                return {"compatibility": levels.set(subject, self._body().get("compatibility"))}
            case "DELETE":
                self._rules.check_writable(subject)
                return {"compatibilityLevel": levels.delete(subject)}
        raise no_route()

    def _about_mode(self, method: str, subject: str | None) -> Json:
        modes = self._rules.modes
        match method:
            case "GET":
                return {"mode": (modes.in_force if self._flag("defaultToGlobal") else modes.own)(subject)}
            case "PUT":
                return {"mode": modes.set(subject, self._body().get("mode"))}
            case "DELETE":
                return {"mode": modes.delete(subject)}
        raise no_route()

    def _list_subjects(self) -> list[str]:
        prefix, only_deleted = self._query.get("subjectPrefix", ALL_CONTEXTS), self._flag("deletedOnly")
        names = self._store.subjects(prefix, self._deleted or only_deleted)
        return self._page(name for name in names if not (only_deleted and self._store.versions(name)))

    def _list_schemas(self) -> list[Json]:
        """Unlike the list of subjects, it keeps to the default context unless the prefix says otherwise."""
        wanted = slice(-1 if self._flag("latestOnly") else 0, None)
        subjects = self._store.subjects(self._query.get("subjectPrefix", ""), self._deleted)
        versions = (each for name in subjects for each in self._store.versions(name, self._deleted)[wanted])
        page = self._page(versions, MOST_SCHEMAS)
        return [self._describe_version(each) | {"schemaType": each.schema.kind} for each in page]

    def _compared_versions(self, subject: str, named: list[str]) -> list[Version]:
        """A subject that is not there has none, so anything is compatible with it."""
        versions = self._store.versions(subject)
        if not named:
            return versions
        if (number := version_number("/".join(named))) == LATEST:
            return versions[-1:]
        if found := [each for each in versions if each.number == number]:
            return found
        raise Refusal(Code.NO_VERSION, f"Version {number} not found.")

    def _verdict(self, subject: str, versions: list[Version]) -> Json:
        if not self._flag("verbose"):
            return {"is_compatible": not self._rules.objections(subject, Schema.of(self._body()), versions)}
        try:
            messages = self._rules.objections(subject, Schema.of(self._body()), versions)
        except Refusal as refusal:
            # Asked for its reasons, Confluent calls an invalid schema incompatible instead of answering 422.
            if refusal.code != Code.INVALID_SCHEMA:
                raise
            messages = [str(refusal)]
        return {"is_compatible": not messages, "messages": messages}

    def _describe_version(self, version: Version) -> Json:
        place = {"subject": version.subject, "version": version.number, "id": version.identifier}
        return place | self._describe(version)

    def _describe(self, version: Version) -> Json:
        schema = version.schema
        answer: Json = {"schema": schema.text, "guid": schema.guid}
        if schema.kind == "PROTOBUF" and self._query.get("format") == "serialized":
            answer["schema"] = self._rules.compiled(version)
        # Confluent leaves out what has its default.
        if schema.kind != "AVRO":
            answer["schemaType"] = schema.kind
        if schema.references:
            answer["references"] = [reference._asdict() for reference in schema.references]
        if schema.rules:
            answer["ruleSet"] = schema.rules
        return answer

    def _page(self, items: Iterable[T], most: int | None = None) -> list[T]:
        try:
            offset, limit = max(int(self._query.get("offset", 0)), 0), int(self._query.get("limit", -1))
        except ValueError as error:
            raise no_route() from error
        count = min(limit, most or limit) if limit > 0 else most
        return list(islice(items, offset, offset + count if count else None))

    def _flag(self, name: str) -> bool:
        return self._query.get(name, "").lower() == "true"

    def _body(self) -> Json:
        try:
            body = json.loads(self._request.body)
        except ValueError as error:
            raise Refusal(Code.MALFORMED, f"The body is not JSON: {error}") from error
        if not isinstance(body, dict):
            raise Refusal(Code.MALFORMED, "The body is not a JSON object")
        return body
