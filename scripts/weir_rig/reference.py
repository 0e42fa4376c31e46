"""Fills a cluster with what the benchmarks measure against. A second run adds only what is missing."""

import json
import logging
import random
from collections.abc import Iterator

from weir_rig.kafka.probes import Offsets
from weir_rig.witness.connection import Connection
from weir_rig.witness.groups import Commit, Groups
from weir_rig.witness.topics import Topics
from weir_rig.witness.writer import Record, Writer

GROUP_COUNT = 311
WIDE_GROUP_TOPICS = 40
RECORD_BYTES = 500

# 208 topics and 3,079 partitions.
_SIZES = [12, *[3, 6, 12, 12, 24, 32] * 34, 12, 12, 17]
PARTITIONS = {f"bench-{index:03}": size for index, size in enumerate(_SIZES)}


def records_wanted(topic: str, partition: int) -> int:
    return 250 if topic == "bench-000" else random.Random(f"{topic}/{partition}").randint(10, 40)


def partitions_of(topics: list[str]) -> list[tuple[str, int]]:
    return [(topic, partition) for topic in topics for partition in range(PARTITIONS[topic])]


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


def commit_for(group: str, topics: list[str]) -> Commit:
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


def commits(groups: int) -> Iterator[Commit]:
    names = list(PARTITIONS)
    yield commit_for("bench-wide", names[:WIDE_GROUP_TOPICS])
    for index in range(groups - 1):
        yield commit_for(f"bench-group-{index:03}", random.Random(index).sample(names, 1 + index % 3))


def seed_reference(bootstrap: str, groups: int) -> None:
    connection = Connection(bootstrap)
    topics = Topics(connection)
    existing = set(topics.list_topics())
    logging.info("Creating %d topics with %d partitions", len(PARTITIONS), sum(PARTITIONS.values()))
    topics.create_topics(
        [{"name": name, "partitions": size} for name, size in PARTITIONS.items() if name not in existing]
    )
    logging.info("Writing records")
    Writer(connection).write(missing_records(topics.ends(partitions_of(list(PARTITIONS)))))
    logging.info("Committing offsets for %d groups", groups)
    Groups(connection).commit_many(list(commits(groups)))
