"""The command line of scripts/rig."""

import argparse
import contextlib
import logging
import os
import signal
import sys

from confluent_kafka import KafkaException

from weir_rig import java, reference, serving, standby
from weir_rig.clickhouse import clickhouse_service
from weir_rig.codecs.service import codecs_service
from weir_rig.company import commands as company
from weir_rig.connect.jars import connect_jars, debezium_plugins
from weir_rig.connect.service import connect_service
from weir_rig.connect.worker import WorkerOptions
from weir_rig.demo.service import demo_service
from weir_rig.errors import RigError
from weir_rig.kafka import metrics
from weir_rig.kafka.cluster import cluster_service
from weir_rig.kafka.settings import ClusterOptions
from weir_rig.kafka.tools import TOOLS, tool_command
from weir_rig.kfake.service import kfake_service
from weir_rig.nginx import nginx_service
from weir_rig.oidc import oidc_command
from weir_rig.postgres import postgres_service
from weir_rig.processes import Workspace
from weir_rig.prometheus import alertmanager_service, prometheus_service
from weir_rig.registry.apicurio import apicurio_service
from weir_rig.registry.service import registry_service
from weir_rig.serving import Server
from weir_rig.witness.service import witness_service

DOWNLOADS = {
    "avro-jars": java.avro_jars,
    "connect-jars": connect_jars,
    "debezium-jars": debezium_plugins,
    "exporter-jar": metrics.exporter_jar,
    "java-client-jars": java.java_client_jars,
    "msk-jars": java.msk_jars,
    "reporter-jars": metrics.reporter_jars,
    "spring-jars": java.spring_jars,
}


def setting(text: str) -> tuple[str, str]:
    key, value = text.split("=", 1)
    return key, value


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/rig",
        description="Real servers and an independent client for tests, benchmarks and the demo.",
        epilog="The commands that run a server keep running." + (serving.__doc__ or "").partition(".")[2],
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    versioned = argparse.ArgumentParser(add_help=False)
    versioned.add_argument("--version", default=java.DEFAULT_KAFKA, help="of Kafka (default: %(default)s)")

    kafka = commands.add_parser("kafka", parents=[versioned], help="run a Kafka cluster")
    kafka.add_argument("--nodes", type=int, default=1)
    kafka.add_argument("--zookeeper", action="store_true", help="use ZooKeeper instead of KRaft (Kafka 3)")
    kafka.add_argument("--odd-listeners", action="store_true", help="add TLS, SASL and misadvertised ports")
    kafka.add_argument("--secured", action="store_true", help="add a port for each kind of TLS and SASL")
    kafka.add_argument("--kerberos", action="store_true", help="add a KDC, and a port with GSSAPI")
    kafka.add_argument("--msk", action="store_true", help="add a port like MSK's for IAM, and mocks of AWS")
    kafka.add_argument(
        "--authorizer",
        action="store_true",
        help="enforce ACLs on resources that have any; with --secured, on all",
    )
    kafka.add_argument("--proxy", action="store_true", help="add a port behind a proxy that can harm frames")
    kafka.add_argument("--tiered", action="store_true", help="add tiered storage, in a local directory")
    kafka.add_argument("--exporter", action="store_true", help="add the JMX exporter for Prometheus")
    kafka.add_argument("--reporter", action="store_true", help="add Strimzi's metrics reporter")
    kafka.add_argument("--optimised", action="store_true", help="start slower and run faster, for benchmarks")
    kafka.add_argument("--set", type=setting, action="append", default=[], metavar="KEY=VALUE")

    commands.add_parser("kfake", help="run three brokers of franz-go's in-memory Kafka")

    connect = commands.add_parser("connect", help="run a Kafka Connect worker")
    connect.add_argument("--bootstrap", required=True)
    connect.add_argument("--group", help="its group, which its topics are named after (default: a new one)")
    connect.add_argument("--basic", action="store_true", help="ask for a username and password")
    connect.add_argument("--tls", action="store_true", help="add a port with TLS")
    connect.add_argument("--mutual-tls", action="store_true", help="as --tls, asking for a certificate")
    connect.add_argument("--file-provider", action="store_true", help="resolve ${file:PATH:KEY} in settings")
    connect.add_argument("--debezium", action="store_true", help="add Debezium's connector for PostgreSQL")
    connect.add_argument("--set", type=setting, action="append", default=[], metavar="KEY=VALUE")

    commands.add_parser("standby", help="keep the brokers and databases that tests ask for up between runs")
    postgres = commands.add_parser("postgres", help="run a PostgreSQL server")
    postgres.add_argument("--logical", action="store_true", help="allow logical replication, for Debezium")
    commands.add_parser("clickhouse", help="run ClickHouse's engine behind an HTTP adaptor")
    commands.add_parser("demo", help="run Kafka, Connect and a registry with a living web shop on them")

    nginx = commands.add_parser("nginx", help="run nginx in front of one path of a server")
    nginx.add_argument("--prefix", required=True, metavar="/PATH")
    nginx.add_argument("--upstream", required=True, metavar="HOST:PORT")

    prometheus = commands.add_parser("prometheus", help="run Prometheus, scraping one Weir")
    prometheus.add_argument("--target", required=True, metavar="HOST:PORT")
    prometheus.add_argument("--token", required=True)
    commands.add_parser("alertmanager", help="run Alertmanager")
    oidc = commands.add_parser("oidc", help="run an OpenID provider")
    oidc.add_argument("--redirect-uri", required=True)

    registry = commands.add_parser("registry", help="run a Confluent-compatible schema registry")
    registry.add_argument("--tls", action="store_true", help="add a port with TLS")
    registry.add_argument("--mutual-tls", action="store_true", help="as --tls, asking for a certificate")
    registry.add_argument("--oauth", action="store_true", help="ask for a token from the rig's OAuth issuer")

    company.add_commands(commands.add_parser)

    commands.add_parser("apicurio", help="run Apicurio Registry, which needs Java 21")
    codecs = commands.add_parser("codecs", help="make random schemas and values, and judge their decoding")
    codecs.add_argument("kind", choices=["AVRO", "PROTOBUF"])

    witness = commands.add_parser("witness", parents=[versioned], help="run an independent Kafka client")
    witness.add_argument("--bootstrap", required=True)

    seed = commands.add_parser("seed-reference", help="fill a cluster for the benchmarks")
    seed.add_argument("--bootstrap", required=True)
    seed.add_argument("--times", type=int, default=1, help="10 gives the tenfold cluster")
    seed.add_argument("--acls", action="store_true", help=f"add {reference.ACL_COUNT} of them")

    tool = commands.add_parser("tool", parents=[versioned], help="run one of Kafka's own tools")
    tool.add_argument("name", choices=TOOLS)
    tool.add_argument("arguments", nargs=argparse.REMAINDER)

    fetch = commands.add_parser("fetch", help="download Kafka's jars, and print where they are")
    fetch.add_argument("versions", nargs="*", default=[java.DEFAULT_KAFKA], metavar="VERSION")

    commands.add_parser("java-client-jars", help="download what a generated Java client needs")
    commands.add_parser("avro-jars", help="download Java's Avro, and print where it is")
    commands.add_parser("connect-jars", help="download Kafka Connect, and print where it is")
    commands.add_parser("debezium-jars", help="download Debezium for PostgreSQL, and print where it is")
    commands.add_parser("exporter-jar", help="download the JMX exporter, and print where it is")
    commands.add_parser("reporter-jars", help="download Strimzi's metrics reporter, and print where it is")
    commands.add_parser("msk-jars", help="download AWS's Java login for MSK, and print where it is")
    commands.add_parser("spring-jars", help="download Spring Kafka, and print where it is")
    # These two pass every argument on, so they are dispatched before parsing and listed here for the help.
    commands.add_parser("openapi-generator", help="run openapi-generator")
    commands.add_parser("python", help="run Python with the test requirements installed")
    return parser


def server_for(given: argparse.Namespace) -> Server | None:
    match given.command:
        case "kafka":
            options = ClusterOptions(
                version=given.version,
                nodes=given.nodes,
                # Kafka 2's KRaft was only a preview.
                zookeeper=given.zookeeper or given.version.startswith("2."),
                odd_listeners=given.odd_listeners,
                secured=given.secured,
                kerberos=given.kerberos,
                msk=given.msk,
                authorizer=given.authorizer,
                proxy=given.proxy,
                tiered=given.tiered,
                exporter=given.exporter,
                reporter=given.reporter,
                optimised=given.optimised,
                overrides=dict(given.set),
            )
            return Server(lambda workspace: cluster_service(workspace, options))
        case "kfake":
            return Server(kfake_service)
        case "connect":
            worker = WorkerOptions(
                bootstrap=given.bootstrap,
                group=given.group,
                basic=given.basic,
                tls=given.tls,
                mutual_tls=given.mutual_tls,
                file_provider=given.file_provider,
                debezium=given.debezium,
                overrides=dict(given.set),
            )
            return Server(lambda workspace: connect_service(workspace, worker))
        case "clickhouse":
            return Server(clickhouse_service)
        case "demo":
            return Server(demo_service)
        case "nginx":
            return Server(lambda workspace: nginx_service(workspace, given.prefix, given.upstream))
        case "prometheus":
            return Server(lambda workspace: prometheus_service(workspace, given.target, given.token))
        case "alertmanager":
            return Server(alertmanager_service)
        case "postgres":
            return Server(lambda workspace: postgres_service(workspace, given.logical))
        case "registry":
            return Server(
                lambda workspace: registry_service(workspace, given.tls, given.mutual_tls, given.oauth)
            )
        case "apicurio":
            return Server(apicurio_service)
        case "codecs":
            return Server(lambda workspace: codecs_service(workspace, given.kind))
        case "witness":
            return Server(lambda workspace: witness_service(workspace, given.bootstrap, given.version))
    return company.server_for(given)


def run(arguments: list[str]) -> None:
    if arguments[:1] == ["openapi-generator"]:
        with contextlib.closing(Workspace()) as workspace:
            command = java.openapi_generator_command(workspace)
        os.execvp(command[0], [*command, *arguments[1:]])
    given = build_parser().parse_args(arguments)
    if standby.borrow(arguments):
        return
    if server := server_for(given):
        server.run()
    match given.command:
        case "standby":
            standby.stand_by()
        case "seed-reference":
            reference.seed_reference(given.bootstrap, given.times, given.acls)
        case "fetch":
            with contextlib.closing(Workspace()) as workspace:
                for version in given.versions:
                    print(java.kafka_jars(workspace, version))
        case download if download in DOWNLOADS:
            with contextlib.closing(Workspace()) as workspace:
                print(DOWNLOADS[download](workspace))
        case "oidc":
            with contextlib.closing(Workspace()) as workspace:
                command = oidc_command(workspace)
            os.execvp(command[0], [*command, given.redirect_uri])
        case "tool":
            with contextlib.closing(Workspace()) as workspace:
                command = tool_command(java.kafka_jars(workspace, given.version), given.name, given.version)
            os.execvp(command[0], [*command, *given.arguments])


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for number in serving.STOP_SIGNALS:
        # Unwinding removes half-finished downloads.
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        run(sys.argv[1:])
    except (RigError, KafkaException) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
