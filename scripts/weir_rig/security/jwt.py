"""Signs JSON Web Tokens with openssl, which spares the rig a cryptography package."""

import json
import subprocess
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from pathlib import Path

KEY = {"alg": "RS256", "kid": "weir-rig"}
OPENSSL_EXPONENT = (65537).to_bytes(3, "big")


def base64url(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


def key_set(key: Path) -> dict[str, object]:
    printed = subprocess.check_output(["openssl", "rsa", "-in", key, "-noout", "-modulus"], input=b"")
    modulus = bytes.fromhex(printed.decode().removeprefix("Modulus="))
    public = {"kty": "RSA", "use": "sig", "n": base64url(modulus), "e": base64url(OPENSSL_EXPONENT)}
    return {"keys": [KEY | public]}


def sign(key: Path, claims: Mapping[str, object]) -> str:
    content = ".".join(base64url(json.dumps(part).encode()) for part in (KEY | {"typ": "JWT"}, claims))
    signature = subprocess.check_output(["openssl", "dgst", "-sha256", "-sign", key], input=content.encode())
    return f"{content}.{base64url(signature)}"
