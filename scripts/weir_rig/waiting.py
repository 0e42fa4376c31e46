"""Waits on conditions, through the errors of a cluster that is still settling."""

import time
from collections.abc import Callable
from typing import TypeVar
from urllib.request import ProxyHandler, build_opener

from confluent_kafka import KafkaError, KafkaException

from weir_rig.errors import NotYet, RigError

T = TypeVar("T")

# Generous, because tests share a machine with compilers and other clusters.
PATIENCE_SECONDS = 120.0

PASSING_ERRORS = {
    KafkaError._ALL_BROKERS_DOWN,
    KafkaError._TIMED_OUT,
    KafkaError._TIMED_OUT_QUEUE,
    KafkaError._TRANSPORT,
    KafkaError._WAIT_COORD,
    KafkaError.CONCURRENT_TRANSACTIONS,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.FENCED_LEADER_EPOCH,
    KafkaError.LEADER_NOT_AVAILABLE,
    KafkaError.NOT_CONTROLLER,
    KafkaError.NOT_COORDINATOR,
    KafkaError.NOT_LEADER_FOR_PARTITION,
    KafkaError.OFFSET_NOT_AVAILABLE,
    KafkaError.REQUEST_TIMED_OUT,
    KafkaError.UNKNOWN_LEADER_EPOCH,
}


def is_passing(error: KafkaException) -> bool:
    cause = error.args[0]
    return isinstance(cause, KafkaError) and (cause.retriable() or cause.code() in PASSING_ERRORS)


def eventually(what: str, attempt: Callable[[], T]) -> T:
    """Repeats an attempt until it raises neither NotYet nor an error that Kafka recovers from."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    pause = 0.01
    while True:
        try:
            return attempt()
        except (NotYet, KafkaException) as error:
            if isinstance(error, KafkaException) and not is_passing(error):
                raise
            if time.monotonic() > deadline:
                raise RigError(f"gave up waiting for {what}: {error}") from error
        time.sleep(pause)
        pause = min(pause * 2, 0.2)


def wait_until(what: str, holds: Callable[[], bool]) -> None:
    def check() -> None:
        if not holds():
            raise NotYet(f"it did not happen in {PATIENCE_SECONDS:.0f} s")

    eventually(what, check)


def answers(url: str) -> bool:
    try:
        build_opener(ProxyHandler({})).open(url, timeout=2).close()
    except OSError:
        return False
    return True
