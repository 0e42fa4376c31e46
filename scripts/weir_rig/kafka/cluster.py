"""A real Kafka cluster on loopback, whose nodes can be killed, frozen and brought back."""

import logging
import shutil
import time
import uuid
from base64 import urlsafe_b64encode
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from weir_rig.errors import RigError
from weir_rig.java import kafka_jars, properties, server_command, tiered_kafka_jars
from weir_rig.kafka import probes, settings
from weir_rig.kafka.metrics import Exporter, Reporter
from weir_rig.kafka.proxy import FaultProxy
from weir_rig.kafka.settings import ClusterOptions
from weir_rig.kafka.zookeeper import ZooKeeper
from weir_rig.processes import Child, Workspace, finish, raise_open_file_limit
from weir_rig.security.kerberos import Kerberos
from weir_rig.security.setup import Security
from weir_rig.serving import Service, by_name

if TYPE_CHECKING:
    from weir_rig.msk.setup import Msk

OFFSETS_TOPIC = "__consumer_offsets"


def new_cluster_id() -> str:
    # A leading dash would be taken for an option.
    return "W" + urlsafe_b64encode(uuid.uuid4().bytes).decode()[1:22]


def start_msk(workspace: Workspace) -> "Msk":
    # It needs botocore, which only the test requirements have.
    from weir_rig.msk.setup import Msk

    return Msk(workspace)


class Cluster:
    def __init__(self, workspace: Workspace, options: ClusterOptions) -> None:
        if options.nodes < 1:
            raise RigError("a cluster needs at least one node")
        if options.authorizer and options.nodes > 1 and not options.zookeeper:
            # Until the quorum has formed, the authorizer lets only super users in, and there is none.
            raise RigError("--authorizer needs a single node, or --zookeeper")
        if options.zookeeper and not options.version.startswith(("2.", "3.")):
            raise RigError(f"Kafka {options.version} has no ZooKeeper mode; try --version 3.9.1")
        if options.secured and (options.nodes > 1 or options.version.startswith(("2.", "3."))):
            raise RigError("--secured needs a single node of Kafka 4")
        if (options.kerberos or options.msk or options.exporter or options.reporter) and options.nodes > 1:
            raise RigError("--kerberos, --msk, --exporter and --reporter need a single node")
        if options.exporter and options.reporter:
            raise RigError(
                "--exporter and --reporter share one registry of metrics, so a broker takes only one"
            )
        self._workspace = workspace
        self._options = options
        self._jars = (tiered_kafka_jars if options.tiered else kafka_jars)(workspace, options.version)
        self._listeners = {node: settings.plan_listeners(options) for node in range(1, options.nodes + 1)}
        self.security = Security(workspace) if options.secured else None
        self.kerberos = Kerberos(workspace) if options.kerberos else None
        self.msk = start_msk(workspace) if options.msk else None
        self.exporter = Exporter(workspace) if options.exporter else None
        self.reporter = Reporter(workspace) if options.reporter else None
        for addition in (self.security, self.kerberos, self.msk):
            if addition:
                self._listeners[1] |= addition.listeners
        self._addresses = {node: named["PLAINTEXT"].address for node, named in self._listeners.items()}
        self._children: dict[int, Child] = {}
        self._zookeeper: ZooKeeper | None = None

    @property
    def bootstrap(self) -> str:
        return ",".join(self._addresses.values())

    def description(self) -> dict[str, object]:
        nodes = [{"id": node, "address": address} for node, address in self._addresses.items()]
        description: dict[str, object] = {"bootstrap": self.bootstrap, "nodes": nodes}
        if self._options.odd_listeners:
            odd = ("tls", "sasl", "misadvertised")
            description["odd"] = {name: self._listeners[1][name.upper()].address for name in odd}
        if self._options.proxy:
            proxied = [named["PROXIED"].advertised for named in self._listeners.values()]
            description["proxied_bootstrap"] = ",".join(proxied)
        if self.security:
            description["secured"] = self.security.description()
        if self.kerberos:
            description["kerberos"] = self.kerberos.description()
        if self.msk:
            description["msk"] = self.msk.description()
        if self.exporter:
            description["exporter"] = self.exporter.url
        if self.reporter:
            description["reporter"] = self.reporter.url
        return description

    def start_proxy(self) -> FaultProxy:
        proxy = FaultProxy()
        for named in self._listeners.values():
            proxy.listen(named["PROXIED"].advertised, named["PROXIED"].address)
        return proxy

    def launch(self) -> None:
        began = time.monotonic()
        raise_open_file_limit()
        if self._options.odd_listeners:
            self._create_key_store()
        if self._options.zookeeper:
            self._zookeeper = ZooKeeper(self._workspace, self._jars)
        else:
            self._format_storage()
        for node in self._addresses:
            self._spawn(node)
        for node in self._addresses:
            self._wait_until_serving(node)
        self._children[1].wait_until("the offsets topic to load", self._offsets_are_loaded)
        logging.info(
            "Kafka %s is up on %s (%.1f s)", self._options.version, self.bootstrap, time.monotonic() - began
        )

    def kill(self, node: int) -> None:
        self._child(node).kill()

    def freeze(self, node: int) -> None:
        self._child(node).freeze()

    def thaw(self, node: int) -> None:
        self._child(node).thaw()

    def start(self, node: int) -> None:
        """Brings a node back from any state, so that a test can always end with it."""
        if self._child(node).running:
            self.thaw(node)
        else:
            if self._zookeeper:
                self._zookeeper.wait_until_forgotten(node)
            self._spawn(node)
        self._wait_until_serving(node)

    def start_all(self) -> None:
        """No node serves until a quorum of them is back."""
        for node in self._addresses:
            if not self._child(node).running:
                self._spawn(node)
        for node in self._addresses:
            self.start(node)

    def replace(self) -> None:
        """Puts an empty cluster with another id at the same addresses."""
        if self._zookeeper:
            raise RigError("only a KRaft cluster can be replaced")
        for node in self._addresses:
            self.kill(node)
            shutil.rmtree(self._workspace.directory / f"data-{node}")
        self.launch()

    def _child(self, node: int) -> Child:
        if node not in self._children:
            raise RigError(f"there is no node {node!r}")
        return self._children[node]

    def _write_settings(self, node: int) -> Path:
        if self._zookeeper:
            mode = {"broker.id": str(node), "zookeeper.connect": self._zookeeper.address}
        else:
            controllers = {voter: named["CONTROLLER"].address for voter, named in self._listeners.items()}
            mode = settings.kraft_settings(node, controllers)
        broker = settings.broker_settings(
            self._options, node, self._listeners[node], self._workspace.directory
        )
        for addition in (self.security, self.kerberos, self.reporter):
            if addition:
                broker |= addition.settings
        return self._workspace.write(
            f"node-{node}.properties", properties(mode | broker | self._options.overrides)
        )

    def _create_key_store(self) -> None:
        store = ["-keystore", settings.KEY_STORE, "-storepass", settings.KEY_STORE_PASSWORD]
        identity = ["-dname", "CN=localhost", "-ext", "san=ip:127.0.0.1,dns:localhost"]
        self._workspace.run("keytool", ["keytool", "-genkeypair", "-keyalg", "RSA", *store, *identity])

    def _format_storage(self) -> None:
        tool = server_command(self._workspace, self._jars, "kafka.tools.StorageTool")
        command = [*tool, "format", "--cluster-id", new_cluster_id(), "--config"]
        formatters = [
            self._workspace.start(f"format-{node}", [*command, str(self._write_settings(node))])
            for node in self._addresses
        ]
        for formatter in formatters:
            finish(formatter)

    def _spawn(self, node: int) -> None:
        additions = (self.security, self.kerberos, self.exporter)
        java_options = [addition.java_option for addition in additions if addition]
        main = (*java_options, "kafka.Kafka", str(self._write_settings(node)))
        plugins = [self.reporter.jars] if self.reporter else []
        command = server_command(
            self._workspace, self._jars, *main, optimised=self._options.optimised, plugins=plugins
        )
        self._children[node] = self._workspace.start(f"kafka-{node}", command)

    def _wait_until_serving(self, node: int) -> None:
        self._children[node].wait_until("every broker to list it", partial(self._is_listed, node))

    def _is_listed(self, node: int) -> bool:
        awake = [each for each, child in self._children.items() if child.running and not child.frozen]
        return all(node in probes.view_of(self._addresses[each], []).brokers for each in awake)

    def _offsets_are_loaded(self) -> bool:
        for address in self._addresses.values():
            # The first search for a coordinator creates the topic.
            probes.coordinator_of(address, "rig")
        partitions = len(probes.view_of(self._addresses[1], [OFFSETS_TOPIC]).leaders[OFFSETS_TOPIC])
        for partition in range(partitions):
            # A one-letter name hashes to its code point, so these reach every partition.
            probes.fetch_offsets(self._addresses[1], chr(ord("a") + partition))
        return partitions > 0


def cluster_service(workspace: Workspace, options: ClusterOptions) -> Service:
    cluster = Cluster(workspace, options)
    cluster.launch()
    operations = dict(
        by_name(cluster.kill, cluster.freeze, cluster.thaw, cluster.start, cluster.start_all, cluster.replace)
    )
    if options.proxy:
        proxy = cluster.start_proxy()
        operations |= by_name(
            proxy.intercept,
            proxy.await_intercept,
            proxy.request_count,
            proxy.release,
            proxy.delay,
            proxy.damage,
            proxy.hide_apis,
            proxy.hidden_api_requests,
        )
    if cluster.security:
        operations |= cluster.security.enrol_users(cluster.bootstrap)
    if cluster.exporter:
        operations |= by_name(cluster.exporter.configure_exporter)
    for addition in (cluster.kerberos, cluster.msk):
        if addition:
            operations |= addition.operations()
    return Service(cluster.description(), operations)
