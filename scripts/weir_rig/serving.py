"""The line protocol of the long-running subcommands.

One JSON line on stdout says that the service is ready. Then each line on stdin, `{"op": NAME, ...}`, gets
one line back: `{"ok": RESULT}` or `{"error": TEXT}`. The end of stdin, or a signal, stops everything.
"""

import inspect
import json
import logging
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NoReturn

from confluent_kafka import KafkaException

from weir_rig.errors import RigError
from weir_rig.processes import Workspace

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# An operation takes the other fields of its command as keyword arguments.
Operations = Mapping[str, Callable[..., object]]


@dataclass
class Service:
    ready: Mapping[str, object]
    operations: Operations = field(default_factory=dict)


def by_name(*operations: Callable[..., object]) -> Operations:
    return {operation.__name__: operation for operation in operations}


def explain(error: Exception) -> str:
    if isinstance(error, RigError | KafkaException):
        return str(error)
    logging.error("Unexpected failure", exc_info=error)
    return f"{type(error).__name__}: {error}"


def perform(operations: Operations, line: bytes) -> object:
    try:
        command = json.loads(line)
    except ValueError as error:
        raise RigError(f"the command is not JSON: {error}") from error
    name = command.pop("op", None) if isinstance(command, dict) else None
    if not isinstance(name, str) or name not in operations:
        raise RigError(f"unknown op {name!r}; there are: {', '.join(sorted(operations)) or 'none'}")
    # A null field means the default, so that callers can pass their optional values straight through.
    arguments = {key: value for key, value in command.items() if value is not None}
    try:
        inspect.signature(operations[name]).bind(**arguments)
    except TypeError as error:
        raise RigError(f"{name}: {error}") from error
    return operations[name](**arguments)


class Server:
    """Works on a second thread, so that a call blocked inside librdkafka cannot delay the stop."""

    def __init__(self, start: Callable[[Workspace], Service]) -> None:
        self._start = start
        self._commands: queue.Queue[bytes] = queue.Queue()
        self._exit_status: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._stopping = threading.Event()

    def run(self) -> NoReturn:
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: self._exit_status.put(0))
        workspace = Workspace()
        threading.Thread(target=self._read_commands, daemon=True).start()
        threading.Thread(target=self._work, args=(workspace,), daemon=True).start()
        status = self._wait_for_stop()
        self._stopping.set()
        workspace.close()
        # An ordinary exit would wait for Kafka clients to take leave of brokers that are gone.
        os._exit(status)

    def _wait_for_stop(self) -> int:
        while True:
            # A signal that lands on another thread does not wake this one, which runs its handler.
            try:
                return self._exit_status.get(timeout=0.2)
            except queue.Empty:
                continue

    def _read_commands(self) -> None:
        try:
            for line in sys.stdin.buffer:
                if line.strip():
                    self._commands.put(line)
            # Commands that were piped in still get their answers.
            self._commands.join()
        finally:
            self._exit_status.put(0)

    def _work(self, workspace: Workspace) -> None:
        try:
            service = self._start(workspace)
            print(json.dumps(service.ready), flush=True)
            while True:
                print(self._answer(service, self._commands.get()), flush=True)
                self._commands.task_done()
        except BrokenPipeError:
            self._exit_status.put(0)
        except Exception as error:
            if not self._stopping.is_set():
                logging.error("error: %s", explain(error))
            self._exit_status.put(1)

    def _answer(self, service: Service, line: bytes) -> str:
        try:
            return json.dumps({"ok": perform(service.operations, line)})
        except Exception as error:
            return json.dumps({"error": explain(error)})
