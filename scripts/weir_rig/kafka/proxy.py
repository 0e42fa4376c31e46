"""A loopback proxy for Kafka's frames that can delay, damage, hold or lose replies, and hide APIs."""

import contextlib
import random
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from weir_rig.errors import RigError
from weir_rig.kafka.hiding import HiddenApis
from weir_rig.kafka.wire import API_VERSIONS, endpoint, header_of, int32
from weir_rig.waiting import PATIENCE_SECONDS

MOMENTS = ("request", "hold", "reply", "cut")


def framed(frame: bytes) -> bytes:
    return int32(len(frame)) + frame


# What is sent in a reply's place. Those that keep its correlation id get as far as the decoder.
DAMAGES: dict[str, Callable[[bytes], bytes]] = {
    "cut_inside": lambda reply: framed(reply)[: 4 + len(reply) // 2],
    "too_short": lambda reply: framed(reply[: 4 + (len(reply) - 4) // 2]),
    "garbage": lambda reply: framed(reply[:4] + random.Random(len(reply)).randbytes(len(reply))),
    "endless_arrays": lambda reply: framed(reply[:4] + bytes(5) + b"\xff\xff\xff\xff\x07" * 8),
    "another_request": lambda reply: framed(b"\x7f" + reply[1:]),
    "oversized": lambda reply: int32(2**31 - 1) + reply,
}


@dataclass
class Intercept:
    api_key: int
    at: str
    released: threading.Event
    taken: bool = False
    happened: threading.Event = field(default_factory=threading.Event)


class FaultProxy:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._intercept: Intercept | None = None
        self._forwarded: Counter[int] = Counter()
        self._released = threading.Event()
        self._hidden = HiddenApis()
        self._relays: set[Relay] = set()
        self.delay_seconds = 0.0
        self.damages: dict[int, str] = {}

    def listen(self, address: str, broker: str) -> None:
        server = socket.create_server(endpoint(address))
        threading.Thread(target=self._accept, args=(server, broker), daemon=True).start()

    def intercept(self, api_key: int, at: str) -> None:
        """Applies to the next such request on any connection, and replaces an intercept not yet used."""
        if at not in MOMENTS:
            raise RigError(f"at is one of {list(MOMENTS)}")
        with self._lock:
            self._intercept = Intercept(api_key, at, self._released)

    def release(self) -> None:
        """Lets every held request go on to its broker."""
        released, self._released = self._released, threading.Event()
        released.set()

    def delay(self, milliseconds: int) -> None:
        self.delay_seconds = milliseconds / 1000

    def damage(self, api_keys: list[int], how: str) -> None:
        """Applies to every reply to these requests, until it is called again."""
        if how not in DAMAGES:
            raise RigError(f"how is one of {list(DAMAGES)}")
        self.damages = dict.fromkeys(api_keys, how)

    def hide_apis(self, keys: list[int]) -> None:
        """Replaces the hidden keys. Closes every connection, since its client remembers what was offered."""
        with self._lock:
            self._hidden = HiddenApis(frozenset(keys))
            for relay in self._relays:
                relay.cut()

    def hidden_api_requests(self) -> list[int]:
        """The keys that were used all the same since they were hidden, each once."""
        return sorted(self._hidden.requested)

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
            with self._lock:
                # A relay keeps these, so a request from before a key was hidden is never counted.
                relay = Relay(self, client, upstream, self._hidden)
                self._relays.add(relay)
            try:
                relay.run()
            finally:
                with self._lock:
                    self._relays.remove(relay)


class Relay:
    """One client's connection. Replies come in order, so none can follow one that was lost."""

    def __init__(
        self, proxy: FaultProxy, client: socket.socket, broker: socket.socket, hidden: HiddenApis
    ) -> None:
        self._proxy = proxy
        self._client = client
        self._broker = broker
        self._hidden = hidden
        self._api_versions_asked: dict[bytes, int] = {}
        self._by_correlation_id: dict[bytes, Intercept] = {}
        self._damages: dict[bytes, str] = {}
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

    def cut(self) -> None:
        for each in (self._broker, self._client):
            shut(each, socket.SHUT_RDWR)

    def _relay_requests(self) -> None:
        requests = frames(self._client)
        for request in requests:
            api_key, version, correlation_id = header_of(request)
            if api_key in self._hidden.keys:
                self._hidden.requested.add(api_key)
                self.cut()
                return
            if api_key == API_VERSIONS:
                self._api_versions_asked[correlation_id] = version
            if how := self._proxy.damages.get(api_key):
                self._damages[correlation_id] = how
            if intercept := self._proxy.admit(api_key):
                if intercept.at == "request":
                    self._silent = True
                    intercept.happened.set()
                    discard(requests)
                    return
                if intercept.at == "hold":
                    intercept.happened.set()
                    intercept.released.wait()
                else:
                    self._by_correlation_id[correlation_id] = intercept
            self._broker.sendall(framed(request))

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
            time.sleep(self._proxy.delay_seconds)
            if (version := self._api_versions_asked.pop(reply[:4], None)) is not None:
                reply = self._hidden.censor(reply, version)
            how = self._damages.pop(reply[:4], None)
            with contextlib.suppress(OSError):
                self._client.sendall(DAMAGES[how](reply) if how else framed(reply))
            if how == "cut_inside":
                break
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
