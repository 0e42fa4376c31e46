"""Fetches jars with Maven, and builds the command lines that run them."""

import logging
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from weir_rig.cache import cached
from weir_rig.errors import RigError
from weir_rig.processes import Workspace

DEFAULT_KAFKA = "4.4.0"
OPENAPI_GENERATOR = "7.27.0"
AVRO = "1.12.2"
MSK_IAM_AUTH = "2.4.0"
SPRING_KAFKA = "4.2.0"
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
LOGGER = "org.slf4j:slf4j-simple:1.7.36"
JAVA_CLIENT_LIBRARIES = [
    "com.fasterxml.jackson.datatype:jackson-datatype-jsr310:2.19.2",
    "com.google.code.findbugs:jsr305:3.0.2",
    "jakarta.annotation:jakarta.annotation-api:1.3.5",
    "org.apache.httpcomponents:httpmime:4.5.14",
    "org.openapitools:jackson-databind-nullable:0.2.6",
]

QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m")
OPTIMISED = ("-XX:+UseSerialGC", "-Xms1g", "-Xmx1g")


def pom(artifacts: list[str]) -> str:
    entry = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
    dependencies = "".join(entry.format(*artifact.split(":")) for artifact in artifacts)
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>weir</groupId><artifactId>rig</artifactId>"
        f"<version>0</version><dependencies>{dependencies}</dependencies></project>"
    )


def run_maven(workspace: Workspace, goal: str, output: Path, *arguments: str) -> None:
    logging.info("Downloading %s", output.name)
    command = ["mvn", "-B", "-q", f"{DEPENDENCY_PLUGIN}:{goal}", f"-DoutputDirectory={output}", *arguments]
    workspace.run("maven", command)


def resolve(workspace: Workspace, artifacts: list[str], output: Path, *arguments: str) -> None:
    """Downloads them with their dependencies."""
    project = workspace.write("pom.xml", pom(artifacts))
    run_maven(workspace, "copy-dependencies", output, *arguments, "-f", str(project))


def kafka_jars(workspace: Workspace, version: str) -> Path:
    if not re.fullmatch(r"\d+\.\d+\.\d+", version):
        raise RigError(f"{version!r} is not a Kafka version such as {DEFAULT_KAFKA}")

    def download(directory: Path) -> None:
        kafka = [
            f"org.apache.kafka:{name}:{version}" for name in ("kafka_2.13", "kafka-tools", "kafka-streams")
        ]
        # Any of these can win over slf4j-simple, and then even a fatal error prints nothing.
        rivals = "-DexcludeArtifactIds=slf4j-log4j12,slf4j-reload4j,log4j-slf4j-impl"
        resolve(workspace, [*kafka, LOGGER], directory, rivals)

    return cached("jars", f"kafka-{version}", download)


def tiered_kafka_jars(workspace: Workspace, version: str) -> Path:
    """Kafka ships no remote storage, but its own tests have one that writes to a directory."""
    kafka = kafka_jars(workspace, version)

    def download(directory: Path) -> None:
        shutil.copytree(kafka, directory, dirs_exist_ok=True)
        artifact = f"-Dartifact=org.apache.kafka:kafka-storage:{version}:jar:test-fixtures"
        run_maven(workspace, "copy", directory, artifact)

    return cached("jars", f"kafka-{version}-tiered", download)


def openapi_generator_command(workspace: Workspace) -> list[str]:
    def download(directory: Path) -> None:
        artifact = f"-Dartifact=org.openapitools:openapi-generator-cli:{OPENAPI_GENERATOR}"
        run_maven(workspace, "copy", directory, artifact)

    directory = cached("jars", f"openapi-generator-{OPENAPI_GENERATOR}", download)
    return ["java", *QUICK_START, "-jar", str(directory / f"openapi-generator-cli-{OPENAPI_GENERATOR}.jar")]


def libraries(workspace: Workspace, name: str, artifacts: list[str]) -> Path:
    return cached("jars", name, lambda directory: resolve(workspace, artifacts, directory))


def java_client_jars(workspace: Workspace) -> Path:
    return libraries(workspace, f"java-client-{OPENAPI_GENERATOR}", JAVA_CLIENT_LIBRARIES)


def avro_jars(workspace: Workspace) -> Path:
    return libraries(workspace, f"avro-{AVRO}", [f"org.apache.avro:avro:{AVRO}"])


def msk_jars(workspace: Workspace) -> Path:
    artifact = f"software.amazon.msk:aws-msk-iam-auth:{MSK_IAM_AUTH}"
    return libraries(workspace, f"msk-iam-auth-{MSK_IAM_AUTH}", [artifact])


def spring_jars(workspace: Workspace) -> Path:
    artifact = f"org.springframework.kafka:spring-kafka:{SPRING_KAFKA}"
    return libraries(workspace, f"spring-kafka-{SPRING_KAFKA}", [artifact])


def server_command(
    workspace: Workspace, jars: Path, *main: str, optimised: bool = False, plugins: Sequence[Path] = ()
) -> list[str]:
    """A JVM that keeps its temporary files in the workspace, since it is killed before it can tidy up."""
    return [
        "java",
        *(OPTIMISED if optimised else QUICK_START),
        "-XX:-UsePerfData",
        f"-Djava.io.tmpdir={workspace.directory}",
        "-Dorg.slf4j.simpleLogger.showDateTime=true",
        "-cp",
        ":".join(f"{directory}/*" for directory in (jars, *plugins)),
        *main,
    ]


def properties(settings: dict[str, str]) -> str:
    return "".join(f"{key}={value}\n".replace("\\", "\\\\") for key, value in settings.items())
