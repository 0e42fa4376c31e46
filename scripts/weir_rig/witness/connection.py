"""The witness's way into a cluster."""

import contextlib
import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from confluent_kafka.admin import AdminClient

from weir_rig.kafka import probes
from weir_rig.kafka.wire import NoAnswer
from weir_rig.waiting import eventually, wait_until

T = TypeVar("T")
ClientSettings = dict[str, str | int | float | bool]

REQUEST_SECONDS = 15


def results(futures: Iterable[Future[T]]) -> list[T]:
    return [future.result() for future in futures]


class Connection:
    def __init__(self, bootstrap: str) -> None:
        self.bootstrap = bootstrap
        self.admin = AdminClient(self.settings({}))

    def settings(self, extra: ClientSettings) -> ClientSettings:
        return {
            "bootstrap.servers": self.bootstrap,
            "client.id": "weir-witness",
            "allow.auto.create.topics": False,
            "enable.metrics.push": False,
            "reconnect.backoff.max.ms": 500,
            # Tests kill brokers on purpose, and a failure that matters comes back as an answer.
            "log_level": logging.NOTSET,
            **extra,
        }

    def ask_any(self, question: Callable[[str], T]) -> T:
        for address in self.bootstrap.split(","):
            with contextlib.suppress(NoAnswer):
                return question(address)
        raise NoAnswer(f"no broker answers at {self.bootstrap}")

    def ask_patiently(self, what: str, question: Callable[[str], T]) -> T:
        return eventually(what, lambda: self.ask_any(question))

    def ask_all(self, question: Callable[[str], T]) -> Iterator[T]:
        """The answers of the brokers that are neither dead nor frozen."""
        answered = False
        for address in self.ask_any(lambda seed: probes.view_of(seed, [])).brokers.values():
            with contextlib.suppress(NoAnswer):
                yield question(address)
                answered = True
        if not answered:
            raise NoAnswer("no advertised broker answers")

    def wait_on_brokers(self, what: str, holds: Callable[[str], bool]) -> None:
        wait_until(what, lambda: all(self.ask_all(holds)))

    def group_states(self) -> dict[str, str]:
        return {
            group: state for states in self.ask_all(probes.group_states) for group, state in states.items()
        }
