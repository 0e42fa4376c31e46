"""Finds loopback ports that stay free, even while the server on one is down."""

import fcntl
import os
import random
import socket
from functools import cache

from weir_rig.cache import cache_directory
from weir_rig.errors import RigError

HOST = "127.0.0.1"

# Below the range that the system gives to outgoing connections and to servers that ask for port 0.
_candidates = random.sample(range(20000, 30000), 10000)


@cache
def _claims_file() -> int:
    """Rigs claim a port by locking the byte at its number, until they exit."""
    return os.open(cache_directory("locks") / "ports", os.O_CREAT | os.O_WRONLY, 0o644)


def claim_port() -> int:
    claims = _claims_file()
    while _candidates:
        port = _candidates.pop()
        try:
            fcntl.lockf(claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            with socket.socket() as trial:
                trial.bind((HOST, port))
        except OSError:
            continue
        return port
    raise RigError("no loopback port is free")


def claim_address() -> str:
    return f"{HOST}:{claim_port()}"
