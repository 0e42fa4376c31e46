"""Creates, changes and deletes SCRAM users, and returns only when a login shows the change."""

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import (
    AdminClient,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialAlteration,
    UserScramCredentialDeletion,
    UserScramCredentialUpsertion,
)

from weir_rig.errors import RigError
from weir_rig.security.accounts import Account
from weir_rig.waiting import eventually, wait_until
from weir_rig.witness.connection import Connection, results

MECHANISMS = {"SCRAM-SHA-256": ScramMechanism.SCRAM_SHA_256, "SCRAM-SHA-512": ScramMechanism.SCRAM_SHA_512}
ITERATIONS = 4096
POLL_SECONDS = 0.1


class ScramUsers:
    def __init__(self, plaintext: str, sasl_plaintext: str) -> None:
        self._connection = Connection(plaintext)
        self._sasl_plaintext = sasl_plaintext
        self._passwords: dict[str, str] = {}

    def set_scram_user(self, name: str, password: str) -> None:
        """Creates the user or changes its password, for both mechanisms. PLAIN is not affected."""
        if not name.isascii():
            raise RigError("Kafka lets nobody sign in by SCRAM under a name that is not ASCII")
        for mechanism in MECHANISMS.values():
            strength = ScramCredentialInfo(mechanism, ITERATIONS)
            self._alter(UserScramCredentialUpsertion(name, strength, password.encode()))
        self._passwords[name] = password
        wait_until(f"{name}'s password to work", lambda: self._is_let_in(Account(name, password)))

    def delete_scram_user(self, name: str) -> None:
        if name not in self._passwords:
            raise RigError(f"there is no SCRAM user {name!r}")
        for mechanism in MECHANISMS.values():
            self._alter(UserScramCredentialDeletion(name, mechanism))
        account = Account(name, self._passwords.pop(name))
        wait_until(f"{name} to be refused", lambda: not self._is_let_in(account))

    def _alter(self, change: UserScramCredentialAlteration) -> None:
        # One request may name a user only once.
        admin = self._connection.admin
        eventually(
            "the user to change", lambda: results(admin.alter_user_scram_credentials([change]).values())
        )

    def _is_let_in(self, account: Account) -> bool:
        return is_let_in(self._connection, self._sasl_plaintext, account)


def is_let_in(connection: Connection, sasl_plaintext: str, account: Account) -> bool:
    errors: list[KafkaError] = []
    login = {
        "bootstrap.servers": sasl_plaintext,
        "security.protocol": "SASL_PLAINTEXT",
        # The broker applies changes in order, and this mechanism's comes last.
        "sasl.mechanism": list(MECHANISMS)[-1],
        "sasl.username": account.name,
        "sasl.password": account.password,
    }
    client = AdminClient(connection.settings({**login}), error_cb=errors.append)
    # A refusal goes to the callback, while the request would wait for another try.
    answer = client.describe_cluster()

    def has_verdict() -> bool:
        client.poll(POLL_SECONDS)
        return answer.done() or any(error.code() == KafkaError._AUTHENTICATION for error in errors)

    wait_until("the broker's verdict on a login", has_verdict)
    return answer.done() and not isinstance(answer.exception(), KafkaException)
