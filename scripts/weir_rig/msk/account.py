"""The AWS account: its roles, and the credentials that have been issued in it."""

import math
import secrets
import time
from base64 import b64encode
from dataclasses import dataclass
from datetime import datetime, timezone

REGION = "eu-west-1"
ACCOUNT_ID = "123456789012"

ROLE_ARN, BRIEF_ROLE_ARN, DENIED_ROLE_ARN = (
    f"arn:aws:iam::{ACCOUNT_ID}:role/{name}" for name in ("weir", "weir-brief", "weir-denied")
)
LIFETIME_SECONDS = 3600
BRIEF_LIFETIME_SECONDS = 8


class Refusal(Exception):
    """Carries the code that STS has for the reason."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Identity:
    access_key_id: str
    secret_access_key: str
    arn: str
    source: str = "static"
    session_token: str | None = None
    expires_at: float = math.inf
    session_name: str | None = None
    external_id: str | None = None

    @property
    def expiration(self) -> str:
        return timestamp(self.expires_at)


def timestamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def user(name: str, access_key_id: str) -> Identity:
    return Identity(access_key_id, f"made/up+secret-of-{name}", f"arn:aws:iam::{ACCOUNT_ID}:user/{name}")


WEIR = user("weir", "MADEUPKEYFORWEIR0001")
# AWS's own clients have a key to themselves, so that their logins can be told from Weir's.
WITNESS = user("witness", "MADEUPKEYFORWITNESS1")


def session_arn(role: str, session_name: str) -> str:
    return f"arn:aws:sts::{ACCOUNT_ID}:assumed-role/{role}/{session_name}"


class Account:
    def __init__(self) -> None:
        self._identities = {each.access_key_id: each for each in (WEIR, WITNESS)}

    def issue(
        self,
        source: str,
        arn: str,
        seconds: int = LIFETIME_SECONDS,
        session_name: str | None = None,
        external_id: str | None = None,
    ) -> Identity:
        identity = Identity(
            access_key_id=f"MADEUP{secrets.token_hex(7).upper()}",
            secret_access_key=b64encode(secrets.token_bytes(30)).decode(),
            arn=arn,
            source=source,
            # Always with the three characters that a careless URL gets wrong.
            session_token=f"made/up+{b64encode(secrets.token_bytes(64)).decode()}",
            expires_at=math.ceil(time.time()) + seconds,
            session_name=session_name,
            external_id=external_id,
        )
        self._identities[identity.access_key_id] = identity
        return identity

    def find(self, access_key_id: str) -> Identity | None:
        return self._identities.get(access_key_id)

    def valid_identity(self, access_key_id: str, session_token: str | None) -> Identity:
        identity = self.find(access_key_id)
        if identity is None or identity.session_token != session_token:
            raise Refusal("InvalidClientTokenId", "The security token included in the request is invalid.")
        if time.time() >= identity.expires_at:
            raise Refusal("ExpiredToken", "The security token included in the request is expired")
        return identity
