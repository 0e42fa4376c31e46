"""Kafka's own command-line tools."""

from pathlib import Path
from zipfile import ZipFile

from weir_rig.errors import RigError
from weir_rig.java import QUICK_START

TOOLS = {
    "acls": "AclCommand",
    "configs": "ConfigCommand",
    "console-consumer": "consumer.ConsoleConsumer",
    "console-producer": "ConsoleProducer",
    "console-share-consumer": "consumer.ConsoleShareConsumer",
    "consumer-groups": "consumer.group.ConsumerGroupCommand",
    "log-dirs": "LogDirsCommand",
    "metadata-quorum": "MetadataQuorumCommand",
    "reassign-partitions": "reassign.ReassignPartitionsCommand",
    "share-groups": "consumer.group.ShareGroupCommand",
    "streams-groups": "streams.StreamsGroupCommand",
    "topics": "TopicCommand",
    "transactions": "TransactionsCommand",
}
# Tools were rewritten one by one, over many versions.
IN_SCALA = {
    "acls": "kafka.admin.AclCommand",
    "configs": "kafka.admin.ConfigCommand",
    "console-consumer": "kafka.tools.ConsoleConsumer",
    "console-producer": "kafka.tools.ConsoleProducer",
    "consumer-groups": "kafka.admin.ConsumerGroupCommand",
    "log-dirs": "kafka.admin.LogDirsCommand",
    "metadata-quorum": "kafka.admin.MetadataQuorumCommand",
    "topics": "kafka.admin.TopicCommand",
}


def holds_class(jar: Path, name: str) -> bool:
    with ZipFile(jar) as archive:
        return f"{name.replace('.', '/')}.class" in archive.namelist()


def tool_class(jars: Path, name: str, version: str) -> str:
    rewritten = f"org.apache.kafka.tools.{TOOLS[name]}"
    if holds_class(jars / f"kafka-tools-{version}.jar", rewritten):
        return rewritten
    if name in IN_SCALA and holds_class(jars / f"kafka_2.13-{version}.jar", IN_SCALA[name]):
        return IN_SCALA[name]
    raise RigError(f"Kafka {version} has no {name} tool")


def tool_command(jars: Path, name: str, version: str, *plugins: Path) -> list[str]:
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    class_path = ":".join(f"{directory}/*" for directory in (jars, *plugins))
    return ["java", *QUICK_START, quiet, "-cp", class_path, tool_class(jars, name, version)]
