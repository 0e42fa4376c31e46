"""ACL requests to one chosen broker. librdkafka has no words for some resources and operations."""

from typing import TypedDict

from weir_rig.errors import RigError
from weir_rig.kafka.wire import Reply, array, ask, string

DESCRIBE_ACLS, CREATE_ACLS, DELETE_ACLS = 29, 30, 31

RESOURCE_TYPES = {
    "topic": 2,
    "group": 3,
    "cluster": 4,
    "transactional_id": 5,
    "delegation_token": 6,
    "user": 7,
}
PATTERNS = {"literal": 3, "prefixed": 4}
PERMISSIONS = {"deny": 2, "allow": 3}
OPERATIONS = {
    "all": 2,
    "read": 3,
    "write": 4,
    "create": 5,
    "delete": 6,
    "alter": 7,
    "describe": 8,
    "cluster_action": 9,
    "describe_configs": 10,
    "alter_configs": 11,
    "idempotent_write": 12,
    "create_tokens": 13,
    "describe_tokens": 14,
    "two_phase_commit": 15,
}


class Acl(TypedDict):
    principal: str
    host: str
    permission: str
    operation: str
    resource_type: str
    resource_name: str
    pattern: str


def entry(
    principal: str, permission: str, operation: str, resource_type: str, name: str, pattern: str = "literal"
) -> Acl:
    return {
        "principal": principal,
        "host": "*",
        "permission": permission,
        "operation": operation,
        "resource_type": resource_type,
        "resource_name": name,
        "pattern": pattern,
    }


def code(codes: dict[str, int], word: str) -> bytes:
    if word not in codes:
        raise RigError(f"{word!r} is not one of {list(codes)}")
    return bytes([codes[word]])


def read_word(codes: dict[str, int], reply: Reply) -> str:
    return {number: word for word, number in codes.items()}[reply.integer(1)]


def encode(acl: Acl) -> bytes:
    """A new entry and a filter that matches only that entry look the same."""
    return (
        code(RESOURCE_TYPES, acl["resource_type"])
        + string(acl["resource_name"])
        + code(PATTERNS, acl["pattern"])
        + string(acl["principal"])
        + string(acl["host"])
        + code(OPERATIONS, acl["operation"])
        + code(PERMISSIONS, acl["permission"])
    )


def describe(address: str) -> list[Acl]:
    any_kind, any_name = b"\1", string(None)
    reply = ask(address, DESCRIBE_ACLS, 1, any_kind + any_name + any_kind + 2 * any_name + 2 * any_kind)
    reply.skip(4)  # throttle time
    reply.raise_explained_error()
    found = []
    for _ in reply.elements():
        kind, name, pattern = read_word(RESOURCE_TYPES, reply), reply.string(), read_word(PATTERNS, reply)
        for _ in reply.elements():
            principal, host = reply.string(), reply.string()
            operation, permission = read_word(OPERATIONS, reply), read_word(PERMISSIONS, reply)
            acl = entry(principal, permission, operation, kind, name, pattern)
            acl["host"] = host
            found.append(acl)
    return found


def create(address: str, acls: list[Acl]) -> None:
    reply = ask(address, CREATE_ACLS, 1, array([encode(acl) for acl in acls]))
    reply.skip(4)  # throttle time
    for _ in reply.elements():
        reply.raise_explained_error()


def delete(address: str, acls: list[Acl]) -> None:
    reply = ask(address, DELETE_ACLS, 1, array([encode(acl) for acl in acls]))
    reply.skip(4)  # throttle time
    for _ in reply.elements():
        reply.raise_explained_error()
        for _ in reply.elements():
            reply.raise_explained_error()
            _type, _name, _pattern = reply.integer(1), reply.string(), reply.integer(1)
            _principal, _host = reply.string(), reply.string()
            reply.skip(2)  # operation, permission
