"""Builds the Go program beside this file, and runs it."""

import hashlib
import logging
from pathlib import Path

from weir_rig.cache import cached
from weir_rig.kafka import probes
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.serving import Service

BROKERS = 3
MODULE = Path(__file__).parent
SOURCES = ("go.mod", "go.sum", "main.go")


def kfake_program(workspace: Workspace) -> Path:
    def build(directory: Path) -> None:
        logging.info("Building kfake")
        output = str(directory / "kfake")
        workspace.run("go", ["go", "build", "-C", str(MODULE), "-buildvcs=false", "-o", output, "."])

    digest = hashlib.sha256(b"".join((MODULE / name).read_bytes() for name in SOURCES)).hexdigest()
    return cached("programs", f"kfake-{digest[:12]}", build) / "kfake"


def kfake_service(workspace: Workspace) -> Service:
    ports = [str(claim_port()) for _ in range(BROKERS)]
    addresses = [f"{HOST}:{port}" for port in ports]
    workspace.start("kfake", [str(kfake_program(workspace)), *ports]).wait_until(
        "every broker to list the others",
        lambda: all(len(probes.view_of(address, []).brokers) == BROKERS for address in addresses),
    )
    return Service({"bootstrap": ",".join(addresses)})
