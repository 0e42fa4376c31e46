"""Takes permissions away from clients that have not signed in."""

from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)

from weir_rig.errors import RigError
from weir_rig.kafka import probes
from weir_rig.waiting import eventually
from weir_rig.witness.connection import Connection, results

RESOURCES = {"topic": ResourceType.TOPIC, "group": ResourceType.GROUP}
OPERATIONS = {
    "all": AclOperation.ALL,
    "read": AclOperation.READ,
    "describe": AclOperation.DESCRIBE,
    "describe_configs": AclOperation.DESCRIBE_CONFIGS,
}


class Access:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def deny(self, resource_type: str, name: str, operation: str) -> None:
        if resource_type not in RESOURCES or operation not in OPERATIONS:
            raise RigError(
                f"resource_type is one of {list(RESOURCES)}, and operation one of {list(OPERATIONS)}"
            )
        # A resource's first entry ends "allow everyone" for it, so the rest must be allowed in so many words.
        self._add(RESOURCES[resource_type], name, AclOperation.ALL, AclPermissionType.ALLOW)
        self._add(RESOURCES[resource_type], name, OPERATIONS[operation], AclPermissionType.DENY)

    def _add(
        self, resource: ResourceType, name: str, operation: AclOperation, permission: AclPermissionType
    ) -> None:
        entry = AclBinding(
            resource, name, ResourcePatternType.LITERAL, "User:ANONYMOUS", "*", operation, permission
        )
        eventually("the ACL", lambda: results(self._connection.admin.create_acls([entry]).values()))
        self._connection.wait_on_brokers(
            "the ACL to apply",
            lambda address: probes.has_acl(address, resource.value, name, operation.value, permission.value),
        )
