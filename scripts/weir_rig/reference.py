"""Fills a cluster with what the benchmarks measure against. A second run adds only what is missing."""

import json
import logging
import random
from collections.abc import Iterator

from weir_rig.kafka.acls import Acl, entry
from weir_rig.kafka.probes import Offsets
from weir_rig.witness.access import Access
from weir_rig.witness.connection import Connection
from weir_rig.witness.groups import Commit, Groups
from weir_rig.witness.topics import Topics
from weir_rig.witness.writer import Record, Writer

GROUP_COUNT = 311
ACL_COUNT = 10_000
WIDE_GROUP_TOPICS = 40
RECORD_BYTES = 500

# 208 topics and 3,079 partitions.
SIZES = [12, *[3, 6, 12, 12, 24, 32] * 34, 12, 12, 17]

PartitionCounts = dict[str, int]


def records_wanted(topic: str, partition: int) -> int:
    return 250 if topic == "bench-000" else random.Random(f"{topic}/{partition}").randint(10, 40)


def partitions_of(topics: PartitionCounts) -> list[tuple[str, int]]:
    return [(topic, partition) for topic, count in topics.items() for partition in range(count)]


def missing_records(ends: Offsets) -> Iterator[Record]:
    chance = random.Random(0)
    for (topic, partition), end in ends.items():
        for index in range(end, records_wanted(topic, partition)):
            event = {
                "id": chance.getrandbits(63),
                "index": index,
                "amount": chance.randrange(10**5) / 100,
                "note": "",
            }
            event["note"] = chance.randbytes((RECORD_BYTES - len(json.dumps(event))) // 2).hex()
            key = f"{partition}-{index}".encode()
            yield Record(topic, key, json.dumps(event).encode(), partition, [("source", b"bench")])


def commit_for(group: str, topics: PartitionCounts) -> Commit:
    chance = random.Random(group)
    most_behind = chance.choice([0, 0, 0.1, 0.5, 1])
    return {
        "group": group,
        "offsets": [
            {
                "topic": topic,
                "partition": partition,
                "offset": round(records_wanted(topic, partition) * (1 - chance.uniform(0, most_behind))),
            }
            for topic, partition in partitions_of(topics)
        ],
    }


def commits(topics: PartitionCounts, groups: int) -> Iterator[Commit]:
    counts = list(topics.items())
    yield commit_for("bench-wide", dict(counts[:WIDE_GROUP_TOPICS]))
    for index in range(groups - 1):
        yield commit_for(f"bench-group-{index:03}", dict(random.Random(index).sample(counts, 1 + index % 3)))


def grants(topics: list[str]) -> Iterator[Acl]:
    """Ten for each of a thousand applications."""
    for index in range(ACL_COUNT):
        application, place = divmod(index, 10)
        topic = topics[(application * 7 + place) % len(topics)]
        yield entry(f"User:app-{application:03}", "allow", "write" if place < 2 else "read", "topic", topic)


def seed_reference(bootstrap: str, times: int, with_acls: bool) -> None:
    connection = Connection(bootstrap)
    topics = Topics(connection)
    wanted = {f"bench-{index:03}": size for index, size in enumerate(SIZES * times)}
    existing = set(topics.list_topics())
    logging.info("Creating %d topics with %d partitions", len(wanted), sum(wanted.values()))
    # A share at a time, so that no wait is long.
    for first in range(0, len(wanted), len(SIZES)):
        share = dict(list(wanted.items())[first : first + len(SIZES)])
        topics.create_topics(
            [{"name": name, "partitions": size} for name, size in share.items() if name not in existing]
        )
        Writer(connection).write(missing_records(topics.ends(partitions_of(share))))
    logging.info("Committing offsets for %d groups", GROUP_COUNT * times)
    Groups(connection).commit_many(list(commits(wanted, GROUP_COUNT * times)))
    if with_acls:
        acls = list(grants(list(wanted)))
        for first in range(0, len(acls), 2000):
            Access(connection).create_acls(acls[first : first + 2000])
