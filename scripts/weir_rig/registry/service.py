"""The registry as a server, and the operations by which a test sets it up."""

import json
import threading

from weir_rig.errors import RigError
from weir_rig.gate import Gate, Request, Response
from weir_rig.processes import Workspace
from weir_rig.registry.refusals import Code, Refusal
from weir_rig.registry.routes import Call
from weir_rig.registry.rules import Rules
from weir_rig.registry.schema import Json, Reference, Schema
from weir_rig.registry.store import Store
from weir_rig.security import endpoint
from weir_rig.security.accounts import WEIR
from weir_rig.security.certificates import SIGNING_KEY, certificates, client_pem_files, server_context
from weir_rig.security.issuer import Issuer
from weir_rig.serving import Operations, Service, by_name


class Registry:
    """Only requests are held to its rules. `register` stores anything, so that tests can set up oddities."""

    def __init__(self) -> None:
        self._store = Store()
        self.rules = Rules(self._store)
        self._lock = threading.Lock()

    def new_gate(self) -> Gate:
        return Gate(self._answer, "application/vnd.schemaregistry.v1+json")

    def register(
        self,
        subject: str,
        schema: str,
        kind: str = "AVRO",
        references: list[Json] | None = None,
        rules: Json | None = None,
    ) -> int:
        with self._lock:
            given = Schema(schema, kind, Reference.all_of(references), rules)
            return self._store.register(subject, given).identifier

    def delete_softly(self, subject: str) -> None:
        with self._lock:
            for version in self._store.existing_versions(subject):
                version.deleted = True

    def fill(self, count: int, prefix: str = "topic-", versions: int = 1) -> None:
        """Adds subjects such as `topic-00042-value`, each with Avro schemas of its own."""
        fields = [{"name": f"field_{number}", "type": "long", "default": 0} for number in range(versions)]
        for index in range(count):
            for number in range(1, versions + 1):
                record = {"type": "record", "name": f"Event{index}", "fields": fields[:number]}
                self.register(f"{prefix}{index:05}-value", json.dumps(record))

    def _answer(self, request: Request) -> Response:
        try:
            with self._lock:
                return Response.of(Call(self._store, self.rules, request).answer())
        except RigError as error:
            # Any other comes from protoc.
            code = error.code if isinstance(error, Refusal) else Code.INVALID_SCHEMA
            return Response.refusal(code.status, code, str(error))


def demand_oauth(workspace: Workspace, gate: Gate) -> tuple[dict[str, str], Operations]:
    issuer = Issuer(certificates(workspace) / SIGNING_KEY)
    gate.require_token_from(issuer)
    token_url = endpoint.serve(issuer) + endpoint.TOKEN_PATH
    return {"token_url": token_url, "client_id": WEIR.name, "client_secret": WEIR.password}, by_name(
        issuer.set_oauth_client,
        issuer.set_token_lifetime,
        issuer.set_token_failure,
        issuer.tokens_issued,
        issuer.revoke_tokens,
    )


def registry_service(workspace: Workspace, tls: bool, mutual_tls: bool, oauth: bool) -> Service:
    registry = Registry()
    gate = registry.new_gate()
    # The witness has a port of its own, which needs no login, never fails and is not counted.
    ready = {"url": gate.serve(), "witness_url": registry.new_gate().serve()}
    operations = dict(
        by_name(
            registry.register, registry.delete_softly, registry.fill, gate.require, gate.fail, gate.requests
        )
    )
    if tls or mutual_tls:
        ready |= {"tls_url": gate.serve(server_context(workspace, mutual_tls))} | client_pem_files(workspace)
    if oauth:
        client, on_tokens = demand_oauth(workspace, gate)
        ready |= client
        operations |= on_tokens
    return Service(ready, operations)
