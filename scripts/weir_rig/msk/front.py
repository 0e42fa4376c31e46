"""Does TLS and SASL as MSK's IAM listener does, and leaves every other request to a real broker."""

import contextlib
import json
import socket
import ssl
import struct
import threading
import time
import uuid

from confluent_kafka import KafkaError

from weir_rig.kafka.proxy import framed, frames
from weir_rig.kafka.wire import (
    API_VERSIONS,
    Reply,
    RequestHeader,
    array,
    body_of,
    compact_string,
    endpoint,
    header_of,
    int32,
    string,
    varint,
)
from weir_rig.msk.claims import IAM, OAUTHBEARER, PAYLOAD_VERSION
from weir_rig.msk.judge import Judge
from weir_rig.security.listeners import REAUTH_MS

PRODUCE, SASL_HANDSHAKE, SASL_AUTHENTICATE = 0, 17, 36
FIRST_FLEXIBLE_PRODUCE, FIRST_FLEXIBLE_AUTHENTICATE = 9, 2
MECHANISMS = (IAM, OAUTHBEARER)
NO_TAGS = COMPACT_NULL = b"\0"


def listen(address: str, broker: str, tls: ssl.SSLContext, judge: Judge) -> None:
    server = socket.create_server(endpoint(address))

    def serve(plain: socket.socket) -> None:
        with contextlib.suppress(OSError), plain, socket.create_connection(endpoint(broker)) as upstream:
            for each in (plain, upstream):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with tls.wrap_socket(plain, server_side=True) as client:
                Conversation(client, upstream, judge).run()

    def accept() -> None:
        while True:
            threading.Thread(target=serve, args=(server.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def expects_reply(header: RequestHeader, body: Reply) -> bool:
    if header.api_key != PRODUCE:
        return True
    if header.version >= FIRST_FLEXIBLE_PRODUCE:
        body.tags()
        _transactional_id = body.compact_string()
    else:
        _transactional_id = body.string()
    acknowledgements = body.integer(2)
    return acknowledgements != 0


def authenticate_reply(version: int, refusal: str | None, message: bytes) -> bytes:
    code = struct.pack(">h", KafkaError.SASL_AUTHENTICATION_FAILED if refusal else 0)
    lifetime = struct.pack(">q", 0 if refusal else REAUTH_MS) if version > 0 else b""
    if version < FIRST_FLEXIBLE_AUTHENTICATE:
        return code + string(refusal) + int32(len(message)) + message + lifetime
    explanation = compact_string(refusal) if refusal else COMPACT_NULL
    return NO_TAGS + code + explanation + varint(len(message) + 1) + message + lifetime + NO_TAGS


class Conversation:
    """One client's connection. Like a broker, it reads no request until it has answered the last."""

    def __init__(self, client: socket.socket, broker: socket.socket, judge: Judge) -> None:
        self._client = client
        self._broker = broker
        self._replies = frames(broker)
        self._judge = judge
        # Set from a handshake until the login that follows it.
        self._mechanism: str | None = None
        self._principal: str | None = None
        self._session_ends = 0.0

    def run(self) -> None:
        """Each step says whether the connection stays open."""
        for request in frames(self._client):
            if not self._handle(request):
                return

    def _handle(self, request: bytes) -> bool:
        header, body = header_of(request), body_of(request)
        if self._mechanism:
            return header.api_key == SASL_AUTHENTICATE and self._authenticate(self._mechanism, header, body)
        if header.api_key == SASL_HANDSHAKE:
            return self._shake_hands(header, body)
        # As in Kafka, the next request ends an expired session, so an idle client can still log in again.
        in_session = time.monotonic() < self._session_ends
        is_greeting = header.api_key == API_VERSIONS and self._principal is None
        return (in_session or is_greeting) and self._forward(request, expects_reply(header, body))

    def _shake_hands(self, header: RequestHeader, body: Reply) -> bool:
        mechanism = body.string()
        if header.version == 0:
            # After it, tokens would come without Kafka's headers.
            code = KafkaError.UNSUPPORTED_VERSION
        else:
            code = 0 if mechanism in MECHANISMS else KafkaError.UNSUPPORTED_SASL_MECHANISM
        self._mechanism = mechanism
        self._reply(header, struct.pack(">h", code) + array([string(each) for each in MECHANISMS]))
        return code == 0

    def _authenticate(self, mechanism: str, header: RequestHeader, body: Reply) -> bool:
        if header.version >= FIRST_FLEXIBLE_AUTHENTICATE:
            body.tags()
            message = body.take(body.varint() - 1)
        else:
            message = body.take(body.integer(4))
        login = self._judge.decide(mechanism, message, self._principal)
        request_id = str(uuid.uuid4())
        if not login.accepted:
            self._reply(header, authenticate_reply(header.version, f"[{request_id}]: Access denied", b""))
            return False
        self._mechanism, self._principal = None, login.principal
        self._session_ends = time.monotonic() + REAUTH_MS / 1000
        receipt = json.dumps({"version": PAYLOAD_VERSION, "request-id": request_id}).encode()
        # To OAUTHBEARER, anything but an empty answer is an error.
        self._reply(header, authenticate_reply(header.version, None, receipt if mechanism == IAM else b""))
        return True

    def _forward(self, request: bytes, is_answered: bool) -> bool:
        self._broker.sendall(framed(request))
        if not is_answered:
            return True
        if reply := next(self._replies, None):
            self._client.sendall(framed(reply))
        return reply is not None

    def _reply(self, header: RequestHeader, body: bytes) -> None:
        self._client.sendall(framed(header.correlation_id + body))
