"""Lists, creates and deletes ACLs."""

from weir_rig.kafka import acls as requests
from weir_rig.kafka.acls import Acl, entry
from weir_rig.security.accounts import Account
from weir_rig.security.scram import is_let_in
from weir_rig.witness.connection import Connection

ANONYMOUS = "User:ANONYMOUS"


class Access:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def acls(self) -> list[Acl]:
        """Sorted by their fields, in the order in which Acl lists them."""
        found = self._connection.ask_patiently("the ACLs", requests.describe)
        return sorted(found, key=lambda acl: [str(value) for value in acl.values()])

    def create_acls(self, acls: list[Acl]) -> None:
        self._connection.ask_patiently("the ACLs", lambda address: requests.create(address, acls))
        self._connection.wait_on_brokers(
            "the ACLs to apply", lambda address: count_shown(address, acls) == len(acls)
        )

    def delete_acls(self, acls: list[Acl]) -> None:
        self._connection.ask_patiently("the deletion", lambda address: requests.delete(address, acls))
        self._connection.wait_on_brokers("the ACLs to go", lambda address: count_shown(address, acls) == 0)

    def is_let_in(self, sasl_plaintext: str, name: str, password: str) -> bool:
        """Whether this listener accepts the password by SCRAM-SHA-512."""
        return is_let_in(self._connection, sasl_plaintext, Account(name, password))

    def deny(self, resource_type: str, name: str, operation: str) -> None:
        """Takes a permission away from clients that have not signed in."""
        # A resource's first entry ends "allow everyone" for it, so the rest must be allowed in so many words.
        self.create_acls(
            [
                entry(ANONYMOUS, "allow", "all", resource_type, name),
                entry(ANONYMOUS, "deny", operation, resource_type, name),
            ]
        )


def count_shown(address: str, acls: list[Acl]) -> int:
    shown = {requests.encode(acl) for acl in requests.describe(address)}
    return sum(requests.encode(acl) in shown for acl in acls)
