"""Reads and changes settings through one chosen broker."""

from collections.abc import Mapping

from weir_rig.kafka.wire import NULL_ARRAY, array, ask, string

DESCRIBE_CONFIGS, INCREMENTAL_ALTER_CONFIGS = 32, 44
TOPIC, BROKER, GROUP = 2, 4, 32
SET, DELETE = b"\0", b"\1"

# The source that marks a value as set on the resource itself. For brokers, on the cluster-wide default.
OWN_SOURCE = {TOPIC: 1, BROKER: 3, GROUP: 8}
EVERY_BROKER = ""


def overrides(address: str, kind: int, name: str) -> dict[str, str]:
    no_synonyms = b"\0"
    reply = ask(
        address, DESCRIBE_CONFIGS, 1, array([bytes([kind]) + string(name) + NULL_ARRAY]) + no_synonyms
    )
    reply.skip(8)  # throttle time, one result
    reply.raise_explained_error()
    _kind, _name = reply.integer(1), reply.string()
    found = {}
    for _ in reply.elements():
        key, value, _read_only, source = reply.string(), reply.string(), reply.integer(1), reply.integer(1)
        reply.skip(5)  # sensitive, no synonyms
        if source == OWN_SOURCE[kind]:
            found[key] = value
    return found


def alter(
    address: str, kind: int, name: str, changes: Mapping[str, str | None], *, validate_only: bool = False
) -> None:
    """None removes an override."""
    entries = [
        string(key) + (DELETE if value is None else SET) + string(value) for key, value in changes.items()
    ]
    request = array([bytes([kind]) + string(name) + array(entries)]) + bytes([validate_only])
    reply = ask(address, INCREMENTAL_ALTER_CONFIGS, 0, request)
    reply.skip(8)  # throttle time, one result
    reply.raise_explained_error()
