"""Reads the message of either SASL mechanism as the signed request that it stands for."""

import json
import re
from base64 import urlsafe_b64decode
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

IAM, OAUTHBEARER = "AWS_MSK_IAM", "OAUTHBEARER"
PAYLOAD_VERSION = "2020_10_22"
# AWS_MSK_IAM has these in lower case, but they are signed as they stand here.
PARAMETERS = (
    "Action",
    "X-Amz-Algorithm",
    "X-Amz-Credential",
    "X-Amz-Date",
    "X-Amz-Expires",
    "X-Amz-Security-Token",
    "X-Amz-Signature",
    "X-Amz-SignedHeaders",
)
# RFC 7628, with a token in base64url that has no padding.
BEARER_MESSAGE = re.compile(rb"n,(?:a=[^,]+)?,\x01auth=Bearer ([\w-]+)\x01(?:[A-Za-z]+=[^\x01]*\x01)*\x01")


@dataclass(frozen=True)
class Claim:
    host: str
    query: dict[str, str]


def read_claim(mechanism: str, message: bytes) -> Claim:
    """Raises ValueError if the message is malformed."""
    return read_payload(message) if mechanism == IAM else read_bearer_message(message)


def read_payload(message: bytes) -> Claim:
    payload = json.loads(message)
    if not isinstance(payload, dict) or not all(isinstance(value, str) for value in payload.values()):
        raise ValueError("The payload is not an object of strings.")
    if payload.get("version") != PAYLOAD_VERSION:
        raise ValueError(f"The payload's version is not {PAYLOAD_VERSION}.")
    query = {name: payload[name.lower()] for name in PARAMETERS if name.lower() in payload}
    return Claim(payload.get("host", ""), query)


def read_bearer_message(message: bytes) -> Claim:
    if not (parts := BEARER_MESSAGE.fullmatch(message)):
        raise ValueError("The message holds no bearer token in base64url without padding.")
    url = urlsplit(urlsafe_b64decode(parts[1] + b"==").decode())
    if url.scheme != "https" or url.path not in ("", "/"):
        raise ValueError("The token is not the root of an HTTPS server.")
    # Clients add their name after they have signed.
    return Claim(url.netloc, {name: value for name, value in parse_qsl(url.query) if name != "User-Agent"})
