"""Creates, describes and trims topics."""

from functools import partial
from typing import TypedDict

from confluent_kafka import IsolationLevel, KafkaError, KafkaException, TopicCollection, TopicPartition
from confluent_kafka.admin import OffsetSpec
from confluent_kafka.cimpl import NewPartitions, NewTopic

from weir_rig.kafka import probes
from weir_rig.waiting import PATIENCE_SECONDS, eventually
from weir_rig.witness.connection import REQUEST_SECONDS, Connection, results


class TopicPlan(TypedDict, total=False):
    name: str
    partitions: int
    replicas: int
    assignment: list[list[int]]
    config: dict[str, str]


class Placement(TypedDict):
    partition: int
    leader: int | None
    replicas: list[int]
    in_sync: list[int]


class Watermarks(TypedDict):
    partition: int
    start: int
    end: int
    last_stable: int


def new_topic(plan: TopicPlan) -> NewTopic:
    config = {key: str(value) for key, value in (plan.get("config") or {}).items()}
    if assignment := plan.get("assignment"):
        return NewTopic(plan["name"], len(assignment), replica_assignment=assignment, config=config)
    return NewTopic(plan["name"], plan["partitions"], plan.get("replicas") or 1, config=config)


class Topics:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._admin = connection.admin

    def create_topics(self, topics: list[TopicPlan]) -> None:
        wanted = [new_topic(plan) for plan in topics]
        for topic in wanted:
            eventually(f"topic {topic.topic} to be created", partial(self._create, topic))
        self._wait_until_led({topic.topic: topic.num_partitions for topic in wanted})

    def add_partitions(self, topic: str, count: int) -> None:
        """The count is the new total."""
        growth = [NewPartitions(topic, count)]
        eventually("the partitions", lambda: results(self._admin.create_partitions(growth).values()))
        self._wait_until_led({topic: count})

    def delete_topic(self, topic: str) -> None:
        eventually("the deletion", lambda: self._admin.delete_topics([topic])[topic].result())
        self._connection.wait_on_brokers(
            f"topic {topic} to go", lambda address: not probes.view_of(address, [topic]).leaders[topic]
        )

    def list_topics(self) -> list[str]:
        return sorted(
            eventually("the topics", lambda: self._admin.list_topics(timeout=REQUEST_SECONDS)).topics
        )

    def describe_topic(self, topic: str) -> list[Placement]:
        def describe() -> list[Placement]:
            answers = self._admin.describe_topics(TopicCollection([topic]), request_timeout=REQUEST_SECONDS)
            return [
                {
                    "partition": each.id,
                    "leader": each.leader.id if each.leader else None,
                    "replicas": [node.id for node in each.replicas],
                    "in_sync": [node.id for node in each.isr],
                }
                for each in sorted(answers[topic].result().partitions, key=lambda each: each.id)
            ]

        return eventually(f"a description of {topic}", describe)

    def partitions(self, topic: str) -> list[tuple[str, int]]:
        return [(topic, each["partition"]) for each in self.describe_topic(topic)]

    def watermarks(self, topic: str) -> list[Watermarks]:
        partitions = self.partitions(topic)
        starts = self._offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED)
        stable = self._offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED)
        ends = self.ends(partitions)
        return [
            {"partition": key[1], "start": starts[key], "end": ends[key], "last_stable": stable[key]}
            for key in partitions
        ]

    def ends(self, partitions: list[tuple[str, int]]) -> probes.Offsets:
        return self._offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED)

    def delete_records(self, topic: str, partition: int, offset: int) -> None:
        below = [TopicPartition(topic, partition, offset)]
        eventually("the records to go", lambda: results(self._admin.delete_records(below).values()))

    def _create(self, topic: NewTopic) -> None:
        self._admin.create_topics([topic], request_timeout=PATIENCE_SECONDS)[topic.topic].result()

    def _wait_until_led(self, sizes: dict[str, int]) -> None:
        def all_are_led(address: str) -> bool:
            leaders = probes.view_of(address, list(sizes)).leaders
            return all(len(leaders[name]) == size and -1 not in leaders[name] for name, size in sizes.items())

        self._connection.wait_on_brokers("the new partitions to have leaders", all_are_led)
        # A leader is announced before it has opened its log.
        self.ends([(name, partition) for name, size in sizes.items() for partition in range(size)])

    def _offsets(
        self, partitions: list[tuple[str, int]], which: OffsetSpec, isolation: IsolationLevel
    ) -> probes.Offsets:
        def ask() -> probes.Offsets:
            request = {TopicPartition(*key): which for key in partitions}
            answers = self._admin.list_offsets(
                request, isolation_level=isolation, request_timeout=REQUEST_SECONDS
            )
            return {(key.topic, key.partition): answer.result().offset for key, answer in answers.items()}

        try:
            return eventually("the partitions' offsets", ask) if partitions else {}
        except KafkaException as error:
            if error.args[0].code() != KafkaError._UNKNOWN_PARTITION:
                raise
        # librdkafka remembers how many partitions a topic had, until it is made to look again.
        for topic in {topic for topic, _ in partitions}:
            eventually(f"the leaders of {topic}", partial(self._admin.list_topics, topic, REQUEST_SECONDS))
        return eventually("the partitions' offsets", ask)
