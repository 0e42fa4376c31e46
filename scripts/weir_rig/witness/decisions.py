"""Finds out what the broker lets the witness itself do."""

from collections.abc import Callable
from dataclasses import dataclass

from confluent_kafka import KafkaError, KafkaException

from weir_rig.errors import RigError
from weir_rig.kafka import configs, trials
from weir_rig.kafka.acls import OPERATIONS
from weir_rig.witness.connection import Connection

# Takes a broker's address and the resource's name.
Trial = Callable[[str, str], object]

REFUSALS = {KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.GROUP_AUTHORIZATION_FAILED}
# What a trial runs into once the authorizer has let it through.
PAST_THE_AUTHORIZER = {
    KafkaError.GROUP_ID_NOT_FOUND,
    KafkaError.INVALID_PARTITIONS,
    KafkaError.NON_EMPTY_GROUP,
    KafkaError.NOT_COORDINATOR,
    KafkaError.UNKNOWN_MEMBER_ID,
    KafkaError.UNKNOWN_TOPIC_OR_PART,
}


@dataclass(frozen=True)
class Resource:
    bit_field: Callable[[str, str], int]
    in_bit_field: list[str]
    trials: dict[str, Trial]


def config_trials(kind: int) -> dict[str, Trial]:
    return {
        "describe_configs": lambda address, name: configs.overrides(address, kind, name),
        "alter_configs": lambda address, name: configs.alter(address, kind, name, {}, validate_only=True),
    }


RESOURCES = {
    "topic": Resource(
        trials.topic_operations,
        ["read", "write", "create", "delete", "alter", "describe", "describe_configs", "alter_configs"],
        # Create has no trial, because Create on the cluster would let it through too.
        {
            "read": trials.read_topic,
            "write": trials.write_topic,
            "delete": trials.delete_from_topic,
            "alter": trials.alter_topic,
            **config_trials(configs.TOPIC),
        },
    ),
    "group": Resource(
        trials.group_operations,
        # Older brokers leave the config operations out, whether they are permitted or not.
        ["read", "delete", "describe"],
        {"read": trials.read_group, "delete": trials.delete_from_group, **config_trials(configs.GROUP)},
    ),
}


class Decisions:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def decisions(self, resource_type: str, name: str) -> dict[str, bool]:
        """Leaves out the operations on which the broker gives no verdict."""
        if resource_type not in RESOURCES:
            raise RigError(f"resource_type is one of {list(RESOURCES)}")
        return self._connection.ask_patiently(
            "the broker's decisions", lambda address: decide(address, RESOURCES[resource_type], name)
        )


def decide(address: str, resource: Resource, name: str) -> dict[str, bool]:
    try:
        bits = resource.bit_field(address, name)
        decided = {operation: bool(bits >> OPERATIONS[operation] & 1) for operation in resource.in_bit_field}
    except KafkaException as error:
        if error.args[0].code() not in REFUSALS:
            raise
        decided = {"describe": False}
    for operation, trial in resource.trials.items():
        if operation not in decided and (permitted := verdict(trial, address, name)) is not None:
            decided[operation] = permitted
    return decided


def verdict(trial: Trial, address: str, name: str) -> bool | None:
    try:
        trial(address, name)
    except KafkaException as error:
        if error.args[0].code() in REFUSALS:
            return False
        if error.args[0].code() not in PAST_THE_AUTHORIZER:
            return None
    return True
