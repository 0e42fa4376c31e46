"""Just enough of Kafka's encoding to put one question to one broker."""

import io
import socket
import struct
from typing import NamedTuple

from confluent_kafka import KafkaError, KafkaException

from weir_rig.errors import NotYet

API_VERSIONS = 18
TIMEOUT_SECONDS = 3
NULL_ARRAY = struct.pack(">i", -1)


class NoAnswer(NotYet):
    """The broker is down, frozen or still starting."""


def int32(value: int) -> bytes:
    return struct.pack(">i", value)


def string(text: str | None) -> bytes:
    if text is None:
        return struct.pack(">h", -1)
    return struct.pack(">h", len(text.encode())) + text.encode()


def array(items: list[bytes]) -> bytes:
    return int32(len(items)) + b"".join(items)


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def compact_string(text: str) -> bytes:
    return varint(len(text.encode()) + 1) + text.encode()


def raise_code(code: int, message: str = "") -> None:
    if code:
        raise KafkaException(KafkaError(code, message) if message else KafkaError(code))


def endpoint(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    return host, int(port)


class Reply:
    def __init__(self, body: bytes) -> None:
        self._body = io.BytesIO(body)

    def skip(self, size: int) -> None:
        self._body.read(size)

    def take(self, size: int) -> bytes:
        return self._body.read(size)

    def integer(self, size: int) -> int:
        return int.from_bytes(self._body.read(size), "big", signed=True)

    def string(self) -> str:
        return self._body.read(max(self.integer(2), 0)).decode()

    def elements(self) -> range:
        return range(self.integer(4))

    def varint(self) -> int:
        byte = self._body.read(1)[0]
        return byte if byte < 0x80 else byte & 0x7F | self.varint() << 7

    def compact_string(self) -> str:
        return self._body.read(max(self.varint() - 1, 0)).decode()

    def tags(self) -> bytes:
        """The tagged fields, still encoded."""
        encoded = varint(count := self.varint())
        for _ in range(count):
            tag, size = self.varint(), self.varint()
            encoded += varint(tag) + varint(size) + self.take(size)
        return encoded

    def rest(self) -> bytes:
        return self._body.read()

    def skip_to_only_partition(self) -> None:
        _one_topic, _name = self.integer(4), self.string()
        self.skip(8)  # one partition, its number

    def raise_error_code(self) -> None:
        raise_code(self.integer(2))

    def raise_explained_error(self) -> None:
        raise_code(self.integer(2), self.string())


class RequestHeader(NamedTuple):
    api_key: int
    version: int
    correlation_id: bytes


def header_of(request: bytes) -> RequestHeader:
    return RequestHeader(
        int.from_bytes(request[:2], "big"), int.from_bytes(request[2:4], "big"), request[4:8]
    )


def body_of(request: bytes) -> Reply:
    """What follows the client id. In a flexible version, that starts with the header's tags."""
    body = Reply(request[8:])
    body.string()
    return body


def ask(address: str, api_key: int, version: int, body: bytes) -> Reply:
    request = struct.pack(">hhi", api_key, version, 1) + string("weir-rig") + body
    try:
        with socket.create_connection(endpoint(address), TIMEOUT_SECONDS) as connection:
            connection.sendall(int32(len(request)) + request)
            with connection.makefile("rb") as stream:
                size = int.from_bytes(stream.read(4), "big")
                frame = stream.read(size)
    except OSError as error:
        raise NoAnswer(f"{address}: {error}") from error
    if not frame or len(frame) < size:
        raise NoAnswer(f"{address} closed the connection")
    reply = Reply(frame)
    reply.skip(4)  # correlation id
    return reply
