"""A broker's Prometheus endpoints: the JMX exporter, with or without rules, and Strimzi's reporter."""

import json
import os
from pathlib import Path

from weir_rig.cache import cached
from weir_rig.java import libraries, run_maven
from weir_rig.ports import claim_address
from weir_rig.processes import Workspace

EXPORTER = "1.0.1"
REPORTER = "0.4.0"
REPORTER_PACKAGE = "io.strimzi.kafka.metrics.prometheus"

# Reading every bean takes seconds, which the demo's one small broker would feel.
CHARTED_BEANS = [
    "kafka.network:type=RequestMetrics,request=Produce,*",
    "kafka.network:type=RequestMetrics,request=Fetch*,*",
    "kafka.network:type=RequestMetrics,request=Metadata,*",
    "kafka.network:type=RequestMetrics,request=OffsetCommit,*",
    "kafka.network:type=SocketServer,*",
    "kafka.server:type=BrokerTopicMetrics,name=Bytes*,*",
    "kafka.server:type=KafkaRequestHandlerPool,*",
    "kafka.server:type=ReplicaManager,*",
]


def naming_rules() -> list[dict[str, object]]:
    """They give the names that Strimzi's and the exporter's own rule files give."""
    rules: list[dict[str, object]] = []
    for name_end, attribute, suffix, kind in [
        ("Percent", "(?:MeanRate|Value)", "_percent", "GAUGE"),
        ("PerSec", "Count", "_total", "COUNTER"),
        ("", "Count", "_count", "COUNTER"),
        ("", "Value", "", "GAUGE"),
        ("", r"(\d+)thPercentile", "", "GAUGE"),
    ]:
        for tag in (r", (\w+)=([^,]+)", ""):
            labels = {"$4": "$5"} if tag else {}
            if "Percentile" in attribute:
                labels["quantile"] = "0.$6" if tag else "0.$4"
            pattern = rf"kafka.(\w+)<type=(\w+), name=(\w+){name_end}{tag}><>{attribute}"
            rules.append(
                {"pattern": pattern, "name": f"kafka_$1_$2_$3{suffix}", "type": kind, "labels": labels}
            )
    return rules


def exporter_jar(workspace: Workspace) -> Path:
    def download(directory: Path) -> None:
        artifact = f"-Dartifact=io.prometheus.jmx:jmx_prometheus_javaagent:{EXPORTER}"
        run_maven(workspace, "copy", directory, artifact)

    return cached("jars", f"jmx-exporter-{EXPORTER}", download) / f"jmx_prometheus_javaagent-{EXPORTER}.jar"


def reporter_jars(workspace: Workspace) -> Path:
    artifact = f"io.strimzi:server-metrics-reporter:{REPORTER}"
    return libraries(workspace, f"strimzi-reporter-{REPORTER}", [artifact])


class Exporter:
    def __init__(self, workspace: Workspace) -> None:
        self._file = workspace.directory / "exporter.yml"
        self._edits = 0
        address = claim_address()
        self.url = f"http://{address}/metrics"
        self.java_option = f"-javaagent:{exporter_jar(workspace)}={address}:{self._file}"
        self.configure_exporter(with_rules=True, every_bean=False)

    def configure_exporter(self, with_rules: bool, every_bean: bool) -> None:
        settings: dict[str, object] = {} if every_bean else {"includeObjectNames": CHARTED_BEANS}
        if with_rules:
            settings |= {"lowercaseOutputName": True, "rules": naming_rules()}
        self._file.write_text(json.dumps(settings))
        # The exporter reads the file again only if its time is later, however soon the edit comes.
        self._edits += 1
        later = self._file.stat().st_mtime + self._edits
        os.utime(self._file, (later, later))


class Reporter:
    def __init__(self, workspace: Workspace) -> None:
        address = claim_address()
        self.url = f"http://{address}/metrics"
        self.jars = reporter_jars(workspace)
        self.settings = {
            "metric.reporters": f"{REPORTER_PACKAGE}.ServerKafkaMetricsReporter",
            "kafka.metrics.reporters": f"{REPORTER_PACKAGE}.ServerYammerMetricsReporter",
            "prometheus.metrics.reporter.listener": f"http://{address}",
        }
