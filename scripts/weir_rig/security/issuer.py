"""Decides who gets an OAuth token under the client credentials grant, and for how long."""

import math
import threading
import time
import uuid
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from weir_rig.errors import RigError
from weir_rig.security import jwt
from weir_rig.security.accounts import ACCOUNTS, Account

ISSUER = "weir-rig"
AUDIENCE = "kafka"
LIFETIME_SECONDS = 3600

Answer = tuple[int, dict[str, object]]


@dataclass
class Client:
    secret: str
    required_scope: str | None = None
    lifetime: int = LIFETIME_SECONDS
    failure: int | None = None
    hiccups: int = 0
    issued: int = 0


class Issuer:
    """An operation without a `client_id` is about every client that there is now."""

    def __init__(self, key: Path) -> None:
        self.key_set = jwt.key_set(key)
        self._key = key
        self._clients = {name: Client(password) for name, password in ACCOUNTS.values()}
        self._expiries: dict[str, int] = {}
        self._lock = threading.Lock()

    def set_oauth_client(self, client_id: str, secret: str, required_scope: str | None = None) -> None:
        """Adds a client or starts one afresh. Kafka knows it as User:`client_id`."""
        self._clients[client_id] = Client(secret, required_scope)

    def set_token_lifetime(self, seconds: int = LIFETIME_SECONDS, client_id: str | None = None) -> None:
        for client in self._chosen(client_id):
            client.lifetime = seconds

    def set_token_failure(self, status: int | None = None, client_id: str | None = None) -> None:
        """Answers with this HTTP status instead of a token. No status ends the failure."""
        for client in self._chosen(client_id):
            client.failure = status

    def set_token_hiccups(self, count: int, client_id: str | None = None) -> None:
        """Answers the next few requests with 503."""
        for client in self._chosen(client_id):
            client.hiccups = count

    def tokens_issued(self, client_id: str | None = None) -> int:
        return sum(client.issued for client in self._chosen(client_id))

    def is_valid(self, token: str) -> bool:
        return time.time() < self._expiries.get(token, 0)

    def revoke_tokens(self) -> None:
        """Only the rig's HTTP servers notice. Kafka checks a token's signature, and never asks."""
        self._expiries.clear()

    def grant(self, readings: list[Account], grant_type: str | None, scope: str | None) -> Answer:
        """`readings` are the ways in which the request's credentials can be understood."""
        for name, secret in readings:
            if (client := self._clients.get(name)) and client.secret == secret:
                break
        else:
            return HTTPStatus.UNAUTHORIZED, {"error": "invalid_client"}
        if client.hiccups:
            client.hiccups -= 1
            return HTTPStatus.SERVICE_UNAVAILABLE, {"error": "temporarily_unavailable"}
        if client.failure:
            return client.failure, {"error": "temporarily_unavailable"}
        if grant_type != "client_credentials":
            return HTTPStatus.BAD_REQUEST, {"error": "unsupported_grant_type"}
        if client.required_scope and client.required_scope != scope:
            return HTTPStatus.BAD_REQUEST, {"error": "invalid_scope"}
        return HTTPStatus.OK, self._issue(name, client, scope)

    def _issue(self, name: str, client: Client, scope: str | None) -> dict[str, object]:
        now, lifetime = time.time(), client.lifetime
        scoped = {"scope": scope} if scope else {}
        # Rounded up, so that a short-lived token never ends before its expires_in says.
        times = {"iat": int(now), "exp": math.ceil(now) + lifetime}
        claims = {"iss": ISSUER, "aud": AUDIENCE, "sub": name, "jti": str(uuid.uuid4()), **times, **scoped}
        token = jwt.sign(self._key, claims)
        with self._lock:
            client.issued += 1
            self._expiries[token] = times["exp"]
        return {"access_token": token, "token_type": "Bearer", "expires_in": lifetime, **scoped}

    def _chosen(self, client_id: str | None) -> list[Client]:
        if client_id is None:
            return list(self._clients.values())
        if client_id not in self._clients:
            raise RigError(f"there is no OAuth client {client_id!r}")
        return [self._clients[client_id]]
