"""Starts the demo's Kafka node, gives it a past, and keeps it busy."""

import logging
import threading
import time
from functools import partial

from confluent_kafka import KafkaException

from weir_rig.demo import access, catalogue, incident, logistics
from weir_rig.demo.catalogue import HISTORY_MINUTES, MINUTE_MS, PoisonedGroup
from weir_rig.demo.consumers import Reader
from weir_rig.demo.crashing import CrashingMember
from weir_rig.demo.pipelines import Pipelines
from weir_rig.demo.producers import Feed, as_record
from weir_rig.errors import RigError
from weir_rig.kafka.cluster import Cluster
from weir_rig.kafka.probes import Offsets
from weir_rig.kafka.settings import ClusterOptions
from weir_rig.processes import Workspace
from weir_rig.registry.service import Registry
from weir_rig.serving import Service
from weir_rig.waiting import wait_until
from weir_rig.witness.access import Access
from weir_rig.witness.connection import Connection
from weir_rig.witness.consumers import ShareMember
from weir_rig.witness.groups import Groups, Offset
from weir_rig.witness.topics import Topics
from weir_rig.witness.transactions import Transactions
from weir_rig.witness.writer import Writer

TICK_SECONDS = 1.0
RECORDS_BEFORE_POISON = 3


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Demo:
    def __init__(self, bootstrap: str) -> None:
        self._connection = Connection(bootstrap)
        self._topics = Topics(self._connection)
        self._groups = Groups(self._connection)
        self._feeds: list[Feed] = []
        self._readers: list[Reader] = []
        self._ends_by_minutes_ago: dict[int, Offsets] = {}

    def open_shop(self) -> None:
        for acls in (access.FULL_ACCESS, access.SERVICES):
            Access(self._connection).create_acls(acls)
        logging.info("Writing an hour of the shop's history")
        self._topics.create_topics(
            [
                {"name": each.name, "partitions": each.partitions, "config": each.config}
                for each in catalogue.TOPICS
            ]
        )
        self._topics.create_topics(
            [
                {"name": each.dead_letters, "partitions": 1, "config": catalogue.LONG_LIVED}
                for each in catalogue.TOPICS
                if each.dead_letters
            ]
        )
        self._write_history()
        logging.info("Starting its producers and consumers")
        self._place_groups()
        self._start_members()
        threading.Thread(target=self._trade, daemon=True).start()

    def wait_until_settled(self) -> None:
        wait_until("the groups to form", self._groups_are_stable)
        for topic in catalogue.TOPICS:
            if (
                int(topic.config.get("retention.ms", HISTORY_MINUTES * MINUTE_MS))
                < HISTORY_MINUTES * MINUTE_MS
            ):
                wait_until(f"retention to trim {topic.name}", partial(self._is_trimmed, topic.name))

    def _write_history(self) -> None:
        present = now_ms()
        opening = present - HISTORY_MINUTES * MINUTE_MS
        self._feeds = [
            Feed(self._connection, topic, present if topic.transaction_minutes else opening)
            for topic in catalogue.TOPICS
        ]
        partitions = [(topic.name, index) for topic in catalogue.TOPICS for index in range(topic.partitions)]
        # A minute at a time, so that segments roll and transactions end as they would have.
        for minutes_ago in reversed(range(HISTORY_MINUTES)):
            for feed in self._feeds:
                feed.write_until(present - minutes_ago * MINUTE_MS)
            self._ends_by_minutes_ago[minutes_ago] = self._topics.ends(partitions)
            self._cause_trouble(minutes_ago, present - minutes_ago * MINUTE_MS)

    def _cause_trouble(self, minutes_ago: int, millis: int) -> None:
        for group in catalogue.POISONED_GROUPS:
            if group.minutes_ago == minutes_ago:
                self._write_poison(group, millis)
        for hanging in catalogue.HANGING_TRANSACTIONS:
            if hanging.minutes_ago == minutes_ago:
                Transactions(self._connection, self._topics).hang_transaction(
                    hanging.topic, hanging.partition, hanging.transactional_id, minutes_ago
                )

    def _write_poison(self, group: PoisonedGroup, millis: int) -> None:
        topic = next(each for each in catalogue.TOPICS if each.name == group.topic)
        events = [*(topic.event(millis) for _ in range(RECORDS_BEFORE_POISON)), group.poison()]
        Writer(self._connection).write(
            as_record(topic.name, event, millis, group.partition) for event in events
        )

    def _positions(self, topics: list[str], minutes_ago: int, only: list[int] | None = None) -> list[Offset]:
        return [
            {"topic": topic, "partition": partition, "offset": offset}
            for (topic, partition), offset in self._ends_by_minutes_ago[minutes_ago].items()
            if topic in topics and (only is None or partition in only)
        ]

    def _place_groups(self) -> None:
        for running in catalogue.RUNNING_GROUPS:
            self._groups.commit(running.name, self._positions(running.topics, running.minutes_behind))
        for stopped in catalogue.STOPPED_GROUPS:
            positions = self._positions([stopped.topic], stopped.minutes_behind, stopped.only_partitions)
            self._groups.commit(stopped.name, positions)
        for poisoned in catalogue.POISONED_GROUPS:
            stuck = self._positions([poisoned.topic], poisoned.minutes_ago, [poisoned.partition])
            others = [
                each
                for each in self._positions([poisoned.topic], 0)
                if each["partition"] != poisoned.partition
            ]
            self._groups.commit(poisoned.name, stuck + others)

    def _start_members(self) -> None:
        self._readers = [
            Reader(self._connection, group, number)
            for group in catalogue.RUNNING_GROUPS
            for number in range(1, group.members + 1)
        ]
        for share in catalogue.SHARE_GROUPS:
            ShareMember(self._connection, share.name, share.topic, client_id=f"{share.name}-1")
        for poisoned in catalogue.POISONED_GROUPS:
            CrashingMember(self._connection, poisoned)

    def _groups_are_stable(self) -> bool:
        states = self._connection.group_states()
        joining = [each for each in catalogue.RUNNING_GROUPS if each.joins]
        names = [each.name for each in joining] + [each.name for each in catalogue.SHARE_GROUPS]
        names += [each.name for each in catalogue.POISONED_GROUPS]
        return all(states.get(name) == "Stable" for name in names) and all(
            len(self._groups.describe_group(group.name)["members"]) == group.members for group in joining
        )

    def _is_trimmed(self, topic: str) -> bool:
        return all(partition["start"] > 0 for partition in self._topics.watermarks(topic))

    def _trade(self) -> None:
        while True:
            for feed in self._feeds:
                try:
                    feed.write_until(now_ms())
                except (KafkaException, RigError) as error:
                    logging.warning("The demo could not write: %s", error)
            for reader in self._readers:
                reader.work_for(TICK_SECONDS)
            time.sleep(TICK_SECONDS)


def demo_service(workspace: Workspace) -> Service:
    cluster = Cluster(workspace, ClusterOptions(authorizer=True, exporter=True))
    cluster.launch()
    demo = Demo(cluster.bootstrap)
    demo.open_shop()
    # From here on the rest mostly waits, so the start of the worker does not hold it up.
    pipelines = Pipelines(workspace, cluster.bootstrap)
    demo.wait_until_settled()
    registry = Registry()
    logistics.register(registry)
    incident.schedule(workspace, cluster.bootstrap)
    return Service(
        {
            "bootstrap": cluster.bootstrap,
            "registry": registry.new_gate().serve(),
            "connect": pipelines.url,
            "metrics": cluster.description()["exporter"],
        }
    )
