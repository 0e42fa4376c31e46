"""A distributed worker that is a Connect cluster by itself, and can be killed, frozen and brought back."""

import contextlib
import secrets
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException

from weir_rig.connect.jars import connect_jars, debezium_plugins
from weir_rig.gate import Request, Response, authorization_of
from weir_rig.java import properties, server_command
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.security.accounts import Account
from weir_rig.security.certificates import (
    BROKER_STORE,
    CLIENT_FILES,
    SERVER_NAME,
    STORE_PASSWORD,
    certificates,
    client_pem_files,
)
from weir_rig.waiting import PATIENCE_SECONDS

LOGIN = Account("weir", "weir-connect-secret")
BASIC_AUTH = "org.apache.kafka.connect.rest.basic.auth.extension"
STRING_CONVERTER = "org.apache.kafka.connect.storage.StringConverter"
FILE_PROVIDER = {
    "config.providers": "file",
    "config.providers.file.class": "org.apache.kafka.common.config.provider.FileConfigProvider",
}


@dataclass(frozen=True)
class WorkerOptions:
    bootstrap: str
    # Its internal topics are named after it too, so workers of different groups can share a Kafka.
    group: str | None = None
    basic: bool = False
    tls: bool = False
    mutual_tls: bool = False
    file_provider: bool = False
    debezium: bool = False
    overrides: dict[str, str] = field(default_factory=dict)


def storage_settings(group: str) -> dict[str, str]:
    settings = {"group.id": group, "offset.storage.partitions": "1", "status.storage.partitions": "1"}
    for store, topic in (("config", "configs"), ("offset", "offsets"), ("status", "status")):
        settings[f"{store}.storage.topic"] = f"{group}-{topic}"
        settings[f"{store}.storage.replication.factor"] = "1"
    return settings


class Worker:
    def __init__(self, workspace: Workspace, options: WorkerOptions) -> None:
        """Starts the process, and does not wait for it."""
        self._workspace = workspace
        self._options = options
        self._group = options.group or f"workers-{secrets.token_hex(4)}"
        self._port = claim_port()
        self._tls_port = claim_port() if options.tls or options.mutual_tls else None
        self.url = f"http://{HOST}:{self._port}"
        self.files = workspace.directory / "files"
        self.files.mkdir()
        self._command = self._prepare()
        self._child = workspace.start("connect", self._command)

    def description(self) -> dict[str, object]:
        description: dict[str, object] = {"url": self.url, "group": self._group, "files": str(self.files)}
        if self._options.basic:
            description |= {"username": LOGIN.name, "password": LOGIN.password}
            description["authorization"] = authorization_of(*LOGIN)
        if self._tls_port:
            description["tls_url"] = f"https://{SERVER_NAME}:{self._tls_port}"
            description |= client_pem_files(self._workspace)
        return description

    def ask(self, request: Request) -> Response:
        """Answers 502 for a worker that can't be reached, as a proxy does."""
        headers = {"Content-Type": "application/json"}
        if self._options.basic:
            headers["Authorization"] = authorization_of(*LOGIN)
        with contextlib.closing(HTTPConnection(HOST, self._port, timeout=PATIENCE_SECONDS)) as connection:
            try:
                connection.request(request.method, request.target, request.body or None, headers)
                answer = connection.getresponse()
                return Response(answer.status, answer.read())
            except (OSError, HTTPException) as error:
                return Response.refusal(HTTPStatus.BAD_GATEWAY, HTTPStatus.BAD_GATEWAY, str(error))

    def wait_until_serving(self) -> None:
        health = Request("GET", "/health")
        self._child.wait_until("its health check", lambda: self.ask(health).status == HTTPStatus.OK)

    def kill(self) -> None:
        self._child.kill()

    def freeze(self) -> None:
        self._child.freeze()

    def thaw(self) -> None:
        self._child.thaw()

    def start(self) -> None:
        """Brings it back from any state, with its connectors."""
        if self._child.running:
            self.thaw()
        else:
            self._child = self._workspace.start("connect", self._command)
        self.wait_until_serving()

    def _prepare(self) -> list[str]:
        """Writes its files, and gives the command that runs it."""
        workspace, options = self._workspace, self._options
        java_options = ["-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
        settings = {
            "bootstrap.servers": options.bootstrap,
            "listeners": self.url,
            "key.converter": STRING_CONVERTER,
            "value.converter": STRING_CONVERTER,
            "offset.flush.interval.ms": "1000",
            "plugin.discovery": "service_load",
            "scheduled.rebalance.max.delay.ms": "0",
            **storage_settings(self._group),
            **(FILE_PROVIDER if options.file_provider else {}),
            **(self._tls_settings() if self._tls_port else {}),
        }
        if options.debezium:
            settings["plugin.path"] = str(debezium_plugins(workspace))
        if options.basic:
            settings["rest.extension.classes"] = f"{BASIC_AUTH}.BasicAuthSecurityRestExtension"
            users = workspace.write("connect-users.properties", properties({LOGIN.name: LOGIN.password}))
            login = f'KafkaConnect {{ {BASIC_AUTH}.PropertyFileLoginModule required file="{users}"; }};'
            java_options.append(f"-Djava.security.auth.login.config={workspace.write('connect.jaas', login)}")
        file = workspace.write("connect.properties", properties(settings | options.overrides))
        main = (*java_options, "org.apache.kafka.connect.cli.ConnectDistributed", str(file))
        return server_command(workspace, connect_jars(workspace), *main)

    def _tls_settings(self) -> dict[str, str]:
        directory = certificates(self._workspace)
        ssl = {
            "client.auth": "required" if self._options.mutual_tls else "none",
            "key.password": STORE_PASSWORD,
        }
        for store, file in (("keystore", BROKER_STORE), ("truststore", CLIENT_FILES["truststore_p12"])):
            ssl[f"{store}.location"] = str(directory / file)
            ssl[f"{store}.password"] = STORE_PASSWORD
            ssl[f"{store}.type"] = "PKCS12"
        return {
            "listeners": f"{self.url},https://{HOST}:{self._tls_port}",
            "rest.advertised.listener": "http",
            **{f"listeners.https.ssl.{name}": value for name, value in ssl.items()},
        }
