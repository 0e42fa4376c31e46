"""Certificates, keys and stores, made once with openssl and keytool in the ways that people make them."""

import shutil
import ssl
from pathlib import Path

from weir_rig.cache import cached
from weir_rig.processes import Workspace
from weir_rig.security.accounts import WEIR

# Raise this with any change to what is made, or machines keep what they have.
REVISION = 1
DAYS = "7300"
SERVER_NAME = "localhost"
STORE_PASSWORD = "store-secret"
KEY_PASSWORD = "key-secret"

BROKER_STORE = "broker.p12"
SIGNING_KEY = "token-signing.key"
CLIENT_FILES = {
    "ca_pem": "ca.pem",
    "truststore_p12": "truststore.p12",
    "truststore_jks": "truststore.jks",
    "other_ca_pem": "other-ca.pem",
    "client_cert_pem": "client.pem",
    "client_key_pkcs8": "client.key",
    "client_key_pkcs8_encrypted": "client-encrypted.key",
    "client_key_pkcs8_encrypted_3des": "client-encrypted-3des.key",
    "client_key_pkcs1": "client-pkcs1.key",
    "client_key_and_cert_pem": "client-key-and-cert.pem",
    "client_p12": "client.p12",
    "client_p12_openssl": "client-openssl.p12",
    "client_jks": "client.jks",
    "client_jks_key_password": "client-key-password.jks",
    "stranger_cert_pem": "stranger.pem",
    "stranger_key_pkcs8": "stranger.key",
}


class Maker:
    """Works in the workspace. No argument holds a space, so each command is written as one string."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def make_all(self, directory: Path) -> None:
        self._authority("ca")
        self._authority("other-ca")
        self._leaf("broker", "ca", SERVER_NAME, f"-addext subjectAltName=DNS:{SERVER_NAME}")
        self._leaf("client", "ca", WEIR.name)
        self._leaf("stranger", "other-ca", WEIR.name)
        self._bundle("broker", BROKER_STORE)
        self._client_keys()
        self._client_stores()
        self._trust_stores()
        self._openssl(f"genrsa -out {SIGNING_KEY} 2048")
        for name in (BROKER_STORE, SIGNING_KEY, *CLIENT_FILES.values()):
            shutil.move(self._workspace.directory / name, directory)

    def _authority(self, name: str) -> None:
        self._certificate(name, f"-subj /CN=weir-rig-{name} -addext keyUsage=critical,keyCertSign,cRLSign")

    def _leaf(self, name: str, authority: str, common_name: str, extensions: str = "") -> None:
        signer = f"-CA {authority}.pem -CAkey {authority}.key"
        self._certificate(
            name, f"-subj /O=Rig/CN={common_name} {signer} -addext basicConstraints=CA:FALSE {extensions}"
        )

    def _certificate(self, name: str, details: str) -> None:
        files = f"-keyout {name}.key -out {name}.pem"
        self._openssl(f"req -x509 -newkey rsa:2048 -nodes -days {DAYS} {files} {details}")

    def _bundle(self, name: str, store: str) -> None:
        contents = f"-name {name} -inkey {name}.key -in {name}.pem -certfile ca.pem"
        self._openssl(f"pkcs12 -export {contents} -passout pass:{STORE_PASSWORD} -out {store}")

    def _client_keys(self) -> None:
        encrypt = f"pkcs8 -topk8 -in client.key -passout pass:{KEY_PASSWORD}"
        self._openssl(f"{encrypt} -out client-encrypted.key")
        # Java clients cannot read openssl's default encryption, so their users choose this one.
        self._openssl(f"{encrypt} -v1 PBE-SHA1-3DES -out client-encrypted-3des.key")
        self._openssl("rsa -traditional -in client.key -out client-pkcs1.key")
        parts = [(self._workspace.directory / name).read_text() for name in ("client.key", "client.pem")]
        self._workspace.write("client-key-and-cert.pem", "".join(parts))

    def _client_stores(self) -> None:
        self._bundle("client", "client-openssl.p12")
        source = f"-srckeystore client-openssl.p12 -srcstorepass {STORE_PASSWORD} -srcalias client"
        for store, kind, key_password in (
            ("client.p12", "PKCS12", STORE_PASSWORD),
            ("client.jks", "JKS", STORE_PASSWORD),
            ("client-key-password.jks", "JKS", KEY_PASSWORD),
        ):
            passwords = f"-deststorepass {STORE_PASSWORD} -destkeypass {key_password}"
            self._keytool(f"-importkeystore {source} -destkeystore {store} -deststoretype {kind} {passwords}")

    def _trust_stores(self) -> None:
        for store, kind in (("truststore.p12", "PKCS12"), ("truststore.jks", "JKS")):
            target = f"-keystore {store} -storetype {kind} -storepass {STORE_PASSWORD}"
            self._keytool(f"-importcert -alias ca -file ca.pem {target}")

    def _openssl(self, arguments: str) -> None:
        self._workspace.run("openssl", ["openssl", *arguments.split()])

    def _keytool(self, arguments: str) -> None:
        self._workspace.run("keytool", ["keytool", *arguments.split(), "-noprompt"])


def certificates(workspace: Workspace) -> Path:
    return cached("certificates", f"revision-{REVISION}", Maker(workspace).make_all)


def client_pem_files(workspace: Workspace) -> dict[str, str]:
    """What the client of an HTTP server may be given: authorities and identities, both right and wrong."""
    authorities = ("ca_pem", "other_ca_pem")
    identities = ("client_cert_pem", "client_key_pkcs8", "stranger_cert_pem", "stranger_key_pkcs8")
    return {name: str(certificates(workspace) / CLIENT_FILES[name]) for name in authorities + identities}


def server_context(workspace: Workspace, mutual: bool = False) -> ssl.SSLContext:
    """For a server of the rig's own, under the brokers' certificate."""
    store, pem = certificates(workspace) / BROKER_STORE, workspace.directory / "server.pem"
    unpack = ["-in", str(store), "-passin", f"pass:{STORE_PASSWORD}", "-out", str(pem)]
    workspace.run("openssl", ["openssl", "pkcs12", "-nodes", *unpack])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    if mutual:
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(certificates(workspace) / CLIENT_FILES["ca_pem"])
    return context
