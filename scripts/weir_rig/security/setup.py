"""Everything that --secured adds to a node."""

from weir_rig.kafka.settings import Listener
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.security import endpoint
from weir_rig.security.accounts import ACCOUNTS
from weir_rig.security.certificates import (
    CLIENT_FILES,
    KEY_PASSWORD,
    SERVER_NAME,
    SIGNING_KEY,
    STORE_PASSWORD,
    certificates,
)
from weir_rig.security.issuer import Issuer
from weir_rig.security.listeners import PROTOCOLS, REAUTH_MS, secured_settings
from weir_rig.security.scram import ScramUsers
from weir_rig.serving import Operations, by_name


def named_listener(protocol: str) -> Listener:
    port = claim_port()
    return Listener(protocol, f"{HOST}:{port}", advertised=f"{SERVER_NAME}:{port}")


class Security:
    def __init__(self, workspace: Workspace) -> None:
        self._directory = certificates(workspace)
        self._issuer = Issuer(self._directory / SIGNING_KEY)
        self._origin = endpoint.serve(self._issuer)
        keys_url = self._origin + endpoint.KEYS_PATH
        self.listeners = {name: named_listener(protocol) for name, protocol in PROTOCOLS.items()}
        self.settings = secured_settings(self._directory, keys_url)
        # Kafka fetches keys only from a URL that is also listed here.
        self.java_option = f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys_url}"

    def description(self) -> dict[str, object]:
        return {
            "listeners": {name.lower(): each.advertised for name, each in self.listeners.items()},
            "reauth_ms": REAUTH_MS,
            "users": {role: account._asdict() for role, account in ACCOUNTS.items()},
            "token_url": self._origin + endpoint.TOKEN_PATH,
            "files": {key: str(self._directory / name) for key, name in CLIENT_FILES.items()},
            "store_password": STORE_PASSWORD,
            "key_password": KEY_PASSWORD,
        }

    def enrol_users(self, bootstrap: str) -> Operations:
        """Needs the node to be up. Returns the operations on its users and their tokens."""
        users = ScramUsers(bootstrap, self.listeners["SASL_PLAINTEXT"].address)
        for account in ACCOUNTS.values():
            users.set_scram_user(*account)
        return by_name(
            users.set_scram_user,
            users.delete_scram_user,
            self._issuer.set_oauth_client,
            self._issuer.set_token_lifetime,
            self._issuer.set_token_failure,
            self._issuer.set_token_hiccups,
            self._issuer.tokens_issued,
        )
