"""A loopback proxy that relays Kafka's frames, and can lose one request or its reply."""

import contextlib
import socket
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from weir_rig.errors import RigError
from weir_rig.kafka.wire import endpoint, int32
from weir_rig.waiting import PATIENCE_SECONDS

MOMENTS = ("request", "reply", "cut")


@dataclass
class Intercept:
    api_key: int
    at: str
    taken: bool = False
    happened: threading.Event = field(default_factory=threading.Event)


class FaultProxy:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._intercept: Intercept | None = None
        self._forwarded: Counter[int] = Counter()

    def listen(self, address: str, broker: str) -> None:
        server = socket.create_server(endpoint(address))
        threading.Thread(target=self._accept, args=(server, broker), daemon=True).start()

    def intercept(self, api_key: int, at: str) -> None:
        """Applies to the next such request on any connection, and replaces an intercept not yet used."""
        if at not in MOMENTS:
            raise RigError(f"at is one of {list(MOMENTS)}")
        with self._lock:
            self._intercept = Intercept(api_key, at)

    def await_intercept(self) -> None:
        if self._intercept is None:
            raise RigError("no intercept was asked for")
        if not self._intercept.happened.wait(PATIENCE_SECONDS):
            missing = "reply" if self._intercept.taken else "request"
            raise RigError(f"no {missing} with API key {self._intercept.api_key} came")

    def request_count(self, api_key: int) -> int:
        with self._lock:
            return self._forwarded[api_key]

    def admit(self, api_key: int) -> Intercept | None:
        """Counts a request unless it is to be swallowed, and hands over the intercept that it sets off."""
        with self._lock:
            due = self._intercept
            if due is None or due.taken or due.api_key != api_key:
                self._forwarded[api_key] += 1
                return None
            due.taken = True
            if due.at != "request":
                self._forwarded[api_key] += 1
            return due

    def _accept(self, server: socket.socket, broker: str) -> None:
        while True:
            client, _ = server.accept()
            threading.Thread(target=self._serve, args=(client, broker), daemon=True).start()

    def _serve(self, client: socket.socket, broker: str) -> None:
        with contextlib.suppress(OSError), client, socket.create_connection(endpoint(broker)) as upstream:
            Relay(self, client, upstream).run()


class Relay:
    """One client's connection. Replies come in order, so none can follow one that was lost."""

    def __init__(self, proxy: FaultProxy, client: socket.socket, broker: socket.socket) -> None:
        self._proxy = proxy
        self._client = client
        self._broker = broker
        self._by_correlation_id: dict[bytes, Intercept] = {}
        self._silent = False
        for each in (client, broker):
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def run(self) -> None:
        replies = threading.Thread(target=self._relay_replies, daemon=True)
        replies.start()
        with contextlib.suppress(OSError):
            self._relay_requests()
        # Half a close, so that the reply to a request already forwarded is still seen.
        shut(self._broker, socket.SHUT_WR)
        replies.join()

    def _relay_requests(self) -> None:
        requests = frames(self._client)
        for request in requests:
            if intercept := self._proxy.admit(int.from_bytes(request[:2], "big")):
                if intercept.at == "request":
                    self._silent = True
                    intercept.happened.set()
                    discard(requests)
                    return
                self._by_correlation_id[request[4:8]] = intercept
            self._broker.sendall(int32(len(request)) + request)

    def _relay_replies(self) -> None:
        replies = frames(self._broker)
        for reply in replies:
            if intercept := self._by_correlation_id.pop(reply[:4], None):
                self._silent = True
                if intercept.at == "cut":
                    shut(self._client, socket.SHUT_RDWR)
                intercept.happened.set()
                discard(replies)
                return
            with contextlib.suppress(OSError):
                self._client.sendall(int32(len(reply)) + reply)
        if not self._silent:
            shut(self._client, socket.SHUT_RDWR)


def frames(connection: socket.socket) -> Iterator[bytes]:
    with contextlib.suppress(OSError), connection.makefile("rb") as stream:
        while size := int.from_bytes(stream.read(4), "big"):
            if len(frame := stream.read(size)) < size:
                return
            yield frame


def discard(remaining: Iterator[bytes]) -> None:
    for _ in remaining:
        pass


def shut(connection: socket.socket, how: int) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(how)
