"""Commits and reads offsets, and describes groups."""

from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

from confluent_kafka import ConsumerGroupTopicPartitions, KafkaException, TopicPartition

from weir_rig.kafka import probes
from weir_rig.waiting import eventually
from weir_rig.witness.connection import REQUEST_SECONDS, Connection

CONCURRENT_COMMITS = 32

# librdkafka renames the passing states or calls them unknown, so those are read from the brokers' lists.
STATES = {"STABLE": "Stable", "EMPTY": "Empty", "DEAD": "Dead"}


class Partition(TypedDict):
    topic: str
    partition: int


class Offset(Partition):
    offset: int


class Commit(TypedDict):
    group: str
    offsets: list[Offset]


class Member(TypedDict):
    id: str
    client_id: str
    host: str
    instance_id: str | None
    assignment: list[Partition]


class Group(TypedDict):
    state: str
    type: str
    coordinator: int
    members: list[Member]


def librdkafka_can_name(group: str) -> bool:
    return group != "" and "\0" not in group


def checked(partitions: list[TopicPartition]) -> probes.Offsets:
    for partition in partitions:
        if partition.error:
            raise KafkaException(partition.error)
    return {(each.topic, each.partition): each.offset for each in partitions}


def in_order(partitions: list[TopicPartition]) -> list[Partition]:
    keys = sorted((each.topic, each.partition) for each in partitions)
    return [{"topic": topic, "partition": partition} for topic, partition in keys]


class Groups:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._admin = connection.admin

    def commit(self, group: str, offsets: list[Offset]) -> None:
        wanted = {(each["topic"], each["partition"]): each["offset"] for each in offsets}
        eventually("the commit", lambda: self._commit(group, wanted))

    def commit_many(self, commits: list[Commit]) -> None:
        with ThreadPoolExecutor(CONCURRENT_COMMITS) as pool:
            list(pool.map(lambda each: self.commit(**each), commits))

    def committed(self, group: str) -> list[Offset]:
        offsets = eventually("the group's offsets", lambda: self._committed(group))
        return [
            {"topic": topic, "partition": partition, "offset": offset}
            for (topic, partition), offset in sorted(offsets.items())
        ]

    def commit_with_metadata(self, group: str, topic: str, offset: int, metadata: str) -> None:
        """Commits on partition 0."""
        request = [ConsumerGroupTopicPartitions(group, [TopicPartition(topic, 0, offset, metadata)])]

        def commit() -> None:
            answers = self._admin.alter_consumer_group_offsets(request, request_timeout=REQUEST_SECONDS)
            checked(answers[group].result().topic_partitions)

        eventually("the commit", commit)

    def commit_metadata(self, group: str) -> list[str]:
        request = [ConsumerGroupTopicPartitions(group)]
        answers = self._admin.list_consumer_group_offsets(request, request_timeout=REQUEST_SECONDS)
        return [each.metadata or "" for each in answers[group].result().topic_partitions]

    def list_groups(self) -> list[str]:
        # librdkafka's own list leaves out share, streams and Connect groups.
        return sorted(eventually("the groups", self._connection.group_states))

    def describe_group(self, group: str) -> Group:
        found = eventually(
            "the group's description",
            lambda: self._admin.describe_consumer_groups([group], request_timeout=REQUEST_SECONDS)[
                group
            ].result(),
        )
        return {
            "state": STATES.get(found.state.name) or self._state(group),
            "type": found.type.name.lower(),
            "coordinator": found.coordinator.id,
            "members": [
                {
                    "id": member.member_id,
                    "client_id": member.client_id,
                    "host": member.host,
                    "instance_id": member.group_instance_id,
                    "assignment": in_order(member.assignment.topic_partitions if member.assignment else []),
                }
                for member in sorted(found.members, key=lambda member: member.member_id)
            ],
        }

    def _state(self, group: str) -> str:
        return eventually("the group's state", self._connection.group_states).get(group, "Dead")

    def _commit(self, group: str, offsets: probes.Offsets) -> None:
        if not librdkafka_can_name(group):
            self._connection.ask_any(lambda address: probes.commit_offsets(address, group, offsets))
            return
        partitions = [TopicPartition(*key, offset) for key, offset in offsets.items()]
        request = [ConsumerGroupTopicPartitions(group, partitions)]
        answers = self._admin.alter_consumer_group_offsets(request, request_timeout=REQUEST_SECONDS)
        checked(answers[group].result().topic_partitions)

    def _committed(self, group: str) -> probes.Offsets:
        if not librdkafka_can_name(group):
            return self._connection.ask_any(lambda address: probes.fetch_offsets(address, group))
        request = [ConsumerGroupTopicPartitions(group)]
        answers = self._admin.list_consumer_group_offsets(request, request_timeout=REQUEST_SECONDS)
        return checked(answers[group].result().topic_partitions)
