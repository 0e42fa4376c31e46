"""Requests that change nothing, and whose answers show what a broker's authorizer decides."""

import struct

from weir_rig.kafka import batches
from weir_rig.kafka.probes import METADATA, coordinator_of
from weir_rig.kafka.wire import NULL_ARRAY, TIMEOUT_SECONDS, array, ask, int32, string

FETCH, HEARTBEAT, DESCRIBE_GROUPS, DELETE_RECORDS, CREATE_PARTITIONS, OFFSET_DELETE = 1, 12, 15, 21, 37, 47
YES, NO = b"\1", b"\0"
TIMEOUT = int32(1000 * TIMEOUT_SECONDS)

# Brokers check permission first, and only then that the partition exists.
ABSENT_PARTITION = 2**31 - 1


def topic_operations(address: str, topic: str) -> int:
    """One bit for each permitted operation, at that operation's code."""
    create_it, with_cluster_operations, with_topic_operations = NO, NO, YES
    request = array([string(topic)]) + create_it + with_cluster_operations + with_topic_operations
    reply = ask(address, METADATA, 8, request)
    reply.skip(4)  # throttle time
    for _ in reply.elements():
        _broker, _host, _port, _rack = reply.integer(4), reply.string(), reply.integer(4), reply.string()
    _cluster, _controller = reply.string(), reply.integer(4)
    reply.skip(4)  # one topic
    reply.raise_error_code()
    # The cluster's operations come last, after the topic's.
    return int.from_bytes(reply.rest()[-8:-4], "big")


def group_operations(address: str, group: str) -> int:
    reply = ask(coordinator_of(address, group), DESCRIBE_GROUPS, 3, array([string(group)]) + YES)
    reply.skip(8)  # throttle time, one group
    reply.raise_error_code()
    return int.from_bytes(reply.rest()[-4:], "big")


def read_topic(address: str, topic: str) -> None:
    consumer, no_wait, no_bytes, uncommitted = -1, 0, 0, 0
    request = struct.pack(">iiiib", consumer, no_wait, no_bytes, no_bytes, uncommitted)
    request += array([string(topic) + array([struct.pack(">iqi", ABSENT_PARTITION, 0, no_bytes)])])
    reply = ask(address, FETCH, 4, request)
    reply.skip(4)  # throttle time
    reply.skip_to_only_partition()
    reply.raise_error_code()


def write_topic(address: str, topic: str) -> None:
    batches.produce(address, topic, ABSENT_PARTITION, batches.batch_of_one(b"", 0))


def delete_from_topic(address: str, topic: str) -> None:
    request = array([string(topic) + array([struct.pack(">iq", ABSENT_PARTITION, 0)])]) + TIMEOUT
    reply = ask(address, DELETE_RECORDS, 1, request)
    reply.skip(4)  # throttle time
    reply.skip_to_only_partition()
    reply.skip(8)  # low watermark
    reply.raise_error_code()


def alter_topic(address: str, topic: str) -> None:
    validate_only = YES
    request = array([string(topic) + int32(1) + NULL_ARRAY]) + TIMEOUT + validate_only
    reply = ask(address, CREATE_PARTITIONS, 1, request)
    reply.skip(8)  # throttle time, one result
    reply.string()
    reply.raise_error_code()


def read_group(address: str, group: str) -> None:
    ask(address, HEARTBEAT, 0, string(group) + int32(-1) + string("nobody")).raise_error_code()


def delete_from_group(address: str, group: str) -> None:
    no_topics = array([])
    ask(address, OFFSET_DELETE, 0, string(group) + no_topics).raise_error_code()
