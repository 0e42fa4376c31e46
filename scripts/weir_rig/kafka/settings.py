"""What goes into each node's server.properties."""

from dataclasses import dataclass, field
from pathlib import Path

from weir_rig.java import DEFAULT_KAFKA
from weir_rig.ports import claim_address

KEY_STORE = "broker.p12"
KEY_STORE_PASSWORD = "throw-away"
LARGEST_BATCH_BYTES = 24 * 1024 * 1024

QUICK_AND_SMALL = {
    "group.initial.rebalance.delay.ms": "0",
    "group.streams.initial.rebalance.delay.ms": "0",
    **{
        f"group.{protocol}.{bound}heartbeat.interval.ms": "1000"
        for protocol in ("consumer", "share", "streams")
        for bound in ("", "min.")
    },
    "log.cleaner.backoff.ms": "500",
    "log.cleaner.dedupe.buffer.size": str(8 * 1024 * 1024),
    "log.index.size.max.bytes": str(64 * 1024),
    "log.initial.task.delay.ms": "0",
    "log.retention.check.interval.ms": "1000",
    "offsets.topic.num.partitions": "6",
    "share.coordinator.state.topic.num.partitions": "3",
    "transaction.state.log.num.partitions": "3",
}


@dataclass(frozen=True)
class ClusterOptions:
    version: str = DEFAULT_KAFKA
    nodes: int = 1
    zookeeper: bool = False
    odd_listeners: bool = False
    secured: bool = False
    kerberos: bool = False
    msk: bool = False
    authorizer: bool = False
    proxy: bool = False
    tiered: bool = False
    exporter: bool = False
    reporter: bool = False
    optimised: bool = False
    overrides: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Listener:
    protocol: str
    address: str
    advertised: str

    @staticmethod
    def on_free_port(protocol: str) -> "Listener":
        address = claim_address()
        return Listener(protocol, address, address)


def plan_listeners(options: ClusterOptions) -> dict[str, Listener]:
    listeners = {"PLAINTEXT": Listener.on_free_port("PLAINTEXT")}
    if not options.zookeeper:
        listeners["CONTROLLER"] = Listener.on_free_port("PLAINTEXT")
    if options.odd_listeners:
        listeners["TLS"] = Listener.on_free_port("SSL")
        listeners["SASL"] = Listener.on_free_port("SASL_PLAINTEXT")
        listeners["MISADVERTISED"] = Listener("PLAINTEXT", claim_address(), advertised=claim_address())
    if options.proxy:
        listeners["PROXIED"] = Listener("PLAINTEXT", claim_address(), advertised=claim_address())
    return listeners


def listener_settings(listeners: dict[str, Listener]) -> dict[str, str]:
    named = listeners.items()
    return {
        "listeners": ",".join(f"{name}://{each.address}" for name, each in named),
        "advertised.listeners": ",".join(
            f"{name}://{each.advertised}" for name, each in named if name != "CONTROLLER"
        ),
        "listener.security.protocol.map": ",".join(f"{name}:{each.protocol}" for name, each in named),
        "inter.broker.listener.name": "PLAINTEXT",
    }


def odd_listener_settings(directory: Path) -> dict[str, str]:
    return {
        "ssl.keystore.type": "PKCS12",
        "ssl.keystore.location": str(directory / KEY_STORE),
        "ssl.keystore.password": KEY_STORE_PASSWORD,
        "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl.plain.sasl.jaas.config": (
            'org.apache.kafka.common.security.plain.PlainLoginModule required user_alice="alice-pw";'
        ),
    }


def authorizer_settings(options: ClusterOptions) -> dict[str, str]:
    return {
        "authorizer.class.name": (
            "kafka.security.authorizer.AclAuthorizer"
            if options.zookeeper
            else "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
        ),
        "allow.everyone.if.no.acl.found": "true",
    }


def tiered_settings(directory: Path) -> dict[str, str]:
    return {
        "remote.log.storage.system.enable": "true",
        "remote.log.storage.manager.class.name": (
            "org.apache.kafka.server.log.remote.storage.LocalTieredStorage"
        ),
        "remote.log.manager.task.interval.ms": "500",
        "remote.log.metadata.manager.listener.name": "PLAINTEXT",
        "rsm.config.dir": str(directory / "remote"),
        "rlmm.config.remote.log.metadata.topic.min.isr": "1",
        "rlmm.config.remote.log.metadata.topic.num.partitions": "1",
        "rlmm.config.remote.log.metadata.topic.replication.factor": "1",
    }


def kraft_settings(node: int, controllers: dict[int, str]) -> dict[str, str]:
    return {
        "process.roles": "broker,controller",
        "node.id": str(node),
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": ",".join(f"{voter}@{address}" for voter, address in controllers.items()),
    }


def broker_settings(
    options: ClusterOptions, node: int, listeners: dict[str, Listener], directory: Path
) -> dict[str, str]:
    replicas = str(min(3, options.nodes))
    return {
        "broker.rack": f"rack-{'abc'[(node - 1) % 3]}",
        "log.dirs": str(directory / f"data-{node}"),
        "message.max.bytes": str(LARGEST_BATCH_BYTES),
        "offsets.topic.replication.factor": replicas,
        "share.coordinator.state.topic.min.isr": "1",
        "share.coordinator.state.topic.replication.factor": replicas,
        "transaction.state.log.min.isr": "1",
        "transaction.state.log.replication.factor": replicas,
        **QUICK_AND_SMALL,
        **listener_settings(listeners),
        **(odd_listener_settings(directory) if options.odd_listeners else {}),
        **(authorizer_settings(options) if options.authorizer else {}),
        **(tiered_settings(directory) if options.tiered else {}),
    }
