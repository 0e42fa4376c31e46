"""A certificate for both names of loopback, from an authority that lasts as long as its server."""

from dataclasses import dataclass
from pathlib import Path

from weir_rig.ports import HOST
from weir_rig.processes import Workspace

SERVER_NAME = "localhost"


@dataclass(frozen=True)
class Identity:
    authority: Path
    certificate: Path
    key: Path


def make_identity(workspace: Workspace) -> Identity:
    def issue(name: str, details: str) -> None:
        # Unlike RSA's, these keys are made too quickly to be worth caching.
        key = f"-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key"
        workspace.run("openssl", f"openssl req -x509 {key} -days 30 -out {name}.pem {details}".split())

    issue("ca", "-subj /CN=weir-rig-company-ca -addext keyUsage=critical,keyCertSign,cRLSign")
    issue(
        "server",
        f"-subj /CN={SERVER_NAME} -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
        f" -addext extendedKeyUsage=serverAuth -addext subjectAltName=DNS:{SERVER_NAME},IP:{HOST}",
    )
    directory = workspace.directory
    return Identity(directory / "ca.pem", directory / "server.pem", directory / "server.key")
