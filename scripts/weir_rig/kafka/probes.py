"""Requests that librdkafka cannot make: to one chosen broker, or with an empty or NUL-holding group id."""

import struct
from dataclasses import dataclass

from weir_rig.kafka.wire import NULL_ARRAY, array, ask, int32, string

METADATA, OFFSET_COMMIT, OFFSET_FETCH, FIND_COORDINATOR, LIST_GROUPS = 3, 8, 9, 10, 16

Offsets = dict[tuple[str, int], int]


@dataclass
class BrokerView:
    """What one broker believes. A topic that it does not know has no leaders."""

    brokers: dict[int, str]
    leaders: dict[str, list[int]]


def view_of(address: str, topics: list[str]) -> BrokerView:
    never_create = b"\0"
    reply = ask(address, METADATA, 4, array([string(topic) for topic in topics]) + never_create)
    view = BrokerView({}, {})
    reply.skip(4)  # throttle time
    for _ in reply.elements():
        broker, host, port, _rack = reply.integer(4), reply.string(), reply.integer(4), reply.string()
        view.brokers[broker] = f"{host}:{port}"
    _cluster, _controller = reply.string(), reply.integer(4)
    for _ in reply.elements():
        _error, topic, _internal = reply.integer(2), reply.string(), reply.integer(1)
        view.leaders[topic] = []
        for _ in reply.elements():
            reply.skip(6)  # error, partition
            view.leaders[topic].append(reply.integer(4))
            reply.skip(4 * reply.integer(4))  # replicas
            reply.skip(4 * reply.integer(4))  # in-sync replicas
    return view


def coordinator_of(address: str, group: str) -> str:
    reply = ask(address, FIND_COORDINATOR, 0, string(group))
    reply.raise_error_code()
    _id, host, port = reply.integer(4), reply.string(), reply.integer(4)
    return f"{host}:{port}"


def fetch_offsets(address: str, group: str) -> Offsets:
    reply = ask(coordinator_of(address, group), OFFSET_FETCH, 2, string(group) + NULL_ARRAY)
    offsets = {}
    for _ in reply.elements():
        topic = reply.string()
        for _ in reply.elements():
            partition, offset, _metadata = reply.integer(4), reply.integer(8), reply.string()
            reply.raise_error_code()
            offsets[topic, partition] = offset
    reply.raise_error_code()
    return offsets


def commit_offsets(address: str, group: str, offsets: Offsets) -> None:
    outside_the_group = int32(-1) + string("") + struct.pack(">q", -1)
    topics = [
        string(topic) + array([struct.pack(">iq", partition, offset) + string("")])
        for (topic, partition), offset in offsets.items()
    ]
    request = string(group) + outside_the_group + array(topics)
    reply = ask(coordinator_of(address, group), OFFSET_COMMIT, 2, request)
    for _ in reply.elements():
        reply.string()
        for _ in reply.elements():
            reply.skip(4)  # partition
            reply.raise_error_code()


def group_states(address: str) -> dict[str, str]:
    """The groups of every type that this broker coordinates."""
    no_tags, no_filter = b"\0", b"\1"
    reply = ask(address, LIST_GROUPS, 4, no_tags + no_filter + no_tags)
    reply.skip(5)  # header tags, throttle time
    reply.raise_error_code()
    states = {}
    for _ in range(reply.varint() - 1):
        group, _protocol = reply.compact_string(), reply.compact_string()
        states[group] = reply.compact_string()
        reply.skip(1)  # tags
    return states
