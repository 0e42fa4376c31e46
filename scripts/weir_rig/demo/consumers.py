"""The members of the demo's running groups."""

from confluent_kafka import Consumer, TopicPartition

from weir_rig.demo.catalogue import RunningGroup
from weir_rig.witness.connection import ClientSettings, Connection
from weir_rig.witness.topics import Topics


class Reader:
    def __init__(self, connection: Connection, group: RunningGroup, number: int) -> None:
        name = f"{group.name}-{number}"
        settings: ClientSettings = {
            "group.id": group.name,
            "group.protocol": group.protocol,
            "client.id": name,
            "auto.offset.reset": "earliest",
            "auto.commit.interval.ms": 2000,
            "fetch.wait.max.ms": 1000,
        }
        if group.protocol == "classic":
            settings["heartbeat.interval.ms"] = 1000
        if group.static:
            settings["group.instance.id"] = name
        self._records_per_second = group.records_per_second
        self._allowance = 0.0
        self._consumer = Consumer(connection.settings(settings))
        if group.joins:
            self._consumer.subscribe(group.topics)
        else:
            partitions = [key for topic in group.topics for key in Topics(connection).partitions(topic)]
            self._consumer.assign([TopicPartition(*key) for key in partitions])

    def work_for(self, seconds: float) -> None:
        self._allowance += seconds * self._records_per_second
        while self._allowance >= 1 and self._consumer.poll(0) is not None:
            self._allowance -= 1
        self._allowance %= 1
