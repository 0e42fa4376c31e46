"""Requests to a transaction's coordinator."""

from typing import TypedDict

from weir_rig.kafka.probes import FIND_COORDINATOR
from weir_rig.kafka.wire import ask, compact_string, int32, raise_code, string, varint

INIT_PRODUCER_ID, DESCRIBE_TRANSACTIONS = 22, 65
TRANSACTIONAL_ID_NOT_FOUND = 105


class TransactionState(TypedDict):
    """Both are None for an id that the coordinator does not know."""

    state: str | None
    producer_id: int | None


def coordinator_of(address: str, transactional_id: str) -> str:
    of_a_transaction = b"\1"
    reply = ask(address, FIND_COORDINATOR, 1, string(transactional_id) + of_a_transaction)
    reply.skip(4)  # throttle time
    reply.raise_explained_error()
    _id, host, port = reply.integer(4), reply.string(), reply.integer(4)
    return f"{host}:{port}"


def init_producer(address: str, transactional_id: str, timeout_ms: int) -> tuple[int, int]:
    """Returns the producer's id and epoch."""
    request = string(transactional_id) + int32(timeout_ms)
    reply = ask(coordinator_of(address, transactional_id), INIT_PRODUCER_ID, 1, request)
    reply.skip(4)  # throttle time
    reply.raise_error_code()
    return reply.integer(8), reply.integer(2)


def describe(address: str, transactional_id: str) -> TransactionState:
    no_tags, one_element = b"\0", varint(2)
    request = no_tags + one_element + compact_string(transactional_id) + no_tags
    reply = ask(coordinator_of(address, transactional_id), DESCRIBE_TRANSACTIONS, 0, request)
    reply.skip(6)  # header tags, throttle time, one result
    if (error := reply.integer(2)) == TRANSACTIONAL_ID_NOT_FOUND:
        return {"state": None, "producer_id": None}
    raise_code(error)
    _id, state = reply.compact_string(), reply.compact_string()
    reply.skip(12)  # timeout, start time
    return {"state": state, "producer_id": reply.integer(8)}
