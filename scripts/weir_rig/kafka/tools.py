"""Kafka's own command-line tools."""

from pathlib import Path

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
    "share-groups": "consumer.group.ShareGroupCommand",
    "streams-groups": "streams.StreamsGroupCommand",
    "topics": "TopicCommand",
    "transactions": "TransactionsCommand",
}
SCALA_TOOLS_IN_KAFKA_3 = {
    "acls": "kafka.admin.AclCommand",
    "configs": "kafka.admin.ConfigCommand",
    "console-producer": "kafka.tools.ConsoleProducer",
}
NEW_IN_KAFKA_4 = {"console-share-consumer", "share-groups", "streams-groups"}


def tool_class(name: str, version: str) -> str:
    if version.startswith("3."):
        if name in NEW_IN_KAFKA_4:
            raise RigError(f"Kafka {version} has no {name} tool")
        if name in SCALA_TOOLS_IN_KAFKA_3:
            return SCALA_TOOLS_IN_KAFKA_3[name]
    return f"org.apache.kafka.tools.{TOOLS[name]}"


def tool_command(jars: Path, name: str, version: str) -> list[str]:
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    return ["java", *QUICK_START, quiet, "-cp", f"{jars}/*", tool_class(name, version)]
